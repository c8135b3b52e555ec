"""The student's own copy of the course, which an upgrade adds to and never overwrites."""

import hashlib
import json
from pathlib import Path
from typing import Any

from coursekit.files import write_whole
from coursekit.language import ENGLISH, current_language
from coursekit.locations import FRONT_PAGE, course_dir, lesson_notebooks, masters_dir, project_dir
from coursekit.messages import _
from coursekit.notebooks.editions import course_files, lessons_in
from coursekit.notebooks.front_page import with_front_page
from coursekit.student.lab import write_settings

# By file, the checksum of the version that was handed out; where a teacher's lessons came from;
# and the language.
RECORD = ".coursekit.json"
FORMAT = 1


def prepare(workspace: Path) -> list[str]:
    """Copy in what is missing, in the current language, and say what was done.

    The lessons are the course's, and those that a teacher has released in `./course`.
    """
    record = _read_record(workspace)
    here = Path("course").resolve()
    own = here if lesson_notebooks(here) and here.parent != project_dir() else record.get("course")
    for ours in filter(None, (course_dir(), masters_dir(), own)):
        if workspace.resolve().is_relative_to(ours):
            raise ValueError(
                _(
                    "{folder} is part of the course's own files, which an upgrade replaces. "
                    "Name another folder, or none to use workspace/.",
                    folder=workspace,
                )
            )
    handed_out = record.get("files", {})
    added, notes = [], []
    for name, content in _handouts(own).items():
        copy, latest = workspace / name, _checksum(content)
        present = _checksum(copy.read_bytes()) if copy.exists() else None
        if present is None:
            added.append(name)
            write_whole(copy, content)
        elif latest in (present, handed_out.get(name)):
            pass
        elif present == handed_out.get(name):
            notes.append(
                _("{file} has changed. You had not edited it, so it is now up to date.", file=name)
            )
            write_whole(copy, content)
        else:
            spare = workspace / "new-versions" / f"{copy.stem}-{latest[:6]}{copy.suffix}"
            if not spare.exists():
                write_whole(spare, content)
            notes.append(
                _(
                    "{file} has changed. Your work is kept; the new version is {new}.",
                    file=name,
                    new=spare,
                )
            )
        handed_out[name] = latest
    record = {"format": FORMAT, "files": handed_out, "language": current_language()}
    write_whole(
        workspace / RECORD, json.dumps(record | ({"course": str(own)} if own else {}), indent=1)
    )
    write_settings(workspace)
    if added:
        names = list(dict.fromkeys(Path(Path(name).parts[0]).stem for name in added))
        notes.insert(0, _("Added to {folder}: {names}.", folder=workspace, names=names))
    notes += [
        _("solutions/{lesson} is not released yet. Run `coursekit release` first.", lesson=lesson)
        for lesson in lesson_notebooks(Path("solutions")).keys()
        - lesson_notebooks(workspace).keys()
    ]
    return notes or [_("{folder} is up to date.", folder=workspace)]


def last_language(workspace: Path) -> str:
    return _read_record(workspace).get("language", ENGLISH)


def handed_out_lessons(near: Path, code: str) -> dict[str, Path]:
    """The untouched notebooks, in a language, from which the workspace around `near` was filled."""
    records = [_read_record(folder) for folder in [near.resolve(), *near.resolve().parents]]
    own = next((record["course"] for record in records if "course" in record), None)
    lessons = lessons_in(Path(own), code) if own else {}
    return lessons | lessons_in(course_dir(), code) | lessons  # a teacher's come first, and win


def _handouts(own: Path | str | None) -> dict[str, bytes]:
    files = course_files(course_dir())
    files = with_front_page(files | course_files(Path(own))) if own else files
    guide = {"treeshap.md": (project_dir() / "docs" / "treeshap.md").read_bytes()}
    return {FRONT_PAGE: b""} | files | guide


def _read_record(workspace: Path) -> dict[str, Any]:
    try:
        record = json.loads((workspace / RECORD).read_bytes())
        return record | {"files": dict(record["files"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {}  # every file that differs from ours then counts as the student's work


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
