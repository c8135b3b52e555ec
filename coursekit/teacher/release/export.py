"""Writes a repository for students: the released notebooks and the package, without the masters."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from coursekit.files import files_in, write_whole
from coursekit.language import current_language
from coursekit.locations import (
    FRONT_PAGE,
    PACKAGE,
    edition_dir,
    lesson_notebooks,
    masters_dir,
    project_dir,
)
from coursekit.messages import _
from coursekit.notebooks.front_page import lessons_among, with_front_page
from coursekit.teacher.masters import own_solutions
from coursekit.teacher.release import build
from coursekit.teacher.release.address import Address
from coursekit.teacher.release.install_cell import with_install_cell
from coursekit.teacher.release.readme import readme

COPIED = [
    "binder/environment.yml",
    "binder/postBuild",
    "docs/student.md",
    "docs/treeshap.md",
    "environment.yml",
    "hatch_build.py",
    "LICENSE",
    "LICENSE-LESSONS.md",
    "pyproject.toml",
]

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
    course = _edition(solutions) if solutions else _edition(masters_dir()) | _released()
    course = with_front_page(course)
    lessons = lessons_among(course)
    if address:
        notebooks = {FRONT_PAGE: ""} | {f"{name}/{name}.ipynb": name for name in lessons}
        for path, lesson in notebooks.items():
            course[path] = with_install_cell(course[path], address, lesson)
    files = {name: (project_dir() / name).read_bytes() for name in COPIED}
    files |= {f"course/{name}": content for name, content in course.items()}
    files |= {"README.md": readme(lessons, address).encode(), ".gitignore": IGNORED.encode()}
    for name, content in files.items():
        write_whole(folder / name, content)
    (folder / "binder" / "postBuild").chmod(0o755)
    left_out = shutil.ignore_patterns("bundled", "__pycache__", ".*")
    shutil.copytree(PACKAGE, folder / "coursekit", ignore=left_out, copy_function=shutil.copyfile)
    return lessons


def _released() -> dict[str, bytes]:
    """The lessons of the current folder that have been released. The others may be an exam."""
    own = own_solutions()
    lessons = [name for name in lesson_notebooks(Path("course")) if own and (own / name).is_dir()]
    return _edition(own, lessons) if own and lessons else {}


def _edition(solutions: Path, lessons: Sequence[str] = ()) -> dict[str, bytes]:
    """Released afresh, for the leak check. In the current language, where that has a notebook."""
    edition = files_in(edition_dir(current_language(), solutions.resolve().parent))
    return {path: edition.get(path, content) for path, content in build(solutions, lessons).items()}
