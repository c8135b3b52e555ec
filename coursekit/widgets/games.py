"""The widget of 01-shapley."""

from ipywidgets import IntSlider
from matplotlib.figure import Figure

from coursekit.datasets.games import TableGame
from coursekit.messages import _
from coursekit.plots.games import share_bars
from coursekit.shapley import by_coalitions
from coursekit.widgets.panel import Panel


def edit_the_game(game: TableGame) -> Panel:
    """A slider for the worth of each coalition, in percent, and the split that results."""

    def draw(figure: Figure, **worths: int) -> str:
        edited = TableGame.of(game.players, worths.values())
        shares = by_coalitions(edited.players, edited)
        share_bars(shares, figure.subplots())
        return _(
            "The shares add up to {total}, which is {everyone} - {nobody}.",
            total=sum(shares.values()),
            everyone=edited(edited.players),
            nobody=edited(()),
        )

    sliders = {
        game.name(coalition): IntSlider(worth, 0, 100, description=f"v({game.name(coalition)})")
        for coalition, worth in game.worths.items()
    }
    return Panel(draw, sliders, size=(7, 2.4))
