"""The interaction heatmap: how much of the output each pair of features makes together."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.plots.explanations import labels
from coursekit.plots.explanations.colours import cells, colour_bar, write_in
from coursekit.plots.explanations.selection import largest, shares_of
from coursekit.validation import finite

CELLS_AT_ONCE = 500_000
MOST_NUMBERED = 12  # features; with more, a cell is too small for its number


def interaction_heatmap(
    explanation: Explanation,
    interactions: ArrayLike,
    ax: Axes | None = None,
    *,
    max_features: int = 10,
) -> Axes:
    """The mean size of each pair's interaction, both halves added, for the strongest pairs.

    `interactions` is `explainer.interactions(X)` for the rows of `explanation`. Its diagonal, the
    main effects, is left out: it would take all the colour.
    """
    rows, features = shares_of(explanation).shape
    matrices = np.asarray(interactions)
    if matrices.shape != (rows, features, features):
        raise ValueError(
            _(
                "interactions has shape {shape}, where the explanation needs {needed}. Pass "
                "explainer.interactions(X) for the same rows, and [..., k] of it for output k.",
                shape=str(matrices.shape),
                needed=str((rows, features, features)),
            )
        )
    # A piece at a time: the whole may fill most of the memory already.
    pieces = np.array_split(matrices, min(rows, 1 + matrices.size // CELLS_AT_ONCE))
    halves = np.sum([np.abs(finite(p, "interactions")).sum(axis=0) for p in pieces], axis=0) / rows
    strength = halves + halves.T
    np.fill_diagonal(strength, 0)
    shown, rest = largest(strength.max(axis=1), max_features)
    if len(shown) < 2:
        raise ValueError(_("An interaction takes two features, and only one is to be shown."))
    names = [labels.label(explanation.feature_names[feature]) for feature in shown]
    table = strength[np.ix_(shown[1:], shown[:-1])]
    top = table.max()
    table[np.triu_indices_from(table, k=1)] = np.nan

    ax = labels.row_axes(ax, names[1:], row=0.44, columns=min(len(table), MOST_NUMBERED) - 1)
    mesh = cells(ax, table, "Purples", 0, top or 1)
    if len(shown) <= MOST_NUMBERED:
        write_in(ax, mesh, table, labels.number_format(top))
    # A column's name stands on top of it, in the empty half, where it needs no turning.
    for column, name in enumerate(names[:-1]):
        ax.text(column - 0.4, column - 0.56, name, va="bottom", size=labels.FONT, linespacing=1.05)
    ax.set(xticks=[], ylim=(len(table) - 0.5, -1.5))
    ax.set_title(_("Which pairs of features act together?"), fontsize=12)
    legend = labels.literal(
        _("mean |interaction| of the pair ({scale})", scale=explanation.scale_label)
    )
    legend += labels.not_shown(rest)
    colour_bar(ax, mesh, legend, below=True)
    return ax
