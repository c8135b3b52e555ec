"""The plot of 07-law: who is accepted, referred to a person, or refused."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from coursekit.fairness.columns import probabilities
from coursekit.messages import _
from coursekit.plots.style import LOWERS, NEUTRAL, RAISES, PercentTicks, axes


def referral_band(scores: ArrayLike, low: float, high: float, ax: Axes | None = None) -> Axes:
    """The scores' histogram, split at `low` and `high`."""
    if not 0 <= low <= high <= 1:
        raise ValueError(
            _("The band must have 0 <= low <= high <= 1, not {low} and {high}.", low=low, high=high)
        )
    risk, ax = probabilities(scores, "scores"), axes(ax)
    edges = np.linspace(0, 1, 101)
    routes = [
        (_("accepted"), risk < low, LOWERS),
        (_("referred to a person"), (low <= risk) & (risk < high), NEUTRAL),
        (_("refused"), risk >= high, RAISES),
    ]
    below = np.zeros(len(edges))
    for name, clients, colour in routes:
        top = below + np.append(np.histogram(risk[clients], edges)[0], 0)
        label = _("{route}: {share:.1%}", route=name, share=clients.mean())
        ax.fill_between(edges, below, top, step="post", color=colour, linewidth=0, label=label)
        below = top
    ax.xaxis.set_major_formatter(PercentTicks())
    ax.set(
        title=_("How many files does a person have to read?"),
        xlabel=_("score (probability of default)"),
        ylabel=_("clients per point of score"),
        xlim=(0, 1),
        ylim=(0, None),
    )
    ax.legend(frameon=False, loc="upper right")
    return ax
