"""The least that a refused client could pay, over the next months, to be accepted."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from coursekit.datasets.history import HISTORY, payment_plans
from coursekit.governance.scenario import Formulas, WhatIf, valid_formulas, what_if
from coursekit.governance.settings import valid_threshold
from coursekit.messages import _
from coursekit.models import default_risk
from coursekit.repair import cheapest


@dataclass(frozen=True, kw_only=True, repr=False)
class PaymentPlan(WhatIf):
    """If no plan `suffices`, this is the one that came nearest."""

    months: int
    payment: int
    total: int
    threshold: float
    most_months: int
    budget: float | None

    @property
    def suffices(self) -> bool:
        return self.after < self.threshold

    def __repr__(self) -> str:
        if not self.suffices:
            return _(
                "No plan suffices. The score is {before:.1%}, and the lowest within reach "
                "{after:.1%}.",
                before=self.before,
                after=self.after,
            )
        return _(
            "Months: {months}. Payment: {payment:,}. Total: {total:,}. The score goes from "
            "{before:.1%} to {after:.1%}.",
            months=self.months,
            payment=self.payment,
            total=self.total,
            before=self.before,
            after=self.after,
        )


def payment_plan(
    model: object,
    row: pd.DataFrame,
    threshold: float,
    *,
    most_months: int = 6,
    budget: float | None = None,
    derived: Formulas | None = None,
    clients: pd.DataFrame | None = None,
    positive: Hashable | None = None,
) -> PaymentPlan:
    """Of the plans that bring the score under `threshold`, the one with the smallest total.

    Every plan is scored, since a larger payment can raise a model's score. `budget` is the most
    that she can pay in a month. `derived`, `clients` and `positive` are as for `what_if`.
    """
    threshold = valid_threshold(threshold)
    formulas = valid_formulas(row, {} if derived is None else derived)
    plans, files = payment_plans(row, most_months, budget)
    if (before := default_risk(model, row, positive)[0]) < threshold:
        raise ValueError(
            _(
                "This client is not refused: the risk, {risk:.4f}, is below the threshold, "
                "{threshold:.4f}. Choose a refused client.",
                risk=before,
                threshold=threshold,
            )
        )
    scores = default_risk(model, files.assign(**formulas), positive)
    least = cheapest(plans["total"], scores < threshold)
    chosen = int(scores.argmin()) if least is None else least
    if isinstance(clients, pd.DataFrame):  # they may lack months that the model does not read
        row = row.drop(columns=[name for name in HISTORY if name not in clients])
    changes = {name: int(files.at[chosen, name]) for name in HISTORY if name in row}
    scenario = what_if(model, row, changes, derived=derived, clients=clients, positive=positive)
    return PaymentPlan(
        **vars(scenario),
        months=int(plans.at[chosen, "months"]),
        payment=int(plans.at[chosen, "payment"]),
        total=int(plans.at[chosen, "total"]),
        threshold=threshold,
        most_months=most_months,
        budget=budget,
    )
