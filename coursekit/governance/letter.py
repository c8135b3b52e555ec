"""The letter to a refused client. It reports what the model did, and claims no cause."""

import datetime
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from coursekit.datasets import FEATURE_LABELS
from coursekit.datasets.features import in_current_language
from coursekit.datasets.history import INTEREST, MINIMUM_PERCENT
from coursekit.explain import Explanation
from coursekit.governance.pages import Document
from coursekit.governance.plan import PaymentPlan
from coursekit.governance.reasons import (
    Groups,
    category_on_file,
    credit_groups,
    dummy_groups,
    file_of,
    on_file,
    strongest,
)
from coursekit.governance.risk import TOLERANCE, explained_risk, not_adding_up
from coursekit.governance.scenario import Changes, WhatIf, same_value
from coursekit.governance.settings import valid_threshold, written
from coursekit.governance.wording import VALUE_WORDS, Words, date_in_words, in_words, percent_beside
from coursekit.messages import _
from coursekit.models import default_class, valid_model
from coursekit.models.inputs import columns_read
from coursekit.models.labels import listed
from coursekit.validation import count

ROUNDING = 1e-6  # by which the explanation of a risk on the threshold may fall below it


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
    groups: Groups = field(default_factory=dict, repr=False)
    on_file: Mapping[str, str] = field(default_factory=dict, repr=False)  # quoted beside a reason
    debt_advice: str | None = None
    compared_with: str | None = None  # who the explanation's background are

    template = "letter.md.jinja"

    @property
    def title(self) -> str:
        return _("Your application for credit")

    def context(self) -> dict[str, Any]:
        return {
            "date": date_in_words(self.date),
            "percent": lambda risk: percent_beside(risk, self.threshold),
            "quoted": self._quoted,
            "changed": self._changed,
            "plan": self.scenario if isinstance(self.scenario, PaymentPlan) else None,
            "terms": {"interest": INTEREST, "minimum": MINIMUM_PERCENT / 100},
        }

    def _quoted(self, reasons: Sequence[str]) -> list[str]:
        return [
            _("{reason} (on file: {value})", reason=reason, value=self.on_file[reason])
            if self.on_file.get(reason)
            else reason
            for reason in reasons
        ]

    def _changed(self, changes: Changes) -> list[str]:
        return [
            _(
                "{feature}: {tried}, instead of {on_file}",
                feature=in_current_language(self.labels.get(name, name)),
                tried=in_words(new, self.value_words.get(name, {})),
                on_file=in_words(old, self.value_words.get(name, {})),
            )
            for name, (old, new) in changes.items()
        ]


