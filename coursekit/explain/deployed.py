"""What a model gives as it is deployed: the number that an explanation has to add up to."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.explain.explanation import Explanation
from coursekit.explain.readers import read_model
from coursekit.explain.readers.refusals import NotExact
from coursekit.explain.scales import TO_PROBABILITY
from coursekit.messages import _
from coursekit.models import default_class, final_model, valid_model
from coursekit.models.columns import Rows
from coursekit.models.inputs import as_fitted
from coursekit.models.labels import classes_of
from coursekit.models.parts import is_a
from coursekit.models.risk import gives_probabilities, probabilities
from coursekit.validation import Floats

TOLERANCE = 1e-4  # a model may compute in float32, and its explanation does in float64
BOOSTERS = ("xgboost.Booster", "lightgbm.Booster")


@dataclass(frozen=True)
class Output:
    model: Any
    scale: str  # "probability", "margin" for a classifier that has none, or "prediction"
    column: int | None = None  # of a classifier: the place of the explained class
    label: Hashable | None = None

    def of(self, rows: Rows) -> Floats:
        inputs = as_fitted(self.model, rows)
        if self.scale == "probability":
            return probabilities(self.model, inputs)[:, self.column]
        if self.scale == "margin":
            return (1 if self.column else -1) * self.model.decision_function(inputs)
        predict = getattr(self.model, "inplace_predict", self.model.predict)
        return np.asarray(predict(inputs), dtype=np.float64)

    def confirm(self, explanation: Explanation, rows: Rows) -> None:
        """Refuse shares that are not those of the model as it now stands."""
        explained = explanation.prediction
        if self.scale == "probability":
            explained = TO_PROBABILITY[explanation.scale](explained)
        elif explanation.scale != self.scale:  # a regressor with a link of its own
            return
        own = self.of(rows).reshape(explained.shape)
        size = max(1.0, np.abs(own).max(), np.abs(explanation.values).max())
        if not np.allclose(explained, own, rtol=0, atol=TOLERANCE * size):
            raise ValueError(
                _(
                    "The shares do not add up to what the model gives. If it was fitted again, "
                    "make a new Explainer. If not, check that each of its steps treats a row the "
                    "same way, whichever rows come with it."
                )
            )


def deployed_output(model: Any, positive: Hashable | None) -> Output:
    """A classifier's risk of default, or a regressor's prediction."""
    if not hasattr(model, "predict") and not hasattr(model, "predict_proba"):
        raise TypeError(
            _(
                "Explainer takes a fitted model, not a {kind}. For a function, use "
                "kernel_shap(function, X, background).",
                kind=type(model).__name__,
            )
        )
    if positive is None and _is_regressor(model):
        return Output(model, "prediction")
    has_margin = hasattr(model, "decision_function") and len(classes_of(model)) == 2
    if has_margin and not gives_probabilities(model):
        return Output(model, "margin", *default_class(model, positive))
    return Output(model, "probability", *default_class(valid_model(model), positive))


def _is_regressor(model: Any) -> bool:
    if is_a(model, *BOOSTERS):  # only its objective says which it is
        try:
            return read_model(model).scale not in (*TO_PROBABILITY, "class score")
        except NotExact:
            return False
    return not gives_probabilities(model) and not len(getattr(final_model(model), "classes_", ()))
