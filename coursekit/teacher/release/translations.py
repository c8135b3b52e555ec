"""Keeps `translations/<code>/<lesson>.po` in step with a master, and finds what is amiss in it."""

import difflib
import io
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages import Catalog, pofile
from babel.messages import Message as PoEntry

from coursekit.catalogue import read
from coursekit.extraction.files import HEADER, header_of
from coursekit.files import write_whole
from coursekit.messages import Message, _, message
from coursekit.notebooks.fidelity import differences
from coursekit.notebooks.passages import Passage, passages
from coursekit.notebooks.translation import LABELS, key_of, read_texts
from coursekit.teacher.results.rubric_text import read_rubric, split_off_rubric

Key = tuple[str, str]  # a cell's id, and the English
ALIKE = 0.6  # a passage of another cell that is so like a new one lends it its translation
NOTES = {
    "text": "Markdown. Keep its formulas, code, links and numbers.",
    "comment": "A comment in the code.",
    "docstring": "A docstring.",
    "string": "A string in the code.",
    "f-string": "An f-string. Keep each field in braces as it is.",
    "label": "A short label of a row, a column or a group, for all of the lesson's code.",
}


@dataclass(frozen=True)
class Entry:
    passage: Passage
    note: str  # for the translator
    points: float = 0  # of its cell


def entries_of(notebook: Any) -> dict[Key, Entry]:
    found, entries = passages(notebook), dict[Key, Entry]()
    for cell in notebook.cells:
        points = cell.metadata.get("nbgrader", {}).get("points", 0)
        for passage in found[cell.id]:
            note = NOTES[passage.kind]
            if "string" in passage.kind or passage.kind == "label":
                line = cell.source.split("\n")[cell.source.count("\n", 0, passage.start)].strip()
                note += "" if line.startswith(('"', 'f"')) else f" From: {line}"
            above = cell.source[: passage.start]
            if passage.kind != "label" and above.count("BEGIN SOL") > above.count("END SOL"):
                note = f"Part of the model answer, which students do not see. {note}"
            entries.setdefault(key_of(cell.id, passage), Entry(passage, note, points))
    return entries


def update(path: Path, entries: Mapping[Key, Entry]) -> None:
    """A passage whose English has changed keeps its translation, marked as fuzzy."""
    old = _present(path)
    gone = {key: one for key, one in old.items() if key not in entries and one.string}
    catalog = Catalog()
    for key, entry in entries.items():
        made = PoEntry(key[1], context=key[0], auto_comments=[entry.note])
        made.flags = set()  # Babel takes "25% of" for a format
        if before := old.get(key) or _forerunner(key, gone):
            made.string, made.user_comments = before.string, before.user_comments
            made.flags |= {"fuzzy"} if before.fuzzy or before.id != made.id else set()
        catalog[made.id] = made
    code = path.parent.name
    fresh = HEADER.format(code=code, plurals=Catalog(Locale.parse(code)).plural_forms)
    header, body = header_of(path) if path.exists() else fresh, io.BytesIO()
    pofile.write_po(body, catalog, width=0, omit_header=True)  # with the master's own line breaks
    write_whole(path, f"{header}\n{body.getvalue().decode().rstrip()}\n")


def faults(path: Path, entries: Mapping[Key, Entry]) -> Iterator[str]:
    present, texts = _present(path), read_texts(path)
    if present.keys() != entries.keys():
        yield _("Its English is out of date. Run `coursekit release`, then translate what is new.")
    labels = Counter(texts.get(key, key[1]) for key in entries if key[0] == LABELS)
    for key in (key for key in entries if key in present):
        if key in texts:
            said = [*differences(entries[key].passage, texts[key])]
            said += _rubric_differences(entries[key], texts[key])
            if key[0] == LABELS and labels[texts[key]] > 1:
                said.append(message("another label has the same translation"))
        elif str(present[key].string).strip():
            said = [message("its English has changed; mend it, and delete the line `#, fuzzy`")]
        else:
            said = [message("it is not translated")]
        start = textwrap.shorten(key[1], 50, placeholder="…")
        for why in said:
            yield _('{cell}, "{start}": {why}.', cell=key[0], start=start, why=why)


def _present(path: Path) -> dict[Key, PoEntry]:
    entries = read(path) if path.exists() else ()
    return {(one.context or "", str(one.id)): one for one in entries if one.id}


def _forerunner(key: Key, gone: Mapping[Key, PoEntry]) -> PoEntry | None:
    def likeness(old: Key) -> float:
        ratio = difflib.SequenceMatcher(None, old[1].split(), key[1].split(), False).ratio()
        return 2 if old[1] == key[1] else ratio + ALIKE * (old[0] == key[0] != LABELS)

    best = max(gone, key=likeness, default=None)
    return gone[best] if best and likeness(best) >= ALIKE else None


def _rubric_differences(entry: Entry, text: str) -> Iterator[Message]:
    def prices(text: str) -> list[float] | None:
        rubric = split_off_rubric(text)[1]
        return [points for _, points in read_rubric(rubric, entry.points).items] if rubric else None

    ours, theirs = prices(entry.passage.text), prices(text)
    if ours is None and theirs is not None:
        yield message("it has a rubric, which the English has not")
    elif ours != theirs:
        yield message(
            "its rubric must keep its heading, and items worth {points}, each starting as in `1: `",
            points=ours,
        )
