"""Builds the student notebooks from the masters through nbgrader, and guards against leaks."""

import logging
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_solution

from coursekit.locations import FRONT_PAGE, lesson_notebooks
from coursekit.teacher.settings import nbgrader_config

# What is left of a delimiter that nbgrader did not recognise, or of a rubric outside one.
REMNANT = re.compile(
    r"^\W*(?i:(begin|start|end)[\W_]*(sol|hid|mark\W*s)\w*(\W+\w+)?)\W*$"
    r"|hidden\s*=\s*True|\*\*Rubric",
    re.MULTILINE,
)


def build(solutions: Path, lessons: Sequence[str] = ()) -> dict[Path, bytes]:
    """The student files, by path inside the course folder. Refuses to leak a solution."""
    masters = lesson_notebooks(solutions)
    for path in sorted(solutions.glob("[!.]*/*.ipynb")):
        if path.parent.name not in masters and (not lessons or path.parent.name in lessons):
            raise ValueError(
                f"{path} would be left out. A master is alone in its folder, and named after it: "
                f"rename it {path.parent.name}.ipynb."
            )
    if not masters:
        raise ValueError(
            f"{solutions} holds no <lesson>/<lesson>.ipynb. For `release`, run in the folder that "
            "has solutions/, or name it with --root. For `export`, give --solutions the folder "
            "that holds the lessons' folders."
        )
    if unknown := [lesson for lesson in lessons if lesson not in masters]:
        raise ValueError(f"No lesson is called {unknown[0]}. There are: {', '.join(masters)}.")
    files, problems = {}, []
    for lesson in lessons or masters:
        released = _generate(masters[lesson])
        problems += [f"{lesson}: {leak}" for leak in _leaks(masters[lesson], released)]
        files[Path(lesson, masters[lesson].name)] = released
    if problems:
        raise ValueError("\n".join(["Nothing was released: a solution could leak.", *problems]))
    if not lessons and (solutions / FRONT_PAGE).exists():
        files[Path(FRONT_PAGE)] = _read(solutions / FRONT_PAGE)
    return files


def release(root: Path, lessons: Sequence[str] = ()) -> list[Path]:
    """Write `root/course`, and return the files that changed. Other files there are left alone."""
    files = build(root / "solutions", lessons)
    changed = _outdated(root / "course", files)
    for name in changed:
        (root / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "course" / name).write_bytes(files[name])
    return changed


def drift(root: Path, lessons: Sequence[str] = ()) -> list[str]:
    """How `root/course` differs from a fresh release."""
    files, course = build(root / "solutions", lessons), root / "course"
    problems = [
        f"course/{name.as_posix()} differs from its master. Run `coursekit release`."
        for name in _outdated(course, files)
    ]
    return problems + [
        f"course/{name.as_posix()} comes from no master. Move it out of course/."
        for name in ([] if lessons else _visible_files(course))
        if name not in files
    ]


def _generate(master: Path) -> bytes:
    """In a scratch folder, since nbgrader deletes the folder that it releases over."""
    lesson = master.stem
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        source = Path(scratch, "solutions", lesson)
        source.mkdir(parents=True)
        shutil.copyfile(master, source / master.name)
        config = nbgrader_config()
        config.CourseDirectory.root = scratch
        config.CourseDirectory.assignment_id = lesson
        config.GenerateAssignment.no_database = True
        config.SaveCells.enabled = False
        errors = _Errors()
        log = logging.Logger("nbgrader")
        log.addHandler(errors)
        try:
            GenerateAssignment(CourseDirectory(config=config), config=config, log=log).start()
        except NbGraderException as error:
            raise ValueError(f"nbgrader cannot release {lesson}: {errors.cause or error}") from None
        return _read(Path(scratch, "course", lesson, master.name))


class _Errors(logging.Handler):
    """nbgrader raises a general error, and logs the traceback that names the cause."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if "Traceback" in record.getMessage():
            self.cause = record.getMessage().strip().splitlines()[-1]


def _leaks(master: Path, released: bytes) -> Iterator[str]:
    for name in _visible_files(master.parent):
        if name.name != master.name:
            yield f"plain nbgrader would hand out {name.as_posix()}. Move it out of the folder."
    originals = nbformat.read(master, as_version=4).cells
    cells = nbformat.reads(released.decode("utf-8"), as_version=4).cells
    for number, (original, cell) in enumerate(zip(originals, cells, strict=True), start=1):
        # Finding no delimiter, nbgrader blanks a whole answer cell, signature and all.
        unrecognised = "" if "BEGIN SOLUTION" in original.source else original.source
        if (
            is_solution(cell)
            and cell.cell_type == "code"
            and (slip := REMNANT.search(unrecognised))
        ):
            yield f"cell {number} has {slip[0].strip()!r}, but no '### BEGIN SOLUTION'."
        elif remnant := REMNANT.search(cell.source):
            yield f"cell {number} still shows {remnant[0].strip()!r}. Check its delimiters."


def _outdated(course: Path, files: dict[Path, bytes]) -> list[Path]:
    return [
        name
        for name, content in files.items()
        if not (course / name).exists() or _read(course / name) != content
    ]


def _visible_files(folder: Path) -> list[Path]:
    names = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return [name for name in names if not any(p.startswith((".", "__")) for p in name.parts)]


def _read(path: Path) -> bytes:
    """With Unix line ends, so that a release is the same on every system."""
    return path.read_text(encoding="utf-8").encode("utf-8")
