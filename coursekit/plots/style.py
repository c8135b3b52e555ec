"""Colours and axes that every plot shares, so that a colour means the same in every lesson.

The palette is Okabe and Ito's, and three of Paul Tol's colours. Both sets were made to stay
distinct under the common kinds of colour blindness.
"""

import functools
import textwrap
from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from coursekit.messages import _, respelt

RAISES = "#D55E00"  # pushes the output up; a high value
LOWERS = "#0072B2"  # pushes the output down; a low value
NEUTRAL = "#767676"  # baselines, references, data that belongs to no group
FAINT = "#D9D9D9"
INK = "#222222"
# Groups, clusters and components, in order.
SERIES = ("#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933", "#000000")
MARKERS = "osD^vPX"
MOST_NAMED = len(SERIES) * len(MARKERS)  # the pairs of a colour and a marker then repeat


def series_colour(position: int) -> str:
    return SERIES[position % len(SERIES)]


def series_marker(position: int) -> str:
    return MARKERS[position % len(MARKERS)]


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 3.8)) -> Axes:
    """The caller's axes, or new ones of `size` inches, without the top and right frame.

    The ticks take the language's signs, and a title or label that lacks room goes on to a new line.
    """
    if ax is None:
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    for axis in (ax.xaxis, ax.yaxis):
        if axis.isDefault_majfmt and type(axis.get_major_formatter()) is ScalarFormatter:
            axis.set_major_formatter(NumberTicks())
            axis.isDefault_majfmt = True  # so that categories and dates still bring their own
    for text, along in ((ax.title, 0), (ax.xaxis.label, 0), (ax.yaxis.label, 1)):
        # Left to itself, matplotlib wraps at the edge of the figure, across the neighbouring axes.
        text.set_wrap(True)
        vars(text)["_get_wrap_line_width"] = functools.partial(_room, ax, along)
    return ax


class NumberTicks(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return respelt(super().__call__(x, pos))

    def get_offset(self) -> str:
        return respelt(super().get_offset())


class PercentTicks(PercentFormatter):
    """For an axis of fractions."""

    def __init__(self) -> None:
        super().__init__(xmax=1)

    def __call__(self, x: float, pos: int | None = None) -> str:
        return respelt(super().__call__(x, pos))


def _room(ax: Axes, along: int) -> float:
    """The pixels that a centred text may take: to the figure's edge, or halfway to other axes."""
    start, end = ax.bbox.get_points()[:, along]
    low, high = ax.figure.bbox.get_points()[:, along]
    for other in ax.figure.axes:
        first, last = other.bbox.get_points()[:, along]
        if other.get_label() != "<colorbar>":
            low = max(low, (last + start) / 2) if last <= start else low
            high = min(high, (end + first) / 2) if first >= end else high
    return min(start + end - 2 * low, 2 * high - start - end) - 4


def side_legend(ax: Axes, keys: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend right of the axes. A long one takes more columns, and the figure widens for them."""
    if len(names) > MOST_NAMED:
        keys = [*keys[:MOST_NAMED], Line2D([], [], linestyle="")]
        names = [*names[:MOST_NAMED], _("and {n} more", n=len(names) - MOST_NAMED)]
    figure, widths = ax.get_figure(root=True), []
    assert figure
    for columns in range(1, len(names) + 1):
        legend = ax.legend(
            keys, names, ncols=columns, frameon=False, loc="upper left", bbox_to_anchor=(1, 1)
        )
        box = legend.get_window_extent()
        widths.append(box.width / figure.dpi)
        if box.height <= ax.bbox.height:
            break
    figure.set_figwidth(figure.get_figwidth() + widths[-1] - widths[0])


def plain_text(label: object) -> str:
    """A user's label, wrapped. matplotlib would read "$10k to $20k" as a formula."""
    return textwrap.fill(str(label), 36).replace("$", r"\$")
