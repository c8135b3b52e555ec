"""The files that go back to the LMS, and whose grade or feedback they cannot carry."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from coursekit.messages import Message, message
from coursekit.teacher.lms import canvas, canvas_gradebook, moodle
from coursekit.teacher.lms.worksheet import Total, Worksheet
from coursekit.teacher.report.feedback import page_name
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Student

SHEETS = {"moodle": "moodle-worksheet.csv", "canvas": "canvas-gradebook.csv"}


@dataclass(frozen=True)
class Grades:
    totals: Mapping[str, Total]  # by student's key
    lessons: list[str]  # that they count; none if each student's own do


def write_sheet(
    folder: Folder, sheet: Worksheet | None, students: list[Student], grades: Grades
) -> list[Message]:
    """Fill in the teacher's sheet, or else make one for Canvas. Returns what to tell them."""
    on_canvas = [student for student in students if student.lms == "canvas" and student.id]
    if not (filled := sheet or (canvas_gradebook.listing(on_canvas) if on_canvas else None)):
        return []
    counted = " + ".join(grades.lessons) or message("the lessons that each student handed in")
    lines = [
        message(
            "worksheet: {file} grades {lessons}. --lesson changes that.",
            file=SHEETS[filled.lms],
            lessons=counted,
        )
    ]
    if filled.lms == "canvas":
        filled, said = _with_assignment(folder, filled, grades)
        lines.append(said)
        if excused := [
            line.person.name
            for line in filled.lines
            if filled.is_excused(line) and line.owner.key in grades.totals
        ]:
            lines.append(
                message(
                    "worksheet: excused in Canvas, and left so: {names}.", names="; ".join(excused)
                )
            )
    ours = set(json.loads(folder.comments.read_bytes())) if folder.comments.exists() else set()
    if "comment" in filled.columns:
        ours |= {total.comment for total in grades.totals.values()}
        folder.write(folder.comments, json.dumps(sorted(ours), indent=1))
    folder.write(folder.root / SHEETS[filled.lms], filled.filled(grades.totals, ours))
    return lines


def _with_assignment(folder: Folder, sheet: Worksheet, grades: Grades) -> tuple[Worksheet, Message]:
    settings = folder.settings()
    wanted = settings.get("assignment", "")
    column = canvas_gradebook.find_assignment(sheet, wanted, grades.lessons)
    title = wanted or " + ".join(grades.lessons) or "coursekit"
    most = settings.get("scale") or max((t.out_of for t in grades.totals.values()), default=0)
    filled = canvas_gradebook.with_assignment(sheet, column, title, most)
    heading = filled.table.cell(filled.top, filled.columns["grade"])
    said = {"heading": heading, "most": filled.lines[0].maximum}
    if column is not None:
        return filled, message(
            "worksheet: the grades are under {heading!r}, out of {most}.", **said
        )
    if canvas_gradebook.assignments(sheet):
        return filled, message(
            "worksheet: the grades are under {heading!r}, out of {most}. That is a new column: "
            "to fill one of yours, give its title with --assignment.",
            **said,
        )
    return filled, message(
        "worksheet: the grades are under {heading!r}, out of {most}. If Canvas has another "
        "maximum, give --scale, or its export as --worksheet.",
        **said,
    )


def write_feedback_zip(folder: Folder, students: list[Student], pages: Mapping[str, str]) -> None:
    """`students` are those who handed in, and `pages` are by their key."""
    draft = io.BytesIO()
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            if name := _feedback_name(student):
                archive.writestr(name, pages[student.key])
    folder.write(folder.root / "feedback.zip", draft.getvalue())


def _feedback_name(student: Student) -> str:
    """Empty where the LMS has no name under which it would take their page."""
    naming = {"moodle": moodle.feedback_name, "canvas": canvas.feedback_name}
    return naming.get(student.lms, page_name)(student)


def undelivered(sheet: Worksheet | None, students: list[Student], grades: Grades) -> list[Message]:
    """A sentence for each reason, with the names of the students who handed in."""
    reasons = _reasons(sheet, students, grades)
    return [reason for reason in reasons if reason.arguments["names"]]


def _reasons(sheet: Worksheet | None, students: list[Student], grades: Grades) -> Iterator[Message]:
    systems = {student.lms for student in students} & SHEETS.keys()
    hidden = [s for s in students if s.lms == "canvas" and s.is_anonymous]
    yield message(
        "Canvas takes no anonymous grade from a file. Enter these in SpeedGrader, or end the "
        "anonymity, download again and grade into this folder, which keeps your marks: {names}.",
        names=[student.name for student in hidden],
    )
    if sheet or "canvas" in systems:
        listed = sheet.students if sheet else {s.key for s in students if s.lms == "canvas"}
        yield message(
            "The worksheet has no line for {names}. Enter these grades by hand, or give a newer "
            "worksheet.",
            names=[s.name for s in students if s.key not in listed and s not in hidden],
        )
        yield message(
            "The worksheet gets no grade for {names}, since a notebook is missing or could not be "
            "graded.",
            names=[s.name for s in students if s.key in listed and s.key not in grades.totals],
        )
    if sheet and sheet.lms == "canvas":
        yield message(
            "Only one member's line gets the grade of each of these groups, so see that Canvas "
            "passes it on to the others: {names}.",
            names=[ln.owner.name for ln in sheet.lines if canvas_gradebook.stands_for_group(ln)],
        )
    yield message(
        "No name in feedback.zip would lead the LMS to {names}. Send their pages from the folder "
        "feedback.",
        names=[s.name for s in students if systems and not (s.lms and _feedback_name(s))],
    )
