"""Checks on what the user chooses or writes: a criterion, a threshold, a piece of text."""

from numbers import Real
from typing import Any

from coursekit.fairness import CRITERION_LABELS
from coursekit.messages import _
from coursekit.spelling import meant


def criterion_key(criterion: Any) -> str:
    """However it is spelt, in any language: "Equalised_odds" is "equalized odds"."""
    return meant(criterion, CRITERION_LABELS) or str(criterion)


def valid_criterion(criterion: Any) -> str:
    if criterion_key(criterion) not in CRITERION_LABELS:
        raise ValueError(
            _(
                "The criterion must be one of {criteria}, not {value}.",
                criteria=list(CRITERION_LABELS.values()),
                value=repr(criterion),
            )
        )
    return criterion_key(criterion)


def is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def valid_threshold(threshold: Any) -> float:
    if not is_share(threshold):
        raise ValueError(
            _(
                "The threshold must be a probability between 0 and 1, not {value}. Give 25% as "
                "0.25.",
                value=repr(threshold),
            )
        )
    return float(threshold)


def written(value: object, name: str) -> str:
    """Text that the user has to supply."""
    if not isinstance(value, str) or not value.strip():
        raise ValueError(
            _(
                "{name} must be some text in quotes, not {value}. Write it in.",
                name=name,
                value=repr(value),
            )
        )
    return value.strip()


def type_name(value: object) -> str:
    """With its library, since shap and coursekit both have an Explanation."""
    library = type(value).__module__.partition(".")[0]
    return f"{library}.{type(value).__name__}".removeprefix("builtins.")
