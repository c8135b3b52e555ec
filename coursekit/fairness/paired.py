"""A champion against a challenger, on the same clients.

The two err on mostly the same clients, so their difference is far more precise than either
figure. Each figure's error is a sum over the clients. Subtracting the two client by client
cancels what they share, and the squares of what is left add up to the difference's variance.
"""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.fairness.auc import auc_and_errors
from coursekit.fairness.columns import binary, client_weights, same_rows
from coursekit.fairness.costs import error_costs
from coursekit.fairness.groups import as_groups, reference_group
from coursekit.fairness.intervals import effective_size, verdict, z_value
from coursekit.fairness.rates import CELLS, RATES, Decisions, by_group, fractions
from coursekit.validation import Floats, vector

COLUMNS = ["champion", "challenger", "difference", "low", "high", "verdict"]


class Paired(NamedTuple):
    """One figure under both models, the variance of its difference, and the count behind it."""

    champion: float
    challenger: float
    variance: float
    cases: float

    def row(self, confidence: float, margin: float | None = None) -> tuple[Any, ...]:
        difference = self.challenger - self.champion
        reach = z_value(confidence) * math.sqrt(self.variance)
        low, high = difference - reach, difference + reach
        finding = verdict(low, high, margin, self.cases)
        return self.champion, self.challenger, difference, low, high, finding


def compare_auc(
    y_true: ArrayLike,
    champion: ArrayLike,
    challenger: ArrayLike,
    *,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.Series:
    """From two sets of scores: both AUCs, their difference, DeLong's low and high, and verdict."""
    same_rows(y_true=y_true, champion=champion, challenger=challenger, sample_weight=sample_weight)
    defaulted = binary(y_true, "y_true")
    weights = client_weights(sample_weight, len(defaulted))
    old, old_errors = auc_and_errors(defaulted, vector(champion, "champion"), weights)
    new, new_errors = auc_and_errors(defaulted, vector(challenger, "challenger"), weights)
    cases = min(effective_size(weights[defaulted]), effective_size(weights[~defaulted]))
    variance = float(np.sum((new_errors - old_errors) ** 2))
    return _series("auc", Paired(old, new, variance, cases), confidence)


def compare_cost(
    y_true: ArrayLike,
    champion: ArrayLike,
    challenger: ArrayLike,
    *,
    loss: float,
    profit: float,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.Series:
    """From two sets of decisions: the mean cost per client of each, and so on as `compare_auc`.

    A loan that defaults costs `loss`, and refusing a client who would have repaid costs `profit`.
    """
    same_rows(y_true=y_true, champion=champion, challenger=challenger, sample_weight=sample_weight)
    defaulted = binary(y_true, "y_true")
    refusals = binary(champion, "champion"), binary(challenger, "challenger")
    costs = np.array([error_costs(defaulted, refused, loss, profit) for refused in refusals])
    weights = client_weights(sample_weight, len(defaulted))
    stake = math.hypot(loss, profit) / math.sqrt(2)  # either error may be the next to change
    paired = _ratios(costs, np.ones_like(costs), weights, stake, confidence)
    return _series("cost", paired, confidence)


def compare_gaps(
    y_true: ArrayLike,
    champion: ArrayLike,
    challenger: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    *,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """From two sets of decisions, a row per (group, rate): both gaps, and so on as `compare_auc`.

    Gaps keep their sign, so "lower" means closer to 0 only for a gap that is above 0.
    """
    same_rows(
        y_true=y_true,
        champion=champion,
        challenger=challenger,
        groups=groups,
        sample_weight=sample_weight,
    )
    defaulted, labels = binary(y_true, "y_true"), as_groups(groups)
    weights = client_weights(sample_weight, len(defaulted))
    old = Decisions(defaulted, binary(champion, "champion"), labels, weights)
    new = replace(old, refused=binary(challenger, "challenger"))
    reference = reference_group(labels, weights, reference)
    # For each rate, who counts towards it and who it is measured among: models x clients.
    counted = fractions(*(np.array([old.cells, new.cells]) == cell for cell in range(len(CELLS))))
    others = {}
    for code, group in enumerate(labels.categories.tolist()):
        own = np.flatnonzero(labels.codes == code)
        others[group] = {
            rate: _ratios(part[:, own], whole[:, own], weights[own], 1, confidence)
            for rate, (part, whole) in counted.items()
        }
    names, baseline = list(others), others.pop(reference)
    rows = [
        (group, rate, *_gap(rates[rate], baseline[rate]).row(confidence, margin))
        for group, rates in others.items()
        for rate in RATES
        if rate != "base_rate"  # no decision changes it
    ]
    attrs = {"reference": reference, "groups": names, "margin": margin, "confidence": confidence}
    return by_group(rows, ["group", "rate", *COLUMNS], **attrs)


def _ratios(
    parts: Floats, wholes: Floats, weights: Floats, stake: float, confidence: float
) -> Paired:
    """Each model's weighted sum of `parts` over its sum of `wholes`, both models x clients.

    `stake` is how much a client's part changes with the decision.
    """
    totals = wholes @ weights
    cases = min(effective_size(whole * weights) for whole in wholes)
    ratios = np.divide(parts @ weights, totals, out=np.full(2, np.nan), where=totals > 0)
    if not cases:
        return Paired(ratios[0], ratios[1], math.nan, 0)
    errors = weights * (parts - ratios[:, None] * wholes) / totals[:, None]
    # Few changed decisions say little of how many might have changed. As Wilson's interval
    # does, this imagines z squared more of them, each of which moves a ratio by stake / cases.
    imagined = (z_value(confidence) * stake / cases) ** 2
    return Paired(ratios[0], ratios[1], np.sum((errors[1] - errors[0]) ** 2) + imagined, cases)


def _gap(group: Paired, reference: Paired) -> Paired:
    """Two groups share no client, so their variances add."""
    return Paired(
        group.champion - reference.champion,
        group.challenger - reference.challenger,
        group.variance + reference.variance,
        min(group.cases, reference.cases),
    )


def _series(name: str, paired: Paired, confidence: float) -> pd.Series:
    series = pd.Series(paired.row(confidence), COLUMNS, name=name)
    series.attrs = {"confidence": confidence}
    return series
