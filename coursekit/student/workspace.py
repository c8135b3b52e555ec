"""The student's own copy of the course, which an upgrade adds to and never overwrites."""

import hashlib
import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coursekit.files import files_in, write_whole
from coursekit.locations import FRONT_PAGE, course_dir, lesson_notebooks, masters_dir, project_dir
from coursekit.notebooks.front_page import with_front_page

# By file, the checksum of the version that was handed out; and where a teacher's lessons came from.
RECORD = ".coursekit.json"
FORMAT = 1
LAB_SETTINGS = (
    Path(__file__).parent / "jupyter"
)  # they hide nbgrader's menus, which are a teacher's


def prepare(workspace: Path) -> list[str]:
    """Copy in what is missing, and say what was done.

    The lessons are the course's, and those that a teacher has released in `./course`.
    """
    record = _read_record(workspace)
    here = Path("course").resolve()
    own = here if lesson_notebooks(here) and here.parent != project_dir() else record.get("course")
    for ours in filter(None, (course_dir(), masters_dir(), own)):
        if workspace.resolve().is_relative_to(ours):
            raise ValueError(
                f"{workspace} is part of the course's own files, which an upgrade replaces. "
                "Name another folder, or none to use workspace/."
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
            notes.append(f"{name} has changed. You had not edited it, so it is now up to date.")
            write_whole(copy, content)
        else:
            spare = workspace / "new-versions" / f"{copy.stem}-{latest[:6]}{copy.suffix}"
            if not spare.exists():
                write_whole(spare, content)
            notes.append(f"{name} has changed. Your work is kept; the new version is {spare}.")
        handed_out[name] = latest
    record = {"format": FORMAT, "files": handed_out} | ({"course": str(own)} if own else {})
    write_whole(workspace / RECORD, json.dumps(record, indent=1))
    if added:
        names = dict.fromkeys(Path(Path(name).parts[0]).stem for name in added)
        notes.insert(0, f"Added to {workspace}: {', '.join(names)}.")
    for lesson in lesson_notebooks(Path("solutions")).keys() - lesson_notebooks(workspace).keys():
        notes.append(f"solutions/{lesson} is not released yet. Run `coursekit release` first.")
    return notes or [f"{workspace} is up to date."]


def handed_out_lessons(near: Path) -> dict[str, Path]:
    """The untouched notebooks from which the workspace around `near` was filled."""
    records = [_read_record(folder) for folder in [near.resolve(), *near.resolve().parents]]
    own = next((record["course"] for record in records if "course" in record), None)
    lessons = lesson_notebooks(Path(own)) if own else {}
    return lessons | lesson_notebooks(course_dir()) | lessons  # a teacher's come first, and win


def open_lab(workspace: Path, options: Sequence[str] = ()) -> int:
    """Run JupyterLab on the front page until it is stopped, and return its exit status."""
    command = [
        sys.executable,
        "-P",  # a student's own random.py or json.py must not shadow what the server imports
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={workspace.resolve()}",
        f"--LabApp.default_url=/lab/tree/{FRONT_PAGE}",
        *options,
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # the usual case in a container
        command.append("--allow-root")
    # As if the environment were activated: `!pip` and nbgrader's buttons look programs up there.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    settings = [str(LAB_SETTINGS), os.environ.get("JUPYTER_CONFIG_PATH", "")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    if os.name == "posix":  # become the server, so that every signal reaches it
        sys.stdout.flush()
        os.execv(sys.executable, command)
    return subprocess.call(command)


def _handouts(own: Path | str | None) -> dict[str, bytes]:
    files = files_in(course_dir())
    files = with_front_page(files | files_in(Path(own))) if own else files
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
