"""One reader per library, each turning a fitted model into an `Ensemble`."""

from importlib import import_module
from typing import Any

from coursekit.explain.ensemble import Ensemble
from coursekit.explain.readers.refusals import unsupported

# Imported on demand, so that a model never loads a library other than its own.
READERS = ("xgboost", "lightgbm", "catboost", "sklearn")
PREDICTION_METHODS = {"predict", "predict_proba", "decision_function"}


def read_model(model: Any) -> Ensemble:
    """The model's trees. A model that they would not reproduce is refused."""
    if isinstance(model, Ensemble):
        return model
    for kind in type(model).__mro__:
        library = kind.__module__.partition(".")[0]
        if library in READERS:
            return import_module(f"{__name__}.{library}_trees").read(model)
        if PREDICTION_METHODS & vars(kind).keys():
            break  # it predicts in a way of its own, whatever trees it inherits
    raise unsupported(model)
