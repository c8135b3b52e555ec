"""The values that the reference works out on the way, with which the student's are compared.

They never leave the search's process.
"""

import contextlib
import copy
import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from coursekit.checking.search.program import Path, Program
from coursekit.checking.search.recording import Record, Recorder
from coursekit.checking.search.tester import Tester
from coursekit.checking.trial import attempt

# How an expression that the student works out many times may go through a value of the reference's.
WAYS = {
    "in_turn": lambda values: values,
    "entries": lambda values: list(np.ravel(values)),
    "entries_by_column": lambda values: list(np.ravel(np.squeeze(values).T)),
    "rows": lambda values: list(values[0]),
    "columns": lambda values: list(values[0].T),
}


class Reference:
    """Without a program, which a reference may not have, it knows no value."""

    def __init__(self, program: Program | None, tester: Tester) -> None:
        self._tester, self._paths = tester, [path for path, *_ in program.walk()] if program else []
        self._recorder = Recorder(program, {"_turn": bool}) if program else None
        self._record, self._known = functools.cache(self._run), functools.cache(self._by_key)
        self._series = functools.cache(self._in_order)
        self._call, self._taken = 0, Counter[tuple[int, str]]()
        tester.tools["_right"] = self._take

    def giving(self, values: list[Any], case: int) -> set[Path]:
        """Its expressions that give these values too, one by one or all at once."""
        return {path for key in _keys(values) for path in self._known(case).get(key, ())}

    def substitutes(self, values: list[Any], case: int) -> Iterator[str]:
        """Expressions that give other values of the reference's, of the same shape and number.

        The result itself is left out: any function would pass by returning that.
        """
        result = sorted(_entries(self._tester.expected(case).parts))
        tried = {tuple(_entries(values))}
        for number, path in enumerate(self._paths):
            for way in WAYS if path in self._record(case) else ():
                theirs = self._series(number, way, case)
                if len(theirs) in (1, len(values)) and (way == "in_turn" or len(theirs) > 1):
                    key = tuple(_entries(theirs))
                    is_new = key not in tried and None not in key and sorted(key) != result
                    if is_new and _fits(theirs[0], values[0]):
                        tried.add(key)
                        yield f"_right({number}, {way!r})"

    def _take(self, number: int, way: str) -> Any:
        if self._call != self._tester.calls:
            self._call, self._taken = self._tester.calls, Counter()
        series = self._series(number, way, self._tester.case)
        self._taken[number, way] += 1
        return copy.copy(series[(self._taken[number, way] - 1) % len(series)])

    def _in_order(self, number: int, way: str, case: int) -> list[Any]:
        seen = self._record(case).get(self._paths[number])
        is_array = seen and seen.values and isinstance(seen.values[0], np.ndarray)
        if not seen or (way != "in_turn" and not is_array):
            return []
        is_one_table = is_array and len(seen.values) == 1 and seen.values[0].ndim > 1
        is_even = is_array and len({np.shape(value) for value in seen.values}) == 1
        fits = {"in_turn": True, "rows": is_one_table, "columns": is_one_table}.get(way, is_even)
        return WAYS[way](seen.values) if fits else []

    def _run(self, case: int) -> Record:
        def run(function: Any) -> None:
            attempt(function, self._tester.cases[case], self._tester.exercise.read)

        with contextlib.suppress(
            NameError, SyntaxError
        ):  # it cannot be built apart from its module
            return self._recorder.record(run) if self._recorder else {}
        return {}

    def _by_key(self, case: int) -> dict[Any, list[Path]]:
        paths = defaultdict(list)
        for path, seen in self._record(case).items():
            for key in _keys(seen.values, is_reference=True):
                paths[key].append(path)
        return paths


def _fits(theirs: Any, ours: Any) -> bool:
    if all(hasattr(value, "size") and np.ndim(value) for value in (theirs, ours)):
        return theirs.ndim == ours.ndim or theirs.size == ours.size
    return len(list(_entries(theirs))) == len(list(_entries(ours)))


def _keys(values: list[Any], is_reference: bool = False) -> list[Any]:
    entries = list(_entries(values))
    is_blank = len(entries) > 1 and set(entries) in ({"0"}, {"1"})  # which many a fault gives
    if not entries or None in entries or (is_blank and len(values) == 1):
        return []
    keys: list[Any] = [tuple(entries)]
    if is_reference:
        keys.append(tuple(_entries([getattr(value, "T", value) for value in values])))
    # A loop may take the values in any order, and some of them again. But two masks, or two
    # lists of counts, often have the same few values by chance.
    is_telling = len(set(entries)) == 1 or any("." in entry for entry in entries)
    if is_reference or len(values) > 1:
        keys.append(frozenset(entries) if is_telling else ("sorted", *sorted(entries)))
    return keys


def _entries(value: Any) -> Iterator[Any]:
    """Rounded, as text. None stands for whatever cannot be compared."""
    if isinstance(value, Mapping):
        value = list(value.values())
    elif hasattr(type(value), "__array__"):
        value = np.asarray(value).ravel().tolist()
    if isinstance(value, list | tuple | range):
        for item in value:
            yield from _entries(item)
    elif isinstance(value, str | frozenset | set):
        yield value if isinstance(value, str) else str(sorted(map(str, value)))
    else:
        yield f"{float(value) + 0.0:.7g}" if isinstance(value, Real) else None
