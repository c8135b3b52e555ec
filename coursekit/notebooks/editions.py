"""The students' notebooks in each language, and which language a student's copy is in."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from coursekit.files import files_in
from coursekit.language import ENGLISH, languages
from coursekit.locations import course_dir, edition_dir
from coursekit.notebooks.cells import Cell, read_cells

CHOSEN = re.compile(r"""^(?:coursekit\.)?set_language\(\s*["']([\w-]+)["']""", re.MULTILINE)
TELLING = 8  # words: a shorter cell, such as a stub, may be in anybody's lesson


def course_files(code: str = ENGLISH) -> dict[str, bytes]:
    """What students receive, by path. A lesson with no translation is there in English."""
    return files_in(course_dir()) | files_in(edition_dir(code))


def language_of(cells: Sequence[Cell]) -> str:
    """That of the edition whose text it shares most; failing that, the one that it chooses.

    The text comes first, since an editor may drop the metadata, and a student the first cell.
    """
    texts = _texts(cells)
    shared = {code: len(texts & known) for code, known in _known_texts().items()}
    best = [code for code in shared if shared[code] == max(shared.values()) > 0]
    return best[0] if len(best) == 1 else _chosen(cells)


def _chosen(cells: Sequence[Cell]) -> str:
    chosen = [code for cell in cells if cell.is_code for code in CHOSEN.findall(cell.source)]
    return next((code for code in chosen if code in languages()), ENGLISH)


def _texts(cells: Sequence[Cell]) -> set[str]:
    words = [cell.source.split() for cell in cells if not cell.is_code]
    return {" ".join(own) for own in words if len(own) >= TELLING}


def _known_texts() -> dict[str, set[str]]:
    return _texts_in((course_dir(), *map(edition_dir, languages())))


@functools.cache
def _texts_in(folders: tuple[Path, ...]) -> dict[str, set[str]]:
    """An exported course/ may itself be in another language, so each notebook says which."""
    known: dict[str, set[str]] = {}
    for path in (path for folder in folders for path in folder.rglob("*.ipynb")):
        if path.parent.name != ".ipynb_checkpoints":
            cells = read_cells(path.read_bytes(), str(path))
            known.setdefault(_chosen(cells), set()).update(_texts(cells))
    return known
