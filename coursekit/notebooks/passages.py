"""The parts of a master that are prose for people.

In a code cell they are the comments, the docstrings, the labels, the strings given to `print` or
as a title, and other strings of three words or more. Names are left alone.
"""

import ast
import inspect
import io
import itertools
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from coursekit.notebooks.strings import is_string, names_and_labels, strings_in, template

Kind = Literal["text", "comment", "docstring", "string", "f-string", "label"]
MARKER = re.compile(r"^.*\b(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)\b.*$", re.MULTILINE)
SHOWN_BY = re.compile(
    r"print|folded|(set_|sup)?(title|[xy]?label)|unit|na_rep|client|lender|name|DecisionLog"
)
WORD = re.compile(r"[A-Za-z]{2}")


@dataclass(frozen=True)
class Passage:
    kind: Kind
    text: str
    start: int  # in the cell's source
    end: int
    fields: tuple[str, ...] = ()  # an f-string's, braces included
    in_brackets: bool = False
    quoted: tuple[str, ...] = ()  # the strings of the code that it quotes, quotation marks included


def passages(notebook: Any) -> dict[str, list[Passage]]:
    """By cell id, in the order of the source."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    trees = {cell.id: tree for cell in code if (tree := _tree(cell.source))}
    names, labels = names_and_labels(notebook, trees)
    known = names.union(*map(strings_in, trees.values())) - labels
    found = {}
    for cell in notebook.cells:
        if tree := trees.get(cell.id):
            own = [*_comments(cell.source), *_strings(cell.source, tree, names, labels)]
            own = [replace(one, quoted=_quoted(one.text, known)) for one in own]
        else:
            own = list(_texts(cell.source)) if cell.cell_type == "markdown" else []
        found[cell.id] = sorted(own, key=lambda passage: passage.start)
    return found


def _quoted(text: str, known: set[str]) -> tuple[str, ...]:
    return tuple(one for one in re.findall(r'"[^"]+"', text) if one[1:-1] in known)


def _tree(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except SyntaxError:  # IPython's own syntax
        return None


def _texts(source: str) -> Iterator[Passage]:
    """What lies between nbgrader's markers."""
    edges = [0, *(edge for marker in MARKER.finditer(source) for edge in marker.span())]
    for start, end in zip(edges[::2], [*edges[1::2], len(source)], strict=True):
        if text := source[start:end].strip():
            start = source.index(text, start)
            yield Passage("text", text, start, start + len(text))


def _line_starts(source: str) -> list[int]:
    return [0, 0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]


def _comments(source: str) -> Iterator[Passage]:
    """Comment lines that follow one another are one passage."""
    starts, found = _line_starts(source), list[Passage]()
    open_block = False
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type != tokenize.COMMENT or MARKER.match(token.string):
            continue
        start, text = starts[token.start[0]] + token.start[1], token.string.lstrip("#").strip()
        end = start + len(token.string)
        if open_block and re.fullmatch(r"\n *", source[found[-1].end : start]):
            above = found.pop()
            start, text = above.start, f"{above.text}\n{text}"
        found.append(Passage("comment", text, start, end))
        open_block = token.line.lstrip().startswith("#")
    return (one for one in found if WORD.search(one.text))


def _strings(source: str, tree: ast.Module, names: set[str], labels: set[str]) -> Iterator[Passage]:
    starts, lines = _line_starts(source), source.split("\n")

    def place(line: int, byte: int) -> int:
        return starts[line] + len(lines[line - 1].encode()[:byte].decode())

    def visit(node: Any, parent: Any, in_brackets: bool) -> Iterator[Passage]:
        if not is_string(node):
            in_brackets |= isinstance(node, ast.Call | ast.Dict | ast.List)
            for child in ast.iter_child_nodes(node):
                yield from visit(child, node, in_brackets)
            return
        span = place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset)
        text, fields = template(node)
        prose = text
        for field in fields:
            prose = prose.replace(field, "0")
        if isinstance(parent, ast.Expr) and isinstance(node, ast.Constant):
            yield Passage("docstring", inspect.cleandoc(text), *span)
        elif text in labels:
            yield Passage("label", text, *span, in_brackets=in_brackets)
        elif text not in names and WORD.search(prose) and not re.search(r'["\\]', "".join(fields)):
            kind: Kind = "string" if isinstance(node, ast.Constant) else "f-string"
            is_phrase = " " in prose and (bool(fields) or isinstance(parent, ast.BinOp))
            if is_phrase or len(prose.split()) >= 3 or SHOWN_BY.fullmatch(_receiver(parent)):
                yield Passage(kind, text, *span, fields, in_brackets)

    return visit(tree, None, False)


def _receiver(parent: ast.AST) -> str:
    match parent:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) | ast.keyword(str(name)):
            return name
    return ""
