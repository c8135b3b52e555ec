"""Writes a repository for students: the released notebooks and the package, without the masters."""

import shutil
from pathlib import Path

from coursekit.files import write_whole
from coursekit.locations import PACKAGE, lesson_notebooks, masters_dir, project_dir
from coursekit.notebooks.front_page import lessons_among, with_front_page
from coursekit.teacher.masters import own_solutions
from coursekit.teacher.release import build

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

README = """\
# coursekit

A hands-on course on explaining a credit score, auditing its fairness and finding structure in data.
With Python 3.11 or later, in this folder:

```sh
python3 -m venv .venv && .venv/bin/pip install -e . && .venv/bin/coursekit start
```

On Binder, open `workspace/start-here.ipynb`, and download your notebook before you leave.
[The student's page](docs/student.md) covers Windows, conda, the data and handing in.

The code is under the [MIT licence](LICENSE), and the lessons under [CC BY 4.0](LICENSE-LESSONS.md).
"""

# Not workspace/: a student who hands in by git must be able to commit it.
IGNORED = "__pycache__/\n.ipynb_checkpoints/\n.venv/\n"


def export(folder: Path, solutions: Path | None = None) -> list[str]:
    """Fill `folder`, and return the lessons in it: those of `solutions` alone, if it is given."""
    if folder.exists() and any(path.name != ".git" for path in folder.iterdir()):
        raise ValueError(
            f"{folder} is not empty, and nothing in it will be overwritten. Name a new folder, "
            "or empty this one of all but .git."
        )
    if folder.resolve().is_relative_to(PACKAGE):
        raise ValueError(f"{folder} is inside the package that is to be copied. Name another.")
    # Released afresh, so that the leak check covers exactly what is handed out.
    course = with_front_page(build(solutions) if solutions else build(masters_dir()) | _released())
    files = {name: (project_dir() / name).read_bytes() for name in COPIED}
    files |= {f"course/{name}": content for name, content in course.items()}
    for name, content in (files | {"README.md": README, ".gitignore": IGNORED}).items():
        write_whole(folder / name, content)
    (folder / "binder" / "postBuild").chmod(0o755)
    left_out = shutil.ignore_patterns("bundled", "__pycache__", ".*")
    shutil.copytree(PACKAGE, folder / "coursekit", ignore=left_out, copy_function=shutil.copyfile)
    return lessons_among(course)


def _released() -> dict[str, bytes]:
    """The lessons of the current folder that have been released. The others may be an exam."""
    own = own_solutions()
    lessons = [name for name in lesson_notebooks(Path("course")) if own and (own / name).is_dir()]
    return build(own, lessons) if own and lessons else {}
