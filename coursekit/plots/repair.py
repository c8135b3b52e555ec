"""The plots of 12-repair: individual curves, the frontier, and a score month by month."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.messages import _
from coursekit.plots.style import (
    FAINT,
    INK,
    LOWERS,
    NEUTRAL,
    RAISES,
    PercentTicks,
    axes,
    plain_text,
)
from coursekit.repair import frontier

MOST_CURVES = 60  # more would hide one another


def curves_and_mean(
    curves: pd.DataFrame, observed: ArrayLike | None = None, ax: Axes | None = None
) -> Axes:
    """Some of `individual_curves`, and the mean of all. `observed` values are counted below."""
    ax, values = axes(ax, (7, 4.2)), curves.columns.to_numpy()
    lines = ax.plot(values, curves.iloc[:MOST_CURVES].T, color=NEUTRAL, alpha=0.35, linewidth=0.8)
    mean = ax.plot(values, curves.mean(), color=INK, linewidth=2.5, marker="o")
    names = [_("one client"), _("partial dependence: the mean of {n:,} clients", n=len(curves))]
    ax.legend([lines[0], *mean], names, frameon=False, loc="upper left")
    feature = plain_text(curves.columns.name)
    ax.set(title=_("What if only {feature} changed?", feature=feature), xlabel=feature)
    ax.set(ylabel=_("score (probability of default)"), ylim=(0, 1.15), yticks=np.linspace(0, 1, 6))
    ax.yaxis.set_major_formatter(PercentTicks())
    if observed is not None:
        counts = [np.sum(np.asarray(observed) == value) for value in values]
        ticks = [_("{value}\n({n:,})", value=v, n=n) for v, n in zip(values, counts, strict=True)]
        ax.set_xticks(values, ticks)
        ax.set_xlabel(_("{feature} (and the clients who really have that value)", feature=feature))
    return ax


def cost_against_gap(
    candidates: pd.DataFrame, chosen: Hashable | None = None, ax: Axes | None = None
) -> Axes:
    """A row per model, with its `cost`, and its FPR `gap` from `low` to `high`."""
    ax, best = axes(ax, (7, 4.2)), frontier(candidates["cost"], candidates["gap"])
    gap, low, high = (100 * candidates[name] for name in ("gap", "low", "high"))
    cost = candidates["cost"]
    ax.axvline(0, color=NEUTRAL, linewidth=0.8)
    ax.hlines(cost, low, high, color=FAINT, linewidth=2, label=_("interval of the gap"))
    ax.plot(gap[best], cost[best], "o", color=LOWERS, label=_("on the frontier"))
    ax.plot(gap[~best], cost[~best], "x", color=NEUTRAL, label=_("beaten"))
    if chosen is not None:
        ax.plot(
            gap[chosen], cost[chosen], "o", ms=13, fillstyle="none", color=RAISES, label=_("chosen")
        )
    for name in candidates.index:
        ax.annotate(plain_text(name), (gap[name], cost[name]), (9, 2), textcoords="offset points")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(
        title=_("What does a smaller gap cost?"),
        xlabel=_("FPR gap (points)"),
        ylabel=_("cost per client"),
    )
    return ax


def score_by_month(scores: ArrayLike, threshold: float, ax: Axes | None = None) -> Axes:
    """`scores` starts with today's."""
    ax = axes(ax)
    ax.axhspan(threshold, 1, color=RAISES, alpha=0.12, linewidth=0, label=_("refused"))
    scores = np.asarray(scores)
    ax.plot(scores, "o-", color=INK, markerfacecolor="white")
    accepted = np.flatnonzero(scores < threshold)
    ax.plot(accepted, scores[accepted], "o", color=LOWERS, label=_("accepted"))
    ax.yaxis.set_major_formatter(PercentTicks())
    ax.legend(frameon=False, loc="upper right")
    ax.set(
        title=_("When would she be accepted?"),
        xlabel=_("months from now"),
        ylabel=_("score (probability of default)"),
        ylim=(0, 1),
    )
    return ax
