"""One row for each student and lesson: the gradebook's points beside the folder's records."""

from dataclasses import dataclass, field
from typing import Literal

from nbgrader.api import Gradebook

from coursekit.messages import Message
from coursekit.teacher.results import gradebook
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.gradebook import Mark
from coursekit.teacher.results.receipts import Receipt, Student
from coursekit.teacher.results.records import Question, Result

Status = Literal["graded", "flagged", "unreadable", "missing", "error"]


@dataclass(frozen=True)
class Answer:
    question: Question
    mark: Mark
    comment: str


@dataclass(frozen=True)
class Row:
    student: Student
    lesson: str
    status: Status
    notes: list[Message]
    max_score: float | None = None
    answers: list[Answer] = field(default_factory=list)
    flags: list[Message] = field(default_factory=list)  # for the teacher's eyes only
    sandboxed: bool | None = None

    @property
    def has_score(self) -> bool:
        return self.status in ("graded", "flagged")

    @property
    def score(self) -> float:
        return sum(answer.mark.points or 0 for answer in self.answers)

    @property
    def pending(self) -> float:
        return sum(answer.mark.out_of for answer in self.answers if answer.mark.points is None)

    def scaled(self, scale: float) -> float:
        return round(scale * self.score / self.max_score, 2) if self.max_score else 0.0


def read_rows(folder: Folder, book: Gradebook) -> list[Row]:
    receipts, rows = folder.receipts(), []
    for lesson in {receipt.lesson for receipt in receipts}:
        marks, comments = gradebook.marks(book, lesson), gradebook.comments(book, lesson)
        most = max_score(book, lesson)
        for receipt in (receipt for receipt in receipts if receipt.lesson == lesson):
            key, result = receipt.student.key, folder.result(receipt)
            rows.append(_row(receipt, result, most, marks.get(key, {}), comments.get(key, {})))
    return rows


def max_score(book: Gradebook, lesson: str) -> float | None:
    points = gradebook.points_by_question(book, lesson)
    return sum(points.values()) if points else None


def _row(
    receipt: Receipt,
    result: Result | None,
    most: float | None,
    marks: dict[str, Mark],
    comments: dict[str, str],
) -> Row:
    student, lesson = receipt.student, receipt.lesson
    if receipt.status != "received":
        return Row(student, lesson, receipt.status, receipt.notes, most)
    if not result or result.error or any(q.id not in marks for q in result.questions):
        cause = (result and result.error) or "The run was interrupted: run the command again."
        return Row(student, lesson, "error", [Message(cause), *receipt.notes], most)
    answers = [
        Answer(q, marks[q.id], "\n".join(comments[c] for c in q.cells if c in comments))
        for q in result.questions
    ]
    status: Status = "flagged" if result.flags else "graded"
    notes = receipt.notes + result.notes
    return Row(student, lesson, status, notes, most, answers, result.flags, result.sandboxed)
