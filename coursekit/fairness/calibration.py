"""Whether a score means the same risk in every group."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.fairness.columns import (
    at_precision_of,
    binary,
    client_weights,
    probabilities,
    same_rows,
)
from coursekit.fairness.groups import as_groups
from coursekit.fairness.intervals import Rate, proportion, verdict
from coursekit.fairness.rates import by_group
from coursekit.messages import _
from coursekit.validation import Floats, count

MAX_BINS = 1000


def calibration_by_group(
    y_true: ArrayLike,
    scores: ArrayLike,
    groups: Any,
    bins: int | ArrayLike = 5,
    *,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """A row per (group, band of scores): n, mean_score, default_rate, low, high and verdict.

    All groups share the bands: `bins` of them with about as many clients each, or those between
    the given edges. "higher" says that the group defaults more often than its scores announce.
    """
    same_rows(y_true=y_true, scores=scores, groups=groups, sample_weight=sample_weight)
    defaulted, risk = binary(y_true, "y_true"), probabilities(scores, "scores")
    weights = client_weights(sample_weight, len(risk))
    edges = _equal_edges(risk[weights > 0], bins) if np.ndim(bins) == 0 else _given_edges(bins)
    bands = _bands(risk, at_precision_of(scores, edges), _band_names(edges))
    terms = [(weights > 0).astype(float), weights, weights**2]
    clients = pd.DataFrame(np.column_stack([*terms, *(defaulted * terms), weights * risk]))
    rows = []
    cells = clients.groupby([as_groups(groups), bands], observed=False).sum()
    for (group, band), n, total, squares, k, part, part_squares, announced in cells.itertuples():
        rate = Rate.of((k, n), (part, total), (part_squares, squares))
        mean_score, (low, high) = proportion(announced, total), rate.interval(confidence)
        finding = verdict(low - mean_score, high - mean_score, margin, rate.cases)
        rows.append((group, band, rate.n, mean_score, rate.value, low, high, finding))
    columns = ["group", "band", "n", "mean_score", "default_rate", "low", "high", "verdict"]
    return by_group(rows, columns, margin=margin, confidence=confidence)


def _bands(risk: Floats, edges: Floats, names: list[str]) -> pd.Categorical:
    """Each band includes its upper edge."""
    if risk.min() < edges[0] or risk.max() > edges[-1]:
        raise ValueError(
            _(
                "The scores run from {low} to {high}, outside the bins, so clients would be left "
                "out. Start the edges at 0 and end them at 1.",
                low=risk.min(),
                high=risk.max(),
            )
        )
    return pd.Categorical.from_codes(np.searchsorted(edges[1:-1], risk), names)


def _band_names(edges: Floats) -> list[str]:
    """With as few digits as tell the edges apart."""
    digits = next(d for d in range(3, 18) if len({f"{e:.{d}g}" for e in edges}) == len({*edges}))
    return [f"{low:.{digits}g} to {high:.{digits}g}" for low, high in pairwise(edges)]


def _equal_edges(risk: Floats, bins: Any) -> Floats:
    if count(bins, "bins") > MAX_BINS:
        raise ValueError(
            _("{bins} bins are too many: ask for {limit} or fewer.", bins=bins, limit=MAX_BINS)
        )
    # Each inner edge is some client's score, so that tied scores leave no band empty.
    inner = np.quantile(risk, np.arange(1, bins) / bins, method="lower")
    return np.array([0, *np.unique(inner[inner < risk.max()]), 1])


def _given_edges(bins: ArrayLike) -> Floats:
    edges = probabilities(bins, "bins")
    if len(edges) < 2 or (np.diff(edges) <= 0).any():
        raise ValueError(_("bins must be two or more rising edges, not [{edges}].", edges=edges))
    return edges
