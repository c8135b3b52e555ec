"""A digest of each answer, so that a mark stays with the answer that it was given to."""

import hashlib

from coursekit.notebooks.rebuild import Rebuilt, RebuiltCell
from coursekit.notebooks.supply import Supply


def fingerprints(rebuilt: Rebuilt) -> dict[str, str]:
    """By the id of each cell that can take a mark or a comment.

    An answer includes the added code that it needs. Spacing is left out, but not indentation.
    """
    supply, about = Supply(rebuilt.cells), dict[RebuiltCell, tuple[list, list]]()
    for test, answers in rebuilt.tests.items():
        sources = supply.sources(rebuilt.cells.index(test))
        added = [supply.places[at, n] for at, n in sources if not rebuilt.cells[at].ours]
        helpers = [_lines(statement.source) for statement in added if not statement.is_import]
        about |= {answer: (_words(answer), helpers) for answer in answers}
        about[test] = (list(map(_words, answers)), helpers)
    for cell in rebuilt.cells:
        if cell.ours and cell.ours.released.nbgrader.get("task"):  # it is about all their work
            own = [one for one in rebuilt.cells if not one.ours or one.is_answered]
            about[cell] = (list(map(_words, own)), [])
        elif cell.ours and cell.ours.kind == "answer":
            about.setdefault(cell, (_words(cell), []))
    return {
        cell.grade_id: hashlib.sha256(repr(words).encode()).hexdigest()
        for cell, words in about.items()
    }


def _words(cell: RebuiltCell) -> list:
    if cell.role != "text":
        return _lines(cell.source)
    return [cell.source.split(), cell.theirs.attachments if cell.theirs else {}]


def _lines(code: str) -> list[tuple[int, str]]:
    """Python's own tokens and trees would change with its version, and drop every mark."""
    lines = [line.expandtabs(4) for line in code.splitlines() if line.strip()]
    depths = sorted({len(line) - len(line.lstrip()) for line in lines})
    return [
        (depths.index(len(line) - len(line.lstrip())), " ".join(line.split())) for line in lines
    ]
