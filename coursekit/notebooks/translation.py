"""A master in another language, from the master and `translations/<code>/<lesson>.po`."""

import copy
from pathlib import Path
from typing import Any

from coursekit.catalogue import read
from coursekit.locations import translations_dir
from coursekit.notebooks.fidelity import differences
from coursekit.notebooks.passages import Passage, passages
from coursekit.notebooks.rewriting import rewritten

CHOOSE = 'from coursekit import set_language\n\nset_language("{code}")\n\n'
LABELS = "labels"  # in the place of a cell's id, for what is the same in all cells


def translated(notebook: Any, lesson: str, code: str, root: Path | None = None) -> Any:
    """A copy of an nbformat notebook; or the notebook itself, if none of it has a translation.

    A passage stays in English where its translation is missing, fuzzy or unfaithful. The
    translations are those in `root`, which holds solutions/, and failing that the course's.
    """
    paths = [translations_dir(one) / code / f"{lesson}.po" for one in (root, None)]
    path = next((path for path in paths if path.is_file()), None)
    if not path or declared_language(notebook) or not all("id" in one for one in notebook.cells):
        return notebook
    texts, found, edition = read_texts(path), passages(notebook), copy.deepcopy(notebook)
    for cell in edition.cells:
        for passage in reversed(found[cell.id]):
            text = texts.get(key_of(cell.id, passage), passage.text)
            if text != passage.text and not any(differences(passage, text)):
                cell.source = rewritten(cell.source, passage, text)
    if edition == notebook:
        return notebook
    for cell in [cell for cell in edition.cells if cell.cell_type == "code"][:1]:
        cell.source = CHOOSE.format(code=code) + cell.source
    edition.metadata["coursekit"] = {**edition.metadata.get("coursekit", {}), "language": code}
    return edition


def key_of(cell_id: str, passage: Passage) -> tuple[str, str]:
    """Its entry's `msgctxt` and `msgid`."""
    return LABELS if passage.kind == "label" else cell_id, passage.text


def declared_language(notebook: Any) -> str:
    """That of a generated edition; "" for any other notebook."""
    return str(notebook.metadata.get("coursekit", {}).get("language", ""))


def read_texts(path: Path) -> dict[tuple[str, str], str]:
    """The finished translations, by cell id and English."""
    return {
        (entry.context or "", str(entry.id)): str(entry.string)
        for entry in read(path)
        if entry.id and str(entry.string).strip() and not entry.fuzzy
    }
