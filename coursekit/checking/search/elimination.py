"""Narrows down a fault that no edit mends, by clearing the other lines.

An expression is cleared if the reference works out the same values on the same input. The lines
below an assignment are cleared if the function passes once that is given a value of the
reference's. Whatever else the wrong result was made from is suspect.
"""

import ast
import time
from collections.abc import Iterator
from typing import Any

from coursekit.checking.search.program import Path, children, parsed
from coursekit.checking.search.syntax import LOOPS, called, computes, names_in, root
from coursekit.checking.search.version import Version


class Elimination:
    def __init__(self, version: Version) -> None:
        self.version, self.program, self.run = version, version.program, version.run
        self.nodes: dict[Path, Any] = {path: node for path, node, _ in self.program.walk()}
        paths = {path for case in self.run.cases for path in self.run.record(case)}
        ran = {path[:length] for path in paths for length in range(2, len(path))}
        self.statements = [
            p for p in self.nodes if p in ran and isinstance(self.nodes[p], ast.stmt)
        ]

    def suspects(self, deadline: float) -> list[tuple[int, int]]:
        """The number of the function and the line of each, in the order in which they ran."""
        fewest = self._behind(self._returns(0))
        for path in fewest:
            is_fewer = len(behind := self._behind([path])) < len(fewest)
            if is_fewer and time.process_time() < deadline and self._is_all_it_lacks(path):
                fewest = behind
        helpers_first = sorted(fewest, key=lambda path: -path[0][1])
        return [(path[0][1], self.nodes[path].lineno) for path in helpers_first]

    def _returns(self, function: int) -> list[Path]:
        own = (path for path in self.statements if path[0][1] == function)
        return [path for path in own if isinstance(self.nodes[path], ast.Return)]

    def _behind(self, start: list[Path]) -> list[Path]:
        """Of these statements and those that they draw on, the ones that work out something."""
        reached, found = list(start), set()
        for statement in reached:  # which grows
            more = [path for path in self.statements if statement[: len(path)] == path]
            for node in self._uncleared(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                    more += self._writers(node.id, statement)
                if called(node) in self.program.helpers:
                    more += self._returns(self.program.helpers[called(node)])
                elif computes(node):
                    found.add(statement)
            reached += [path for path in dict.fromkeys(more) if path not in reached]
        return [path for path in self.statements if path in found]

    def _uncleared(self, path: Path) -> Iterator[ast.AST]:
        yield self.nodes[path]
        for step, child in children(self.nodes[path]):
            inner = (*path, step)
            is_part = inner in self.nodes and not isinstance(child, ast.stmt)
            if is_part and not self.run.is_cleared(inner):
                yield from self._uncleared(inner)

    def _writers(self, name: str, reader: Path) -> Iterator[Path]:
        """The statements that may have given the variable the value that `reader` finds."""
        around = (reader[:length] for length in range(1, len(reader) + 1))
        loop = next((path for path in around if isinstance(self.nodes[path], LOOPS)), None)
        for path in self.statements:
            is_above = self.statements.index(path) < self.statements.index(reader)
            is_before = is_above or (loop and path[: len(loop)] == loop)
            if path[0] == reader[0] and is_before and name in _written(self.nodes[path]):
                yield path

    def _is_all_it_lacks(self, path: Path) -> bool:
        """Whether the function passes if this assignment takes some value of the reference's."""
        node, where, tester = self.nodes[path], (*path, ("value", None)), self.version.tester
        if not isinstance(node, ast.Assign) or not self.run.values(where):
            return False
        for text in self.run.substitutes(where):
            function = tester.build(self.program.changed({where: parsed(text, node.value)}))
            if all(tester.outcome(tester.run(function, n), n).passes for n in self.run.cases):
                return True
        return False


def _written(node: Any) -> list[str]:
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    if isinstance(node, ast.Expr):  # such as `rows.append(row)` or `np.fill_diagonal(table, 0)`
        call = node.value
        return list(map(root, [call.func, *call.args[:1]])) if isinstance(call, ast.Call) else []
    targets = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
    return [name for target in targets for name in names_in(target, ast.Store) or [root(target)]]
