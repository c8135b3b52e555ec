"""All that the teacher reads or uploads, rebuilt each time from the gradebook and the records."""

from collections.abc import Iterator

from nbgrader.api import Gradebook

from coursekit.messages import Message, counted, message
from coursekit.teacher.lms import read_worksheet
from coursekit.teacher.report import class_report, feedback, tables, totals, uploads
from coursekit.teacher.report.comparisons import with_comparisons
from coursekit.teacher.report.rows import Row, read_rows
from coursekit.teacher.results.copies import saved_copies
from coursekit.teacher.results.folder import Folder


def publish(folder: Folder, book: Gradebook) -> tuple[list[Row], list[Message]]:
    """Write every output. Returns the rows of grades.csv, and what to tell the teacher."""
    settings, rows = folder.settings(), totals.in_order(read_rows(folder, book))
    students = list({row.student.key: row.student for row in rows}.values())
    sheet = None
    if folder.worksheet.exists():
        sheet = read_worksheet(folder.worksheet.read_bytes()).placed(students)
    # While Canvas hides who handed in, nobody can be called absent.
    is_hidden = any(student.lms == "canvas" and student.is_anonymous for student in students)
    listed = sheet.students if sheet and not is_hidden else {}
    expected = totals.expected_lessons(rows, listed, settings.get("worksheet_lessons", []))
    copies = saved_copies(folder)
    rows = with_comparisons(rows, copies, sheet.lines if sheet else [])
    rows = totals.with_missing(rows, listed, expected, book)
    grades = uploads.Grades(totals.totals(rows, expected), expected)
    undelivered = uploads.undelivered(sheet, students, grades)

    lines = uploads.write_sheet(folder, sheet, students, grades)
    tables.write_grades(folder, rows, settings.get("scale"), sheet)
    pages = feedback.write_feedback(folder, rows, settings.get("scale"))
    uploads.write_feedback_zip(folder, students, pages)
    class_report.write_report(folder, rows, undelivered, copies)
    lines += [message("upload: {sentence}", sentence=sentence) for sentence in undelivered]
    report = message("report: {path}", path=folder.root / "report.html")
    return rows, [*lines, *_about_grades(folder, rows), report]


def _about_grades(folder: Folder, rows: list[Row]) -> Iterator[Message]:
    if pending := sum(bool(row.pending) for row in rows):
        yield counted(
            "grades: {n} submission has written answers to mark, which count as 0 "
            'until then. Run: coursekit mark "{path}"',
            "grades: {n} submissions have written answers to mark, which count as 0 "
            'until then. Run: coursekit mark "{path}"',
            pending,
            path=folder.root,
        )
    if failed := [row for row in rows if row.status == "error"]:
        yield message(
            "grades: {count} could not be graded. {why}", count=len(failed), why=failed[0].notes[0]
        )
    table = {"total": len(rows), "path": folder.root / "grades.csv"}
    if look := sum(row.status != "graded" for row in rows):
        yield message(
            "grades: {count} of {total} submissions need a look. See the `notes` column of {path}.",
            count=look,
            **table,
        )
    else:
        yield message("grades: all {total} are in {path}.", **table)
