"""Reads an xgboost Booster, or one of its scikit-learn wrappers, from its JSON form."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray
from scipy.special import logit

from coursekit.explain.ensemble import Ensemble
from coursekit.explain.readers import encoding, nodes
from coursekit.explain.readers.refusals import NotExact, unfitted, unsupported
from coursekit.messages import message
from coursekit.models.categories import xgboost_labels
from coursekit.models.columns import Rows
from coursekit.validation import Floats


def _logit(probability: Floats) -> Floats:
    bounded = np.clip(probability, np.float32(1e-6), np.float32(1 - 1e-6))  # as xgboost does
    return logit(bounded)


# By objective: the link that takes `base_score` to the margin, and the margin's scale in words.
OBJECTIVES: dict[str, tuple[Callable[[Floats], Floats], str]] = {
    "binary:logistic": (_logit, "log-odds"),
    "reg:logistic": (_logit, "log-odds"),
    "binary:logitraw": (np.asarray, "log-odds"),
    "binary:hinge": (np.asarray, "margin"),
    "multi:softmax": (np.asarray, "class score"),
    "multi:softprob": (np.asarray, "class score"),
    "count:poisson": (np.log, "log of the prediction"),
    "reg:gamma": (np.log, "log of the prediction"),
    "reg:tweedie": (np.log, "log of the prediction"),
    "survival:aft": (np.log, "log of the prediction"),
    "survival:cox": (np.log, "log hazard ratio"),
    "rank:map": (np.asarray, "ranking score"),
    "rank:ndcg": (np.asarray, "ranking score"),
    "rank:pairwise": (np.asarray, "ranking score"),
    "reg:absoluteerror": (np.asarray, "prediction"),
    "reg:pseudohubererror": (np.asarray, "prediction"),
    "reg:quantileerror": (np.asarray, "prediction"),
    "reg:squarederror": (np.asarray, "prediction"),
    "reg:squaredlog1perror": (np.log1p, "margin"),
    "reg:squaredlogerror": (np.asarray, "prediction"),
}


# The parts of the JSON that are needed. The parser skips the rest, which is most of it.
class _Tree(msgspec.Struct):
    left_children: list[int]
    right_children: list[int]
    split_indices: list[int]
    split_conditions: list[float]  # a threshold or, at a leaf, its value
    default_left: list[int]
    sum_hessian: list[float] = []
    categories: list[int] = []
    categories_nodes: list[int] = []
    categories_segments: list[int] = []
    tree_param: dict[str, str] = {}


class _Forest(msgspec.Struct):
    trees: list[_Tree] = []
    tree_info: list[int] = []  # the output to which each tree adds
    iteration_indptr: list[int] = []
    cats: dict[str, Any] = {}
    weight_drop: list[float] = []


class _Booster(msgspec.Struct):
    name: str
    model: _Forest = msgspec.field(default_factory=_Forest)
    gbtree: "_Booster | None" = None  # older versions wrap dart's trees in a second booster
    weight_drop: list[float] = []


class _Learner(msgspec.Struct):
    gradient_booster: _Booster
    learner_model_param: dict[str, str]
    objective: dict[str, Any]


class _Document(msgspec.Struct):
    learner: _Learner


@dataclass(frozen=True)
class _Encoder:
    missing: float
    labels: dict[int, pd.Index | None]  # per categorical column; None if the model keeps none
    listed: Floats

    def __call__(self, rows: Rows) -> Floats:
        table = encoding.as_float32(encoding.numbers(rows, self._labels_in(rows)))
        if not np.isnan(self.missing):
            table[table == self.missing] = np.nan
        if self.labels:
            columns = list(self.labels)
            table[:, columns] = encoding.codes(np.floor(table[:, columns]), self.listed)
        return table

    def _labels_in(self, rows: Rows) -> dict[int, pd.Index]:
        """A DataFrame holds labels, and an array their codes."""
        labels = {}
        if isinstance(rows, pd.DataFrame):
            for position, known in self.labels.items():
                column = rows.iloc[:, position]
                if known is not None:
                    encoding.refuse_unseen(column, known)
                    labels[position] = known
                elif column.dtype == "category":
                    labels[position] = column.cat.categories
        return labels


def read(model: Any) -> Ensemble:
    """The margin that the model's own `predict` gives: only a wrapper stops at its best round."""
    booster = _booster(model)
    learner = _parse(booster)
    outer = learner.gradient_booster
    forest = (outer.gbtree or outer).model
    objective = learner.objective["name"]
    if outer.name == "gblinear":
        raise unsupported(model, "booster='gblinear'")
    if objective not in OBJECTIVES:
        raise unsupported(model, f"objective={objective!r}")
    if not forest.trees:
        raise unfitted(model)
    if int(forest.trees[0].tree_param["size_leaf_vector"]) > 1:
        raise unsupported(model, "multi_strategy='multi_output_tree'")

    trees = forest.trees
    if model is not booster and booster.attr("best_iteration") is not None:
        trees = trees[: forest.iteration_indptr[booster.best_iteration + 1]]
    sizes = [len(tree.left_children) for tree in trees]

    def joined(field: str, dtype: type) -> NDArray[Any]:
        each_node = chain.from_iterable(getattr(tree, field) for tree in trees)
        return np.fromiter(each_node, dtype, count=sum(sizes))

    shape = nodes.end_to_end(
        sizes, joined("left_children", np.int64), joined("right_children", np.int64)
    )
    conditions = encoding.as_float32(joined("split_conditions", np.float64))
    weights = (outer.weight_drop or forest.weight_drop or [1.0] * len(trees))[: len(trees)]
    is_categorical, listed, goes_right = _categorical_splits(trees, shape["roots"], sum(sizes))
    link, scale = OBJECTIVES[objective]
    n_features = booster.num_features()
    names = booster.feature_names
    missing = getattr(model, "missing", None)
    return Ensemble(
        **shape,
        first_output=np.array(forest.tree_info[: len(trees)], dtype=np.int64),
        feature=np.where(shape["left"] < 0, 0, joined("split_indices", np.int64)),
        threshold=np.nextafter(conditions, -np.inf),  # xgboost tests <, and the Ensemble <=
        missing_left=joined("default_left", np.bool_),
        category_row=nodes.category_rows(is_categorical),
        cover=joined("sum_hessian", np.float64),
        value=(conditions * np.repeat(weights, sizes))[:, None],
        left_categories=~goes_right,
        offset=link(_base_score(learner.learner_model_param)).astype(np.float64),
        encode=_Encoder(
            float(np.float32(np.nan if missing is None else missing)),
            _labels(booster, forest),
            listed,
        ),
        owner=np.arange(n_features),
        n_features=n_features,
        feature_names=None if names is None else tuple(names),
        scale=scale,
    )


