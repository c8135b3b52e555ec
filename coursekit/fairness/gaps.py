"""The gaps between each group's rates and a reference group's, with intervals and verdicts."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.fairness.columns import at_precision_of, binary, client_weights, same_rows
from coursekit.fairness.groups import as_groups, reference_group
from coursekit.fairness.intervals import around_gap, verdict
from coursekit.fairness.rates import Decisions, by_group
from coursekit.validation import vector


def rate_gaps(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    *,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """A row per (group, rate): gap (group - reference), Newcombe's low and high, and verdict.

    The reference, by default the largest group, has no rows; `.attrs["reference"]` names it.
    """
    decisions = Decisions.of(y_true, y_pred, groups, sample_weight)
    return gaps_of(decisions, reference, margin, confidence)


def gaps_of(
    decisions: Decisions, reference: Hashable | None, margin: float | None, confidence: float
) -> pd.DataFrame:
    reference = reference_group(decisions.groups, decisions.weights, reference)
    others = decisions.rates()
    groups, baseline = list(others), others.pop(reference)
    rows = []
    for group, rates in others.items():
        for name, rate in rates.items():
            low, high = around_gap(rate, baseline[name], confidence)
            finding = verdict(low, high, margin, min(rate.cases, baseline[name].cases))
            rows.append((group, name, rate.value - baseline[name].value, low, high, finding))
    columns = ["group", "rate", "gap", "low", "high", "verdict"]
    return by_group(
        rows, columns, reference=reference, groups=groups, margin=margin, confidence=confidence
    )


def gaps_by_threshold(
    y_true: ArrayLike,
    scores: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    *,
    thresholds: ArrayLike | None = None,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """`rate_gaps` by (threshold, group, rate), refusing where score >= threshold.

    By default the thresholds are the scores' 5th, 10th, ..., 95th percentiles.
    """
    same_rows(y_true=y_true, scores=scores, groups=groups, sample_weight=sample_weight)
    defaulted, risk, labels = binary(y_true, "y_true"), vector(scores, "scores"), as_groups(groups)
    weights = client_weights(sample_weight, len(risk))
    if thresholds is None:
        percentiles = np.percentile(risk[weights > 0], np.arange(5, 100, 5))
        thresholds = at_precision_of(scores, percentiles)
    asked = np.unique(vector(thresholds, "thresholds"))
    tables = {
        threshold: gaps_of(
            Decisions(defaulted, risk >= cut, labels, weights), reference, margin, confidence
        )
        for threshold, cut in zip(asked, at_precision_of(scores, asked), strict=True)
    }
    return pd.concat(tables, names=["threshold"])
