"""The dependence plot: a feature's share against its value."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.plots.explanations import labels
from coursekit.plots.explanations.colours import VALUE_COLOURS, colour_bar
from coursekit.plots.explanations.selection import numbers_in, position_of, shares_of
from coursekit.plots.style import NEUTRAL, SERIES, axes
from coursekit.validation import Floats

MOST_LEVELS = 15  # a feature with no more values than this gets a strip of dots for each


def dependence(
    explanation: Explanation, feature: str, ax: Axes | None = None, *, colour_by: str | None = None
) -> Axes:
    """A dot per row. `colour_by` names a second feature, to see whether the two interact."""
    shares = shares_of(explanation)[:, position_of(explanation, feature)]
    if explanation.data is None:
        raise ValueError(
            _(
                "The explanation holds no feature values, which this plot needs. Build it with "
                "data=X, the explained rows."
            )
        )
    rng = np.random.default_rng(0)
    # Rows sorted by some column would hide one colour under another.
    order = rng.permutation(len(shares))
    rows = explanation.data.iloc[order]
    colouring = None if colour_by is None else rows.iloc[:, position_of(explanation, colour_by)]

    ax = axes(ax, (7 if colour_by is None else 8, 4.4))
    labels.caption(ax, _("How does the share depend on the feature's value?"), "")
    x = _placed(ax, rows.iloc[:, position_of(explanation, feature)], rng)
    ax.axhline(0, color=NEUTRAL, linewidth=0.8, zorder=0)
    size = 18 if len(x) < 1000 else 5
    if colouring is None:
        ax.scatter(x, shares[order], size, NEUTRAL, alpha=0.6, lw=0)
    else:
        _coloured_dots(ax, x, shares[order], size, colouring, labels.label(colour_by))
    ax.set_xlabel(labels.label(feature))
    ax.set_ylabel(_("its SHAP value ({scale})", scale=explanation.scale_label), parse_math=False)
    ax.yaxis.set_major_formatter(labels.tick_text)
    return ax


def _placed(ax: Axes, column: pd.Series, rng: np.random.Generator) -> Floats:
    """Each row's place on the x axis, which this also labels. Missing values stand apart."""
    x = numbers_in(column)
    spread = rng.uniform(-0.3, 0.3, len(x))
    if isinstance(column.dtype, pd.CategoricalDtype) or np.isnan(x).all():
        codes, names = _levels(column, MOST_LEVELS)
        names = [textwrap.fill(name, 12) for name in names]
        crowded = max(len(line) for name in names for line in name.split("\n")) * len(names) > 65
        names = [name.replace("\n", " ") for name in names] if crowded else names
        ax.set_xticks(range(len(names)), names, rotation=90 if crowded else 0, size=labels.FONT)
        return codes + spread

    levels = np.unique(x[np.isfinite(x)])
    span = np.ptp(levels) or 1.0
    ticks = np.asarray(ax.xaxis.get_major_locator().tick_values(levels[0], levels[0] + span))
    ticks = ticks[(levels[0] <= ticks) & (ticks <= levels[-1])]
    if len(levels) <= MOST_LEVELS:
        gap = np.diff(levels).min(initial=span / 4)
        x = x + gap * spread
        if gap >= span / MOST_LEVELS and max(len(labels.tick_text(at)) for at in levels) <= 4:
            ticks = levels
    names = [labels.tick_text(tick) for tick in ticks]
    if np.isnan(x).any():
        apart = np.nanmin(x) - 0.2 * span
        x = np.where(np.isnan(x), apart + 0.1 * span * spread, x)
        ax.axvline(apart + 0.1 * span, color=NEUTRAL, linewidth=0.8, linestyle=":")
        ticks, names = np.append(apart, ticks), [_("missing"), *names]
    ax.set_xticks(ticks, names, rotation=90 if max(map(len, names)) > 7 else 0)
    return x


def _coloured_dots(
    ax: Axes, x: Floats, y: Floats, size: float, column: pd.Series, name: str
) -> None:
    numbers = numbers_in(column)
    if column.nunique() > 2 and np.isfinite(numbers).any() and column.dtype != "category":
        low, high = np.nanpercentile(numbers, [5, 95])
        if low == high:
            low, high = np.nanmin(numbers), np.nanmax(numbers)
        dots = ax.scatter(x, y, size, numbers, cmap=VALUE_COLOURS, lw=0, plotnonfinite=True)
        dots.set_clim(low, high)
        legend = _("{feature}\nblack: missing", feature=name) if np.isnan(numbers).any() else name
        # A pointed end says that more extreme values share its colour.
        beyond = int(np.nanmin(numbers) < low) + 2 * int(np.nanmax(numbers) > high)
        colour_bar(ax, dots, legend, extend=("neither", "min", "max", "both")[beyond])
        return
    codes, names = _levels(column, len(SERIES) - 2)
    ax.scatter(x, y, size, to_rgba_array(SERIES)[codes], lw=0)
    keys = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in SERIES]
    ax.legend(
        keys[: len(names)],
        names,
        title=name,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=labels.FONT,
        title_fontsize=labels.FONT,
    )


def _levels(column: pd.Series, most: int) -> tuple[np.ndarray, list[str]]:
    """Each row's category, and their names. Past the `most` frequent, they are pooled."""
    frequent = column.isin(column.value_counts().index[:most])
    codes, levels = pd.factorize(column.where(frequent), sort=True)
    names = [labels.label(labels.value_text(level)) for level in levels]
    for name, rows in (
        (_("all others"), ~frequent & column.notna()),
        (_("missing"), column.isna()),
    ):
        if rows.any():
            codes[rows.to_numpy()] = len(names)
            names.append(name)
    return codes, names
