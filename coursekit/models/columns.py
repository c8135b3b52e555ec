"""Matching the caller's rows to the columns that a model was fitted on."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse

from coursekit.messages import _, counted

Rows: TypeAlias = pd.DataFrame | NDArray[Any]


def align(
    X: Any, feature_names: Sequence[str] | None, n_features: int | None
) -> tuple[Rows, list[str]]:
    """The rows of X in the model's column order, and the names to show for those columns.

    Where both sides have names, columns are matched by name and those that the model does not
    know (a target, an identifier) are left out. Otherwise they are taken in order. A Series or a
    flat list is one row. With `n_features` None, any width will do.
    """
    rows = _as_rows(X)
    own_names = column_names(rows)
    if own_names is not None and feature_names is not None:
        if own_names != list(feature_names):
            positions = _positions(own_names, feature_names)
            rows = pd.DataFrame(rows).iloc[:, positions]
            own_names = [own_names[position] for position in positions]
        return rows, own_names
    if n_features is not None and rows.shape[1] != n_features:
        raise ValueError(
            counted(
                "The rows have {n} column, but the model was fitted on {fitted}. Give one column "
                "per feature, in the order used for fitting.",
                "The rows have {n} columns, but the model was fitted on {fitted}. Give one column "
                "per feature, in the order used for fitting.",
                rows.shape[1],
                fitted=n_features,
            )
        )
    if own_names is not None:
        _positions(own_names, own_names)
    return rows, own_names or list(feature_names or (f"x{j}" for j in range(rows.shape[1])))


def _as_rows(X: Any) -> Rows:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        label = 0 if X.name is None else X.name
        row = pd.DataFrame(X.to_numpy()[None], columns=X.index, index=[label])
        return row.infer_objects() if X.dtype == object else row
    if hasattr(X, "to_pandas"):  # a table from Polars or Arrow
        return X.to_pandas()
    if issparse(X):
        raise TypeError(
            _(
                "A {kind} cannot be matched to a model's columns: an absent entry is 0 to "
                "scikit-learn, but missing to xgboost. If a pipeline made it, pass the whole "
                "pipeline and the raw table to Explainer. Otherwise make it dense, and for "
                "xgboost put NaN, not 0, wherever an entry is absent.",
                kind=type(X).__name__,
            )
        )
    if not isinstance(X, np.ndarray | list | tuple):
        raise TypeError(
            _(
                "The rows must be a pandas DataFrame, an array or a list, not a {kind}.",
                kind=type(X).__name__,
            )
        )
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    rows = np.asarray(X)
    if rows.dtype.kind in "US":  # one text entry must not turn its neighbours into text
        rows = np.asarray(X, dtype=object)
    if rows.ndim not in (1, 2):
        raise ValueError(
            _(
                "Give one row or a table of rows, not an array of shape {shape}.",
                shape=str(rows.shape),
            )
        )
    return np.atleast_2d(rows)


def column_names(rows: Rows) -> list[str] | None:
    """None for an array, and for a DataFrame whose columns are merely numbered 0, 1, 2..."""
    if isinstance(rows, np.ndarray):
        return None
    labels = rows.columns.tolist()
    return None if labels == list(range(len(labels))) else [str(label) for label in labels]


def _positions(columns: list[str], wanted: Sequence[str]) -> list[int]:
    """Where each wanted name is among the columns."""
    exact: dict[str, list[int]] = {}
    respelt: dict[str, list[int]] = {}  # LightGBM stores "credit limit" as "credit_limit"
    for position, column in enumerate(columns):
        exact.setdefault(column, []).append(position)
        respelt.setdefault(column.replace(" ", "_"), []).append(position)
    found = {name: exact.get(name) or respelt.get(name, []) for name in wanted}
    if missing := [name for name, positions in found.items() if not positions]:
        raise ValueError(
            counted(
                "The rows lack the column {missing}, on which the model was fitted. They have "
                "{columns}. Add or rename it.",
                "The rows lack the columns {missing}, on which the model was fitted. They have "
                "{columns}. Add or rename them.",
                len(missing),
                missing=map(repr, missing),
                columns=map(repr, columns),
            )
        )
    if doubled := [name for name, positions in found.items() if len(positions) > 1]:
        raise ValueError(
            _("More than one column is called {names}. Keep only one.", names=map(repr, doubled))
        )
    return [found[name][0] for name in wanted]
