"""Which answer each of the teacher's marks is about.

When an answer changes, its mark, ticks and comment are set aside, and they return if it does. This
table lies in nbgrader's gradebook, so that one transaction changes both.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sql
from nbgrader.api import Gradebook

from coursekit.messages import Message, message
from coursekit.teacher.results import ticks
from coursekit.teacher.results.receipts import Receipt

TABLE = sql.Table(
    "coursekit_answers",
    sql.MetaData(),
    sql.Column("student", sql.String, primary_key=True),
    sql.Column("lesson", sql.String, primary_key=True),
    sql.Column("files", sql.String),  # the receipt's digest
    sql.Column("fingerprints", sql.JSON),  # by cell: that of the present answer
    sql.Column("set_aside", sql.JSON),  # by cell, then by fingerprint: BY_HAND, and "ticked"
)
BY_HAND = ("manual_score", "extra_credit", "manual_comment")


def follow(
    book: Gradebook,
    receipt: Receipt,
    fingerprints: dict[str, str],
    grades: Mapping[str, Any],
    comments: Mapping[str, Any],
) -> list[Message]:
    """Give each cell the marks of its present answer. Returns a note on those that lost theirs."""
    stored = book.db.execute(sql.select(TABLE).where(*_of(receipt))).first()
    set_aside = stored.set_aside if stored else {}
    # The same files hold the same answers, even if a new master makes us read them otherwise.
    before = stored.fingerprints if stored and stored.files != receipt.digest else {}
    notes = []
    for cell, now in fingerprints.items():
        entries = filter(None, [grades.get(cell), comments.get(cell)])
        columns = {name: entry for entry in entries for name in BY_HAND if hasattr(entry, name)}
        earlier = set_aside.setdefault(cell, {})
        if before.get(cell, now) != now:
            grade = grades.get(cell)
            if given := _given(columns):
                earlier[before[cell]] = given | {"ticked": grade and ticks.of_answer(book, grade)}
            returning = earlier.pop(now, {})
            for name, entry in columns.items():
                setattr(entry, name, returning.get(name))
            if grade:
                _tick_again(book, grade, returning.get("ticked"))
        if earlier and not _given(columns):
            notes.append(_note(cell, [*earlier.values()][-1]))
    save(book, receipt, fingerprints, {cell: marks for cell, marks in set_aside.items() if marks})
    return notes


def save(
    book: Gradebook, receipt: Receipt, fingerprints: dict[str, str], set_aside: dict[str, Any]
) -> None:
    row = (receipt.student.key, receipt.lesson, receipt.digest, fingerprints, set_aside)
    book.db.execute(sql.delete(TABLE).where(*_of(receipt)))
    book.db.execute(sql.insert(TABLE).values(row))


def _tick_again(book: Gradebook, grade: Any, ticked: list[int] | None) -> None:
    """Ticks return at their items' present points. If an item has gone, the old score returns."""
    holds = ticked is not None and ticks.rubric_of(book, grade.cell).has(ticked)
    ticks.give(book, grade, ticked if holds else grade.manual_score)


def _of(receipt: Receipt) -> list[Any]:
    return [TABLE.c.student == receipt.student.key, TABLE.c.lesson == receipt.lesson]


def _given(columns: dict[str, Any]) -> dict[str, Any]:
    values = {name: getattr(entry, name) for name, entry in columns.items()}
    return {name: value for name, value in values.items() if value not in (None, "")}


def _note(cell: str, marks: dict[str, Any]) -> Message:
    if "manual_score" not in marks:
        return message("{cell} changed: your comment or extra credit is set aside", cell=cell)
    return message(
        "{cell} changed since it was marked {points:g}: that mark is set aside",
        cell=cell,
        points=marks["manual_score"],
    )
