"""The probability of default, from a model or from its explanation."""

from typing import Any

import numpy as np
from scipy.special import expit

from coursekit.explain import Explanation
from coursekit.fairness.columns import probabilities
from coursekit.validation import Floats

TO_PROBABILITY = {
    "probability": lambda output: output,
    "log-odds": expit,
    "half log-odds": lambda output: expit(2 * output),
}


def default_risk(model: Any, X: Any) -> Floats:
    """The probability of class 1 for each row, from a classifier or an xgboost `Booster`."""
    if hasattr(valid_model(model), "predict_proba"):
        risk = np.asarray(model.predict_proba(X))
        if risk.shape[1] != 2:
            raise ValueError(f"The model has {risk.shape[1]} classes. Fit it on a 0/1 target.")
        return probabilities(risk[:, 1], "The model's scores")
    return probabilities(model.inplace_predict(X), "The model's scores")


def scores_match(model: Any, X: Any, risks: Floats, tolerance: float) -> bool:
    """Whether these are the model's risks for these rows."""
    if hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_"):
        X = np.asarray(X)  # fitted on an array, it would warn about a table's column names
    try:
        return np.allclose(default_risk(model, X), risks, rtol=0, atol=tolerance)
    except ValueError:  # it was fitted on other columns
        return False


def valid_model(model: Any) -> Any:
    if not hasattr(model, "predict_proba") and not hasattr(model, "inplace_predict"):
        raise TypeError(
            f"{type(model).__name__} gives no probability of default. Use a fitted classifier "
            "with predict_proba, or an xgboost Booster."
        )
    return model


def explained_risk(explanation: Explanation) -> Floats:
    """The probability that each row's base value and shares add up to."""
    if not isinstance(explanation, Explanation):
        raise TypeError(
            f"An Explanation is needed, not a {type(explanation).__name__}. Make one with "
            "TreeExplainer(model)(X)."
        )
    if explanation.scale not in TO_PROBABILITY or explanation.values.ndim != 2:
        raise ValueError(
            f"{explanation!r} does not add up to one risk of default. Explain a binary "
            f"classifier, on one of these scales: {', '.join(TO_PROBABILITY)}."
        )
    return TO_PROBABILITY[explanation.scale](explanation.prediction)
