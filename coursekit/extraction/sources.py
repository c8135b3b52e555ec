"""Every message: the calls in Python and in templates, and the text that exercises hold."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from jinja2 import nodes

from coursekit import exercises
from coursekit.checking import ByHand, Choice, Exercise
from coursekit.messages import LONE_FIELD

PACKAGE = Path(exercises.__file__).parents[1]
TEMPLATES_TAKEN = {"_": 1, "message": 1, "counted": 2}
# The .po file of each package. A lesson has its own, and all the rest is "library".
FILES = {
    "checking": ["checking", "exercises", "quiz.py"],
    "governance": ["governance"],
    "plots": ["plots", "widgets"],
    "teacher": ["teacher", "student", "notebooks", "running", "cli.py"],
}
Forms = tuple[str, ...]  # a template, or a singular and a plural
Use = tuple[Path, int, Forms, str]  # the file, the line, and a note for the translator


@dataclass
class Entry:
    paths: list[str] = field(default_factory=list)  # in the package; the first decides the file
    note: str = ""

    @property
    def file(self) -> str:
        top, *rest = self.paths[0].split("/")
        if top == "exercises" and len(rest) > 1:
            return f"lesson-{rest[0]}.po"
        return next((name for name, tops in FILES.items() if top in tops), "library") + ".po"


def extract() -> dict[Forms, Entry]:
    """In the order of the source. What a lesson shares with a package belongs to the package."""
    uses = [use for path in PACKAGE.rglob("*") for use in calls_in(path)]
    uses += [use for topic in exercises.topics() for use in _held_by(topic)]
    uses.sort(key=lambda use: (use[0].parents[1].name == "exercises", use[0].parts, *use[1:]))
    entries: dict[Forms, Entry] = {}
    for path, _line, forms, note in uses:
        if forms[0] and not all(map(LONE_FIELD.fullmatch, forms)):
            entry, name = entries.setdefault(forms, Entry()), path.relative_to(PACKAGE).as_posix()
            entry.paths += [] if name in entry.paths else [name]
            entry.note = entry.note or note
    return entries


def calls_in(path: Path) -> Iterator[Use]:
    """A template that is held in a variable is found where it is written, or in the registry."""
    if path.suffix == ".py":
        calls = _python_calls(path)
    elif path.suffix in (".html", ".jinja"):
        calls = _template_calls(path)
    else:
        return
    for name, line, literals in calls:
        forms = tuple(text for text in literals[: TEMPLATES_TAKEN[name]] if isinstance(text, str))
        if len(forms) == TEMPLATES_TAKEN[name]:
            yield path, line, forms, ""


def _python_calls(path: Path) -> Iterator[tuple[str, int, list[object]]]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in TEMPLATES_TAKEN:
            templates = node.args[: TEMPLATES_TAKEN[name]]
            if any(isinstance(one, ast.JoinedStr | ast.BinOp | ast.IfExp) for one in templates):
                raise ValueError(f"{path}:{node.lineno}: give {name}() one whole literal template.")
            yield name, node.lineno, [getattr(one, "value", None) for one in templates]


def _template_calls(path: Path) -> Iterator[tuple[str, int, list[object]]]:
    for node in jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
        if (name := getattr(node.node, "name", "")) in TEMPLATES_TAKEN:
            yield name, node.lineno, [getattr(one, "value", None) for one in node.args]


def _held_by(topic: str) -> Iterator[Use]:
    """Each text is placed at the longest literal that is a part of it, as it may be composed."""
    paths = sorted((PACKAGE / "exercises" / topic).glob("*.py"))
    literals = [
        (node.value, path, node.lineno)
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    literals.sort(key=lambda literal: -len(literal[0]))
    for exercise in exercises.of_topic(topic):
        for kind, text in _texts_of(exercise):
            if isinstance(text, str) and re.search("[a-z]{2}", text):
                places = ((path, line) for part, path, line in literals if part in text)
                yield *next(places, (paths[0], 0)), (text,), f"{kind}, {exercise.id}"


def _texts_of(exercise: Exercise) -> Iterator[tuple[str, object]]:
    yield from (("hint", hint) for hint in exercise.hints)
    for mistake in exercise.known_mistakes if isinstance(exercise, ByHand) else exercise.mistakes:
        yield "mistake", mistake.explanation
        yield "advice", mistake.advice
    if isinstance(exercise, Choice):
        yield from (("option that students type", option) for option in exercise.options)
    if isinstance(exercise, ByHand) and exercise.previous:
        yield from _texts_of(exercise.previous)
