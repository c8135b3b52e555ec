"""Expected beside received: both are written out, and the entries that differ are marked."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursekit.checking.results import as_given, show
from coursekit.checking.verdict import Part

MOST_ROWS, MOST_IN_A_ROW = 8, 16
OPEN, CLOSE = "\x02", "\x03"  # around a marked entry; `show` escapes them in a word


def compared(name: str, expected: Any, received: Any, differs: NDArray[np.bool_] | None) -> Part:
    """`differs` has a flag for each entry, or is None if the shapes do not agree."""
    is_right = differs is not None and not differs.any()
    for digits in (6, 15):  # the second, where the difference is in a later digit
        texts = []
        for value in (expected, received):
            flags = np.zeros(value.shape, bool) if differs is None else differs.reshape(value.shape)
            texts.append(_written(as_given(value), flags, digits, 1))
        if is_right or texts[0] != texts[1]:
            break
    (ours, our_marks), (theirs, their_marks) = map(_marks_apart, texts)
    return Part(name, is_right, ours, theirs, our_marks, their_marks)


def is_cut(value: NDArray[Any]) -> bool:
    """Whether some entries are left out when it is written."""
    return value.ndim > 0 and (
        value.shape[-1] > MOST_IN_A_ROW or any(n > MOST_ROWS for n in value.shape[:-1])
    )


def _written(value: Any, flags: Any, digits: int, depth: int) -> str:
    if np.ndim(value) == 0:
        entry = np.asarray(value).item()
        text = f"{entry:.{digits}g}" if isinstance(entry, float) else show(entry, 200)
        return OPEN + text + CLOSE if flags else text
    pieces, last = [], -1
    for i in _kept(flags, MOST_IN_A_ROW if value.ndim == 1 else max(2, MOST_ROWS // depth)):
        pieces += ["..."] * (i > last + 1) + [_written(value[i], flags[i], digits, depth + 1)]
        last = i
    return "[" + (", " if value.ndim == 1 else ",\n" + " " * depth).join(pieces) + "]"


def _kept(flags: NDArray[np.bool_], most: int) -> list[int]:
    """Of a long axis: both ends, and the first places that differ."""
    if len(flags) <= most:
        return list(range(len(flags)))
    differing = np.flatnonzero(flags.reshape(len(flags), -1).any(axis=1))[: most // 2]
    return sorted({*range(most // 4 + 1), *differing.tolist(), len(flags) - 1})


def _marks_apart(text: str) -> tuple[str, tuple[tuple[int, int], ...]]:
    found = re.finditer(f"{OPEN}.*?{CLOSE}", text)
    marks = tuple((m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(found))
    return text.replace(OPEN, "").replace(CLOSE, ""), marks
