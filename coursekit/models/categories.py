"""The categories that a model learnt, and the values of a table that are not among them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from coursekit.messages import _
from coursekit.models.parts import branches, is_a, members, steps_of

ENCODERS = tuple(
    f"sklearn.preprocessing.{name}" for name in ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
)
XGBOOST = ("xgboost.Booster", "xgboost.XGBModel")
LIGHTGBM = ("lightgbm.Booster", "lightgbm.LGBMModel")


@dataclass(frozen=True)
class Unseen:
    column: Any
    value: Any
    known: list[Any]
    is_scored: bool  # the model has a rule for such values, and so gives a score all the same


def unseen_categories(model: Any, X: pd.DataFrame) -> list[Unseen]:
    """Each encoder is checked on what really reaches it, since an earlier step may tidy a value."""
    if inner := members(steps_of(model)[0]):
        # A value is known if any member knows it: each may have been fitted on one fold.
        found = [unseen_categories(each, X) for each in inner]
        keys = [{(each.column, each.value) for each in unseen} for unseen in found]
        return [each for each in found[0] if all((each.column, each.value) in k for k in keys)]
    return list(_through(model, X, X))


def own_categories(step: Any, rows: Any) -> dict[int, pd.Index]:
    """For xgboost and LightGBM, the labels of each column that needs the type `category`."""
    if not isinstance(rows, pd.DataFrame):  # an array holds the codes
        return {}
    if is_a(step, *XGBOOST):
        booster = step.get_booster() if hasattr(step, "get_booster") else step
        if "c" not in (booster.feature_types or []):
            return {}
        # Only this part of the JSON is parsed: the trees are a thousand times longer.
        _before, found, rest = booster.save_raw("json").decode().partition('"cats":{')
        stored = json.JSONDecoder().raw_decode("{" + rest)[0] if found else {}
        return {j: known for j, known in xgboost_labels(stored).items() if known is not None}
    if is_a(step, *LIGHTGBM):
        return _lightgbm_labels(getattr(step, "booster_", step), rows)
    return {}


def text_columns(step: Any, columns: list[Any]) -> Iterator[Any]:
    """Those of its columns that a step hands straight to an encoder fitted on text."""
    if is_a(step, *ENCODERS):
        yield from (
            c
            for c, known in zip(columns, step.categories_, strict=True)
            if known.dtype.kind in "OU"
        )
    for inner, read in _inside(step):
        own = columns if read is None else [columns[j] for j in read]
        yield from text_columns(steps_of(inner)[0], own)


def xgboost_labels(stored: dict[str, Any]) -> dict[int, pd.Index | None]:
    """Decode the `cats` of xgboost's JSON. None where it has damaged a column's labels."""
    import xgboost

    cuts_accents = tuple(map(int, xgboost.__version__.split(".")[:2])) < (3, 4)
    labels: dict[int, pd.Index | None] = {}
    for column, entry in enumerate(stored.get("enc", [])):
        values = entry.get("utf8_bytes") or entry.get("values")  # renamed in 3.5, for text
        if entry.get("offsets"):
            text = bytes(byte % 256 for byte in values or [])
            words = (text[start:stop].decode() for start, stop in pairwise(entry["offsets"]))
            labels[column] = None if cuts_accents and not text.isascii() else pd.Index(list(words))
        elif values:
            labels[column] = pd.Index(values)
    return labels


def _lightgbm_labels(booster: Any, rows: pd.DataFrame) -> dict[int, pd.Index]:
    """LightGBM keeps the labels of its `category` columns in order, but not which columns."""
    labels = [pd.Index(each) for each in booster.pandas_categorical or []]
    settings = booster.params
    listed = settings.get("categorical_column") or settings.get("categorical_feature") or []
    declared = sorted(column for column in listed if isinstance(column, int))
    typed = [j for j, dtype in enumerate(rows.dtypes) if dtype == "category"]
    if len(typed) == len(labels) and not (len(declared) == len(labels) and declared != typed):
        return dict(zip(typed, labels, strict=True))
    if not labels and not declared:
        return {}
    if len(declared) != len(labels) or not set(typed) <= set(declared):
        raise ValueError(
            _(
                "The columns of type category are not those that the model was fitted on: it had "
                "{fitted}, and these rows have {given}. Give each column the type it had then.",
                fitted=len(labels),
                given=len(typed),
            )
        )
    return dict(zip(declared, labels, strict=True))  # the types were lost, as in a Series


def _through(model: Any, rows: Any, source: pd.DataFrame) -> Iterator[Unseen]:
    """`rows` is what reaches the model, and `source` the caller's columns that it was made from."""
    steps = steps_of(model)
    while any(map(_has_categories, steps)):
        step, *steps = steps
        unseen = list(_at(step, rows, source))
        yield from unseen
        if not any(map(_has_categories, steps)) or not all(each.is_scored for each in unseen):
            return
        rows = step.transform(rows)


def _has_categories(step: Any) -> bool:
    if is_a(step, "xgboost.XGBModel"):
        return "c" in (step.get_booster().feature_types or [])
    if is_a(step, *LIGHTGBM):
        return bool(getattr(step, "booster_", step).pandas_categorical)
    return is_a(step, "xgboost.Booster", *ENCODERS) or any(
        _has_categories(each) for inner, _read in _inside(step) for each in steps_of(inner)
    )


def _inside(step: Any) -> list[tuple[Any, list[int] | None]]:
    """The transformers inside a step, each with the columns that it reads (None for all)."""
    if is_a(step, "sklearn.compose.ColumnTransformer"):
        return [(transformer, read) for transformer, read, _written in branches(step)]
    if is_a(step, "sklearn.pipeline.FeatureUnion"):
        return [(transformer, None) for _name, transformer in step.transformer_list]
    if getattr(step, "is_categorical_", None) is not None:  # scikit-learn's trees hold an encoder
        return [(step._preprocessor, None)]
    return []


def _at(step: Any, rows: Any, source: pd.DataFrame) -> Iterator[Unseen]:
    for inner, read in _inside(step):
        part = rows if read is None else _columns(step, rows, read)
        yield from _through(inner, part, part if rows is source else source)
    if is_a(step, *ENCODERS):
        labels = dict(enumerate(step.categories_))
        is_scored = getattr(step, "handle_unknown", None) != "error"
    else:
        labels = own_categories(step, rows)
        # Where a LightGBM column has lost its type, a strange value may be a code.
        is_scored = is_a(step, *LIGHTGBM) and all(rows.dtypes.iloc[j] == "category" for j in labels)
    for position, known in labels.items():
        column = pd.DataFrame(rows).iloc[:, position]
        for value in pd.Index(column.unique()).dropna().difference(known, sort=False).tolist():
            name = column.name if rows is source else _holder(source, column == value, value)
            if name is not None:
                yield Unseen(name, value, pd.Index(known).dropna().tolist(), is_scored)


def _columns(step: Any, rows: Any, positions: list[int]) -> Any:
    if not isinstance(rows, pd.DataFrame):
        return rows[:, positions]
    if hasattr(step, "feature_names_in_"):  # a column that the step drops may be absent
        return rows[step.feature_names_in_[positions]]
    return rows.iloc[:, positions]


def _holder(source: pd.DataFrame, where: pd.Series, value: Any) -> Any:
    """The caller's column that holds `value` in those rows, or failing that the only one."""
    cells = source.iloc[np.flatnonzero(where.fillna(False))].astype(object)
    holders = source.columns[cells.isin([value]).all()]
    candidates = holders if len(holders) or not isinstance(value, str) else source.columns
    return candidates[0] if len(holders) or len(candidates) == 1 else None
