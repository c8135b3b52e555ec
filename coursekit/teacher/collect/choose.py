"""Chooses each student's notebook for each lesson, and says what became of every other file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from coursekit.locations import FRONT_PAGE
from coursekit.messages import Message
from coursekit.notebooks.cells import read_cells
from coursekit.notebooks.matching import is_untouched, match
from coursekit.teacher.collect.owners import Owned, owners
from coursekit.teacher.collect.unpack import unpack
from coursekit.teacher.masters import Catalogue, digest_of
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Receipt, Student

MAX_SIDE_BYTES = 50_000_000  # of the files that accompany one notebook
# A name that Windows would refuse, or read as a drive or a device.
UNPORTABLE = re.compile(r'[<>:"|?*\\]|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)', re.IGNORECASE)


@dataclass(frozen=True)
class Fate:
    """A line of files.csv."""

    file: str
    student: str
    lesson: str
    fate: str


@dataclass(frozen=True)
class _Reading:
    owned: Owned
    lesson: str
    problem: str = ""
    is_notebook: bool = True
    answers: int = 0

    @property
    def name(self) -> str:
        return "/".join(self.owned.inner) or self.owned.item.parts[-1]


def collect(
    source: Path, folder: Folder, catalogue: Catalogue, only: Sequence[str]
) -> tuple[list[Receipt], list[Fate]]:
    """Put the chosen files in the results folder. `only` names the lessons wanted, if not all."""
    items = unpack(source, folder.work, skip=folder.root)
    files: dict[str, list[Owned]] = {}
    students: dict[str, Student] = {}
    fates = []
    for owned in owners(items, source, catalogue.masters):
        if owned.item.is_clutter:
            fates.append(Fate(owned.item.name, "", "", "ignored: a hidden or system file"))
        elif owned.student is None:
            fates.append(Fate(owned.item.name, "", "", "ignored: in no student's folder"))
        else:
            students[owned.student.key] = owned.student
            files.setdefault(owned.student.key, []).append(owned)
    if not students:
        raise ValueError(
            f"{source} holds no submission. Expected a Moodle or Canvas zip, a folder with a "
            "subfolder for each student, or a notebook."
        )
    receipts = []
    for key, student in students.items():
        readings = [_read(owned, catalogue) for owned in files[key] if not owned.item.is_folder]
        folder.withdraw(Receipt(student, "", "missing", []))
        for receipt, kept in _sort_out(student, readings, only, fates):
            folder.receive(receipt, kept)
            receipts.append(receipt)
    return receipts, sorted(fates, key=lambda fate: fate.file)


def _read(owned: Owned, catalogue: Catalogue) -> _Reading:
    named = catalogue.named_in("/".join(owned.inner))
    name = owned.item.parts[-1].lower()
    if owned.item.path is None:
        return _Reading(owned, named, owned.item.problem)
    if ".ipynb" not in name and not name.endswith(".json"):
        return _Reading(owned, named, "is not a notebook", is_notebook=False)
    try:
        cells = read_cells(owned.item.path.read_bytes(), "")
    except ValueError as error:
        return _Reading(owned, named, str(error).strip(), is_notebook=name.endswith(".ipynb"))
    lesson = catalogue.recognise(cells) or named
    if not lesson and name == FRONT_PAGE:
        return _Reading(owned, "", "is the course's front page", is_notebook=False)
    if not lesson:
        return _Reading(owned, "", "matches no lesson (for a lesson of your own, give --solutions)")
    found = match(catalogue.masters[lesson].cells, cells).found.items()
    answers = sum(ours.kind == "answer" and not is_untouched(ours, cell) for ours, cell in found)
    return _Reading(owned, lesson, answers=answers)


def _sort_out(
    student: Student, readings: list[_Reading], only: Sequence[str], fates: list[Fate]
) -> Iterator[tuple[Receipt, dict[str, bytes]]]:
    """One student's receipts, each with its files. Adds the fate of all their files to `fates`."""
    fate = {id(r): f"not used: it {r.problem}" for r in readings}
    for reading in readings:
        if only and reading.lesson and reading.lesson not in only and reading.is_notebook:
            fate[id(reading)] = "not used: --lesson leaves its lesson out"
    wanted = [r for r in readings if not only or r.lesson in ("", *only) or not r.is_notebook]
    readable = [r for r in wanted if not r.problem]
    failed = [r for r in wanted if r.problem and (r.is_notebook or r.lesson or not readable)]
    lessons = sorted({r.lesson for r in readable})
    for lesson in lessons:
        *others, chosen = sorted((r for r in readable if r.lesson == lesson), key=_precedence)
        notes = ["Canvas marks it late"] if chosen.owned.late else []
        fate |= {id(r): f"not used: {chosen.name} was chosen" for r in others}
        if others:
            notes.append(
                f"{chosen.name} chosen over {', '.join(r.name for r in others)} "
                "(most answers filled in, then newest)"
            )
        notes += [
            f"{r.name} {r.problem}" for r in failed if r.is_notebook and r.lesson in ("", lesson)
        ]
        fate[id(chosen)] = "graded"
        kept = {f"{lesson}.ipynb": _content(chosen)}
        for name, reading in _side_files(chosen, readings).items():
            kept[name] = _content(reading)
            fate[id(reading)] = "placed beside the notebook"
        yield Receipt(student, lesson, "received", [*map(Message, notes)], digest_of(kept)), kept
    # Beside a notebook that can be graded, only a file named after another lesson gets a row.
    others_named = {r.lesson for r in failed if not only or r.lesson in ("", *only)} - {*lessons}
    for lesson in sorted(others_named - {""} or ([] if readable else others_named)):
        notes = [f"{r.name} {r.problem}" for r in failed if r.lesson in ("", lesson)]
        yield Receipt(student, lesson, "unreadable", [*map(Message, notes[:10])]), {}
    if not readable and not others_named:
        note = "handed in other lessons only" if readings else "the folder is empty"
        yield Receipt(student, "", "missing", [Message(note)]), {}
    fates += [Fate(r.owned.item.name, student.name, r.lesson, fate[id(r)]) for r in readings]


def _precedence(reading: _Reading) -> tuple[object, ...]:
    """Without its suffix, `lesson (1).ipynb` sorts after `lesson.ipynb`."""
    owned = reading.owned
    return reading.answers, owned.upload, owned.item.modified, reading.name.removesuffix(".ipynb")


def _side_files(notebook: _Reading, readings: list[_Reading]) -> dict[str, _Reading]:
    """The student's other files in the notebook's folder, such as a module or a saved model."""
    home, room = PurePosixPath(notebook.name).parent, MAX_SIDE_BYTES
    found: dict[str, _Reading] = {}
    taken: set[PurePosixPath] = set()  # a zip may hold one name twice, or as a file and a folder
    folders: set[PurePosixPath] = set()
    for reading in readings:
        path, size = PurePosixPath(reading.name), _size(reading)
        if reading.is_notebook or not path.is_relative_to(home) or path == home or size > room:
            continue
        name = path.relative_to(home).as_posix()
        folded = PurePosixPath(name.casefold())
        clash = folded in taken | folders or taken.intersection(folded.parents)
        if not (clash or UNPORTABLE.search(name) or ".ipynb" in name or len(name.encode()) > 120):
            found[name], room = reading, room - size
            taken.add(folded)
            folders.update(folded.parents)
    return found


def _size(reading: _Reading) -> int:
    return reading.owned.item.path.stat().st_size if reading.owned.item.path else 0


def _content(reading: _Reading) -> bytes:
    assert reading.owned.item.path
    return reading.owned.item.path.read_bytes()
