"""The plots of an audit. Each draws a table from `coursekit.fairness`, intervals included."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from coursekit.fairness import MIN_CASES, RATE_LABELS, RATES, VERDICT_LABELS, group_label
from coursekit.fairness.columns import binary, same_rows
from coursekit.fairness.groups import as_groups
from coursekit.messages import _, number, respelt
from coursekit.plots.style import (
    FAINT,
    INK,
    LOWERS,
    NEUTRAL,
    RAISES,
    PercentTicks,
    axes,
    plain_text,
    series_colour,
    series_marker,
    side_legend,
)
from coursekit.validation import vector

VERDICT_COLOURS = {"higher": RAISES, "lower": LOWERS, "equivalent": INK}
MOST_COLOURS = 6


def rates_by_group(
    intervals: pd.DataFrame, rates: str | Sequence[str] = RATES, ax: Axes | None = None
) -> Axes:
    """Each group's rates, from the table of `rate_intervals`."""
    _expect(intervals, "value", "rate_intervals")
    rows = _rows(intervals, rates)
    ax = axes(ax, (7, 1.3 + 0.27 * len(rows)))
    groups = intervals.index.unique("group").tolist()
    # Each row is labelled, so colour is only an aid. Many groups would repeat the colours.
    few = len(groups) <= MOST_COLOURS
    colours = [series_colour(groups.index(group)) if few else INK for group, _rate in rows.index]
    notes = [_counts(k, n) for k, n in zip(rows["k"], rows["n"], strict=True)]
    _forest(ax, rows, "value", colours, notes)
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(lambda rate, _place: respelt(f"{100 * rate:g}%"))
    ax.set(
        title=_("Do the groups have the same rates?"),
        xlabel=_("rate, with its {interval}", interval=_interval(intervals)),
    )
    return ax


def gap_intervals(
    gaps: pd.DataFrame,
    rates: str | Sequence[str] = RATES,
    margin: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each gap and its verdict, from the table of `rate_gaps`. The margin is shaded."""
    _expect(gaps, "gap", "rate_gaps")
    rows = _rows(gaps, rates)
    ax = axes(ax, (7, 1.5 + 0.27 * len(rows)))
    colours = [VERDICT_COLOURS.get(verdict, NEUTRAL) for verdict in rows["verdict"]]
    points = rows[["gap", "low", "high"]] * 100
    _forest(ax, points, "gap", colours, [str(VERDICT_LABELS[key]) for key in rows["verdict"]])
    if margin:
        ax.axvspan(-100 * margin, 100 * margin, color=FAINT, alpha=0.6, linewidth=0, zorder=0)
    ax.axvline(0, color=INK, linewidth=0.8, zorder=1)
    left, right = ax.get_xlim()
    room = (right - left) / 10  # so that zero never hides in the frame
    about = {"reference": _reference(gaps), "interval": _interval(gaps)}
    label = _("rate minus that of {reference}\n(percentage points; {interval})", **about)
    if margin:
        label = _(
            "rate minus that of {reference}\n(percentage points; {interval}; margin shaded)",
            **about,
        )
    ax.set(
        title=_("Which gaps are clear of zero?"),
        xlabel=label,
        xlim=(min(left, -room), max(right, room)),
    )
    return ax


def calibration_curves(calibration: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Default rate against mean score, from the table of `calibration_by_group`."""
    _expect(calibration, "mean_score", "calibration_by_group")
    ax = axes(ax, (6.8, 4.2))
    lines: list[Line2D] = [ax.axline((0, 0), slope=1, color=NEUTRAL, linestyle="--", linewidth=1)]
    names = [_("calibrated")]
    for position, group in enumerate(calibration.index.unique("group")):
        bands = calibration.xs(group, level="group").query("n > 0")
        colour, marker = series_colour(position), series_marker(position)
        ax.vlines(bands["mean_score"], bands["low"], bands["high"], color=colour, alpha=0.7)
        lines += ax.plot(bands["mean_score"], bands["default_rate"], color=colour, marker=marker)
        names.append(_("{group} (n = {n:,})", group=_name(group), n=bands["n"].sum()))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentTicks())
    ax.set(
        title=_("Same score, same risk?"),
        xlabel=_("mean score in the band (probability of default)"),
        ylabel=_("default rate ({interval})", interval=_interval(calibration)),
        xlim=(0, None),
        ylim=(0, None),
    )
    side_legend(ax, lines, names)
    return ax


def gaps_against_threshold(swept: pd.DataFrame, rate: str = "fpr", ax: Axes | None = None) -> Axes:
    """One rate's gap at each threshold, from the table of `gaps_by_threshold`."""
    _expect(swept, "threshold", "gaps_by_threshold")
    rows = _rows(swept, rate)
    ax = axes(ax, (6.8, 3.8))
    lines, names = [], []
    # Counting the reference too gives each group the colour that it has in the other plots.
    groups = swept.attrs.get("groups") or rows.index.unique("group").tolist()
    for group in rows.index.unique("group"):
        curve = rows.xs(group, level="group")[["gap", "low", "high"]] * 100
        cuts, position = curve.index.get_level_values("threshold"), groups.index(group)
        colour, marker = series_colour(position), series_marker(position)
        ax.fill_between(cuts, curve["low"], curve["high"], color=colour, alpha=0.2, linewidth=0)
        lines += ax.plot(cuts, curve["gap"], color=colour, marker=marker, markersize=3.5)
        names.append(_name(group, defined=curve["gap"].notna().any()))
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.set(
        title=_("Does the {rate} gap depend on the threshold?", rate=RATE_LABELS[rate]),
        xlabel=_("threshold: refused from this score upwards"),
        ylabel=_(
            "gap to {reference}\n(percentage points; {interval})",
            reference=_reference(swept),
            interval=_interval(swept),
        ),
    )
    side_legend(ax, lines, names)
    return ax


