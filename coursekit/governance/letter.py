"""The letter to a refused client. It reports what the model did, and claims no cause."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coursekit.datasets import FEATURE_GROUPS, FEATURE_LABELS
from coursekit.explain import Explanation
from coursekit.governance.pages import Document
from coursekit.governance.risk import default_risk, explained_risk
from coursekit.governance.settings import valid_threshold, written
from coursekit.governance.wording import VALUE_WORDS, Words, date_in_words, in_words, percent_beside
from coursekit.messages import _
from coursekit.validation import count

ROUNDING = 1e-6  # a model computes in float32, and its explanation in float64


@dataclass(frozen=True)
class WhatIf:
    """The model's risk for one client, before and after `changes` to their file."""

    changes: Mapping[str, tuple[Any, Any]]  # by feature: the value on file, and the one tried
    before: float
    after: float


def what_if(model: Any, row: pd.DataFrame, changes: Mapping[str, Any]) -> WhatIf:
    """Score the file again. A SHAP value cannot stand in for this: it is no effect of a change."""
    if not isinstance(row, pd.DataFrame) or len(row) != 1:
        raise ValueError("row must be a DataFrame of one row, as X.loc[[client]] is.")
    if not isinstance(changes, Mapping):
        raise TypeError('changes must be a dict of new values by feature, as in {"PAY_0": -1}.')
    if not changes or not set(changes) <= set(row.columns):
        raise ValueError(f"changes must name some of {row.columns.tolist()}, not {list(changes)}.")
    other = row.copy()
    for name, value in changes.items():
        is_category = isinstance(row[name].dtype, pd.CategoricalDtype)
        if is_category and not pd.isna(value) and value not in row[name].cat.categories:
            known = row[name].cat.categories.tolist()
            raise ValueError(f"{name} must be one of {known}, not {value!r}.")
        if pd.api.types.is_numeric_dtype(row[name]) and not isinstance(value, Real | np.bool_):
            raise ValueError(f"{name} holds numbers, so give it one, not {value!r}.")
        other[name] = pd.Series(value, row.index, row[name].dtype if is_category else None)
    tried = {name: (row[name].iloc[0], value) for name, value in changes.items()}
    return WhatIf(tried, float(default_risk(model, row)[0]), float(default_risk(model, other)[0]))


@dataclass(frozen=True, eq=False, kw_only=True)
class Letter(Document):
    client: str
    lender: str
    contact: str
    date: datetime.date
    risk: float
    threshold: float
    reasons: Sequence[str]  # what raised the risk, strongest first
    in_favour: Sequence[str]  # what lowered it, strongest first
    considered: Sequence[str]
    scenario: WhatIf | None
    labels: Mapping[str, str] = field(repr=False)
    explanation: Explanation = field(repr=False)
    value_words: Mapping[str, Words] = field(default_factory=dict, repr=False)
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)

    template = "letter.md.jinja"

    @property
    def title(self) -> str:
        return _("Your application for credit")

    def context(self) -> dict[str, Any]:
        changes = self.scenario.changes if self.scenario else {}
        return {
            "date": date_in_words(self.date),
            "percent": lambda risk: percent_beside(risk, self.threshold),
            "changes": [self._change(name, *values) for name, values in changes.items()],
        }

    def _change(self, name: str, on_file: Any, tried: Any) -> str:
        words = self.value_words.get(name, {})
        return _(
            "{feature}: {tried}, instead of {on_file}",
            feature=self.labels.get(name, name),
            tried=in_words(tried, words),
            on_file=in_words(on_file, words),
        )


def refusal_letter(
    explanation: Explanation,
    *,
    threshold: float,
    client: str,
    lender: str,
    contact: str,
    groups: Mapping[str, Sequence[str]] | None = None,
    labels: Mapping[str, str] = FEATURE_LABELS,
    reasons: int = 3,
    scenario: WhatIf | None = None,
    date: datetime.date | None = None,
    value_words: Mapping[str, Words] = VALUE_WORDS,
) -> Letter:
    """The letter for the one client in `explanation`.

    `groups` are summed into one reason each; by default, they are those of the credit data.
    `labels` give the other features their plain names, and `value_words` do so for the coded
    values that a scenario quotes.
    """
    risks, threshold = explained_risk(explanation), valid_threshold(threshold)
    if len(risks) != 1:
        raise ValueError(
            f"A letter is for one client, but this explains {len(risks):,}. Select one by "
            "position, as in explanation[3]."
        )
    risk = float(risks[0])
    if risk < threshold - ROUNDING:
        raise ValueError(
            f"This client is not refused: the risk, {risk:.4f}, is below the threshold, "
            f"{threshold:g}. Choose a refused client."
        )
    if scenario is not None:
        _same_client(scenario, explanation, risk)
    if not isinstance(date, datetime.date | None):
        raise TypeError(f"date must be a datetime.date, not {date!r}. Leave it out for today.")
    if groups is None:
        groups = _credit_groups(explanation.feature_names)
    shares = explanation.grouped(groups).to_frame().iloc[0].rename(dict(labels)).rename(str)
    most = count(reasons, "reasons")
    return Letter(
        client=written(client, "client"),
        lender=written(lender, "lender"),
        contact=written(contact, "contact"),
        date=date or datetime.date.today(),
        risk=max(risk, threshold),
        threshold=threshold,
        reasons=shares[shares > 0].nlargest(most).index.tolist(),
        in_favour=shares[shares < 0].nsmallest(most).index.tolist(),
        considered=shares.index.tolist(),
        scenario=scenario,
        labels=labels,
        explanation=explanation,
        value_words=value_words,
        groups=groups,
    )


def _same_client(scenario: WhatIf, explanation: Explanation, risk: float) -> None:
    if not isinstance(scenario, WhatIf):
        raise TypeError(
            "scenario must be what what_if(model, row, changes) returns, but its type is "
            f"{type(scenario).__name__}."
        )
    remedy = "Call what_if with the same model and client."
    if abs(scenario.before - risk) > 1e-4:
        raise ValueError(
            f"The scenario starts from a risk of {scenario.before:.4f}, and this client's is "
            f"{risk:.4f}. {remedy}"
        )
    # Clients in one leaf have one risk, and the letter must not quote somebody else's file.
    for name, (quoted, _tried) in scenario.changes.items():
        if explanation.data is None or name not in explanation.data:
            continue
        own = explanation.data[name].iloc[0]
        if isinstance(own, Real) and isinstance(quoted, Real):
            same = math.isclose(own, quoted, rel_tol=1e-6)
        else:
            same = str(own) == str(quoted)
        if not same and not (pd.isna(own) and pd.isna(quoted)):
            raise ValueError(
                f"The scenario starts from {name} = {quoted}, and this client has {own}. {remedy}"
            )


def _credit_groups(features: Sequence[str]) -> dict[str, list[str]]:
    """The credit data's groups, cut down to the features that this model has."""
    present = {
        group: [n for n in names if n in features] for group, names in FEATURE_GROUPS.items()
    }
    return {group: names for group, names in present.items() if names}