def refusal_letter(
    explanation: Explanation,
    *,
    threshold: float,
    client: str,
    lender: str,
    contact: str,
    groups: Groups | None = None,
    labels: Mapping[str, str] = FEATURE_LABELS,
    reasons: int = 3,
    least: float = 0.1,
    scenario: WhatIf | None = None,
    date: datetime.date | None = None,
    value_words: Mapping[str, Words] = VALUE_WORDS,
    debt_advice: str | None = None,
    model: Any = None,
    positive: Hashable | None = None,
    compared_with: str | None = None,
) -> Letter:
    """The letter for the one client in `explanation`.

    `groups` are summed into one reason each; by default, they are those of the credit data.
    `labels` give the other features their plain names, and `value_words` do so for coded values.
    A reason is given only if its share is at least `least` times the strongest one's.
    Given the deployed `model`, an explanation that does not add up to its score is refused.
    `compared_with` says who the rows of the explanation's background are.
    """
    threshold = valid_threshold(threshold)
    if positive is None and isinstance(scenario, WhatIf):
        positive = scenario.positive
    risk = _refused_risk(explanation, threshold, model, positive)
    file = file_of(explanation)
    if scenario is not None:
        _same_client(scenario, file, risk)
    if isinstance(scenario, PaymentPlan) and not same_value(scenario.threshold, threshold):
        raise ValueError(
            _(
                "The plan aims at a threshold of {aimed}, and the letter's is {threshold}. Give "
                "both the same one.",
                aimed=scenario.threshold,
                threshold=threshold,
            )
        )
    if compared_with is not None and explanation.method and not explanation.background_size:
        raise ValueError(
            _(
                "These shares were made with no background, so they compare the client with no "
                "group that could be named. Give the explainer those clients as its background."
            )
        )
    if not isinstance(date, datetime.date | None):
        raise TypeError(
            _(
                "date must be a datetime.date, not {value}. Leave it out for today.",
                value=repr(date),
            )
        )
    groups = credit_groups(explanation.feature_names) if groups is None else groups
    grouped = explanation.grouped(groups)
    dummies = dummy_groups(file, {*labels, *(name for each in groups.values() for name in each)})
    shares = grouped.grouped(dummies).to_frame().iloc[0]
    raised, lowered = strongest(shares, count(reasons, "reasons"), least)
    members = {**groups, **dummies}
    names = {key: in_current_language(labels.get(key, key)) for key in shares.index}
    quoted = {key: on_file(groups.get(key, [key]), file, value_words) for key in names}
    quoted |= {key: category_on_file(columns, file) for key, columns in dummies.items()}
    return Letter(
        client=written(client, "client"),
        lender=written(lender, "lender"),
        contact=written(contact, "contact"),
        date=date or datetime.date.today(),
        risk=max(risk, threshold),
        threshold=threshold,
        reasons=[names[key] for key in raised],
        in_favour=[names[key] for key in lowered],
        considered=[names[key] for key in names if _is_read(members.get(key, [key]), model)],
        scenario=scenario,
        labels=labels,
        explanation=explanation,
        value_words=value_words,
        groups=members,
        on_file={names[key]: value for key, value in quoted.items()},
        debt_advice=None if debt_advice is None else written(debt_advice, "debt_advice"),
        compared_with=None if compared_with is None else written(compared_with, "compared_with"),
    )


def _is_read(features: Sequence[str], model: Any) -> bool:
    """A pipeline may be handed a column, and drop it."""
    read = None if model is None else columns_read(model)
    return read is None or any(name in read for name in features)


def _refused_risk(
    explanation: Explanation, threshold: float, model: Any, positive: Hashable | None
) -> float:
    risks = explained_risk(explanation)
    if len(risks) != 1:
        raise ValueError(
            _(
                "A letter is for one client, but this explains {n:,}. Select one by position, as "
                "in explanation[3].",
                n=len(risks),
            )
        )
    if model is not None:
        default_class(valid_model(model), positive)
        if fault := not_adding_up(explanation, model, positive):
            raise ValueError(str(fault))
    # TreeExplainer explains the second label, whatever it means, and "good" comes after "bad".
    if explanation.positive not in (None, *((0, 1) if positive is None else [positive])):
        raise ValueError(
            _(
                "These are the shares of the label {label}. Name the label that means default "
                "with positive=, both here and in Explainer.",
                label=listed([explanation.positive]),
            )
        )
    if risks[0] < threshold - ROUNDING:
        raise ValueError(
            _(
                "This client is not refused: the risk, {risk:.4f}, is below the threshold, "
                "{threshold:.4f}. Choose a refused client.",
                risk=risks[0],
                threshold=threshold,
            )
        )
    return float(risks[0])


def _same_client(scenario: WhatIf, file: Mapping[str, Any], risk: float) -> None:
    if not isinstance(scenario, WhatIf):
        raise TypeError(
            _(
                "scenario must be what what_if(model, row, changes) returns, but its type is "
                "{type}.",
                type=type(scenario).__name__,
            )
        )
    if abs(scenario.before - risk) > TOLERANCE:
        raise ValueError(
            _(
                "The scenario starts from a risk of {before:.4f}, and this client's is {risk:.4f}. "
                "Call what_if with the same model and client.",
                before=scenario.before,
                risk=risk,
            )
        )
    # Clients in one leaf have one risk, and the letter must not quote somebody else's file.
    for name, (quoted, _tried) in {**scenario.changes, **scenario.rebuilt}.items():
        if name in file and not same_value(file[name], quoted):
            raise ValueError(
                _(
                    "The scenario starts from {column} = {quoted}, and this client has {own}. Call "
                    "what_if with the same model and client.",
                    column=name,
                    quoted=str(quoted),
                    own=str(file[name]),
                )
            )