def roc_curves(
    y_true: ArrayLike,
    scores: ArrayLike,
    groups: Any = None,
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The TPR against the FPR at every threshold, for all or by group. A dot marks `threshold`."""
    from sklearn.metrics import roc_curve  # slow to load, and the other plots do without it

    groups = [_("everybody")] * np.size(y_true) if groups is None else groups
    same_rows(y_true=y_true, scores=scores, groups=groups)
    positive, risk, labels = binary(y_true, "y_true"), vector(scores, "scores"), as_groups(groups)
    ax = axes(ax, (5.8, 4))
    lines: list[Line2D] = [ax.axline((0, 0), slope=1, color=NEUTRAL, linestyle="--", linewidth=1)]
    names = [_("a coin toss")]
    for position, group in enumerate(labels.categories):
        own = labels.codes == position
        defined = len(set(positive[own])) == 2
        fpr, tpr = roc_curve(positive[own], risk[own])[:2] if defined else ([], [])
        lines += ax.plot(fpr, tpr, color=series_colour(position), clip_on=False)
        names.append(_name(group, defined))
        if defined and threshold is not None:
            refused = np.ravel(np.asarray(scores) >= threshold)
            point = refused[own & ~positive].mean(), refused[own & positive].mean()
            ax.plot(*point, "o", color=series_colour(position), markeredgecolor=INK, zorder=3)
    ax.set(
        xlabel=_("false positive rate"), ylabel=_("true positive rate"), xlim=(0, 1), ylim=(0, 1)
    )
    ax.set_title(_("What does each threshold catch?"))
    side_legend(ax, lines, names)
    return ax


def proxy_bars(importance: pd.Series, top: int = 8, ax: Axes | None = None) -> Axes:
    """The columns that give the protected attribute away, from `proxy_test(...).importance`."""
    shown = importance.dropna().nlargest(top)
    if shown.empty:
        raise ValueError(
            _("The proxy test is undefined, so there is nothing to draw: see by_group.")
        )
    ax = axes(ax, (6.4, 1.2 + 0.28 * len(shown)))
    bars = ax.barh(range(len(shown)), shown, color=NEUTRAL)
    ax.bar_label(bars, fmt=lambda lost: number(lost, ".3f"), padding=3)
    ax.set_yticks(range(len(shown)), [plain_text(name) for name in shown.index])
    ax.invert_yaxis()
    ax.margins(x=0.15)
    ax.set(
        title=_("Which columns give the protected attribute away?"),
        xlabel=_("AUC lost when the column is shuffled"),
    )
    return ax


def _forest(
    ax: Axes, rows: pd.DataFrame, estimate: str, colours: list[str], notes: list[str]
) -> None:
    """A dot and a bar per row, in one block per rate, with a note on the right."""
    block, rates = pd.factorize(rows.index.get_level_values("rate"))
    y = np.arange(len(rows)) + 0.6 * block * (len(rows) > len(rates))
    ax.hlines(y, rows["low"], rows["high"], color=colours, linewidth=2)
    ax.scatter(rows[estimate], y, color=colours, zorder=3, clip_on=False)
    ax.set_yticks(y, [f"{RATE_LABELS[rate]}, {_name(group)}" for group, rate in rows.index])
    ax.set_ylim(y[-1] + 0.7, -0.7)
    for height, note in zip(y, notes, strict=True):
        ax.text(1.02, height, note, transform=ax.get_yaxis_transform(), va="center", size="small")


def _rows(table: pd.DataFrame, rates: str | Sequence[str]) -> pd.DataFrame:
    """The rows of the chosen rates, rate by rate."""
    chosen = [rates] if isinstance(rates, str) else list(rates)
    present = table.index.get_level_values("rate")
    if not set(chosen) <= set(RATES) or not present.isin(chosen).any():
        raise ValueError(
            _(
                "Choose rates among {present}, not {chosen}.",
                present=present.unique(),
                chosen=chosen,
            )
        )
    return table.iloc[np.concatenate([np.flatnonzero(present == rate) for rate in chosen])]


def _expect(table: pd.DataFrame, field: str, maker: str) -> None:
    if not isinstance(table, pd.DataFrame) or field not in [*table.columns, *table.index.names]:
        raise ValueError(
            _(
                "This plot needs a table with '{field}': pass the result of {maker}.",
                field=field,
                maker=maker,
            )
        )


def _counts(k: int, n: int) -> str:
    if n == 0:
        return _("undefined")
    if n < MIN_CASES:
        return _("{k:,} of {n:,}: too few", k=k, n=n)
    return _("{k:,} of {n:,}", k=k, n=n)


def _interval(table: pd.DataFrame) -> str:
    """A table that the user has rebuilt may have lost its level."""
    if level := table.attrs.get("confidence"):
        return _("{percent:.5g}% interval", percent=100 * level)
    return _("interval")


def _reference(gaps: pd.DataFrame) -> str:
    return _name(gaps.attrs.get("reference", _("the reference")))


def _name(group: Hashable, defined: bool = True) -> str:
    name = plain_text(group_label(group))
    return name if defined else _("{group} (undefined)", group=name)
