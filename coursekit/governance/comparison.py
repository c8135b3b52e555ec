"""A champion against a challenger: two audits of the same clients, with paired intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from coursekit import fairness
from coursekit.governance.audit import Audit, same_clients
from coursekit.governance.pages import Document
from coursekit.governance.wording import interval, number, rounded
from coursekit.messages import _


@dataclass(frozen=True, eq=False)
class Comparison(Document):
    champion: Audit = field(repr=False)
    challenger: Audit = field(repr=False)
    loss: float
    profit: float
    auc: pd.Series = field(repr=False)  # from `compare_auc`
    cost: pd.Series = field(repr=False)  # from `compare_cost`
    gaps: pd.DataFrame = field(repr=False)  # from `compare_gaps`

    template = "comparison.md.jinja"

    @property
    def title(self) -> str:
        return _("Champion against challenger")

    def rows(self) -> Iterator[list[Any]]:
        """The figures, as the page shows them. Calibration has no gap of its own, so shows all."""
        yield [_("AUC"), *_cells(self.auc, 3)]
        loss, profit = rounded(self.loss), rounded(self.profit)
        cost = _(
            "cost per client (loss {loss:,.10g}, profit {profit:,.10g})", loss=loss, profit=profit
        )
        yield [cost, *_cells(self.cost, 3 if max(loss, profit) < 100 else 1)]
        chosen = fairness.CRITERIA.get(self.champion.criterion, fairness.RATES)
        for (group, rate), row in self.gaps.iterrows():
            if rate in chosen:
                name = _(
                    "{rate}, {group} minus {reference}, in points",
                    rate=fairness.RATE_LABELS[rate],
                    group=fairness.group_label(group),
                    reference=fairness.group_label(self.champion.reference),
                )
                yield [name, *_cells(row, 1, unit=100)]


def compare_audits(
    champion: Audit, challenger: Audit, *, loss: float | None = None, profit: float | None = None
) -> Comparison:
    """Each decides at its own threshold. The reference, margin and level are the champion's.

    Without `loss` and `profit`, costs are in profits, at the ratio that makes the champion's
    threshold break even.
    """
    if not (isinstance(champion, Audit) and isinstance(challenger, Audit)):
        raise TypeError(_("Compare two audits, each from audit_model or audit_scores."))
    groups = [np.asarray(audit.groups, dtype=object) for audit in (champion, challenger)]
    if not (same_clients(champion, challenger) and np.array_equal(groups[0], groups[1])):
        raise ValueError(
            _(
                "The two audits are not of the same clients. Give both the same rows in the same "
                "order, with the same outcomes, groups and weights."
            )
        )
    if loss is None and profit is None:
        loss, profit = (1 - champion.threshold) / champion.threshold, 1
    if loss is None or profit is None:
        raise ValueError(_("Give both loss and profit, or neither."))
    y, options = champion.defaulted, champion.options
    decisions = y, champion.refused, challenger.refused
    return Comparison(
        champion,
        challenger,
        loss,
        profit,
        auc=fairness.compare_auc(y, champion.scores, challenger.scores, **options),
        cost=fairness.compare_cost(*decisions, loss=loss, profit=profit, **options),
        gaps=fairness.compare_gaps(
            *decisions, champion.groups, champion.reference, margin=champion.margin, **options
        ),
    )


def _cells(row: pd.Series, decimals: int, unit: int = 1) -> list[Any]:
    figures = unit * row.drop("verdict").astype(float)
    return [
        number(figures["champion"], decimals),
        number(figures["challenger"], decimals),
        interval(figures["difference"], figures["low"], figures["high"], decimals, signed=True),
        fairness.VERDICT_LABELS[row["verdict"]],
    ]
