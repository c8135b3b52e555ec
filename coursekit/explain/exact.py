"""The exact methods for a whole pipeline: its final trees or weights, over its raw columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context, get_config

from coursekit.explain.ensemble import Ensemble
from coursekit.explain.pipelines import Origins, origins, transformed
from coursekit.explain.readers import read_model
from coursekit.explain.readers.encoding import numbers
from coursekit.explain.readers.refusals import NotExact
from coursekit.explain.scales import TO_PROBABILITY
from coursekit.messages import _, message
from coursekit.models.categories import XGBOOST
from coursekit.models.columns import Rows
from coursekit.models.inputs import as_array_if_nameless, fitted_on
from coursekit.models.parts import first_step, is_a, steps_of, unwrapped
from coursekit.validation import Floats


@dataclass(frozen=True)
class Linear:
    """output = intercept + one term per raw column."""

    transform: Callable[[Rows], Any]
    weights: Any  # sparse, transformed columns x raw columns: each weight stands under its origin
    intercept: float
    scale: str

    def terms(self, rows: Rows) -> Floats:
        table = self.transform(rows)
        terms = (table if sparse.issparse(table) else numbers(table)) @ self.weights
        terms = terms.toarray() if sparse.issparse(terms) else terms
        if not np.isfinite(terms).all():
            raise ValueError(
                _(
                    "Column {column} (counting from 0) holds NaN or infinity, for which this "
                    "model makes no prediction. Fill or drop those values.",
                    column=np.isfinite(terms).all(axis=0).argmin(),
                )
            )
        return terms


def read_pipeline(model: Any, players: list[str] | None, column: int | None) -> Ensemble | Linear:
    """The model as a function of `players`, the raw columns that it reads (None for all of them).

    Of a classifier, only the class in that `column` of `predict_proba` is kept.
    """
    *steps, last = steps_of(model)
    wrapper = type(unwrapped(model))
    if steps and not wrapper.__module__.startswith(("sklearn.", "imblearn.")):
        raise _no_exact_method(wrapper)
    names, n_columns = fitted_on(first_step(model))
    config = get_config()  # it is kept by thread, and may ask for DataFrames between the steps

    def transform(rows: Rows) -> Any:
        with config_context(**config):
            return transformed(steps, as_array_if_nameless(model, rows))

    def owners(n_transformed: int) -> tuple[Origins, int]:
        found = origins(steps, n_columns or 0, n_transformed) if steps else np.arange(n_transformed)
        if players is None or names is None:
            return found, n_columns or n_transformed
        return np.array([players.index(names[j]) for j in found]), len(players)

    if (scale := _linear_scale(last)) is not None:
        sign = -1 if column == 0 else 1
        coefficients = sign * sparse.coo_array(last.coef_.reshape(1, -1)).toarray()[0]
        owner, n_players = owners(len(coefficients))
        cells = (np.arange(len(owner)), owner)
        weights = sparse.csr_array((coefficients, cells), (len(owner), n_players), np.float64)
        return Linear(transform, weights, sign * float(np.ravel(last.intercept_)[0]), scale)

    trees = _of_one_class(read_model(last), column, last)
    if not steps:
        return trees
    owner, n_players = owners(trees.n_features)
    absent = np.nan if is_a(last, *XGBOOST) else 0.0
    return replace(
        trees,
        encode=lambda rows: trees.encode(_dense(transform(rows), absent)),
        owner=owner[trees.owner],
        n_features=n_players,
        feature_names=None if names is None else tuple(players or names),
    )


def _linear_scale(model: Any) -> str | None:
    """The scale on which the model is a single weighted sum, if there is one."""
    if not type(model).__module__.startswith("sklearn."):  # a subclass may predict otherwise
        return None
    is_classifier = is_a(model, "sklearn.linear_model._base.LinearClassifierMixin")
    if not is_classifier and not is_a(model, "sklearn.linear_model._base.LinearModel"):
        return None
    if model.coef_.ndim == 2 and model.coef_.shape[0] > 1:
        return None
    if not hasattr(model, "predict_proba"):
        return "margin" if is_classifier else "prediction"
    is_logistic = getattr(model, "loss", "log_loss") == "log_loss"
    return "log-odds" if is_logistic and vars(model).get("multi_class") != "multinomial" else None


def _of_one_class(trees: Ensemble, column: int | None, model: Any) -> Ensemble:
    """Of two classes, a reader gives the second."""
    if column is None:
        return trees
    if trees.scale == "probability" and len(trees.offset) > 1:
        return replace(trees, value=trees.value[:, [column]], offset=trees.offset[[column]])
    if trees.scale not in TO_PROBABILITY or len(trees.offset) > 1:
        raise _no_exact_method(type(model))
    if column == 1:
        return trees
    total = 1.0 if trees.scale == "probability" else 0.0  # of the two classes' outputs
    return replace(trees, value=-trees.value, offset=total - trees.offset)


def _no_exact_method(kind: type) -> NotExact:
    return NotExact(
        message("The risk that this {model} gives is not a plain sum.", model=kind.__name__)
    )


def _dense(table: Any, absent: float) -> Any:
    """xgboost reads an absent entry as missing, and a stored 0 as 0. The others read both as 0."""
    if not sparse.issparse(table):
        return table
    entries = sparse.coo_array(table)
    dense = np.full(table.shape, absent)
    dense[entries.row, entries.col] = entries.data
    return dense
