"""The widget of 12-repair."""

import math
from typing import Any

import pandas as pd
from ipywidgets import Dropdown, IntSlider
from matplotlib.figure import Figure

from coursekit.datasets.features import DELAYS
from coursekit.datasets.history import next_bill, roll_forward
from coursekit.messages import _
from coursekit.models import default_risk
from coursekit.plots.repair import score_by_month
from coursekit.widgets.panel import Panel

MONTHS = 6


def try_a_payment(model: Any, clients: pd.DataFrame, threshold: float) -> Panel:
    """A client's score over the next months, if she pays the same amount in each."""

    def draw(figure: Figure, client: int, percent: int) -> str:
        row = clients.iloc[[client]]
        bill = max(next_bill(row)[0], 0)
        payment = math.ceil(bill * percent / 100)
        files = pd.concat([row, *(roll_forward(row, m, payment) for m in range(1, MONTHS + 1))])
        scores = default_risk(model, files)
        score_by_month(scores, threshold, figure.subplots())
        return _(
            "Her next bill is {bill:,.0f}, and she pays {payment:,} a month, or what she owes if "
            "that is less. Her scores, from today on: {scores:.1%}. In six months her delay codes, "
            "newest first, go from [{before}] to [{after}].",
            bill=bill,
            payment=payment,
            scores=scores.tolist(),
            before=files[DELAYS].iloc[0],
            after=files[DELAYS].iloc[-1],
        )

    options = [(str(name), position) for position, name in enumerate(clients.index)]
    controls = {
        "client": Dropdown(options=options, description=_("client")),
        "percent": IntSlider(5, 0, 100, 5, description=_("monthly payment, in % of her next bill")),
    }
    return Panel(draw, controls, size=(7.5, 3.4))
