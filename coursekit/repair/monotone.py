"""A proof, from the trees alone, that a model's output never falls as a feature rises.

Raise one feature of any client. In each tree she reaches the same leaf, or her path first changes
at a split on that feature, where she now goes right instead of left. If no leaf on the left of such
a split is above a leaf on its right, no tree's output can fall, and so neither can their sum.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from coursekit.explain.ensemble import LEAF, Ensemble
from coursekit.explain.readers import read_model
from coursekit.explain.readers.refusals import NotExact
from coursekit.messages import _
from coursekit.models.parts import is_a
from coursekit.validation import Floats

Features = Iterable[str | int]


def monotone_proof(model: Any, rising: Features = (), falling: Features = ()) -> pd.DataFrame:
    """For each feature: the `splits` on it, those `out_of_order`, and whether it is `proved`.

    A split out of order does not disprove anything, since another tree may make up for it.
    Missing values have no place in the order, so the proof says nothing of them.
    """
    trees = _trees_of(model)
    asked = [(name, 1) for name in _listed(rising)] + [(name, -1) for name in _listed(falling)]
    if not asked or len(dict(asked)) < len(asked):
        raise ValueError(_("Name each feature to prove once, in either rising or falling."))
    splits, lowest, highest = _leaf_ranges(trees)
    left, right, feature = (
        trees.left[splits],
        trees.right[splits],
        trees.owner[trees.feature[splits]],
    )
    in_order = {1: highest[left] <= lowest[right], -1: lowest[left] >= highest[right]}
    # Categories have no order. CatBoost's splits on them are read as splits on 0/1 columns.
    categories = model.get_cat_feature_indices() if is_a(model, "catboost.CatBoost") else []
    by_value = (trees.category_row[splits] < 0) & ~np.isin(feature, categories)
    rows = {}
    for name, direction in asked:
        own = feature == _position(trees, name)
        failing = own & ~(by_value & in_order[direction])
        rows[name] = own.sum(), failing.sum(), not failing.any()
    return pd.DataFrame.from_dict(rows, "index", columns=["splits", "out_of_order", "proved"])


def _trees_of(model: Any) -> Ensemble:
    try:
        trees = read_model(model)
    except NotExact as error:
        raise TypeError(
            _(
                "The proof reads a tree model's own splits, and cannot read this {kind}. Of a "
                "pipeline, pass the last step, model[-1], and make sure that the steps before it "
                "keep each feature's order.",
                kind=type(model).__name__,
            )
        ) from error
    if len(trees.offset) > 1:
        raise ValueError(_("The proof needs a model with two classes, or with one target."))
    return trees


def _listed(features: Features | str | int) -> list[str | int]:
    return [features] if isinstance(features, str | int) else list(features)


def _position(trees: Ensemble, feature: str | int) -> int:
    known: list[Any] = list(trees.feature_names or range(trees.n_features))
    if feature not in known:
        raise ValueError(
            _(
                "The model has no feature {feature}. Choose among {known}.",
                feature=repr(feature),
                known=known,
            )
        )
    return known.index(feature)


def _leaf_ranges(trees: Ensemble) -> tuple[Any, Floats, Floats]:
    """The splits that a root leads to, and the lowest and highest leaf under each node."""
    levels, nodes = [], trees.roots
    while len(nodes := nodes[trees.left[nodes] != LEAF]):
        levels.append(nodes)
        nodes = np.concatenate([trees.left[nodes], trees.right[nodes]])
    lowest, highest = trees.value[:, 0].copy(), trees.value[:, 0].copy()
    for nodes in reversed(levels):
        lowest[nodes] = np.minimum(lowest[trees.left[nodes]], lowest[trees.right[nodes]])
        highest[nodes] = np.maximum(highest[trees.left[nodes]], highest[trees.right[nodes]])
    return np.concatenate([trees.roots[:0], *levels]), lowest, highest
