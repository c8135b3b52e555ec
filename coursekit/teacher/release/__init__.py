"""Builds what students receive from the masters, and keeps `course/` in step with them."""

from collections.abc import Sequence
from pathlib import Path

import nbformat

from coursekit.files import files_in, write_whole
from coursekit.locations import FRONT_PAGE, lesson_notebooks
from coursekit.teacher.masters import Master
from coursekit.teacher.release.leaks import is_handed_out, leaks


def masters_to_release(solutions: Path, lessons: Sequence[str] = ()) -> list[Master]:
    paths = lesson_notebooks(solutions)
    for path in sorted(solutions.glob("[!.]*/*.ipynb")):
        if path.parent.name not in paths and (not lessons or path.parent.name in lessons):
            raise ValueError(
                f"{path} would be left out. A master is named after its folder: "
                f"rename it {path.parent.name}.ipynb."
            )
    if not paths:
        raise ValueError(
            f"{solutions} holds no <lesson>/<lesson>.ipynb. For `release`, run in the folder that "
            "has solutions/, or name it with --root. For `export`, give --solutions the folder "
            "that holds the lessons' folders. `coursekit new` starts a lesson."
        )
    if unknown := [lesson for lesson in lessons if lesson not in paths]:
        raise ValueError(f"No lesson is called {unknown[0]}. There are: {', '.join(paths)}.")
    return [Master(lesson, paths[lesson]) for lesson in lessons or paths]


def build(solutions: Path, lessons: Sequence[str] = ()) -> dict[str, bytes]:
    """The student files, by path inside the course folder. Refuses to leak a solution."""
    masters = masters_to_release(solutions, lessons)
    if problems := [f"{master.lesson}: {leak}" for master in masters for leak in leaks(master)]:
        raise ValueError("\n".join(["Nothing was released: a solution could leak.", *problems]))
    files: dict[str, bytes] = {}
    for master in masters:
        own = {master.path.name: f"{nbformat.writes(master.released)}\n".encode()}
        own |= {name: content for name, content in master.files.items() if is_handed_out(name)}
        files |= {f"{master.lesson}/{name}": content for name, content in own.items()}
    if not lessons and (solutions / FRONT_PAGE).exists():
        files[FRONT_PAGE] = (solutions / FRONT_PAGE).read_bytes()
    return files


def release(root: Path, lessons: Sequence[str] = ()) -> list[str]:
    """Write `root/course`, and return the files that changed. Other files there are left alone."""
    files = build(root / "solutions", lessons)
    changed = _outdated(files_in(root / "course"), files)
    for name in changed:
        write_whole(root / "course" / name, files[name])
    return changed


def drift(root: Path, lessons: Sequence[str] = ()) -> list[str]:
    """How `root/course` differs from a fresh release."""
    files, present = build(root / "solutions", lessons), files_in(root / "course")
    problems = [
        f"course/{name} differs from its master. Run `coursekit release`."
        for name in _outdated(present, files)
    ]
    return problems + [
        f"course/{name} comes from no master. Move it out of course/."
        for name in present
        if name not in files and (not lessons or name.partition("/")[0] in lessons)
    ]


def _outdated(present: dict[str, bytes], files: dict[str, bytes]) -> list[str]:
    """On Windows, git may have changed the line ends."""
    return [
        name
        for name, content in files.items()
        if name not in present or present[name].splitlines() != content.splitlines()
    ]