def _booster(model: Any) -> xgboost.Booster:
    if isinstance(model, xgboost.XGBModel):
        if not model.__sklearn_is_fitted__():
            raise unfitted(model)
        return model.get_booster()
    if not isinstance(model, xgboost.Booster):
        raise unsupported(model)
    try:
        rounds = model.num_boosted_rounds()
    except xgboost.core.XGBoostError:  # before 3.5, for a Booster that never saw any data
        rounds = 0
    if rounds == 0:
        raise unfitted(model)
    return model


def _parse(booster: xgboost.Booster) -> _Learner:
    # xgboost writes Infinity and NaN, which JSON lacks. 1e39 rounds to infinity in float32, and
    # NaN stands only where no number is read.
    text = booster.save_raw("json").replace(b"Infinity", b"1e39").replace(b"NaN", b"0")
    return msgspec.json.decode(text, type=_Document).learner


def _base_score(parameters: dict[str, str]) -> NDArray[Any]:
    n_outputs = max(int(parameters["num_class"]), int(parameters["num_target"]))
    scores = np.array(parameters["base_score"].strip("[]").split(","), dtype=np.float32)
    return np.broadcast_to(scores, n_outputs)


def _categorical_splits(
    trees: list[_Tree], roots: nodes.Integers, n_nodes: int
) -> tuple[NDArray[np.bool_], Floats, NDArray[np.bool_]]:
    """Which nodes split on categories, the categories that they list, and who lists which."""
    sets = {}
    for tree, root in zip(trees, roots.tolist(), strict=True):
        spans = pairwise([*tree.categories_segments, len(tree.categories)])
        for node, (start, stop) in zip(tree.categories_nodes, spans, strict=True):
            sets[root + node] = tree.categories[start:stop]
    is_categorical = np.zeros(n_nodes, dtype=bool)
    is_categorical[list(sets)] = True
    return is_categorical, *nodes.membership([sets[node] for node in sorted(sets)])


def _labels(booster: xgboost.Booster, forest: _Forest) -> dict[int, pd.Index | None]:
    """The labels behind each categorical column's codes, which xgboost keeps from version 3.1."""
    kinds = booster.feature_types or []
    labels: dict[int, pd.Index | None] = {j: None for j, kind in enumerate(kinds) if kind == "c"}
    stored = xgboost_labels(forest.cats)
    if any(known is None for known in stored.values()):
        raise NotExact(
            message("Before version 3.4, xgboost damages accented category names: rename them.")
        )
    return labels | stored
