"""All that the teacher reads or uploads, rebuilt each time from the gradebook and the records."""

from nbgrader.api import Gradebook

from coursekit.teacher.report import class_report, feedback, tables, totals
from coursekit.teacher.report.rows import Row, read_rows
from coursekit.teacher.report.worksheet import read_worksheet
from coursekit.teacher.results.folder import Folder


def publish(folder: Folder, book: Gradebook) -> tuple[list[Row], list[str]]:
    """Write every output. Returns the rows of grades.csv, and what to tell the teacher."""
    settings, rows, lines = folder.settings(), read_rows(folder, book), []
    sheet = read_worksheet(folder.worksheet.read_bytes()) if folder.worksheet.exists() else None
    listed = sheet.students if sheet else {}
    expected = totals.expected_lessons(rows, listed, settings.get("worksheet_lessons", []))
    rows = totals.with_missing(rows, listed, expected, book)
    if sheet:
        path = folder.root / "moodle-worksheet.csv"
        folder.write(path, sheet.filled(totals.totals(rows, expected)))
        counted = " + ".join(expected) or "the lessons that each student handed in"
        lines.append(f"worksheet: {path.name} grades {counted}. --lesson changes that.")
    tables.write_grades(folder, rows, settings.get("scale"))
    feedback.write_feedback(folder, rows, settings.get("scale"))
    class_report.write_report(folder, rows)

    if pending := sum(bool(row.pending) for row in rows):
        lines.append(
            f"grades: {pending} submission(s) have written answers to mark, which count as 0 "
            f'until then. Run: coursekit formgrader "{folder.root}"'
        )
    if failed := [row for row in rows if row.status == "error"]:
        lines.append(f"grades: {len(failed)} could not be graded. {failed[0].notes[0]}")
    if look := sum(row.status != "graded" for row in rows):
        lines.append(
            f"grades: {look} of {len(rows)} submissions need a look. See the `notes` column of "
            f"{folder.root / 'grades.csv'}."
        )
    else:
        lines.append(f"grades: all {len(rows)} are in {folder.root / 'grades.csv'}.")
    return rows, [*lines, f"report: {folder.root / 'report.html'}"]
