"""Edits of operators, comparisons and brackets."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from coursekit.checking.search.edits.rule import Change, edit
from coursekit.checking.search.program import but
from coursekit.checking.search.site import Site
from coursekit.checking.search.syntax import operands, text

ARITHMETIC = [ast.Add, ast.Sub, ast.Mult, ast.Div]
CONFUSED: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.MatMult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.Sub],
}
COMPARISONS: list[list[type]] = [
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn],
    [ast.Is, ast.IsNot, ast.Eq, ast.NotEq],
]
SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
SYMBOLS |= {ast.MatMult: "@", ast.FloorDiv: "//", ast.Mod: "%"}


@edit("operator", 1.125, ast.BinOp | ast.AugAssign)
def other_operator(site: Site) -> Iterator[Change]:
    old = type(site.node.op)
    likely = CONFUSED.get(old, [])
    # Any other power could take very long.
    if old is ast.Mult and isinstance(getattr(site.node, "right", None), ast.Constant):
        likely = [*likely, ast.Pow]
    for new in dict.fromkeys([*likely, *ARITHMETIC]):
        if new is not old:
            yield Change(but(site.node, op=new()), 0 if new in likely else 1)


@edit("order", 1, ast.BinOp)
def operands_swapped(site: Site) -> Iterator[ast.AST]:
    if isinstance(site.node.op, ast.Sub | ast.Div | ast.MatMult) or site.ndim != 0:
        yield but(site.node, left=site.node.right, right=site.node.left)


@edit("comparison", 1, ast.Compare)
def other_comparison(site: Site) -> Iterator[Change]:
    ops = site.node.ops
    for i, old in enumerate(ops):
        family = next(family for family in COMPARISONS if type(old) in family)
        for new in family:
            if new is not type(old):
                is_far = isinstance(old, ast.Eq | ast.NotEq) != (new in (ast.Eq, ast.NotEq))
                yield Change(but(site.node, ops=[*ops[:i], new(), *ops[i + 1 :]]), 1.5 * is_far)


@edit("comparison", 1, ast.Compare)
def arrays_compared_whole(site: Site) -> Iterator[str]:
    left, right = text(site.node.left), text(site.node.comparators[0])
    if isinstance(site.node.ops[0], ast.Eq | ast.Is | ast.NotEq | ast.IsNot):
        if site.field == "test" or isinstance(site.parent, ast.BoolOp):
            yield from (f"{no}_np.array_equal({left}, {right})" for no in ("", "not "))
        if "nan" in right:
            yield from (f"{no}_np.isnan({left})" for no in ("", "~"))


@edit("condition", 1, ast.BoolOp)
def other_connective(site: Site) -> Iterator[str | Change]:
    terms = list(map(text, site.node.values))
    own, other = ("&", " or ") if isinstance(site.node.op, ast.And) else ("|", " and ")
    yield from (other.join(terms), own.join(terms))
    for i in range(len(terms)):
        yield Change((" and " if own == "&" else " or ").join(terms[:i] + terms[i + 1 :]), 1)


@edit("condition", 1, ast.UnaryOp)
def other_negation(site: Site) -> Iterator[str]:
    if isinstance(site.node.op, ast.Not | ast.Invert):
        yield f"_np.logical_not({text(site.node.operand)})"


@edit("condition", 2)
def other_condition(site: Site) -> Iterator[str | Change]:
    if site.field in ("test", "ifs"):
        yield from (f"not {site.text}", Change("True", 0.5), Change("False", 0.5))
    elif site.is_value and site.kind == "b":
        yield f"_np.logical_not({site.text})"


@edit("brackets", 1, ast.BinOp)
def brackets_added(site: Site) -> Iterator[str]:
    """Around each run of terms."""
    if isinstance(site.parent, ast.BinOp) and _is_bare(site.node, site.parent):
        return
    pieces = _pieces(site.node)
    for start, end in itertools.combinations(range(0, len(pieces), 2), 2):
        if end - start < len(pieces) - 1:
            yield " ".join(
                [*pieces[:start], "(", *pieces[start : end + 1], ")", *pieces[end + 1 :]]
            )


@edit("brackets", 1.5)
def steps_exchanged(site: Site) -> Iterator[str]:
    """`f(a) / b` for `f(a / b)`, `sum(x) ** 2` for `sum(x ** 2)`, `-a + b` for `-(a + b)`."""
    if site.is_value:
        for child, outer in operands(site.node):
            for grandchild, inner in operands(child):
                if text(grandchild) in site.variables or not isinstance(grandchild, ast.Name):
                    yield inner(outer(text(grandchild)))


@edit("brackets", 2, ast.BinOp | ast.Call)
def step_shared(site: Site) -> Iterator[str]:
    """`f(a) + f(b)` for `f(a + b)`, and the reverse."""
    for child, outer in operands(site.node):
        if isinstance(child, ast.BinOp) and (symbol := SYMBOLS.get(type(child.op))):
            yield f"{outer(text(child.left))} {symbol} {outer(text(child.right))}"
    if isinstance(site.node, ast.BinOp) and (symbol := SYMBOLS.get(type(site.node.op))):
        pairs = itertools.product(operands(site.node.left), operands(site.node.right))
        for (left, write), (right, same) in pairs:
            if write("_") == same("_"):
                yield write(f"({text(left)} {symbol} {text(right)})")


@edit("brackets", 1, ast.Compare)
def comparisons_bracketed(site: Site) -> Iterator[str]:
    """`&` and `|` bind more tightly than a comparison does."""
    source = ast.unparse(site.node)
    yield from (f"({source.replace(s, f'){s}(')})" for s in (" & ", " | ") if s in source)


def _is_bare(node: Any, parent: ast.BinOp) -> bool:
    """Whether it stands in its parent without brackets."""
    return isinstance(node, ast.BinOp) and text(node) not in ast.unparse(parent)


def _pieces(node: ast.BinOp) -> list[str]:
    """Terms and operators in turn."""
    if type(node.op) not in SYMBOLS:
        return [text(node)]
    left, right = (_pieces(n) if _is_bare(n, node) else [text(n)] for n in (node.left, node.right))  # type: ignore[arg-type]
    return [*left, SYMBOLS[type(node.op)], *right]
