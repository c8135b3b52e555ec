"""The parts of a master that are prose for people, and how each is written back into its cell.

In a code cell they are the comments, the docstrings, the strings given to `print` or as a label,
and other strings of three words or more. A string that the lesson also uses as a key, compares with
something, or quotes as code in its text is a name, and is left alone.
"""

import ast
import inspect
import io
import itertools
import re
import textwrap
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["text", "comment", "docstring", "string", "f-string"]
MARKER = re.compile(r"^.*\b(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)\b.*$", re.MULTILINE)
SHOWN_BY = re.compile(r"print|folded|(set_|sup)?(title|[xy]?label)|unit|na_rep|lender")
READ_AS_CODE = {"query", "eval", "check", "hint", "practice"}
WORD = re.compile(r"[A-Za-z]{2}")
WIDTH = 100


@dataclass(frozen=True)
class Passage:
    kind: Kind
    text: str
    start: int  # in the cell's source
    end: int
    fields: tuple[str, ...] = ()  # an f-string's, braces included
    in_brackets: bool = False


def passages(notebook: Any) -> dict[str, list[Passage]]:
    """By cell id, in the order of the source."""
    trees = {cell.id: _tree(cell.source) for cell in notebook.cells if cell.cell_type == "code"}
    names = {name for tree in trees.values() if tree for name in _keys(tree)}
    for cell in notebook.cells:
        names.update(re.findall(r'`"([^"`]+)"`', " ".join(cell.source.split())))
    found = {}
    for cell in notebook.cells:
        if tree := trees.get(cell.id):
            own = [*_comments(cell.source), *_strings(cell.source, tree, names)]
        else:
            own = list(_texts(cell.source)) if cell.cell_type == "markdown" else []
        found[cell.id] = sorted(own, key=lambda passage: passage.start)
    return found


def rewritten(source: str, passage: Passage, text: str) -> str:
    """The cell with `text` in the passage's place. The passages above it keep their places."""
    before = source[: passage.start].rpartition("\n")[2]
    indent = before[: len(before) - len(before.lstrip())]
    if passage.kind == "comment":
        lines = [" ".join(text.splitlines())] if before.strip() else _lines(text, len(indent) + 2)
        text = f"\n{indent}".join(f"# {line}".rstrip() for line in lines)
    elif passage.kind == "docstring":
        text = re.sub(r'"(?="|$)', r'\\"', text.replace("\\", "\\\\"))
        lines = _lines(text, len(indent) + 6)
        body = textwrap.indent("\n".join(lines), indent).lstrip()
        text = f'"""{body}\n{indent}"""' if len(lines) > 1 else f'"""{body}"""'
    elif passage.kind != "text":
        indent += "    " if before.strip() else ""
        literals = _literals(text, passage, WIDTH - len(before), WIDTH - len(indent))
        text = f"\n{indent}".join(literals)
        text = text if passage.in_brackets or len(literals) == 1 else f"({text})"
    return source[: passage.start] + text + source[passage.end :]


def _lines(text: str, taken: int) -> list[str]:
    """The translator's line breaks, and more where a line is too long."""
    wrapper = textwrap.TextWrapper(WIDTH - taken, break_long_words=False, break_on_hyphens=False)
    return [part for line in text.splitlines() for part in wrapper.wrap(line) or [""]]


def _literals(text: str, passage: Passage, first_width: int, width: int) -> list[str]:
    """Adjacent literals, which Python joins. No line ends inside a field."""
    unbroken = "|".join([*map(re.escape, passage.fields), "[^ ]"])
    lines = [""]
    for word in re.findall(f"(?:{unbroken})+ *| +", text):
        if lines[-1] and len(lines[-1] + word) + 5 > (width if len(lines) > 1 else first_width):
            lines.append("")
        lines[-1] += word
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
    prefix = "f" if passage.kind == "f-string" else ""
    return [f'{prefix}"{line.translate(escapes)}"' for line in lines]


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
        for part in itertools.chain(*map(ast.walk, parts)):
            if _is_string(part):
                yield _template(part)[0]


def _is_string(node: ast.AST) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def _template(node: Any) -> tuple[str, tuple[str, ...]]:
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
            spec = f":{_template(part.format_spec)[0]}" if part.format_spec else ""
            fields.append(f"{{{' ' * code.startswith('{')}{code}{conversion}{spec}}}")
            text += fields[-1]
    return text, tuple(fields)


def _strings(source: str, tree: ast.Module, names: set[str]) -> Iterator[Passage]:
    starts, lines = _line_starts(source), source.split("\n")

    def place(line: int, byte: int) -> int:
        return starts[line] + len(lines[line - 1].encode()[:byte].decode())

    def visit(node: Any, parent: Any, in_brackets: bool) -> Iterator[Passage]:
        if not _is_string(node):
            in_brackets |= isinstance(node, ast.Call | ast.Dict | ast.List)
            for child in ast.iter_child_nodes(node):
                yield from visit(child, node, in_brackets)
            return
        span = place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset)
        text, fields = _template(node)
        prose = text
        for field in fields:
            prose = prose.replace(field, "0")
        if isinstance(parent, ast.Expr) and isinstance(node, ast.Constant):
            yield Passage("docstring", inspect.cleandoc(text), *span)
        elif text not in names and WORD.search(prose) and not re.search(r'["\\]', "".join(fields)):
            kind: Kind = "string" if isinstance(node, ast.Constant) else "f-string"
            if len(prose.split()) >= 3 or SHOWN_BY.fullmatch(_receiver(parent)):
                yield Passage(kind, text, *span, fields, in_brackets)

    return visit(tree, None, False)


def _receiver(parent: ast.AST) -> str:
    match parent:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) | ast.keyword(str(name)):
            return name
    return ""
