"""Two rows side by side: the shares that set their predictions apart."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.plots.explanations import labels
from coursekit.plots.explanations.selection import largest, shares_of
from coursekit.plots.style import NEUTRAL, series_colour


def compare(
    explanation: Explanation,
    ax: Axes | None = None,
    *,
    names: Sequence[str] | None = None,
    max_features: int = 8,
) -> Axes:
    """The shares of two rows, as in `explanation[[3, 8]]`, by how much they differ."""
    shares = shares_of(explanation, rows=2)
    data = explanation.data
    if names is None:
        names = [
            _("row {index}", index=str(index))
            for index in (range(2) if data is None else data.index)
        ]
    if isinstance(names, str) or len(names) != 2:
        raise ValueError(
            _("names needs one name for each of the two rows, not {names}.", names=repr(names))
        )
    shown, rest = largest(np.abs(shares[0] - shares[1]), max_features)
    features = [labels.label(explanation.feature_names[feature]) for feature in shown]
    lengths = shares[:, shown]
    if len(rest):
        features.append(labels.others(rest))
        lengths = np.column_stack([lengths, shares[:, rest].sum(axis=1)])

    ax = labels.row_axes(ax, features, row=0.5, columns=6)
    write = labels.number_format(lengths)
    for side, name in enumerate(names):
        rows = np.arange(len(features)) + (side - 0.5) * 0.38
        prediction = write(explanation.prediction[side])
        legend = _("{row}: prediction {value}", row=labels.label(name), value=prediction)
        ax.barh(rows, lengths[side], 0.36, color=series_colour(side), label=legend)
        for rank, (row, length) in enumerate(zip(rows, lengths[side], strict=True)):
            text = write(length, "+")
            if (
                data is not None
                and rank < len(shown)
                and labels.has_values(explanation, shown[rank])
            ):
                value = labels.value_text(data.iloc[side, shown[rank]])
                text = _("{share}  (value {value})", share=text, value=value)
            labels.write_after(ax, labels.literal(text), max(length, 0), row)
    ax.vlines(0, -0.5, len(features), color=NEUTRAL, linewidth=0.8)
    low, high = min(lengths.min(), 0), max(lengths.max(), 0)
    span = high - low or 1.0
    longest = max(len(note.get_text()) for note in ax.texts)
    ax.set_xlim(low - 0.04 * span, high + max(0.55, (longest / 44) ** 2) * span)
    labels.caption(
        ax,
        _("Why do these two predictions differ?"),
        _("SHAP value ({scale})", scale=explanation.scale_label),
    )
    # The legend gets an empty row of its own, above the bars.
    ax.set_ylim(top=-1.8)
    ax.legend(loc="upper left", fontsize=labels.FONT, edgecolor="white", framealpha=1, borderpad=0)
    return ax
