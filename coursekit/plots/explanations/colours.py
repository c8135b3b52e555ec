"""Colour scales, their legend, and numbers written on a coloured cell."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import QuadMesh
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Colormap, LinearSegmentedColormap

from coursekit.plots.explanations.labels import FONT, tick_text
from coursekit.plots.style import INK, LOWERS, RAISES
from coursekit.validation import Floats

# The middle is a dark grey: in a pale one, a small dot would vanish.
VALUE_COLOURS = LinearSegmentedColormap.from_list(
    "values", [LOWERS, "#B5B0AC", RAISES]
).with_extremes(bad=INK)
# Cells near zero are almost white, so that the few that matter stand out.
SHARE_COLOURS = LinearSegmentedColormap.from_list("shares", [LOWERS, "#F7F7F7", RAISES])
CELL_FONT = 9


def colour_bar(
    ax: Axes, coloured: ScalarMappable, label: str, below: bool = False, extend: str = "neither"
) -> Colorbar:
    location = "bottom" if below else "right"
    bar = ax.figure.colorbar(
        coloured, ax=ax, location=location, extend=extend, aspect=35, pad=0.02, shrink=0.9
    )
    bar.set_label(label, size=FONT)
    bar.ax.locator_params(nbins=5)
    bar.long_axis.set_major_formatter(tick_text)
    bar.ax.tick_params(labelsize=FONT)
    bar.outline.set_visible(False)
    return bar


def cells(ax: Axes, table: Floats, colours: Colormap | str, low: float, high: float) -> QuadMesh:
    """A coloured cell per entry, centred on its column and row; NaN stays blank."""
    x, y = (np.arange(length + 1) - 0.5 for length in table.shape[::-1])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax.pcolormesh(x, y, table, cmap=colours, vmin=low, vmax=high, edgecolor="white", lw=1)


def write_in(ax: Axes, mesh: QuadMesh, table: Floats, write: Callable[[float], str]) -> None:
    for row, column in np.argwhere(np.isfinite(table)):
        number = table[row, column]
        brightness = np.dot(mesh.to_rgba(number)[:3], (0.3, 0.59, 0.11))
        colour = "white" if brightness < 0.52 else INK
        ax.text(column, row, write(number), ha="center", va="center", size=CELL_FONT, color=colour)
