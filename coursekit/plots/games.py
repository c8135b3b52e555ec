"""Pictures of a small cooperative game."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

from matplotlib.axes import Axes

from coursekit.messages import _, number
from coursekit.plots.style import LOWERS, NEUTRAL, RAISES, axes, series_colour
from coursekit.shapley import Game


def arrival_orders(players: list[Any], v: Game, ax: Axes | None = None) -> Axes:
    """One bar per order of arrival, cut into what each player adds."""
    ax = axes(ax, (7.5, 3.6))
    orders = list(permutations(players))
    for row, order in enumerate(orders):
        for position, player in enumerate(order):
            before, after = v(frozenset(order[:position])), v(frozenset(order[: position + 1]))
            colour = series_colour(players.index(player))
            bars = ax.barh(
                row, after - before, left=before, color=colour, label=None if row else player
            )
            if after != before:
                ax.bar_label(bars, [number(after - before, "g")], label_type="center")
    ax.set_yticks(range(len(orders)), [", ".join(map(str, order)) for order in orders])
    ax.set_xticks([v(frozenset()), v(frozenset(players))])
    ax.invert_yaxis()
    ax.set(
        xlabel=_("expected risk of default (%)"),
        title=_("Does the order change who gets the credit?"),
    )
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def share_bars(shares: Mapping[Any, Any], ax: Axes | None = None) -> Axes:
    """Each player's share, in points of risk."""
    ax = axes(ax, (6.4, 2.4))
    names, sizes = [str(name) for name in dict(shares)], [float(x) for x in dict(shares).values()]
    bars = ax.barh(names, sizes, color=[RAISES if size > 0 else LOWERS for size in sizes])
    ax.bar_label(bars, fmt=lambda share: number(share, "+.2f"), padding=3)
    ax.axvline(0, color=NEUTRAL, linewidth=1)
    ax.use_sticky_edges = False
    ax.margins(x=0.15)
    ax.invert_yaxis()
    ax.set(
        xlabel=_("Shapley value (points of risk)"),
        title=_("How much does each feature account for?"),
    )
    return ax
