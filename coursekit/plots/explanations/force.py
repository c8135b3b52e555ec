"""The force plot: one row's shares on a single line, pushing against each other."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.plots.explanations import labels
from coursekit.plots.explanations.selection import largest, shares_of
from coursekit.plots.style import INK, LOWERS, NEUTRAL, RAISES, axes


def force(explanation: Explanation, ax: Axes | None = None, *, max_features: int = 6) -> Axes:
    """Raising shares push from the left, lowering ones from the right; they meet at the output.

    Every share is drawn, and the `max_features` largest are named.
    """
    shares = shares_of(explanation, rows=1)[0]
    base, prediction = explanation.base_value, explanation.prediction[0]
    named, rest = largest(np.abs(shares), max_features)
    order = np.concatenate([named, rest])
    raising, lowering = order[shares[order] > 0], order[shares[order] < 0]
    depth = max(np.isin(raising, named).sum(), np.isin(lowering, named).sum())
    write = labels.number_format(shares)

    ax = axes(ax, (9.5, 1.2 + labels.ROW * (depth + 3)))
    notes = []
    for features, colour, outwards in ((raising, RAISES, -1), (lowering, LOWERS, 1)):
        pushes = shares[features]
        starts = prediction - np.cumsum(pushes)
        ax.barh(0, pushes, left=starts, height=0.9, color=colour, edgecolor="white", lw=0.6)
        # The nearer a share is to the prediction, the lower its label: no line crosses a label.
        count = np.isin(features, named).sum()
        for rank, feature in enumerate(features[:count]):
            middle, row = starts[rank] + pushes[rank] / 2, count - rank + 0.1
            text = f"{labels.name_and_value(explanation, feature)} ({write(pushes[rank], '+')})"
            notes.append(_flag(ax, text, middle, row, outwards, colour))
    towards = 1 if prediction >= base else -1
    notes.append(
        _flag(ax, _("base value {value}", value=write(base)), base, -1.2, -towards, NEUTRAL)
    )
    notes.append(
        _flag(ax, _("prediction {value}", value=write(prediction)), prediction, -1.2, towards, INK)
    )

    ax.set_ylim(depth + 0.8, -1.8)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    _make_room(ax, notes, prediction - shares[raising].sum(), prediction - shares[lowering].sum())
    question = _("What pushes this prediction up, and what pushes it down?")
    labels.caption(ax, question, _("model output ({scale})", scale=explanation.scale_label))
    return ax


def _flag(ax: Axes, text: str, x: float, row: float, side: int, colour: str) -> Annotation:
    """A line from the bar to `row`, with a label on its left (`side` -1) or its right (1)."""
    ax.plot([x, x], [0, row], color=colour, linewidth=1, zorder=0)
    return ax.annotate(
        text,
        (x, row),
        (3 * side, 0),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        va="center",
        size=labels.FONT,
        linespacing=1.05,
        color=colour,
    )


def _make_room(ax: Axes, notes: list[Annotation], low: float, high: float) -> None:
    """Widen the x axis until the labels, whose size is fixed in points, fit inside it."""
    if low == high:
        low, high = low - 1, high + 1
    ax.set_xlim(low, high)
    x = np.array([note.xy[0] for note in notes])
    sides = np.sign([note.xyann[0] for note in notes])
    widths = np.array([note.get_window_extent().width + 8 for note in notes])
    # Each round leaves the labels a little short of room, by less and less.
    for _round in range(8):
        ends = x + sides * np.minimum(widths / ax.bbox.width, 0.4) * (high - low)
        low, high = min(low, ends.min()), max(high, ends.max())
    ax.set_xlim(low - 0.01 * (high - low), high + 0.01 * (high - low))
