"""Records what a release promises, for `test_released.py` to hold every later version to.

Run it in a copy of the released commit, so that the release itself writes the fixtures:

    PYTHONPATH=. python path/to/pin.py path/to/tests/released/COMMIT
"""

import importlib
import inspect
import json
import pkgutil
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import nbformat
import typer
from nbgrader.api import Gradebook

import coursekit
from coursekit import cli, exercises

INTERNAL_PAGES = {"architecture.md", "treeshap.md", "benchmarks.md"}
DIVIDES_BY_N = """def m_step(x, r):
    means = (r * x[:, None]).sum(axis=0) / r.sum(axis=0)
    return r.mean(axis=0), means, (r * (x[:, None] - means) ** 2).sum(axis=0) / len(x)"""


def parameters(function):
    """As in a signature, with the default where it is a plain value."""
    found = []
    for one in inspect.signature(function).parameters.values():
        plain = isinstance(one.default, bool | int | float | str | None)
        default = "" if one.default is one.empty else f"={one.default!r}" if plain else "=..."
        found.append(f"{one.kind.name} {one.name}{default}")
    return found


def flags():
    commands = typer.main.get_command(cli.app).commands
    return {
        name: [flag for one in command.params for flag in (*one.opts, *one.secondary_opts)]
        for name, command in commands.items()
    }


def names():
    """Whatever the lessons, guides and reference pages name, in the modules that they name."""
    pages = [Path("README.md"), *Path("docs").rglob("*.md")]
    texts = [p.read_text(encoding="utf-8") for p in pages if p.name not in INTERNAL_PAGES]
    cells = [cell for path in Path("solutions").rglob("*.ipynb") for cell in read(path).cells]
    texts += [f"```{c.source}```" if c.cell_type == "code" else c.source for c in cells]
    text = "\n".join(code for page in texts for _, code in re.findall(r"(?s)(`+)(.+?)\1", page))
    words = set(re.findall(r"\w+", re.sub(r'#.*|"[^"\n]*"', "", text)))
    named = set(re.findall(r"coursekit(?:\.\w+)*", text)) | {"coursekit.exercises"}
    for package, listed in re.findall(r"from (coursekit[\w.]*) import ([\w, ]+)", text):
        named |= {f"{package}.{name}" for name in re.findall(r"\w+", listed)}
    modules = [m.name for m in pkgutil.walk_packages(coursekit.__path__, "coursekit.")]
    found = {}
    for module in sorted(named & {"coursekit", *modules}):
        source = inspect.getsource(importlib.import_module(module))
        for name in {*vars(sys.modules[module]), *getattr(sys.modules[module], "__all__", ())}:
            value = getattr(sys.modules[module], name)
            home = getattr(value, "__module__", None) if callable(value) else None
            own = home == module or re.search(rf"^{name}\b.* = ", source, re.MULTILINE)
            exported = name in getattr(sys.modules[module], "__all__", ())
            if name.startswith("_") or not (own or exported):
                continue
            is_ours = str(home).startswith("coursekit")
            is_error = inspect.isclass(value) and issubclass(value, Exception)
            if name in words:
                signature = parameters(value) if is_ours and not is_error else None
                found[f"{module}:{name}"] = signature
            # The pages use the fields of a result without naming its class.
            if inspect.isclass(value) and is_ours:
                for member in {*vars(value), *getattr(value, "__dataclass_fields__", ())}:
                    if member == "__call__" or (member in words and not member.startswith("_")):
                        method = getattr(value, member, None)
                        signature = parameters(method) if inspect.isfunction(method) else None
                        found[f"{module}:{name}.{member}"] = signature
    return dict(sorted(found.items()))


def read(path):
    return nbformat.read(path, as_version=4)


def points(notebook):
    about = [cell.metadata.get("nbgrader", {}) for cell in notebook.cells]
    return {one["grade_id"]: one["points"] for one in about if one.get("grade")}


def solved(lesson, **answers):
    notebook = read(f"course/{lesson}/{lesson}.ipynb")
    masters = read(f"solutions/{lesson}/{lesson}.ipynb").cells
    for cell, master in zip(notebook.cells, masters, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            code = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", master.source)
            cell.source = answers.get(cell.id, code if cell.cell_type == "code" else "My view.")
    return nbformat.writes(notebook)


def command(*arguments):
    subprocess.run([sys.executable, "-m", "coursekit", *map(str, arguments)], check=True)


def store_workspace(folder):
    """One lesson is edited, one is untouched, and the others are left out to save room."""
    command("start", folder, "--no-lab")
    (folder / "10-em" / "10-em.ipynb").write_text(solved("10-em"), encoding="utf-8")
    for lesson in folder.glob("*/"):
        if lesson.name not in ("09-kmeans", "10-em"):
            shutil.rmtree(lesson)


def store_results(root):
    """Made-up students: one right, one wrong and overruled, one unreadable, one absent."""
    with zipfile.ZipFile(root / "class.zip", "w") as archive:
        archive.writestr("Ada_1_assignsubmission_file/x.ipynb", solved("10-em"))
        archive.writestr("Bo_2_assignsubmission_file/x.ipynb", solved("10-em", m_step=DIVIDES_BY_N))
        archive.writestr("Cy_3_assignsubmission_file/10-em.pdf", "%PDF-1.4")
    sheet = ["Identifier,Full name,Grade,Maximum Grade,Feedback comments"]
    sheet += [f"Participant {n},{s},,20.00," for n, s in enumerate(["Ada", "Bo", "Cy", "Di"], 1)]
    (root / "sheet.csv").write_text("\n".join(sheet), encoding="utf-8")
    grade = ["grade", root / "class.zip", "--out", root / "results", "--scale", 20]
    command(*grade, "--worksheet", root / "sheet.csv")
    with Gradebook(f"sqlite:///{root / 'results' / 'gradebook.db'}", "coursekit") as book:
        for student, question, answer, mark, comment in [
            ("moodle-1", "risk_classes", "risk_classes", 2.5, "Nearly all of it."),
            ("moodle-2", "m_step-check", "m_step", 0.5, "Only the divisor is wrong."),
        ]:
            entry = book.find_grade(question, "10-em", "10-em", student)
            entry.manual_score, entry.needs_manual_grade = mark, False
            book.find_comment(answer, "10-em", "10-em", student).manual_comment = comment
        book.find_grade("density-check", "10-em", "10-em", "moodle-1").extra_credit = 0.25
        book.db.commit()
    command(*grade)


def main(out):
    lessons = sorted(path.parent.name for path in Path("solutions").glob("*/*.ipynb"))
    every = [one for topic in exercises.topics() for one in exercises.of_topic(topic)]
    promises = {
        "names": names(),
        "flags": flags(),
        "mistakes": {one.id: [mistake.id for mistake in one.mistakes] for one in every},
        "points": {name: points(read(f"solutions/{name}/{name}.ipynb")) for name in lessons},
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, promise in promises.items():
        lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in promise.items()]
        (out / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "solved").mkdir()
        for lesson in lessons:
            (root / "solved" / f"{lesson}.ipynb").write_text(solved(lesson), encoding="utf-8")
        for answers in Path("tests/exercises/right_answers").glob("*.py"):
            (root / "right_answers").mkdir(exist_ok=True)
            shutil.copy(answers, root / "right_answers")
        store_workspace(root / "workspace")
        store_results(root)
        with tarfile.open(out / "stored.tar.xz", "w:xz") as archive:
            for path in sorted(root.iterdir()):
                archive.add(path, path.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
