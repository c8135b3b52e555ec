"""Runs a program with every expression watched, to learn what each one gave."""

import ast
import copy
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coursekit.checking.search.program import Path, Program, but, parsed

MOST_VALUES = 3000  # kept of one expression


@dataclass
class Seen:
    """What an expression gave, each time that it was worked out in one call."""

    variables: dict[str, Any]  # as they were the first time
    values: list[Any] = field(default_factory=list)


Record = dict[Path, Seen]


class Recorder:
    def __init__(self, program: Program, tools: dict[str, Any]) -> None:
        self._paths: list[Path] = []
        self._record: Record = {}
        trees = [self._watched(tree, (("body", i),)) for i, tree in enumerate(program.functions)]
        self._program = program.changed({(("body", i),): tree for i, tree in enumerate(trees)})
        self._tools = tools | {"_begin": self._begin, "_end": self._end}

    def record(self, run: Callable[[Callable[..., Any]], Any]) -> Record:
        """`run` calls the function that it is given. An expression that raised has no values."""
        self._record = {}
        run(self._program.build(self._tools))
        return self._record

    def _begin(self, number: int) -> Seen:
        path = self._paths[number]
        if path not in self._record:
            self._record[path] = Seen(dict(sys._getframe(1).f_locals))
        return self._record[path]

    def _end(self, seen: Seen, value: Any) -> Any:
        if len(seen.values) < MOST_VALUES:
            may_change = isinstance(value, np.ndarray | list | dict | set) or hasattr(value, "iloc")
            seen.values.append(copy.copy(value) if may_change else value)
        return value

    def _watched(self, node: Any, path: Path) -> Any:
        """`x` becomes `_end(_begin(7), x)`."""
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        fields = {
            name: [self._watched(item, (*path, (name, i))) for i, item in enumerate(value)]
            if isinstance(value, list)
            else self._watched(value, (*path, (name, None)))
            for name, value in ast.iter_fields(node)
        }
        node = but(node, **fields)
        if not _has_value(node):
            return node
        self._paths.append(path)
        call: Any = parsed(f"_end(_begin({len(self._paths) - 1}))", node)
        call.args.append(node)
        return call


def _has_value(node: ast.AST) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return isinstance(node, ast.expr) and is_read and not isinstance(node, ast.Starred)
