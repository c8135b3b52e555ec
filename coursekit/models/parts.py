"""The fitted models inside a pipeline, a search or another wrapper."""

import sys
from typing import Any


def is_a(model: Any, *kinds: str) -> bool:
    """`isinstance` by dotted name. If its library is not imported, nothing can be of that kind."""
    for kind in kinds:
        module, _, name = kind.rpartition(".")
        if isinstance(model, getattr(sys.modules.get(module), name, ())):
            return True
    return False


def unwrapped(model: Any) -> Any:
    """Without the wrappers that pass on its scores unchanged: searches, thresholds, freezing."""
    if is_a(model, "sklearn.frozen.FrozenEstimator"):
        return unwrapped(model.estimator)
    if is_a(model, "sklearn.model_selection._search.BaseSearchCV"):
        inner = getattr(model, "best_estimator_", None)
    elif is_a(
        model,
        "sklearn.model_selection.FixedThresholdClassifier",
        "sklearn.model_selection.TunedThresholdClassifierCV",
    ):
        inner = getattr(model, "estimator_", None)
    else:
        inner = None
    return model if inner is None else unwrapped(inner)


def steps_of(model: Any) -> list[Any]:
    """What the rows go through, in order. Nested pipelines are laid flat."""
    model = unwrapped(model)
    if not is_a(model, "sklearn.pipeline.Pipeline"):
        return [model]
    # imbalanced-learn's samplers act only while fitting.
    active = [
        step
        for _, step in model.steps
        if step is not None and not isinstance(step, str) and not hasattr(step, "fit_resample")
    ]
    return [inner for step in active for inner in steps_of(step)] or [model]


def final_model(model: Any) -> Any:
    """The classifier or regressor at the end of a pipeline, or the best one of a search."""
    return steps_of(model)[-1]


def members(model: Any) -> list[Any]:
    """The models to which a calibrated, voting or stacked model hands its rows as they are."""
    if is_a(model, "sklearn.calibration.CalibratedClassifierCV"):
        return [each.estimator for each in getattr(model, "calibrated_classifiers_", [])]
    if is_a(model, "sklearn.ensemble._base._BaseHeterogeneousEnsemble"):
        return getattr(model, "estimators_", [])
    return []


def first_step(model: Any) -> Any:
    """The step that reads the caller's columns."""
    step = steps_of(model)[0]
    return first_step(inner[0]) if (inner := members(step)) else step


def branches(step: Any) -> list[tuple[Any, list[int], slice]]:
    """Of a fitted `ColumnTransformer`: each transformer, the columns it reads, those it writes."""
    return [
        (transformer, list(read), step.output_indices_[name])
        for name, transformer, _ in step.transformers_
        if transformer != "drop" and len(read := step._transformer_to_input_indices[name])
    ]
