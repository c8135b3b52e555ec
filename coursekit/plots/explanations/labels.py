"""Numbers and feature names as they are written on a plot."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from coursekit.explain.explanation import Explanation
from coursekit.messages import _, counted, respelt
from coursekit.plots.style import INK, axes

FONT = 10
LINE = 38  # characters; a label has at most two lines
ROW = 0.38  # inches, which is room for those two lines
UNITS = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def number_format(shares: ArrayLike) -> Callable[..., str]:
    """Writes numbers with equal decimals, enough to read the largest of `shares`."""
    size = float(np.abs(shares).max()) or 1.0
    decimals = max(0, 1 - math.floor(math.log10(size / 4)))

    def write(number: float, sign: str = "") -> str:
        # A base value far larger than the shares needs more digits to differ from a prediction.
        digits = 3 + int(math.log10(max(abs(number) / size, 1)))
        form = f",.{decimals}f" if 1e-3 <= size < 1e7 else f".{digits}g"
        return typeset(f"{number:{sign}z{form}}")

    return write


def value_text(value: Any, most: int = 28) -> str:
    if pd.isna(value):
        return _("missing")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        text = f"{number:,.0f}" if 1e3 <= abs(number) < 1e9 else f"{number:z.4g}"
        return typeset(text)
    return _shortened(str(value), most)


def literal(text: str) -> str:
    """A dollar sign stays one, where matplotlib would start a formula."""
    return text.replace("$", r"\$")


def label(text: object) -> str:
    """A name on one line, or on two of about equal length."""
    short = _shortened(" ".join(str(text).split()), 2 * LINE)
    if len(short) > LINE:
        middle = (len(short) + 1) // 2
        gaps = [
            at
            for at in range(middle - 8, middle + 9)
            if short[at - 1] in " _-\N{HORIZONTAL ELLIPSIS}"
        ]
        cut = min(gaps, key=lambda at: abs(at - middle), default=middle)
        short = f"{short[:cut].rstrip()}\n{short[cut:]}"
    return literal(short)


def name_and_value(explanation: Explanation, feature: int) -> str:
    """The label of a feature in the explanation's first row. A group has no value to show."""
    name = explanation.feature_names[feature]
    if not has_values(explanation, feature):
        return label(name)
    return label(
        f"{name} = {value_text(pd.DataFrame(explanation.data).iloc[0, feature], 2 * LINE)}"
    )


def has_values(explanation: Explanation, feature: int) -> bool:
    is_group = explanation.feature_names[feature] in explanation.groups
    return explanation.data is not None and not is_group


def others(rest: Sequence[int] | np.ndarray) -> str:
    return str(counted("{n} other feature", "{n} other features", len(rest)))


def not_shown(rest: Sequence[int] | np.ndarray) -> str:
    """A second line for an axis label, or nothing."""
    line = counted("{n} other feature not shown", "{n} other features not shown", len(rest))
    return f"\n{line}" if len(rest) else ""


def row_axes(ax: Axes | None, names: Sequence[str], row: float = 0.3, columns: int = 0) -> Axes:
    """Axes with one named row per entry, the first on top, and room for `columns` numbers."""
    longest = max(len(line) for name in names for line in name.split("\n"))
    row = max(row, ROW) if any("\n" in name for name in names) else row
    ax = axes(ax, (max(5.6, 1.6 + 0.85 * columns) + 0.08 * longest, 1.2 + row * len(names)))
    ax.set_yticks(range(len(names)), names, fontsize=FONT, linespacing=1.05)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def caption(ax: Axes, question: str, xlabel: str) -> None:
    """The title, and an x axis whose ticks are short, with no offset to add."""
    ax.set_title(question, fontsize=12)
    ax.set_xlabel(literal(xlabel))
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(tick_text)


def tick_text(number: float, _position: float = 0) -> str:
    """Large numbers are kept short: 200k, 1.5M."""
    unit, suffix = next((each for each in UNITS if abs(number) >= each[0]), (1, ""))
    return typeset(f"{number / unit:z.9g}") + suffix


def write_after(ax: Axes, text: str, x: float, row: float, colour: str = INK) -> None:
    """Write to the right of a bar, never inside it, so that a short bar keeps its number."""
    ax.annotate(
        text, (x, row), (6, 0), textcoords="offset points", va="center", size=FONT, color=colour
    )


def typeset(number: str) -> str:
    return respelt(number).replace("-", "\N{MINUS SIGN}")


def _shortened(text: str, most: int) -> str:
    """Cut in the middle: names that share a long prefix differ at the end."""
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"
