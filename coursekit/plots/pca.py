"""Plots of principal components."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from coursekit.messages import _
from coursekit.pca import PrincipalComponents, direction, sum_of_squares
from coursekit.plots.style import (
    FAINT,
    INK,
    LOWERS,
    NEUTRAL,
    RAISES,
    SERIES,
    axes,
    plain_text,
    series_colour,
)
from coursekit.validation import Floats, same_index, same_length, table

MOST_ARROWS = 25
MOST_DOTS = 3000


def cloud(X: ArrayLike, angle: float | None = None, ax: Axes | None = None) -> Axes:
    """Points in the plane and, given `angle` in degrees, their projections on that axis."""
    ax, X = axes(ax, (4.2, 4.2)), _plane(X)
    mean = X.mean(axis=0)
    reach = 1.15 * np.linalg.norm(X - mean, axis=1).max() or 1
    ax.scatter(X[:, 0], X[:, 1], color=INK, zorder=3)
    ax.set(xlabel="x", ylabel="y", aspect="equal", title=_("Along which line do the points lie?"))
    ax.set(xlim=(mean[0] - reach, mean[0] + reach), ylim=(mean[1] - reach, mean[1] + reach))
    if angle is not None:
        u = direction(angle)
        feet = mean + np.outer((X - mean) @ u, u)
        ax.axline(tuple(mean), tuple(mean + u), color=series_colour(0))
        ax.add_collection(LineCollection(list(np.stack([X, feet], 1)), color=series_colour(1)))
        ax.scatter(
            feet[:, 0], feet[:, 1], facecolor="white", edgecolor=series_colour(0), s=90, zorder=2.5
        )
        ax.set_title(_("Where do the points land?"))
    return ax


def kept_and_lost(X: ArrayLike, angle: float, ax: Axes | None = None) -> Axes:
    """The sums of squares along an axis and across it, for every angle, with `angle` marked."""
    ax, X = axes(ax), _plane(X)
    angles = np.arange(181)
    for turn, name in enumerate([_("kept, along the axis"), _("lost, across it")]):
        colour = series_colour(turn)
        ax.plot(angles, sum_of_squares(X, direction(angles + 90 * turn)), color=colour, label=name)
        ax.plot(angle, sum_of_squares(X, direction(angle + 90 * turn)), "o", color=colour)
    ax.axvline(angle, color=FAINT, zorder=0)
    ax.set(xlabel=_("angle of the axis (degrees)"), ylabel=_("sum of squares"), xticks=angles[::45])
    ax.set(title=_("Which angle keeps the most?"), ylim=(0, 1.3 * ax.get_ylim()[1]))
    ax.legend(frameon=False, loc="upper right", fontsize=9)
    return ax


def scree(fit: PrincipalComponents, ax: Axes | None = None) -> Axes:
    """Each component's share of the variance, and the running total."""
    ax = axes(ax)
    numbers, shares = np.arange(1, len(fit.variances) + 1), 100 * fit.shares
    ax.bar(numbers, shares, color=series_colour(0), label=_("this component"))
    ax.plot(numbers, shares.cumsum(), ".-", color=INK, label=_("running total"))
    ax.set_xticks(numbers[:: 1 + len(numbers) // 13])
    ax.set(xlim=(0.4, len(numbers) + 0.6), ylim=(0, 104), xlabel=_("component"))
    ax.set(ylabel=_("part of the variance (%)"), title=_("How much does each component hold?"))
    ax.grid(axis="y", color=FAINT)
    ax.set_axisbelow(True)
    ax.legend(loc="center right", edgecolor="none")
    return ax


def recipe(fit: PrincipalComponents, number: int = 1, ax: Axes | None = None) -> Axes:
    """The weight of each feature in component `number`, counted from 1."""
    if not 1 <= number <= len(fit.components):
        raise ValueError(
            _(
                "number must be from 1 to {most}, not {number}.",
                most=len(fit.components),
                number=number,
            )
        )
    weights = fit.components[number - 1]
    ax = axes(ax, (5, 1.2 + 0.18 * len(weights)))
    ax.barh(range(len(weights)), weights, color=np.where(weights > 0, RAISES, LOWERS).tolist())
    ax.set_yticks(range(len(weights)), _names(fit), fontsize=8, parse_math=False)
    ax.axvline(0, color=NEUTRAL, linewidth=0.8)
    ax.set(ylim=(len(weights) - 0.4, -0.6), xlabel=_("weight (the squares sum to 1)"))
    ax.set_title(_("What is component {number} made of?", number=number))
    return ax


def biplot(
    fit: PrincipalComponents,
    groups: ArrayLike | None = None,
    names: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows' first two coordinates, coloured by `groups`, under an arrow for each feature.

    An arrow holds the feature's weights in the two components, times one factor for all. `names`
    renames features. The 25 longest arrows are drawn, and 3,000 rows picked at random.
    """
    if len(fit.components) < 2:
        raise ValueError(_("A biplot needs two components, and this table has one. Use `scree`."))
    same_index(fit=fit, groups=groups)
    ax = axes(ax, (8, 5.6))
    scores, weights = fit.scores[:, :2], fit.components[:2].T
    # In a large table a few extreme rows would squeeze all the others into a corner.
    reach = 1.15 * np.quantile(np.abs(scores).max(axis=1), 0.98 if len(scores) > 200 else 1) or 1
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    _dots(ax, scores, groups)
    lengths = np.linalg.norm(weights, axis=1)
    longest = np.argsort(-lengths)[:MOST_ARROWS]
    labels = [(names or {}).get(name, name) for name in _names(fit)]
    factor = 0.85 * reach / lengths.max()
    _arrows(ax, factor * weights[longest], [labels[i] for i in longest], reach)

    first, second = fit.shares[:2]
    label = _("coordinate on component 1 ({share:.1%} of the variance)", share=first)
    notes = [_("Arrows: weights × {factor:.3g}.", factor=factor)]
    if len(weights) > MOST_ARROWS:
        notes.append(_("The {most} longest of {n} are drawn.", most=MOST_ARROWS, n=len(weights)))
    if outside := np.mean(np.abs(scores).max(axis=1) > reach):
        notes.append(_("{share:.1%} of rows lie outside the frame.", share=outside))
    ax.set_xlabel(f"{label}\n{' '.join(notes)}")
    ax.set_ylabel(_("coordinate on component 2 ({share:.1%})", share=second))
    ax.set_title(_("Which features pull a row which way?"))
    return ax


def _dots(ax: Axes, scores: Floats, groups: ArrayLike | None) -> None:
    shown = np.random.default_rng(0).permutation(len(scores))[:MOST_DOTS]
    x, y = scores[shown].T
    size, alpha = (7, 0.45) if len(shown) > 200 else (25, 0.9)
    if groups is None:
        ax.scatter(x, y, s=size, alpha=alpha, color=NEUTRAL, linewidths=0)
        return
    groups = np.asarray(groups)
    same_length(scores=scores, groups=groups)
    kinds, kind = np.unique(groups.astype(str), return_inverse=True)
    # Colours would repeat, and the legend fill the frame: the largest groups keep theirs.
    named = np.sort(np.argsort(-np.bincount(kind), kind="stable")[: len(SERIES)])
    colour_of = dict(zip(named, SERIES, strict=False))
    colours = [colour_of.get(group, FAINT) for group in kind[shown]]
    ax.scatter(x, y, s=size, alpha=alpha, color=colours, linewidths=0)
    key = {plain_text(kinds[group]): colour for group, colour in colour_of.items()}
    if len(kinds) > len(named):
        key[_("smaller groups: {n}", n=len(kinds) - len(named))] = FAINT
    dots = [ax.plot([], [], "o", color=colour)[0] for colour in key.values()]
    ax.legend(dots, key, loc="upper left", edgecolor="none")


def _arrows(ax: Axes, tips: Floats, labels: list[str], reach: float) -> None:
    """Correlated features' arrows all but coincide, so their names go in a column at the side."""
    heights = np.linspace(-0.97, 0.97, MOST_ARROWS)
    slots = reach * np.column_stack([np.full(MOST_ARROWS, 1.06), heights])
    # In the pairing of least total length, no two lines cross.
    chosen = linear_sum_assignment(cdist(tips, slots))[1]
    for tip, slot, label in zip(tips, slots[chosen], labels, strict=True):
        arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.9}
        ax.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
        line = {"arrowstyle": "-", "color": NEUTRAL, "ls": ":", "lw": 0.7, "relpos": (0, 0.5)}
        ax.annotate(
            label, tuple(tip), tuple(slot), arrowprops=line, va="center", size=8, parse_math=False
        )


def _names(fit: PrincipalComponents) -> list[str]:
    return list(fit.feature_names or (_("column {number}", number=i) for i in range(len(fit.mean))))


def _plane(X: ArrayLike) -> Floats:
    X = table(X, "X")
    if X.shape[1] != 2:
        raise ValueError(
            _("This plot draws points in a plane, so X needs 2 columns, not {p}.", p=X.shape[1])
        )
    return X
