"""The students' notebooks in each language, and which language a student's copy is in."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from coursekit.files import files_in
from coursekit.language import ENGLISH, current_language, languages
from coursekit.locations import course_dir, edition_dir, lesson_notebooks
from coursekit.notebooks.cells import Cell, read_cells

CHOSEN = re.compile(r"""^(?:coursekit\.)?set_language\(\s*["']([\w-]+)["']""", re.MULTILINE)
TELLING = 8  # words: a shorter cell, such as a stub, may be in anybody's lesson


def course_files(course: Path) -> dict[str, bytes]:
    """By path, in the current language. A lesson with no translation is there as it was written."""
    return files_in(course) | files_in(edition_dir(current_language(), course.parent))


def lessons_in(course: Path, code: str) -> dict[str, Path]:
    return lesson_notebooks(course) | lesson_notebooks(edition_dir(code, course.parent))


def language_of(cells: Sequence[Cell]) -> str:
    """That of the edition whose text it shares most; failing that, the one that it chooses.

    The text comes first, since an editor may drop the metadata, and a student the first cell.
    """
    folders = {code: edition_dir(code) for code in languages()} | {ENGLISH: course_dir()}
    shared = {code: len(_texts(cells) & _texts_in(folder)) for code, folder in folders.items()}
    best = [code for code in shared if shared[code] == max(shared.values()) > 0]
    return best[0] if len(best) == 1 else _chosen(cells)


def _chosen(cells: Sequence[Cell]) -> str:
    chosen = [code for cell in cells if cell.is_code for code in CHOSEN.findall(cell.source)]
    return next((code for code in chosen if code in languages()), ENGLISH)


def _texts(cells: Sequence[Cell]) -> set[str]:
    words = [cell.source.split() for cell in cells if not cell.is_code]
    return {" ".join(own) for own in words if len(own) >= TELLING}


@functools.cache
def _texts_in(folder: Path) -> set[str]:
    paths = lesson_notebooks(folder).values()
    return {text for path in paths for text in _texts(read_cells(path.read_bytes(), str(path)))}
