"""Writes a repository for students: the released notebooks and the package, without the masters."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from coursekit.files import write_whole
from coursekit.language import ENGLISH, current_language, in_language, languages
from coursekit.locations import (
    FRONT_PAGE,
    PACKAGE,
    lesson_notebooks,
    masters_dir,
    project_dir,
)
from coursekit.messages import _
from coursekit.notebooks.front_page import lessons_among, with_front_page
from coursekit.teacher.masters import own_solutions
from coursekit.teacher.release import build, translations_in
from coursekit.teacher.release.address import Address
from coursekit.teacher.release.editions import build_editions
from coursekit.teacher.release.install_cell import with_install_cell
from coursekit.teacher.release.readme import STUDENT_PAGES, readme

COPIED = [
    "binder/environment.yml",
    "binder/postBuild",
    *STUDENT_PAGES.values(),
    "docs/treeshap.md",
    "environment.yml",
    "hatch_build.py",
    "LICENSE",
    "LICENSE-LESSONS.md",
    "pyproject.toml",
]

Files = dict[str, bytes]  # by path

# Not workspace/: a student who hands in by git must be able to commit it.
IGNORED = "__pycache__/\n.ipynb_checkpoints/\n.venv/\n"


def export(
    folder: Path, solutions: Path | None = None, address: Address | None = None
) -> list[str]:
    """Fill `folder`, and return the lessons in it: those of `solutions` alone, if it is given."""
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise ValueError(
            _(
                "{folder} is not empty, and nothing in it will be overwritten. Name a new folder, "
                "or empty this one of all but .git.",
                folder=folder,
            )
        )
    if folder.resolve().is_relative_to(PACKAGE):
        raise ValueError(
            _("{folder} is inside the package that is to be copied. Name another.", folder=folder)
        )
    editions = _editions(solutions or masters_dir())
    if not solutions and (own := _released()):
        editions = {code: editions[code] | own[code] for code in editions}
    lessons = lessons_among(editions[ENGLISH])
    files = {name: (project_dir() / name).read_bytes() for name in COPIED}
    for code, course in editions.items():
        if code == ENGLISH:
            files |= _handed_out(course, "course", current_language(), address)
        elif differing := {p: one for p, one in course.items() if one != editions[ENGLISH][p]}:
            translated = _handed_out(course, f"editions/{code}", code, address)
            files |= {
                path: translated[path] for path in (f"editions/{code}/{p}" for p in differing)
            }
    start = f"coursekit start --lang {current_language()}".encode()
    files["binder/postBuild"] = files["binder/postBuild"].replace(b"coursekit start", start, 1)
    paths = {name: _path_of(name, files) for name in lessons}
    files |= {"README.md": readme(paths, address).encode(), ".gitignore": IGNORED.encode()}
    for name, content in files.items():
        write_whole(folder / name, content)
    (folder / "binder" / "postBuild").chmod(0o755)
    left_out = shutil.ignore_patterns("bundled", "__pycache__", ".*")
    shutil.copytree(PACKAGE, folder / "coursekit", ignore=left_out, copy_function=shutil.copyfile)
    return lessons


def _released() -> dict[str, Files]:
    """The lessons of the current folder that have been released. The others may be an exam."""
    own = own_solutions()
    lessons = [name for name in lesson_notebooks(Path("course")) if own and (own / name).is_dir()]
    return _editions(own, lessons) if own and lessons else {}


def _editions(solutions: Path, lessons: Sequence[str] = ()) -> dict[str, Files]:
    """The whole course in each language, released afresh for the leak check."""
    course = build(solutions, lessons)
    translated = build_editions(translations_in(solutions, lessons))
    return {
        code: {path: translated.get(f"editions/{code}/{path}", one) for path, one in course.items()}
        for code in languages()
    }


def _handed_out(course: Files, folder: str, code: str, address: Address | None) -> Files:
    """With a front page and the cells that install the course, written in the language `code`."""
    notebooks = {FRONT_PAGE: ""} | {f"{name}/{name}.ipynb": name for name in lessons_among(course)}
    with in_language(code):
        course = dict(with_front_page(course))
        if address:
            course |= {p: with_install_cell(course[p], address, notebooks[p]) for p in notebooks}
    return {f"{folder}/{path}": content for path, content in course.items()}


def _path_of(lesson: str, paths: Collection[str]) -> str:
    translated = f"editions/{current_language()}/{lesson}/{lesson}.ipynb"
    return translated if translated in paths else f"course/{lesson}/{lesson}.ipynb"
