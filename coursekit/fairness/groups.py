"""Who belongs to which group. No client is dropped, and no group is hidden for being empty."""

import itertools
import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from coursekit.messages import _
from coursekit.validation import Floats

MISSING = "(missing)"
MAX_CROSSED_GROUPS = 100_000


def as_groups(groups: Any) -> pd.Categorical:
    """One label per client. Several columns are crossed, into labels such as "women & 21-29"."""
    columns = [_labels(column) for column in _columns(groups)]
    if not columns:
        raise ValueError(_("groups is empty: give each client's group."))
    return columns[0] if len(columns) == 1 else _crossed(columns)


def group_index(labels: pd.Categorical) -> pd.Index:
    return pd.Index(labels.categories.tolist(), name="group", tupleize_cols=False)


def reference_group(
    labels: pd.Categorical, weights: Floats, reference: Hashable | None
) -> Hashable:
    """The group that the others are compared with: by default, the known one with most clients."""
    names = labels.categories.tolist()
    if len(names) < 2:
        raise ValueError(
            _(
                "Every client is in the group {group}, so there is nothing to compare. Give at "
                "least two groups.",
                group=repr(names[0]),
            )
        )
    if reference is None:
        sizes = np.bincount(labels.codes, weights > 0, len(names))
        known = sizes * [MISSING not in str(name) for name in names]
        return names[(known if known.any() else sizes).argmax()]
    if reference not in names and isinstance(reference, tuple):
        reference = _joined(reference)
    if reference not in names:
        raise ValueError(
            _(
                "The reference {reference} is not one of the groups: [{groups}]. Name one of them.",
                reference=repr(reference),
                groups=[*map(repr, names[:20]), *["..."] * (len(names) > 20)],
            )
        )
    return reference


def _columns(groups: Any) -> list[pd.Series]:
    if isinstance(groups, Mapping):
        return [column for value in groups.values() for column in _columns(value)]
    if isinstance(groups, pd.Series | pd.Categorical | pd.Index):
        return [pd.Series(groups)]
    # As objects, so that the codes 1 and 2 do not turn into 1.0 and 2.0 beside a None.
    table = groups if isinstance(groups, pd.DataFrame) else pd.DataFrame(groups, dtype=object)
    return [column for _name, column in table.items()]


def _labels(column: pd.Series) -> pd.Categorical:
    labels = pd.Categorical(column)
    # A spreadsheet's empty cell often arrives as blank text.
    blanks = [name for name in labels.categories if isinstance(name, str) and not name.strip()]
    if blanks:
        labels = labels.set_categories([name for name in labels.categories if name not in blanks])
    if not labels.isna().any():
        return labels
    if MISSING not in labels.categories.tolist():
        labels = labels.add_categories(MISSING)
    return labels.fillna(MISSING)


def _crossed(columns: list[pd.Categorical]) -> pd.Categorical:
    shape = [len(column.categories) for column in columns]
    if math.prod(shape) > MAX_CROSSED_GROUPS:
        raise ValueError(
            _(
                "Crossing these columns makes {groups:,} groups, and the limit is {limit:,}. Cross "
                "fewer columns, or cut numbers into bands with pd.cut.",
                groups=math.prod(shape),
                limit=MAX_CROSSED_GROUPS,
            )
        )
    names = [_joined(parts) for parts in itertools.product(*(c.categories for c in columns))]
    if len(set(names)) < len(names):
        raise ValueError(
            _(
                "Two crossed groups would have the same name. Look for a label that holds ' & ', "
                "or a column that mixes numbers and text, such as 1 and '1', and rename it."
            )
        )
    codes = np.ravel_multi_index([column.codes for column in columns], shape)
    return pd.Categorical.from_codes(codes, names)


def _joined(parts: tuple[Hashable, ...]) -> str:
    return " & ".join(map(str, parts))
