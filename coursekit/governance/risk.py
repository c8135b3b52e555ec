"""The risk that an explanation adds up to, and whether it is the model's own."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np

from coursekit.explain import Explanation
from coursekit.explain.scales import TO_PROBABILITY
from coursekit.governance.settings import type_name
from coursekit.messages import Message, _, message
from coursekit.models import UnseenCategoryWarning, default_risk
from coursekit.validation import Floats

TOLERANCE = 1e-4  # a model computes in float32, and its explanation in float64


def explained_risk(explanation: Explanation) -> Floats:
    """The probability that each row's base value and shares add up to."""
    if not isinstance(explanation, Explanation):
        raise TypeError(
            _(
                "An Explanation of coursekit's is needed, not an object of type {type}. Make one "
                "with Explainer(model, background)(X), from coursekit.explain.",
                type=type_name(explanation),
            )
        )
    if not is_of_a_risk(explanation):
        raise ValueError(
            _(
                "This explanation does not add up to one risk of default. Explain a binary "
                "classifier, on one of these scales: {scales}.",
                scales=list(TO_PROBABILITY),
            )
        )
    return TO_PROBABILITY[explanation.scale](explanation.prediction)


def is_of_a_risk(explanation: Explanation) -> bool:
    return explanation.scale in TO_PROBABILITY and explanation.values.ndim == 2


def scores_of(model: Any, X: Any, positive: Hashable | None) -> Floats | None:
    """None if the model cannot read these rows. Rare categories were reported before."""
    try:
        with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
            return None if X is None else default_risk(model, X, positive)
    except (KeyError, ValueError):
        return None


def not_adding_up(
    explanation: Explanation, model: Any, positive: Hashable | None
) -> Message | None:
    """Why the shares are not those of this model's scores, or None if they are."""
    scores = scores_of(model, explanation.data, positive)
    if scores is None or not is_of_a_risk(explanation):
        return message(
            "The explanation does not match this model's inputs or its score. Explain the whole "
            "model with Explainer, on the table's own columns, and leave the result ungrouped."
        )
    explained = explained_risk(explanation)
    if np.allclose(explained, scores, rtol=0, atol=TOLERANCE):
        return None
    if np.allclose(explained, 1 - scores, rtol=0, atol=TOLERANCE):
        return message(
            "The explanation is of the chance of repaying, not of defaulting. Make it with "
            "Explainer, and name the label that means default with positive=."
        )
    worst = np.abs(explained - scores).argmax()
    return message(
        "The explanation does not match this model: for one client it adds up to {explained:.2%}, "
        "and the model gives {score:.2%}. Explain the deployed model itself with Explainer, not "
        "an earlier fit or a model inside it.",
        explained=explained[worst],
        score=scores[worst],
    )
