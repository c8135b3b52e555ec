"""One call of a function on one case, with everything that it did."""

import contextlib
import copy
import dis
import io
import traceback
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coursekit.checking.results import Parts, Reader, Unreadable
from coursekit.checking.verdict import Raised, cause_of
from coursekit.messages import message

Case = tuple[Any, ...]


@dataclass(frozen=True)
class Trial:
    parts: Parts | None  # None if the call raised, or its result could not be read
    failure: BaseException | None
    changed: tuple[int, ...]  # positions of the arguments that it altered
    printed: str


def attempt(function: Any, case: Case, read: Reader) -> Trial:
    arguments = [copy.deepcopy(given) if _is_data(given) else given for given in case]
    parts, failure, printed = None, None, io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
            result = function(*arguments)
            if result is None:
                raise Unreadable(
                    message("It returns None. Does every path through it end in `return`?")
                )
            parts = read(result, *case)
    except (Exception, SystemExit) as error:
        failure = error
    changed = [i for i, given in enumerate(case) if not _unchanged(given, arguments[i])]
    return Trial(parts, failure, tuple(changed), printed.getvalue())


def is_empty(function: Any) -> bool:
    """Whether the body is only a docstring, `pass`, `...` or `return ...`."""
    idle = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}
    return hasattr(function, "__code__") and all(
        step.opname in idle and (step.opname == "RESUME" or step.argval in (None, ...))
        for step in dis.get_instructions(function)
    )


def raised(error: BaseException) -> Raised:
    """With the innermost line of the student's own code on the way to it, if it got that far."""
    found = Raised(type(error).__name__, str(error)[:300], cause_of(error))
    frames = list(traceback.walk_tb(error.__traceback__))[1:]  # the first one is `attempt`
    own = [(frame, line) for frame, line in frames if frame.f_globals is frames[0][0].f_globals]
    if not own:
        return found
    last = traceback.StackSummary.extract(iter(own[-1:]))[0]
    return replace(found, line=last.lineno or 0, function=last.name, source=last.line or "")


def _is_data(value: Any) -> bool:
    """Containers get copied and watched; functions and fitted models are passed as they are."""
    return isinstance(value, np.ndarray | list | dict | set) or hasattr(value, "equals")


def _unchanged(before: Any, after: Any) -> bool:
    if before is after:
        return True
    if type(before) is not type(after):
        return False
    if hasattr(before, "equals"):
        return bool(before.equals(after))
    if isinstance(before, np.ndarray):
        return np.array_equal(before, after, equal_nan=before.dtype.kind == "f")
    if isinstance(before, dict):
        return _unchanged(list(before.items()), list(after.items()))
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_unchanged, before, after))
    return before == after if isinstance(before, set | int | float | str) else True
