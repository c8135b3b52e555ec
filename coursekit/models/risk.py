"""The probability of default that a model gives, as it is deployed."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import expit

from coursekit.messages import _
from coursekit.models.inputs import as_fitted, check_categories, columns_for, fitted
from coursekit.models.labels import classes_of, default_class
from coursekit.models.parts import final_model, is_a, unwrapped
from coursekit.validation import Floats


def default_risk(model: Any, X: Any, positive: Hashable | None = None) -> Floats:
    """For each row, the probability of the class `positive`, which is 1 if the labels are 0/1.

    Columns are matched as in `inputs_for(model, X, strict=False)`.
    """
    column, _label = default_class(valid_model(model), positive)
    if issparse(X):  # left as it is: an absent entry is 0 to one library and missing to another
        return probabilities(model, X)[:, column]
    rows = columns_for(model, X)
    check_categories(model, rows)
    return probabilities(model, as_fitted(model, rows))[:, column]


def valid_model(model: Any) -> Any:
    """The model itself, if it is fitted and gives probabilities."""
    if not gives_probabilities(fitted(model)):
        raise TypeError(
            _(
                "{model} gives no probability of default. Use a fitted classifier with "
                "predict_proba, or a Booster from xgboost or LightGBM.",
                model=type(final_model(model)).__name__,
            )
        )
    return model


def gives_probabilities(model: Any) -> bool:
    if is_a(model, "catboost.CatBoost") and not hasattr(model, "predict_proba"):
        return len(model.classes_) > 0
    return hasattr(model, "predict_proba") or is_a(model, "xgboost.Booster", "lightgbm.Booster")


def probabilities(model: Any, rows: Any) -> Floats:
    """Rows x classes, for rows that are already as the model expects them."""
    in_log_odds = _gives_log_odds(final_model(model))
    if is_a(model, "xgboost.Booster"):
        scores = model.inplace_predict(rows, predict_type="margin" if in_log_odds else "value")
    elif in_log_odds:
        scores = unwrapped(model).predict(rows, output_margin=True)
    elif hasattr(model, "predict_proba"):
        scores = model.predict_proba(rows)
    elif is_a(model, "catboost.CatBoost"):
        scores = model.predict(rows, prediction_type="Probability")
    else:
        scores = model.predict(rows)
    table = np.asarray(scores, dtype=np.float64)
    if in_log_odds:
        table = expit(table)
    if table.ndim == 1:
        table = np.column_stack([1 - table, table])
    if table.shape[1] != len(classes_of(model)):
        raise ValueError(_("The model has {n} classes. Fit it on a 0/1 target.", n=table.shape[1]))
    if not ((table >= 0) & (table <= 1)).all():
        raise ValueError(
            _(
                "The model's scores must be probabilities between 0 and 1, but run from {low} to "
                "{high}. Use a classifier, fitted with a logistic loss.",
                low=table[:, -1].min(),
                high=table[:, -1].max(),
            )
        )
    return table


def _gives_log_odds(model: Any) -> bool:
    """With this one objective, xgboost's `predict_proba` returns the margin before 3.5."""
    booster = model.get_booster() if is_a(model, "xgboost.XGBModel") else model
    return is_a(booster, "xgboost.Booster") and '"binary:logitraw"' in booster.save_config()
