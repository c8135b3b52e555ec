"""The caller's table, in the form that a fitted model expects."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from coursekit.messages import _
from coursekit.models.categories import (
    LIGHTGBM,
    XGBOOST,
    own_categories,
    text_columns,
    unseen_categories,
)
from coursekit.models.columns import Rows, align, column_names
from coursekit.models.labels import listed
from coursekit.models.parts import (
    branches,
    final_model,
    first_step,
    is_a,
    members,
    steps_of,
    unwrapped,
)


class UnseenCategoryWarning(UserWarning):
    """A row holds a category that the model never saw, and scores by its rule for unknown ones."""


def inputs_for(model: Any, X: Any, *, strict: bool = True) -> Rows:
    """The model's columns of X, matched by name and in its order, under X's own index.

    A missing column is an error, and so is a category that the model never saw. Without `strict`,
    that is only a warning where the model has a rule for it: held-out rows often hold a rare one.
    """
    rows = columns_for(model, X)
    check_categories(model, rows, strict)
    return _with_categories(first_step(model), rows)


def columns_for(model: Any, X: Any) -> Rows:
    """The columns alone: no category is checked, and no value changed."""
    step = first_step(fitted(model))
    every_name, width = fitted_on(step)
    names = every_name
    if names is not None and (read := columns_read(model)) is not None:
        given = column_names(align(X, None, None)[0]) or names
        names = [name for name in names if name in read or name in given]
    rows = align(X, names, width)[0]
    # These two libraries read an array as codes. Any other may select its columns by name.
    if names is not None and column_names(rows) is None and not is_a(step, *XGBOOST, *LIGHTGBM):
        rows = pd.DataFrame(rows).set_axis(names, axis=1).infer_objects()
    if every_name is not None and isinstance(rows, pd.DataFrame):
        # pandas takes a column of nothing but gaps, as in a single row, for one of numbers.
        text = set(text_columns(step, every_name)) & set(rows.columns)
        if empty := [c for c in text if rows[c].dtype.kind == "f" and rows[c].isna().all()]:
            rows = rows.astype(dict.fromkeys(empty, object))
    return rows


def columns_read(model: Any) -> list[str] | None:
    """Where the model begins by picking columns by name, those that it picks. Otherwise None."""
    step, *_later = steps_of(model)
    if len(inner := members(step)) and is_a(step, "sklearn.calibration.CalibratedClassifierCV"):
        return columns_read(inner[0])
    if not is_a(step, "sklearn.compose.ColumnTransformer") or not (names := fitted_on(step)[0]):
        return None
    return [names[j] for j in sorted({j for _step, read, _out in branches(step) for j in read})]


def check_categories(model: Any, rows: Rows, strict: bool = False) -> None:
    holds_codes = isinstance(rows, np.ndarray) and is_a(first_step(model), *XGBOOST, *LIGHTGBM)
    if holds_codes or len(rows) == 0:
        return
    found = unseen_categories(model, pd.DataFrame(as_array_if_nameless(model, rows)))
    for column in dict.fromkeys(each.column for each in found):
        unseen = [each for each in found if each.column == column]
        shown = pd.DataFrame(rows).columns
        facts = {
            "column": listed([column if column in shown else shown[column]]),
            "values": listed(list(dict.fromkeys(each.value for each in unseen))),
            "known": listed(unseen[0].known),
        }
        if strict or not all(each.is_scored for each in unseen):
            raise ValueError(
                _(
                    "The column {column} holds {values}, which the model never saw. It knows "
                    "{known}. Use one of those.",
                    **facts,
                )
            )
        text = _(
            "The column {column} holds {values}, which the model never saw, and scores as an "
            "unknown category. It knows {known}. Check the spelling.",
            **facts,
        )
        warnings.warn(text, UnseenCategoryWarning, stacklevel=4)


def as_fitted(model: Any, rows: Rows) -> Rows:
    """The result of `columns_for`, ready for the model's own methods."""
    return as_array_if_nameless(model, _with_categories(first_step(model), rows))


def as_array_if_nameless(model: Any, rows: Rows) -> Rows:
    """scikit-learn's steps, fitted on an array, warn about a table's names or fail on it."""
    step = first_step(model)
    is_nameless = type(step).__module__.startswith("sklearn.") and fitted_on(step)[0] is None
    return np.asarray(rows) if is_nameless and column_names(rows) is not None else rows


def fitted(model: Any) -> Any:
    """Refuse a model that says that it is not fitted. One of an unknown kind is trusted."""
    last = final_model(model)
    is_fitted = not isinstance(last, type)
    if is_a(last, "catboost.CatBoost"):
        is_fitted = last.is_fitted()
    elif is_a(last, "sklearn.model_selection._search.BaseSearchCV"):
        is_fitted = unwrapped(last) is not last
    elif hasattr(last, "__sklearn_is_fitted__") and is_fitted:
        is_fitted = last.__sklearn_is_fitted__()
    elif type(last).__module__.startswith("sklearn."):
        is_fitted = any(name.endswith("_") for name in vars(last))
    if not is_fitted:
        name = last.__name__ if isinstance(last, type) else type(last).__name__
        raise ValueError(_("This {model} is not fitted. Fit it first.", model=name))
    return model


def fitted_on(step: Any) -> tuple[list[str] | None, int | None]:
    """The names of the columns, and their number, as far as the step has kept them."""
    if is_a(step, "xgboost.Booster"):
        return step.feature_names, step.num_features()
    if is_a(step, *LIGHTGBM):
        names, made_up = getattr(step, "booster_", step).feature_name(), "Column_{}"
    elif is_a(step, "catboost.CatBoost"):
        names, made_up = step.feature_names_, "{}"
    else:
        names = getattr(step, "feature_names_in_", None)
        return None if names is None else list(map(str, names)), getattr(
            step, "n_features_in_", None
        )
    return None if names == list(map(made_up.format, range(len(names)))) else names, len(names)


def _with_categories(step: Any, rows: Rows) -> Rows:
    """Give back the type `category`, which a Series or an assignment loses."""
    if not (labels := own_categories(step, rows)):
        return rows
    frame = pd.DataFrame(rows).copy()
    for position, known in labels.items():
        codes = known.get_indexer(frame.iloc[:, position].to_numpy())
        frame.isetitem(position, pd.Categorical.from_codes(codes, known))
    return frame
