"""Reads scikit-learn's trees, forests and both kinds of gradient boosting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import ensemble, tree
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import get_tags

from coursekit.explain.ensemble import Ensemble
from coursekit.explain.readers import encoding, nodes
from coursekit.explain.readers.refusals import NotExact, unfitted, unsupported
from coursekit.messages import _, message
from coursekit.models.columns import Rows
from coursekit.validation import Floats

TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)
FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
BOOSTING = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
HISTOGRAM = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)

BY_BITSET, BY_HASH = 1, 2  # the values of `split_kind` at categorical splits
LINK_SCALES = {
    "IdentityLink": "prediction",
    "LogLink": "log of the prediction",
    "LogitLink": "log-odds",
    "HalfLogitLink": "half log-odds",
    "MultinomialLogit": "class score",
}


@dataclass(frozen=True)
class _Encoder:
    labels: dict[int, pd.Index]  # per categorical column; an unseen label counts as missing
    in_float32: bool
    allows_nan: bool

    def __call__(self, rows: Rows) -> Floats:
        table = encoding.numbers(rows, self.labels)
        if not self.allows_nan and np.isnan(table).any():
            raise ValueError(
                _(
                    "Column {column} (counting from 0) holds NaN, for which this model makes no "
                    "prediction. Fill or drop the missing values.",
                    column=np.isnan(table).any(axis=0).argmax(),
                )
            )
        return encoding.as_float32(table) if self.in_float32 else table


def read(model: Any) -> Ensemble:
    """`predict_proba` or `predict` for trees and forests; the raw score for boosting."""
    if not isinstance(model, TREES + FORESTS + BOOSTING + HISTOGRAM):
        raise unsupported(model)
    if not any(hasattr(model, fitted) for fitted in ("tree_", "estimators_", "_predictors")):
        raise unfitted(model)
    labels = _labels(model)
    if isinstance(model, HISTOGRAM):
        trees = _histogram_boosting(model)
    elif isinstance(model, BOOSTING):
        trees = _boosting(model, labels)
    else:
        trees = _forest(model, labels)
    names = getattr(model, "feature_names_in_", None)
    return Ensemble(
        **trees,
        encode=_Encoder(
            labels, not isinstance(model, HISTOGRAM), get_tags(model).input_tags.allow_nan
        ),
        owner=np.arange(model.n_features_in_),
        n_features=model.n_features_in_,
        feature_names=None if names is None else tuple(names),
    )


def _forest(model: Any, labels: dict[int, pd.Index]) -> dict[str, Any]:
    """The mean of the trees; a lone tree is a forest of one."""
    trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
    value = np.concatenate([each.value for each in trees])  # nodes x targets x classes
    # Of two classes, only the second is explained. A regressor has one "class" per target.
    kept = [value[:, k, (1 if n == 2 else 0) : n] for k, n in enumerate(trees[0].n_classes)]
    value = np.hstack(kept) / len(trees)
    return _splits(trees, labels) | {
        "first_output": np.zeros(len(trees), dtype=np.int64),
        "value": value,
        "offset": np.zeros(value.shape[1]),
        "scale": "probability" if is_classifier(model) else "prediction",
    }


def _boosting(model: Any, labels: dict[int, pd.Index]) -> dict[str, Any]:
    start = model.init_
    is_dummy = isinstance(start, DummyClassifier | DummyRegressor)
    if start != "zero" and not (is_dummy and start.strategy != "stratified"):
        raise unsupported(model, f"init={start!r}")
    trees = [each.tree_ for each in model.estimators_.ravel()]
    return _splits(trees, labels) | {
        "first_output": np.arange(len(trees)) % model.estimators_.shape[1],
        "value": np.concatenate([each.value[:, 0] for each in trees]) * model.learning_rate,
        "offset": model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0],
        "scale": LINK_SCALES[type(model._loss.link).__name__],
    }


def _histogram_boosting(model: Any) -> dict[str, Any]:
    trees = [each for iteration in model._predictors for each in iteration]
    table = np.concatenate([each.nodes for each in trees])
    is_leaf = table["is_leaf"] > 0
    left_sets = [
        each.raw_left_cat_bitsets[each.nodes["bitset_idx"][_splits_by_category(each.nodes)]]
        for each in trees
    ]
    columns = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:  # the model moves these columns to the front
        columns = np.argsort(~model.is_categorical_, kind="stable")
    left = np.where(is_leaf, -1, table["left"].astype(np.int64))
    return nodes.end_to_end([len(each.nodes) for each in trees], left, table["right"]) | {
        "first_output": np.arange(len(trees)) % model.n_trees_per_iteration_,
        "feature": columns[table["feature_idx"]],
        "threshold": table["num_threshold"].astype(np.float64),
        "missing_left": table["missing_go_to_left"] > 0,
        "category_row": nodes.category_rows(_splits_by_category(table)),
        "cover": table["count"].astype(np.float64),
        "value": table["value"].astype(np.float64)[:, None],
        "left_categories": nodes.bits(np.concatenate(left_sets)),
        "offset": model._baseline_prediction.ravel().astype(np.float64),
        "scale": LINK_SCALES[type(model._loss.link).__name__],
    }


def _splits_by_category(table: NDArray[Any]) -> NDArray[np.bool_]:
    return (table["is_categorical"] > 0) & (table["is_leaf"] == 0)


def _splits(trees: list[Any], labels: dict[int, pd.Index]) -> dict[str, Any]:
    """All that the Ensemble needs from scikit-learn's `Tree` objects, but their values."""
    tables = [each.__getstate__()["nodes"] for each in trees]

    def joined(field: str) -> NDArray[Any]:
        return np.concatenate([table[field] for table in tables])

    sizes = [len(table) for table in tables]
    is_categorical = np.zeros(sum(sizes), dtype=bool)
    left_categories = np.zeros((0, 1), dtype=bool)
    if labels:
        kind = joined("split_kind")
        is_categorical = np.isin(kind, [BY_BITSET, BY_HASH])
        words = joined("left_cat_bitset")[is_categorical]
        n_codes = max(1, *map(len, labels.values()))
        left_categories = _left_categories(kind[is_categorical], words, n_codes)
    return nodes.end_to_end(sizes, joined("left_child"), joined("right_child")) | {
        "feature": joined("feature").clip(min=0).astype(np.int64),
        "threshold": joined("threshold"),
        "missing_left": joined("missing_go_to_left") > 0,
        "category_row": nodes.category_rows(is_categorical),
        "cover": joined("weighted_n_node_samples"),
        "left_categories": left_categories,
    }


def _left_categories(kind: NDArray[Any], words: NDArray[Any], n_codes: int) -> NDArray[np.bool_]:
    """A best split lists its left categories. A random one hashes each with a seed instead."""
    mixed = words[:, :1] ^ np.arange(n_codes, dtype=np.uint32)
    for shift, factor in [(16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)]:
        mixed = (mixed ^ (mixed >> shift)) * np.uint32(factor)
    in_list = nodes.bits(words)[:, np.arange(n_codes) % 256]
    return np.where((kind == BY_HASH)[:, None], mixed & 1 > 0, in_list)


def _labels(model: Any) -> dict[int, pd.Index]:
    """The labels behind each categorical column's codes."""
    if getattr(model, "is_categorical_", None) is None:
        return {}
    if model._preprocessor is None:
        raise NotExact(message("Only this tree's forest knows its categories. Explain the forest."))
    encoder = model._preprocessor.transformers_[0][1]
    columns = np.flatnonzero(model.is_categorical_).tolist()
    return {
        column: pd.Index(known[known == known], dtype=known.dtype)  # NaN is no category
        for column, known in zip(columns, encoder.categories_, strict=True)
    }
