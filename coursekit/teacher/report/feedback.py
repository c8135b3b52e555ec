"""A page for each student. It shows no flag, and no note that is meant for the teacher."""

import itertools

from coursekit.language import in_language
from coursekit.messages import Message, message
from coursekit.teacher.report.pages import render
from coursekit.teacher.report.rows import Answer, Row, student_language
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Student, slug


def page_name(student: Student) -> str:
    named = f"{slug(student.name)}-" if student.key.startswith("moodle-") else ""
    return f"{named}{student.key}.html"


def write_feedback(folder: Folder, rows: list[Row], scale: float | None) -> dict[str, str]:
    """`rows` are in order of student. Returns the pages, by student's key."""
    pages, paths = {}, set()
    for key, group in itertools.groupby(rows, key=lambda row: row.student.key):
        own = list(group)
        student = own[0].student
        with in_language(student_language(own)):
            pages[key] = render("feedback.html", student=student, rows=own, scale=scale, told=told)
        paths.add(path := folder.root / "feedback" / page_name(student))
        folder.write(path, pages[key])
    for stale in set(folder.root.glob("feedback/*.html")) - paths:
        stale.unlink()
    return pages


def told(answer: Answer) -> Message | None:
    """How the mark came about, where the verdict's card does not say it all."""
    question, state = answer.question, answer.question.diagnosis.state
    if answer.mark.points is None:
        return message("Your teacher has yet to mark this answer.") if answer.mark.out_of else None
    if answer.mark.by_teacher:
        if question.written:
            return message("Marked by your teacher.")
        if state == "right" and answer.has_lost:
            return message("The checks pass, but your teacher has lowered the mark.")
        if state == "right":
            return message("The checks pass, and your teacher has confirmed the mark.")
        if state == "blank":
            return message("The checks found no finished answer. The mark is your teacher's.")
        return message("The checks do not pass. The mark is your teacher's.")
    if state == "blank" and answer.is_begun:
        return message("Not finished: part of this answer, or of one that it uses, is left to do.")
    if state == "blank":
        return message("Not attempted.")
    if state == "right" and answer.has_lost:
        return message("The test gives partial credit.")
    return message("The checks pass.") if state == "right" and not answer.verdict else None
