"""One audit of one set of scores, kept together with the settings that it was run under."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit import fairness
from coursekit.fairness.auc import Estimate
from coursekit.fairness.columns import (
    Flags,
    at_precision_of,
    client_weights,
    probabilities,
    same_rows,
)
from coursekit.fairness.groups import as_groups
from coursekit.governance.risk import scores_of
from coursekit.governance.settings import valid_criterion, valid_threshold
from coursekit.models import default_risk, defaults
from coursekit.validation import Floats, vector

BANDS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Audit:
    """The settings and the clients; the last four fields follow from them."""

    criterion: str
    threshold: float  # refused from this risk upwards
    margin: float | None
    confidence: float
    reference: Hashable
    positive: Hashable | None
    attribute: str  # what the groups were called, if anything
    at: datetime
    X: pd.DataFrame | None = field(default=None, repr=False)  # None for scores without a model
    index: pd.Index | None = field(repr=False)  # None if no column had one
    defaulted: Flags = field(repr=False)
    scores: Floats = field(repr=False)
    refused: Flags = field(repr=False)
    groups: pd.Categorical = field(repr=False)
    sample_weight: Floats | None = field(repr=False)
    auc: Estimate = field(init=False)
    rates: pd.DataFrame = field(init=False, repr=False)  # from `rate_intervals`
    gaps: pd.DataFrame = field(init=False, repr=False)  # from `rate_gaps`
    calibration: pd.DataFrame = field(init=False, repr=False)  # from `calibration_by_group`

    def __post_init__(self) -> None:
        options, decisions = self.options, (self.defaulted, self.refused, self.groups)
        gaps = fairness.rate_gaps(*decisions, self.reference, margin=self.margin, **options)
        # One band is enough to violate calibration, so the bands share the risk of a false alarm.
        bands = BANDS if self.criterion == "calibration" else 1
        by_band: Any = options | {
            "confidence": shared(self.confidence, bands),
            "margin": self.margin,
        }
        results = {
            "auc": fairness.auc_interval(self.defaulted, self.scores, **options),
            "rates": fairness.rate_intervals(*decisions, **options),
            "gaps": gaps,
            "reference": gaps.attrs["reference"],
            "calibration": fairness.calibration_by_group(
                self.defaulted, self.scores, self.groups, BANDS, **by_band
            ),
        }
        for name, result in results.items():
            object.__setattr__(self, name, result)

    @property
    def options(self) -> dict[str, Any]:
        """For any function of `coursekit.fairness` that is to agree with this audit."""
        return {"confidence": self.confidence, "sample_weight": self.sample_weight}

    @property
    def verdicts(self) -> pd.Series:
        """On the criterion, for each group: but for calibration, the reference has none."""
        if self.criterion == "calibration":
            return fairness.calibration_verdicts(self.calibration)
        return fairness.criteria_verdicts(self.gaps).xs(self.criterion, level="criterion")

    @property
    def comparisons(self) -> int:
        """How many chances of a false alarm the verdicts take, each at the audit's level."""
        if self.criterion == "calibration":
            return int((self.verdicts != "undefined").sum())
        chosen = self.gaps.index.isin(fairness.CRITERIA[self.criterion], level="rate")
        return int(self.gaps["gap"][chosen].count())

    def is_of(self, model: Any, positive: Hashable | None = None) -> bool:
        """Whether `model` gives the audited scores."""
        scores = scores_of(model, self.X, self.positive if positive is None else positive)
        return scores is not None and np.allclose(scores, self.scores, rtol=0, atol=1e-5)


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
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
    positive: Hashable | None = None,
) -> Audit:
    """Score held-out rows, and compare the groups with the tools of `coursekit.fairness`."""
    same_rows(X=X, y=y, groups=groups, sample_weight=sample_weight)
    scores = default_risk(model, X, positive)
    # Scores that the model gave in float32 meet the threshold in float32, as its user's would.
    narrow = scores.astype(np.float32)
    audit = audit_scores(
        y,
        narrow if np.array_equal(narrow, scores) else scores,
        groups,
        criterion=criterion,
        threshold=threshold,
        reference=reference,
        margin=margin,
        confidence=confidence,
        sample_weight=sample_weight,
        positive=positive,
    )
    index = X.index if isinstance(X, pd.DataFrame) else audit.index
    return replace(audit, X=pd.DataFrame(X).copy(), index=index)


def audit_scores(
    y: ArrayLike,
    scores: ArrayLike,
    groups: Any,
    *,
    criterion: str,
    threshold: float,
    reference: Hashable | None = None,
    margin: float | None = None,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
    positive: Hashable | None = None,
) -> Audit:
    """`audit_model` for probabilities of default whose model is not at hand, such as a vendor's."""
    criterion, threshold = valid_criterion(criterion), valid_threshold(threshold)
    same_rows(y=y, scores=scores, groups=groups, sample_weight=sample_weight)
    risk = probabilities(scores, "scores").copy()
    labelled = [each for each in (y, scores, groups) if isinstance(each, pd.Series | pd.DataFrame)]
    weights = None if sample_weight is None else vector(sample_weight, "sample_weight").copy()
    return Audit(
        criterion=criterion,
        threshold=threshold,
        margin=margin,
        confidence=confidence,
        reference=reference,
        positive=positive,
        attribute=_name_of(groups),
        at=datetime.now(UTC),
        index=labelled[0].index if labelled else None,
        defaulted=defaults(y, positive),
        scores=risk,
        refused=risk >= at_precision_of(scores, threshold),
        groups=as_groups(groups).copy(),
        sample_weight=weights,
    )


def corrected(audits: Mapping[str, Audit]) -> dict[str, Audit]:
    """The audits with Bonferroni's wider intervals, so that all their verdicts hold together."""
    comparisons = max(sum(audit.comparisons for audit in audits.values()), 1)
    return {
        name: replace(audit, confidence=shared(audit.confidence, comparisons))
        for name, audit in audits.items()
    }


def shared(confidence: float, comparisons: int) -> float:
    return confidence if comparisons == 1 else 1 - (1 - confidence) / comparisons


def same_clients(first: Audit, second: Audit) -> bool:
    """Whether two audits hold the same clients, in one order and with one set of weights."""
    weights = [client_weights(a.sample_weight, len(a.scores)) for a in (first, second)]
    return (
        np.array_equal(first.defaulted, second.defaulted)
        and (first.index is None or second.index is None or first.index.equals(second.index))
        and np.allclose(weights[0], weights[1])
    )


def same_decisions(first: Audit, second: Audit) -> bool:
    return (
        same_clients(first, second)
        and first.threshold == second.threshold
        and np.allclose(first.scores, second.scores, rtol=0, atol=1e-5)
    )


def _name_of(groups: Any) -> str:
    is_table = isinstance(groups, Mapping | pd.DataFrame)
    names = list(groups) if is_table else [getattr(groups, "name", None)]
    return " & ".join(name for name in names if isinstance(name, str))
