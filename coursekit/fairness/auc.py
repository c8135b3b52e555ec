"""The AUC: how often a client who defaults has a higher score than one who repays."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from coursekit.fairness.columns import Flags, binary, client_weights, same_rows
from coursekit.fairness.intervals import z_value
from coursekit.messages import _
from coursekit.validation import Floats, vector


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def auc_interval(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> Estimate:
    """The AUC with DeLong's interval."""
    same_rows(y_true=y_true, scores=scores, sample_weight=sample_weight)
    defaulted, risk = binary(y_true, "y_true"), vector(scores, "scores")
    auc, errors = auc_and_errors(defaulted, risk, client_weights(sample_weight, len(risk)))
    reach = z_value(confidence) * math.sqrt(errors @ errors)
    return Estimate(auc, max(auc - reach, 0), min(auc + reach, 1))


def auc_and_errors(defaulted: Flags, scores: Floats, weights: Floats) -> tuple[float, Floats]:
    """The AUC, and each client's part in its error: their squares add up to DeLong's variance."""
    bad, good = defaulted & (weights > 0), ~defaulted & (weights > 0)
    if min(bad.sum(), good.sum()) < 2:
        raise ValueError(
            _(
                "An AUC needs both outcomes, twice each. Clients who defaulted: {bad}; clients "
                "who repaid: {good}. Audit more rows.",
                bad=bad.sum(),
                good=good.sum(),
            )
        )
    # The share of the other side that each client is ranked rightly against.
    right = np.zeros(len(scores))
    right[bad] = _share_below(scores[bad], scores[good], weights[good])
    right[good] = 1 - _share_below(scores[good], scores[bad], weights[bad])
    auc, errors = float(np.average(right[bad], weights=weights[bad])), np.zeros(len(scores))
    for side in (bad, good):
        n, shares = side.sum(), weights[side] / weights[side].sum()
        errors[side] = shares * (right[side] - auc) * math.sqrt(n / (n - 1))
    return auc, errors


def _share_below(scores: Floats, others: Floats, weights: Floats) -> Floats:
    """For each score, the weighted share of `others` below it. A tie counts for half."""
    order = others.argsort()
    others, running = others[order], np.append(0, weights[order].cumsum())
    below, up_to = others.searchsorted(scores, "left"), others.searchsorted(scores, "right")
    return (running[below] + running[up_to]) / (2 * running[-1])
