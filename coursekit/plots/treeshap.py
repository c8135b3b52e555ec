"""Pictures of a small tree, and of what it costs to explain one."""

from collections.abc import Collection

import pandas as pd
from matplotlib.axes import Axes

from coursekit.datasets.small_tree import Client, Leaf, Node, fraction_left, worth
from coursekit.messages import _, counted
from coursekit.plots.style import FAINT, INK, NEUTRAL, axes, series_colour


def tree_diagram(
    tree: Node,
    client: Client | None = None,
    known: Collection[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """The tree and its covers. Given a client, each branch shows how much of them goes down it."""
    ax = axes(ax, (6.4, 3.4))

    def draw(node: Node, x: float, depth: int, part: float) -> None:
        if isinstance(node, Leaf):
            question = _("risk {risk}%", risk=node.value)
        else:
            question = _(
                "{feature} ≤ {threshold:,g}?", feature=node.feature, threshold=node.threshold
            )
            to_left = fraction_left(node, client or {}, known if client else ())
            branches = [
                (node.left, -1, _("yes"), part * to_left),
                (node.right, 1, _("no"), part * (1 - to_left)),
            ]
            for child, side, answer, flow in branches:
                end = x + side * 0.75**depth
                _branch(ax, (x, end), depth, answer, None if client is None else flow)
                draw(child, end, depth + 1, flow)
        fill = FAINT if node.is_leaf else "white"
        box = {"boxstyle": "round,pad=0.4", "facecolor": fill, "edgecolor": NEUTRAL}
        cover = counted("{n:,} client", "{n:,} clients", node.cover)
        ax.text(x, -depth, f"{question}\n{cover}", ha="center", va="center", bbox=box)

    draw(tree, 0, 0, 1)
    ax.margins(0.2)
    ax.set_axis_off()
    if client is None:
        ax.set_title(_("Where did the training clients go?"))
    else:
        question = _("Where does she go, with nothing known?")
        if known:
            question = _("Where does she go, knowing {features}?", features=known)
        ax.set_title(question + "\n" + _("v = {worth:.1f}%", worth=worth(tree, client, known)))
    return ax


def _branch(
    ax: Axes, ends: tuple[float, float], depth: int, answer: str, flow: float | None
) -> None:
    colour, width = (series_colour(0), 1 + 9 * flow) if flow else (NEUTRAL, 1)
    ax.plot(ends, [-depth, -depth - 1], color=colour, linewidth=width)
    side = 1 if ends[1] > ends[0] else -1
    ax.annotate(
        answer if flow is None else _("{answer}: {flow:.2f}", answer=answer, flow=flow),
        (sum(ends) / 2, -depth - 0.5),
        xytext=(14 * side, 2),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        color=INK,
    )


def timings(seconds: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A line per method (the columns), against the number of features (the index)."""
    ax = axes(ax)
    for position, method in enumerate(seconds):
        marker = "os^"[position % 3]
        ax.plot(
            seconds[method].dropna(), marker=marker, color=series_colour(position), label=method
        )
    ax.set(
        yscale="log",
        xticks=seconds.index,
        xlabel=_("number of features"),
        ylabel=_("seconds for one client (log scale)"),
        title=_("How does the time grow as features are added?"),
    )
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
