"""One audit of one model, kept together with the settings that it was run under."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit import fairness
from coursekit.fairness.auc import Estimate
from coursekit.fairness.columns import binary, same_rows
from coursekit.governance.risk import default_risk, scores_match
from coursekit.governance.settings import valid_criterion, valid_threshold
from coursekit.validation import Floats


@dataclass(frozen=True, eq=False)
class Audit:
    criterion: str
    threshold: float  # refused from this risk upwards
    margin: float | None
    auc: Estimate
    at: datetime
    X: pd.DataFrame = field(repr=False)
    defaulted: NDArray[np.bool_] = field(repr=False)
    scores: Floats = field(repr=False)
    rates: pd.DataFrame = field(repr=False)  # from `rate_intervals`
    gaps: pd.DataFrame = field(repr=False)  # from `rate_gaps`
    calibration: pd.DataFrame = field(repr=False)  # from `calibration_by_group`

    @property
    def verdicts(self) -> pd.Series:
        """The verdict on the chosen criterion, for each group but the reference."""
        return fairness.criteria_verdicts(self.gaps).xs(self.criterion, level="criterion")

    def is_of(self, model: Any) -> bool:
        """Whether `model` gives the audited scores. A spread of rows is enough to tell."""
        some = slice(None, None, 1 + len(self.X) // 200)
        return scores_match(model, self.X.iloc[some], self.scores[some], tolerance=1e-5)


def audit_model(
    model: Any,
    X: Any,
    y: ArrayLike,
    groups: Any,
    *,
    criterion: str,
    threshold: float,
    reference: Hashable | None = None,
    margin: float | None = None,
) -> Audit:
    """Score held-out rows, and compare the groups with the tools of `coursekit.fairness`."""
    criterion, threshold = valid_criterion(criterion), valid_threshold(threshold)
    same_rows(X=X, y=y, groups=groups)
    defaulted, scores = binary(y, "y"), default_risk(model, X)
    refused = scores >= threshold
    return Audit(
        criterion=criterion,
        threshold=threshold,
        margin=margin,
        auc=fairness.auc_interval(defaulted, scores),
        at=datetime.now(UTC),
        X=pd.DataFrame(X).copy(),
        defaulted=defaulted,
        scores=scores,
        rates=fairness.rate_intervals(defaulted, refused, groups),
        gaps=fairness.rate_gaps(defaulted, refused, groups, reference, margin=margin),
        calibration=fairness.calibration_by_group(defaulted, scores, groups),
    )
