"""The beeswarm: how each feature's shares are spread, coloured by the feature's value."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.plots.explanations import labels
from coursekit.plots.explanations.colours import VALUE_COLOURS, colour_bar
from coursekit.plots.explanations.selection import Positions, largest, numbers_in, shares_of
from coursekit.plots.style import FAINT, INK, NEUTRAL, SERIES
from coursekit.validation import Floats

PILES = 240  # across the axis: about half a dot wide
TALLEST = 40  # dots in a pile; more would only hide one another
NAME_COLOURS = [SERIES[k] for k in (0, 1, 5, 6)]  # neither blue nor orange, which mean low and high


def beeswarm(explanation: Explanation, ax: Axes | None = None, *, max_features: int = 12) -> Axes:
    """A dot per row and feature. Crowded piles are thinned at random; no pile is left out.

    In a column of text, up to four categories are named, in the colour of their dots.
    """
    shares = shares_of(explanation)
    shown, rest = largest(np.abs(shares).mean(axis=0), max_features)
    unordered = _unordered(explanation, shown)
    names = [labels.label(explanation.feature_names[j]) for j in shown]
    # One or two rows are drawn taller, to leave room for the colour bar's label.
    ax = labels.row_axes(ax, names, row=max(0.56 if unordered else 0.36, 1.3 / len(shown)))
    edges = np.linspace(shares[:, shown].min(), shares[:, shown].max(), PILES)
    rng = np.random.default_rng(0)

    size = 16 if len(shares) < 300 else 9
    dots, named = [np.empty((3, 0))], []
    for row, feature in enumerate(shown):
        kept, heights = _piled(np.digitize(shares[:, feature], edges), rng)
        x, y = shares[kept, feature], row + heights * (0.62 if unordered else 1)
        if feature in unordered:
            named.append((row, shares[:, feature], unordered[feature], kept, y))
        else:
            dots.append(np.array([x, y, _ranks(explanation, feature)[kept]]))
    x, y, ranks = np.concatenate(dots, axis=1)
    known = np.isfinite(ranks)
    ax.hlines(range(len(shown)), edges[0], edges[-1], color=FAINT, linewidth=0.5, zorder=0)
    ax.axvline(0, color=NEUTRAL, linewidth=0.8, zorder=0)
    coloured = ax.scatter(x, y, size, ranks, cmap=VALUE_COLOURS, lw=0, plotnonfinite=True)
    coloured.set_clim(0, 1)
    if known.any():
        legend = _("feature value") if known.all() else _("feature value\nblack: missing")
        colour_bar(ax, coloured, legend).set_ticks([0, 1], labels=[_("low"), _("high")])

    xlabel = _("SHAP value ({scale})", scale=explanation.scale_label)
    xlabel += labels.not_shown(rest)
    labels.caption(ax, _("Which values push the output which way?"), xlabel)
    if named:
        ax.set_ylim(top=-0.75)
        figure = ax.get_figure(root=True)
        assert figure
        figure.draw_without_rendering()  # settles the layout, so that names can be measured
        ax.set_xlim(ax.get_xlim())
    for row, row_shares, column, kept, heights in named:
        colours = _name_categories(ax, row, row_shares, column)
        ax.scatter(row_shares[kept], heights, size, list(colours[kept]), lw=0)
    return ax


def _unordered(explanation: Explanation, features: Positions) -> dict[int, pd.Series]:
    """The columns of text and categories, whose values have no high or low to colour by."""
    if explanation.data is None:
        return {}
    columns = {j: explanation.data.iloc[:, j] for j in features}
    return {j: c for j, c in columns.items() if c.notna().any() and np.isnan(numbers_in(c)).all()}


def _name_categories(ax: Axes, row: int, shares: Floats, column: pd.Series) -> np.ndarray:
    """Write the weightiest categories over their mean share, and return each row's colour."""
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    sums, counts = np.bincount(codes, shares), np.bincount(codes)
    colours = np.full(len(levels), NEUTRAL, dtype=object)
    taken: list[Bbox] = []
    for level in np.argsort(-np.abs(sums), kind="stable")[: 3 * len(NAME_COLOURS)]:
        colour = INK if pd.isna(levels[level]) else NAME_COLOURS[len(taken)]
        name, mean = labels.literal(labels.value_text(levels[level])), sums[level] / counts[level]
        for side in ("center", "left", "right"):
            text = ax.text(mean, row - 0.25, name, ha=side, va="bottom", size=9, color=colour)
            box = text.get_window_extent().padded(2)
            is_inside = ax.bbox.x0 <= box.x0 and box.x1 <= ax.bbox.x1
            if is_inside and not box.count_overlaps(taken):
                colours[level] = colour
                taken.append(box)
                break
            text.remove()
        if len(taken) == len(NAME_COLOURS):
            break
    return colours[codes]


def _piled(pile_of: Positions, rng: np.random.Generator) -> tuple[Positions, Floats]:
    """The rows to draw, and their heights: a pile is as tall as it has rows."""
    counts = np.bincount(pile_of)
    drawn = np.ceil(counts * min(1, TALLEST / counts.max()))
    # In random order, so that no colour is kept, or drawn on top, more often than its due.
    rows = rng.permutation(len(pile_of))
    piles = pile_of[rows]
    place = pd.Series(piles).groupby(piles).cumcount().to_numpy()
    heights = (place - (drawn[piles] - 1) / 2) * 0.76 / max(drawn.max(), 8)
    kept = place < drawn[piles]
    mixed = rng.permutation(kept.sum())
    return rows[kept][mixed], heights[kept][mixed]


def _ranks(explanation: Explanation, feature: int) -> Floats:
    """From 0 for the lowest value to 1 for the highest, so that no outlier takes all the colour."""
    if explanation.data is None:
        return np.full(len(explanation), np.nan)
    ranks = pd.Series(numbers_in(explanation.data.iloc[:, feature])).rank()
    if ranks.min() == ranks.max():
        return np.where(ranks.notna(), 0.5, np.nan)
    return ((ranks - ranks.min()) / (ranks.max() - ranks.min())).to_numpy()
