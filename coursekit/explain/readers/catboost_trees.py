"""Reads a CatBoost model from its JSON form."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd

from coursekit.explain.ensemble import LEAF, Ensemble
from coursekit.explain.readers import encoding, nodes
from coursekit.explain.readers.refusals import NotExact, unfitted, unsupported
from coursekit.messages import message
from coursekit.models.columns import Rows
from coursekit.models.inputs import fitted_on
from coursekit.validation import Floats

Json = dict[str, Any]

SCALES = {
    **dict.fromkeys(["Logloss", "CrossEntropy"], "log-odds"),
    **dict.fromkeys(["RMSE", "MultiRMSE", "MAE", "MAPE", "Quantile", "Huber"], "prediction"),
    **dict.fromkeys(["Poisson", "Tweedie"], "log of the prediction"),
    "MultiClass": "class score",
}


@dataclass(frozen=True)
class _Encoder:
    """The numeric columns, then a 0/1 column for each split on a category.

    CatBoost keeps only hashes of its categories, so it is asked itself which way a label goes.
    """

    numeric: list[int]
    categorical: list[int]
    stumps: catboost.CatBoost | None  # one tree for each such split
    split_columns: list[int]

    def __call__(self, rows: Rows) -> Floats:
        frame = pd.DataFrame(rows)
        table = encoding.as_float32(encoding.numbers(frame.iloc[:, self.numeric]))
        if self.stumps is None:
            return table
        # A split reads one column, so a single short table can hold each column's labels once.
        found = {j: pd.factorize(frame.iloc[:, j], use_na_sentinel=False) for j in self.categorical}
        short = np.zeros((max(len(each[1]) for each in found.values()), frame.shape[1]), object)
        for j, (_codes, labels) in found.items():
            short[:, j] = np.resize(labels.to_numpy(object), len(short))
        ways = self.stumps.calc_leaf_indexes(catboost.Pool(short, cat_features=self.categorical))
        by_row = [ways[found[j][0], split] for split, j in enumerate(self.split_columns)]
        return np.column_stack([table, *by_row])


def read(model: Any) -> Ensemble:
    """The raw score, as `prediction_type="RawFormulaVal"` gives it."""
    if not isinstance(model, catboost.CatBoost):
        raise unsupported(model)
    if not model.is_fitted():
        raise unfitted(model)
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise unsupported(model, "text_features, embedding_features")
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(file := str(Path(folder, "model.json")), format="json")
        document = json.loads(Path(file).read_bytes())
    floats = document["features_info"].get("float_features", [])
    numeric = [each["flat_feature_index"] for each in floats]
    categorical = model.get_cat_feature_indices()

    table: list[tuple[int, int, Json | None, float, Any]] = []
    trees = document.get("trees") or map(_nested, document["oblivious_trees"])
    roots = [_add(tree, table) for tree in trees]
    left, right, splits, cover, value = zip(*table, strict=True)
    by_category = {s["split_index"]: s for s in splits if s and s["split_type"] != "FloatFeature"}
    added = {index: len(numeric) + rank for rank, index in enumerate(by_category)}
    split_columns = [categorical[_category_of(s, document)] for s in by_category.values()]

    def test(split: Json | None) -> tuple[int, float, bool]:
        """The encoded column, the threshold, and whether NaN goes left."""
        if split is None or split["split_type"] != "FloatFeature":
            return added[split["split_index"]] if split else 0, 0.5, False
        column = split["float_feature_index"]
        return column, split["border"], floats[column]["nan_value_treatment"] != "AsTrue"

    feature, threshold, missing_left = map(np.array, zip(*map(test, splits), strict=True))
    factor, bias = document["scale_and_bias"]
    values = factor * np.array(value, dtype=np.float64).reshape(len(table), -1)
    names = fitted_on(model)[0]
    return Ensemble(
        roots=np.array(roots),
        first_output=np.zeros(len(roots), dtype=np.int64),
        left=np.array(left),
        right=np.array(right),
        feature=feature,
        threshold=encoding.as_float32(threshold),
        missing_left=missing_left,
        category_row=nodes.category_rows(np.zeros(len(table), dtype=bool)),
        cover=np.array(cover, dtype=np.float64),
        value=values,
        left_categories=np.zeros((0, 1), dtype=bool),
        offset=np.zeros(values.shape[1]) + (bias or 0),
        encode=_Encoder(numeric, categorical, _stumps(document, by_category), split_columns),
        owner=np.array(numeric + split_columns, dtype=np.int64),
        n_features=len(model.feature_names_),
        feature_names=None if names is None else tuple(names),
        scale=SCALES.get(model.get_all_params()["loss_function"].partition(":")[0], "margin"),
    )


def _nested(tree: Json) -> Json:
    """A symmetric tree as nested nodes. Bit k of a leaf's number is the answer to its split k."""
    values = np.reshape(tree["leaf_values"], (len(tree["leaf_weights"]), -1))
    level = [{"value": v, "weight": w} for v, w in zip(values, tree["leaf_weights"], strict=True)]
    for split in tree.get("splits") or []:
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [{"split": split, "left": left, "right": right} for left, right in pairs]
    return level[0]


def _add(node: Json, table: list[Any]) -> int:
    """Append a node's line after those of its children, and return its number."""
    if "split" in node:
        left, right = _add(node["left"], table), _add(node["right"], table)
        cover = table[left][3] + table[right][3]
        table.append((left, right, node["split"], cover, table[left][4]))
    else:
        table.append((LEAF, LEAF, None, node["weight"], node["value"]))
    return len(table) - 1


def _category_of(split: Json, document: Json) -> int:
    """Which categorical feature a split reads: by its label, or by a statistic of that label."""
    if split["split_type"] == "OneHotFeature":
        return split["cat_feature_index"]
    elements = list(_elements(document))[split["split_index"]]
    if len(elements) > 1:
        raise NotExact(
            message(
                "This CatBoost model splits on combinations of columns. Fitted with "
                "max_ctr_complexity=1, it would be explained exactly."
            )
        )
    return elements[0]["cat_feature_index"]


def _elements(document: Json) -> Iterator[list[Json]]:
    """What each split is made of, in the order of `split_index`; empty but for the statistics."""
    features = document["features_info"]
    for each in features.get("float_features", []):
        yield from [[]] * len(each.get("borders") or [])
    for each in features["categorical_features"]:
        yield from [[]] * len(each.get("values") or [])
    for each in features["ctrs"]:
        yield from [each["elements"]] * len(each["borders"])


def _stumps(document: Json, splits: dict[int, Json]) -> catboost.CatBoost | None:
    if not splits:
        return None
    leaves = {"leaf_values": [0, 1], "leaf_weights": [1, 1]}
    stumps: Json = {key: document[key] for key in ("features_info", "ctr_data") if key in document}
    stumps["oblivious_trees"] = [leaves | {"splits": [split]} for split in splits.values()]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "stumps.json")).write_text(json.dumps(stumps), encoding="utf-8")
        return catboost.CatBoost().load_model(str(file), format="json")
