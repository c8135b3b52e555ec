"""Changes to a question's rubric, from its master or from the marking page. The caller commits."""

import difflib
from typing import Any

import sqlalchemy as sql
from nbgrader.api import Gradebook

from coursekit.teacher.results import ticks
from coursekit.teacher.results.ticks import ITEMS

REWORDED = 0.5  # the share of their words that two wordings of one item have in common


def follow_master(book: Gradebook, cell: Any, written: list[tuple[str, float]]) -> None:
    """Take the master's items, but for what the teacher has changed on the page.

    An item that has left the master stays if an answer has it, so that nobody loses its points.
    """
    from_master = ITEMS.c.cell_id == cell.id, ITEMS.c.master_place.is_not(None)
    rows = book.db.execute(sql.select(ITEMS).where(*from_master).order_by(ITEMS.c.master_place))
    stored = list(rows)
    if [(row.master_text, row.master_points) for row in stored] == written:
        return
    pairs = _paired([row.master_text for row in stored], [text for text, _ in written])
    with ticks.scores_following(book, cell):
        for place, (text, points) in enumerate(written):
            said = {"master_place": place, "master_text": text, "master_points": points}
            if place not in pairs:
                add(book, cell, text, points, **said)
                continue
            row = stored[pairs[place]]
            text = text if row.text == row.master_text else row.text
            points = points if row.points == row.master_points else row.points
            _update(book, row.id, text=text, points=points, **said)
        for row in (row for place, row in enumerate(stored) if place not in pairs.values()):
            _update(book, row.id, master_place=None, removed=not holders(book, cell, row.id))


def add(book: Gradebook, cell: Any, text: str, points: float, **columns: Any) -> None:
    book.db.execute(sql.insert(ITEMS).values(cell_id=cell.id, text=text, points=points, **columns))


def change(book: Gradebook, cell: Any, item: ticks.Item) -> None:
    with ticks.scores_following(book, cell):
        _update(book, item.id, text=item.text, points=item.points)


def remove(book: Gradebook, item: int) -> None:
    """Its row stays, or the master would bring it back."""
    _update(book, item, removed=True)


def holders(book: Gradebook, cell: Any, item: int) -> int:
    return sum(item in ticked for ticked in ticks.of_question(book, cell).values())


def _update(book: Gradebook, item: int, **columns: Any) -> None:
    book.db.execute(sql.update(ITEMS).where(ITEMS.c.id == item).values(**columns))


def _paired(old: list[str], new: list[str]) -> dict[int, int]:
    """For each new wording, the place of the old one: the most alike, or else the same place."""
    likeness = {
        (now, before): difflib.SequenceMatcher(
            None, was.lower().split(), text.lower().split()
        ).ratio()
        for now, text in enumerate(new)
        for before, was in enumerate(old)
    }
    candidates = sorted(
        (pair for pair in likeness if likeness[pair] >= REWORDED), key=lambda pair: -likeness[pair]
    )
    if len(old) == len(new):
        candidates += [(place, place) for place in range(len(new))]
    pairs: dict[int, int] = {}
    for now, before in candidates:
        if now not in pairs and before not in pairs.values():
            pairs[now] = before
    return pairs
