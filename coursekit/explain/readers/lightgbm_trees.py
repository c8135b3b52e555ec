"""Reads a LightGBM Booster, or one of its scikit-learn wrappers, from its text form."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coursekit.explain.ensemble import Ensemble
from coursekit.explain.readers import encoding, nodes
from coursekit.explain.readers.refusals import unfitted, unsupported
from coursekit.models.categories import own_categories
from coursekit.models.columns import Rows
from coursekit.validation import Floats

Fields = dict[str, str]

ZERO = float(np.float32(1e-35))  # LightGBM reads anything this small as 0
# A split's `decision_type` packs two flags and, above them, what counts as missing.
CATEGORICAL, DEFAULT_LEFT = 1, 2
NOTHING_MISSING, ZERO_MISSING = 0, 1

SCALES = {
    "binary sigmoid:1": "log-odds",
    "cross_entropy": "log-odds",
    "multiclass": "class score",
    "multiclassova sigmoid:1": "log-odds",
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "log of the prediction"),
    **dict.fromkeys(["lambdarank", "rank_xendcg"], "ranking score"),
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair"], "prediction"),
    **dict.fromkeys(["quantile", "mape"], "prediction"),
}


@dataclass(frozen=True)
class _Encoder:
    booster: lightgbm.Booster
    split_by_category: nodes.Integers
    listed: Floats
    zero_missing: nodes.Integers  # these features get a second column, with NaN for 0

    def __call__(self, rows: Rows) -> Floats:
        table = encoding.numbers(rows, self._labels_in(rows))
        table[np.abs(table) <= ZERO] = 0
        if len(self.zero_missing):
            twins = table[:, self.zero_missing]
            table = np.hstack([table, np.where(twins == 0, np.nan, twins)])
        if len(columns := self.split_by_category):
            table[:, columns] = encoding.codes(np.trunc(table[:, columns]), self.listed)
        return np.ascontiguousarray(table)

    def _labels_in(self, rows: Rows) -> dict[int, pd.Index]:
        """A DataFrame holds labels, and an array their codes."""
        labels = own_categories(self.booster, rows)
        for position, known in labels.items():
            column = pd.DataFrame(rows).iloc[:, position]
            if column.dtype != "category":  # an unseen value could then be a code, not a label
                encoding.refuse_unseen(column, known)
        return labels


def read(model: Any) -> Ensemble:
    """The raw score up to the best round; in forest mode, the mean of the trees."""
    booster = _booster(model)
    text = booster.model_to_string()
    header, *trees = map(_fields, text.partition("\nend of trees")[0].split("\nTree="))
    if not trees:
        raise unfitted(model)
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise unsupported(model, "linear_tree=True")

    # LightGBM numbers splits and leaves apart. Here each tree has its splits, then its leaves.
    n_splits = np.array([int(tree["num_leaves"]) - 1 for tree in trees])
    sizes = 2 * n_splits + 1
    is_split = np.repeat(np.tile([True, False], len(trees)), np.c_[n_splits, n_splits + 1].ravel())

    def spread(field: str, dtype: type, where: NDArray[np.bool_] = is_split) -> NDArray[Any]:
        per_node: NDArray[Any] = np.zeros(len(where), dtype)
        per_node[where] = _array(" ".join(tree[field] for tree in trees), dtype)
        return per_node

    def children(field: str) -> nodes.Integers:
        child = spread(field, np.int64)  # leaf k is written as ~k
        return np.where(
            is_split, np.where(child < 0, np.repeat(n_splits, sizes) + ~child, child), -1
        )

    n_features = booster.num_feature()
    n_outputs = int(header["num_tree_per_iteration"])
    n_averaged = len(trees) // n_outputs if "average_output" in header else 1
    feature, threshold = spread("split_feature", np.int64), spread("threshold", np.float64)
    decision = spread("decision_type", np.int64)
    is_categorical = decision & CATEGORICAL > 0
    missing_type = decision >> 2
    # Where nothing was missing in fitting, NaN is read as 0. At a categorical split it goes right.
    missing_left = np.where(
        missing_type == NOTHING_MISSING, threshold >= 0, decision & DEFAULT_LEFT > 0
    )
    on_twin = (missing_type == ZERO_MISSING) & ~is_categorical
    zero_missing = np.unique(feature[on_twin])
    listed, left_categories = nodes.membership([s for tree in trees for s in _category_sets(tree)])
    names = booster.feature_name()
    unnamed = names == [f"Column_{j}" for j in range(n_features)]
    return Ensemble(
        **nodes.end_to_end(sizes, children("left_child"), children("right_child")),
        first_output=np.arange(len(trees)) % n_outputs,
        feature=np.where(on_twin, n_features + np.searchsorted(zero_missing, feature), feature),
        threshold=threshold,
        missing_left=missing_left & ~is_categorical,
        category_row=nodes.category_rows(is_categorical),
        cover=spread("internal_count", np.float64) + spread("leaf_count", np.float64, ~is_split),
        value=spread("leaf_value", np.float64, ~is_split)[:, None] / n_averaged,
        left_categories=left_categories,
        offset=np.zeros(n_outputs),
        encode=_Encoder(
            booster=booster,
            split_by_category=np.unique(feature[is_categorical]),
            listed=listed,
            zero_missing=zero_missing,
        ),
        owner=np.append(np.arange(n_features), zero_missing),
        n_features=n_features,
        feature_names=None if unnamed else tuple(names),
        scale=_scale(header.get("objective", "")),
    )


def _booster(model: Any) -> lightgbm.Booster:
    if isinstance(model, lightgbm.Booster):
        return model
    if not isinstance(model, lightgbm.LGBMModel):
        raise unsupported(model)
    if not model.__sklearn_is_fitted__():
        raise unfitted(model)
    return model.booster_


def _fields(block: str) -> Fields:
    return dict(line.partition("=")[::2] for line in block.split("\n"))


def _array(numbers: str, dtype: type) -> NDArray[Any]:
    return np.array(numbers.split(), dtype=dtype)


def _category_sets(tree: Fields) -> list[nodes.Integers]:
    """The categories that go left at each categorical split, in the order of the splits."""
    if tree["num_cat"] == "0":
        return []
    words = _array(tree["cat_threshold"], np.uint32)
    spans = pairwise(_array(tree["cat_boundaries"], np.int64))
    return [np.flatnonzero(nodes.bits(words[start:stop])) for start, stop in spans]


def _scale(objective: str) -> str:
    words = [word for word in objective.split() if not word.startswith("num_class")]
    return SCALES.get(" ".join(words), "margin")
