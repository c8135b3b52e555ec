"""The ways in which a solution could reach the students."""

import ast
import re
from collections.abc import Iterator

from coursekit.exercises import HANDED_OUT, SECRET
from coursekit.files import files_in
from coursekit.notebooks.statements import statements
from coursekit.teacher.masters import Master

# What is left of a delimiter that nbgrader did not recognise, or of a rubric outside one.
REMNANT = re.compile(
    r"^\W*(?i:(begin|start|end)[\W_]*(sol|hid|mark\W*s)\w*(\W+\w+)?)\W*$"
    r"|hidden\s*=\s*True|\*\*Rubric",
    re.MULTILINE,
)
KINDS = {"Code", "Numbers", "Choice", "Inspection", "ByHand"}


def is_handed_out(name: str) -> bool:
    """Of a file beside the master, by its path from there."""
    return name == HANDED_OUT or name.startswith("data/")


def leaks(master: Master) -> Iterator[str]:
    """What stops a release."""
    secret = master.files.get(SECRET)
    for name, content in files_in(master.path.parent).items():
        if name not in (master.path.name, SECRET) and not is_handed_out(name):
            yield f"plain nbgrader would hand out {name}. Move it into data/, or out of the folder."
        elif name != SECRET and (name.endswith(SECRET) or (secret and content == secret)):
            yield f"{name} would be handed out. Keep {SECRET} beside the master, and no copy of it."
    for number, cell in enumerate(master.cells, start=1):
        # Finding no delimiter, nbgrader blanks a whole answer cell, signature and all.
        unrecognised = "" if "BEGIN SOLUTION" in cell.solved.source else cell.solved.source
        if cell.kind == "answer" and cell.is_code and (slip := REMNANT.search(unrecognised)):
            yield f"cell {number} has {slip[0].strip()!r}, but no '### BEGIN SOLUTION'."
        elif remnant := REMNANT.search(cell.released.source):
            yield f"cell {number} still shows {remnant[0].strip()!r}. Check its delimiters."


def warnings(master: Master) -> Iterator[str]:
    """What may be meant, and so is handed out all the same."""
    for number, cell in enumerate(master.cells, start=1):
        found = statements(cell.released.source) if cell.is_code else ()
        calls = [n for one in found for n in ast.walk(one.node) if isinstance(n, ast.Call)]
        if any(ast.unparse(call.func).rpartition(".")[2] in KINDS for call in calls):
            yield (
                f"Warning: {master.lesson}: cell {number} defines an exercise, so students see its "
                f"reference. Move it to {HANDED_OUT} beside the master, or to {SECRET}."
            )
    config = master.path.parents[2] / "nbgrader_config.py"
    settings = config.read_text(encoding="utf-8") if config.exists() else ""
    if SECRET in master.files and not re.search(r"nbgrader_config\(|secret_exercises", settings):
        yield (
            f"Warning: {master.lesson}: plain nbgrader would hand out {SECRET}, unless "
            f"{config.name} is the one that `coursekit new` writes."
        )
