"""Which raw column each of a pipeline's transformed columns is made from.

Where each comes from a single raw column, replacing that raw column replaces just those. The raw
columns can then be the players of the final model's own game, which keeps its exact method.

Only what is certain counts. Trying a step on some rows cannot show that it never mixes columns, so
a step of an unknown kind is taken to mix all those that it is given.
"""

import copy
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coursekit.explain.readers.refusals import NotExact
from coursekit.messages import message
from coursekit.models.parts import branches, is_a, steps_of

# Per transformed column: the position of the column that it is made from, or MIXED.
Origins = NDArray[np.int64]
MIXED = -1

# scikit-learn's steps that name each column they write after every column it is made from.
# `Normalizer` and the imputers that look at neighbours keep the names too, but mix the values.
NAMED_AFTER_THEIR_INPUTS = {
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"),
    *("PowerTransformer", "QuantileTransformer", "Binarizer", "KBinsDiscretizer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "SimpleImputer", "MissingIndicator"),
    *("SplineTransformer", "PolynomialFeatures"),
}
TAG = "\ue000{}\ue001"  # private-use characters, which no category's name holds


def origins(steps: list[Any], n_columns: int, n_transformed: int) -> Origins:
    """Raises `NotExact`, naming the step, unless every transformed column has one origin."""
    found = _through(steps, n_columns, n_transformed)
    if found is None or (found == MIXED).any():
        raise NotExact(
            message(
                "The step {step} may mix several columns, so no exact method can share the output "
                "among the table's own.",
                step=type(_first_to_mix(steps, n_columns)).__name__,
            )
        )
    return found


def transformed(steps: list[Any], rows: Any) -> Any:
    for step in steps:
        rows = step.transform(rows)
    return rows


def _through(steps: list[Any], n_columns: int, n_transformed: int | None = None) -> Origins | None:
    """None where even the number of transformed columns is unknown."""
    if n_columns == 1 and n_transformed is not None:  # whatever the steps, there is nothing to mix
        return np.zeros(n_transformed, dtype=np.int64)
    found = np.arange(n_columns)
    for step in steps:
        if (own := _of_step(step, len(found))) is None:
            return None
        found = np.where(own == MIXED, MIXED, found[own])
    return found


def _of_step(step: Any, n_columns: int) -> Origins | None:
    kind = type(step).__name__
    if not type(step).__module__.startswith("sklearn."):  # a subclass may transform otherwise
        return None
    if kind == "ColumnTransformer":
        found = np.full(max(written.stop for written in step.output_indices_.values()), MIXED)
        for transformer, read, written in branches(step):
            own = _through(_transformers(transformer), len(read), written.stop - written.start)
            if own is not None:
                found[written] = np.where(own == MIXED, MIXED, np.array(read)[own])
        return found
    if kind == "FeatureUnion":
        kept = [each for _name, each in step.transformer_list if each != "drop"]
        parts = [_through(_transformers(each), n_columns) for each in kept]
        known = [part for part in parts if part is not None]
        return np.concatenate(known) if len(known) == len(parts) else None
    if kind == "FunctionTransformer":
        by_element = isinstance(step.func, np.ufunc) and step.func.nin == 1
        return np.arange(n_columns) if step.func is None or by_element else None
    if is_a(step, "sklearn.feature_selection.SelectorMixin"):
        return step.get_support(indices=True)
    return _by_name(step, n_columns) if kind in NAMED_AFTER_THEIR_INPUTS else None


def _by_name(step: Any, n_columns: int) -> Origins:
    """Tag the columns going in, and read the tags in the names of those coming out."""
    nameless = copy.copy(step)
    vars(nameless).pop("feature_names_in_", None)  # it would insist on the real names
    names = nameless.get_feature_names_out([TAG.format(j) for j in range(n_columns)])
    tags = [re.findall(TAG.format(r"(\d+)"), name) for name in names]
    found = np.array([int(each[0]) if len(each) == 1 else MIXED for each in tags], dtype=np.int64)
    if getattr(step, "include_bias", False) and type(step).__name__ == "PolynomialFeatures":
        found[0] = 0  # a constant: it changes no column's share
    return found


def _transformers(transformer: Any) -> list[Any]:
    return [] if isinstance(transformer, str) else steps_of(transformer)  # "passthrough"


def _first_to_mix(steps: list[Any], n_columns: int) -> Any:
    for step in steps:
        own = _of_step(step, n_columns)
        if own is not None and (own != MIXED).all():
            n_columns = len(own)
            continue
        if own is not None and is_a(step, "sklearn.compose.ColumnTransformer"):
            for transformer, read, written in branches(step):
                if (own[written] == MIXED).any():
                    return _first_to_mix(_transformers(transformer), len(read))
        return step
