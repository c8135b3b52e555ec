"""The fairness criteria, each a claim that some rates are equal, and why they conflict."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.fairness.columns import same_rows
from coursekit.fairness.gaps import rate_gaps
from coursekit.fairness.rates import by_group
from coursekit.messages import _

# The opportunity is a loan to a client who would repay, so equal opportunity compares FPR here.
CRITERIA = {
    "demographic parity": ("refusal_rate",),
    "equal opportunity": ("fpr",),
    "equalized odds": ("tpr", "fpr"),
    "predictive parity": ("ppv",),
}


def demographic_parity(
    y_pred: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    *,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """The `refusal_rate` rows of `rate_gaps`. They need no outcomes."""
    same_rows(y_pred=y_pred, groups=groups, sample_weight=sample_weight)
    options: Any = {"margin": margin, "confidence": confidence, "sample_weight": sample_weight}
    gaps = rate_gaps(np.zeros(np.shape(y_pred)[0]), y_pred, groups, reference, **options)
    return _rows_of("demographic parity", gaps)


def equal_opportunity(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The `fpr` rows of `rate_gaps`, which takes the same options."""
    return _rows_of("equal opportunity", rate_gaps(y_true, y_pred, groups, reference, **options))


def equalized_odds(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: Any,
    reference: Hashable | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The `tpr` and `fpr` rows of `rate_gaps`, which takes the same options."""
    return _rows_of("equalized odds", rate_gaps(y_true, y_pred, groups, reference, **options))


def criteria_verdicts(gaps: pd.DataFrame) -> pd.Series:
    """From `rate_gaps`, by (group, criterion): "violated", "met", "inconclusive" or "undefined".

    A criterion is met only when each of its gaps is "equivalent", which takes a margin.
    """
    verdicts = gaps["verdict"].to_dict()
    rows = [
        (group, criterion, _combined({verdicts[group, rate] for rate in rates}))
        for group in gaps.index.unique("group")
        for criterion, rates in CRITERIA.items()
        if all((group, rate) in verdicts for rate in rates)
    ]
    return by_group(rows, ["group", "criterion", "verdict"], **gaps.attrs)["verdict"]


def calibration_verdicts(calibration: pd.DataFrame) -> pd.Series:
    """From `calibration_by_group`, the same four verdicts by group, over the bands it fills."""
    found: dict[Hashable, set[str]] = {group: set() for group in calibration.index.unique("group")}
    for (group, _band), finding in calibration.query("n > 0")["verdict"].items():
        found[group].add(finding)
    groups = pd.Index(list(found), name="group", tupleize_cols=False)
    verdicts = pd.Series([_combined(bands) for bands in found.values()], groups, name="verdict")
    verdicts.attrs = calibration.attrs
    return verdicts


def implied_fpr(base_rate: Any, ppv: Any, tpr: Any) -> Any:
    """Chouldechova's identity: the FPR that the other three rates leave no choice about.

    It takes numbers, arrays or Series, and keeps Fractions exact. NaN where it divides by 0.
    """
    rates = {"base_rate": base_rate, "ppv": ppv, "tpr": tpr}
    columns = {name: rate for name, rate in rates.items() if np.ndim(rate) > 0}
    # pandas aligns Series by label, and an array beside them would not follow.
    if {isinstance(rate, pd.Series) for rate in columns.values()} == {True, False}:
        same_rows(**columns)
    for name, rate in rates.items():
        if np.any((rate < 0) | (rate > 1)):
            raise ValueError(
                _(
                    "{name} must lie between 0 and 1, not {rate}. Give 25% as 0.25.",
                    name=name,
                    rate=rate,
                )
            )
    odds = base_rate / _nan_for_zero(1 - base_rate)
    return odds * (1 - ppv) / _nan_for_zero(ppv) * tpr


def _nan_for_zero(divisor: Any) -> Any:
    if np.ndim(divisor) == 0:
        return divisor or math.nan
    return divisor * np.where(divisor == 0, np.nan, 1)


def _rows_of(criterion: str, gaps: pd.DataFrame) -> pd.DataFrame:
    return gaps[gaps.index.isin(CRITERIA[criterion], level="rate")]


def _combined(verdicts: set[str]) -> str:
    if verdicts & {"higher", "lower"}:
        return "violated"
    if "undefined" in verdicts or not verdicts:
        return "undefined"
    return "met" if verdicts == {"equivalent"} else "inconclusive"
