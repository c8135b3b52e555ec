"""Whose file is it? Read from Moodle's or Canvas's naming, or else from the folders."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from coursekit.teacher.collect.unpack import Item, Parts
from coursekit.teacher.results.receipts import Student

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?P<end>_?)(?P<file>.*)")
CANVAS = re.compile(r"(?P<name>[^_]+)_(?P<late>LATE_)?(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)")
# A file like these, outside any folder, is a student's work. A stray list or README is not.
WORK = {".ipynb", ".zip", ".py", ".pdf", ".html", ".doc", ".docx", ".odt", ".rar", ".7z", ".gz"}


@dataclass(frozen=True)
class Owned:
    item: Item
    student: Student | None
    inner: Parts  # its path among that student's files
    upload: int = 0  # Canvas numbers the uploads in order
    late: bool = False


def owners(items: list[Item], source: Path, lessons: Collection[str]) -> list[Owned]:
    depth = _wrapping([item for item in items if not item.is_clutter], source, lessons)
    # Files in no student's folder: a notebook handed over alone, or one student's whole course.
    around = [source.stem if source.is_file() else source.name, *source.parent.parts[::-1]]
    sole = next((name for name in around if name not in lessons), "student")
    return [_owned(item, item.parts[depth:] or item.parts, lessons, sole) for item in items]


def _wrapping(items: list[Item], source: Path, lessons: Collection[str]) -> int:
    """How many leading folders hold the whole class, as when a folder is zipped."""
    depth = 0
    while items and all(len(item.parts) > depth + 1 for item in items):
        tops = {item.parts[depth] for item in items}
        below = {item.parts[depth + 1] for item in items}
        top = tops.pop()
        if tops or MOODLE.fullmatch(top):
            break
        folders = {item.parts[depth + 1] for item in items if len(item.parts) > depth + 2}
        zipped = (source.is_file() and depth == 0) or top.lower().endswith(".zip")
        whole_class = top == source.stem or len(folders - set(lessons)) > 1
        canvas = all(map(CANVAS.fullmatch, below))
        if not (top == "submitted" or canvas or (zipped and whole_class)):
            break
        depth += 1
    return depth


def _owned(item: Item, parts: Parts, lessons: Collection[str], sole: str) -> Owned:
    for place, part in enumerate(parts):
        if found := MOODLE.fullmatch(part):
            prefix = f"{found['name']}_{found['id']}_assignsubmission_file"
            prefix += "_" if found["file"] else f"{found['end']}/"
            student = Student(found["name"], "moodle", found["id"], prefix)
            return Owned(item, student, (*filter(None, [found["file"]]), *parts[place + 1 :]))
    is_file = len(parts) == 1 and not item.is_folder
    if (found := CANVAS.fullmatch(parts[0])) and (is_file or parts[0].lower().endswith(".zip")):
        student, inner = Student(found["name"], "canvas", found["id"]), (found["file"], *parts[1:])
        return Owned(item, student, inner, int(found["upload"]), bool(found["late"]))
    for place, part in enumerate(parts if item.is_folder else parts[:-1]):
        if part not in lessons:
            name = re.sub(r"\.zip$", "", part, flags=re.IGNORECASE)
            return Owned(item, Student(name), parts[:place] + parts[place + 1 :])
    file = PurePosixPath(parts[-1])
    if item.is_folder or not (file.suffix.lower() in WORK or ".ipynb" in file.name or item.problem):
        return Owned(item, None, parts)
    copy_of = re.sub(r"\s*\(\d+\)$", "", file.stem)
    return Owned(item, Student(sole if copy_of in lessons else copy_of or sole), parts)
