"""Which of a lesson's strings are names, that must stay in English, and which are labels.

A name is a string that the code looks up or compares, or that the text quotes as code. A label is
one that the lesson makes up for a row, a column or a group. It is the same in all of the lesson's
cells, so it may be looked up too, but no graded cell may hold it.
"""

import ast
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

READ_AS_CODE = {"query", "eval", "check", "hint", "practice"}
LIKE_CODE = re.compile(r"_|[a-z][A-Z]|[a-z]\.[a-z]|[<>=]|^[^a-z]*$")


def names_and_labels(notebook: Any, trees: Mapping[str, ast.Module]) -> tuple[set[str], set[str]]:
    fixed, keys, read, made, values = (set[str]() for _ in range(5))
    for cell in notebook.cells:
        fixed.update(re.findall(r'`"([^"`]+)"`', " ".join(cell.source.split())))
    graded = set[str]()
    for cell in (cell for cell in notebook.cells if cell.id in trees):
        tree, about = trees[cell.id], cell.metadata.get("nbgrader", {})
        keys.update(_keys(tree))
        if about.get("solution") or about.get("grade"):
            graded.update(strings_in(tree))
            continue
        is_illustration = "illustration" in cell.metadata.get("tags", ())
        headings = set(_headings(tree))
        for node in ast.walk(tree):
            if isinstance(node, ast.FormattedValue):
                fixed.update(strings_in(node))
            elif isinstance(node, ast.Dict):
                values.update(filter(None, map(_plain, node.values)))
            elif (text := _plain(node)) and node not in headings:
                read.add(text)
            elif text and (is_illustration or len(text.split()) >= 3):
                made.add(text)
    # A single word that is looked up may be a library's column as well as the lesson's.
    labels = {text for text in made if " " in text or text not in read}
    labels |= {text for text in values if len(text.split()) < 3}
    return fixed | keys, {text for text in labels - fixed - graded if not LIKE_CODE.search(text)}


def strings_in(tree: ast.AST) -> Iterator[str]:
    return (template(node)[0] for node in ast.walk(tree) if is_string(node))


def _headings(tree: ast.Module) -> Iterator[ast.AST | None]:
    """Where a string may come to head a row or a column."""
    for node in ast.walk(tree):
        match node:
            case ast.Dict(keys=items) | ast.List(elts=items):
                yield from items
            case ast.Subscript(slice=key, ctx=ast.Store()):
                yield from ast.walk(key)
            case ast.Call(ast.Attribute(attr="where" | "rename_axis"), arguments):
                yield from arguments


def _keys(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Dict(keys):
                parts = [key for key in keys if key]
            case ast.Subscript(slice=key) | ast.DictComp(key=key):
                parts = [key]
            case ast.Compare(left, _, others):
                parts = [left, *others]
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]):
                parts = [first] if name in READ_AS_CODE else []
            case _:
                parts = []
        yield from itertools.chain(*map(strings_in, parts))


def _plain(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_string(node: ast.AST) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def template(node: Any) -> tuple[str, tuple[str, ...]]:
    """A string's text and its fields, the same under every version of Python."""
    if isinstance(node, ast.Constant):
        return str(node.value), ()
    text, fields = "", []
    for part in node.values:
        if isinstance(part, ast.Constant):
            text += str(part.value).replace("{", "{{").replace("}", "}}")
        else:
            code = ast.unparse(part.value)
            conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
            spec = f":{template(part.format_spec)[0]}" if part.format_spec else ""
            fields.append(f"{{{' ' * code.startswith('{')}{code}{conversion}{spec}}}")
            text += fields[-1]
    return text, tuple(fields)
