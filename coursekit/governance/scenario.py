"""What the model would have said of another file."""

import math
import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coursekit.datasets.features import FEATURES
from coursekit.governance.derived import stale_columns
from coursekit.messages import _
from coursekit.models import default_risk, inputs_for
from coursekit.models.labels import listed

Changes = Mapping[str, tuple[Any, Any]]  # by column: the value on file, and the one tried
Formulas = Mapping[str, Callable[[pd.DataFrame], Any]]


@dataclass(frozen=True)
class WhatIf:
    """The model's risk for one client, before and after `changes` to their file."""

    changes: Changes
    before: float
    after: float
    rebuilt: Changes = field(default_factory=dict)  # the derived columns that followed
    clients: pd.DataFrame | None = field(default=None, repr=False, compare=False)
    positive: Hashable | None = None

    def applied_to(self, row: pd.DataFrame) -> pd.DataFrame:
        """The file that was tried, as far as `row` has its columns."""
        changes = {**self.changes, **self.rebuilt}
        return _altered(row, {name: new for name, (_old, new) in changes.items() if name in row})


def what_if(
    model: Any,
    row: pd.DataFrame,
    changes: Mapping[str, Any],
    *,
    derived: Formulas | None = None,
    clients: pd.DataFrame | None = None,
    positive: Hashable | None = None,
) -> WhatIf:
    """Score the file again. A SHAP value cannot stand in for this: it is no effect of a change.

    `derived` holds a function of the table for each column that is computed from others, as
    `DataFrame.assign` takes them. Given `clients`, such as the training rows, a file that could
    not be one of theirs is refused.
    """
    formulas = valid_formulas(row, {} if derived is None else derived)
    _check_changes(row, changes, formulas)
    other = _altered(row, changes)
    for name, formula in formulas.items():
        other = _altered(other, {name: _computed(other, name, formula)})
    if clients is not None:
        _check_against(clients, row, other, changes)
    elif derived is None:
        _warn_of_added_columns(row, changes)
    before = default_risk(model, row, positive)
    _check_categories(model, row, other, changes)
    rebuilt = {name: (row[name].iloc[0], other[name].iloc[0]) for name in formulas}
    return WhatIf(
        {name: (row[name].iloc[0], value) for name, value in changes.items()},
        float(before[0]),
        float(default_risk(model, other, positive)[0]),
        {name: values for name, values in rebuilt.items() if not same_value(*values)},
        clients,
        positive,
    )


def same_value(first: Any, second: Any) -> bool:
    if pd.isna(first) or pd.isna(second):
        return pd.isna(first) and pd.isna(second)
    if isinstance(first, Real | np.bool_) and isinstance(second, Real | np.bool_):
        return math.isclose(first, second, rel_tol=1e-6)
    return str(first) == str(second)


def _altered(row: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    other = row.copy()
    for name, value in values.items():
        kept = None if pd.api.types.is_numeric_dtype(row[name]) else row[name].dtype
        is_category = isinstance(kept, pd.CategoricalDtype)
        if is_category and not pd.isna(value) and value not in row[name].cat.categories:
            raise _not_among(name, value, row[name].cat.categories)
        other[name] = pd.Series([np.nan if pd.isna(value) else value], row.index, kept)
    return other


def _computed(row: pd.DataFrame, name: str, formula: Callable[[pd.DataFrame], Any]) -> Any:
    return row.assign(**{name: formula})[name].iloc[0]


def valid_formulas(row: Any, derived: Any) -> Formulas:
    if not isinstance(row, pd.DataFrame) or len(row) != 1:
        raise ValueError(_("row must be a DataFrame of one row, as X.loc[[client]] is."))
    if not isinstance(derived, Mapping) or not all(map(callable, derived.values())):
        raise TypeError(
            _('derived must be a dict of functions, as in {"total": lambda X: X["a"] + X["b"]}.')
        )
    _check_names(row, derived)
    for name, formula in derived.items():
        if not same_value(computed := _computed(row, name, formula), row[name].iloc[0]):
            raise ValueError(
                _(
                    "The formula for {column} gives {computed}, but this file holds {on_file}. "
                    "Give the formula that made the column. It is applied to this row alone.",
                    column=name,
                    computed=computed,
                    on_file=row[name].iloc[0],
                )
            )
    return derived


def _check_names(row: pd.DataFrame, names: Mapping[str, Any]) -> None:
    if unknown := [repr(name) for name in names if name not in row]:
        raise ValueError(
            _(
                "The file has no column {unknown}. It has: {columns}.",
                unknown=unknown,
                columns=row.columns,
            )
        )


def _check_changes(row: pd.DataFrame, changes: Any, formulas: Formulas) -> None:
    if not isinstance(changes, Mapping):
        raise TypeError(_('changes must be a dict of new values by feature, as in {"PAY_0": -1}.'))
    if not changes:
        raise ValueError(_("changes must name some of: {columns}.", columns=row.columns))
    _check_names(row, changes)
    for name, value in changes.items():
        facts = {"column": name, "value": repr(value)}
        if name in formulas:
            raise ValueError(
                _("{column} is computed from other columns. Change those instead.", **facts)
            )
        is_number = isinstance(value, Real | np.bool_) and not math.isinf(value)
        if pd.api.types.is_numeric_dtype(row[name]) and not is_number:
            raise ValueError(_("{column} holds numbers, so give it one, not {value}.", **facts))
        if isinstance(row[name].iloc[0], str) and not isinstance(value, str) and pd.notna(value):
            raise ValueError(_("{column} holds text, so give it some, not {value}.", **facts))


def _check_categories(model: Any, row: pd.DataFrame, other: pd.DataFrame, changes: Any) -> None:
    """Refuse a new value that the model never saw. A rare one that is on file may stay."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        inputs_for(model, row, strict=False)
        on_file = {str(warning.message) for warning in caught}
        inputs_for(model, other, strict=False)
    if {str(warning.message) for warning in caught} - on_file:
        inputs_for(model, other)


def _check_against(clients: Any, row: pd.DataFrame, other: pd.DataFrame, changes: Any) -> None:
    if not isinstance(clients, pd.DataFrame) or not set(row) <= set(clients):
        raise ValueError(_("clients must be a DataFrame with the file's columns, as X_train is."))
    for name, value in changes.items():
        seen = clients[name].dropna()
        if pd.isna(value):
            continue
        if not pd.api.types.is_numeric_dtype(seen):
            if value not in set(seen):
                raise _not_among(name, value, seen.unique())
        elif not seen.min() <= value <= seen.max():
            raise ValueError(
                _(
                    "No client has {column} = {value}: it runs from {low} to {high}. The model "
                    "knows nothing beyond that, so stay within it.",
                    column=name,
                    value=value,
                    low=seen.min(),
                    high=seen.max(),
                )
            )
    if stale := stale_columns(clients, row, other):
        raise ValueError(
            _(
                "No such file can exist: it breaks a rule that every client obeys, in the columns "
                "{columns}. Give the formula of each computed column as derived=, and change only "
                "the columns that it is made from.",
                columns=stale,
            )
        )


def added_to_credit_data(row: pd.DataFrame) -> list[str]:
    """The columns that are not the course's, in a file that mostly is."""
    added = [name for name in row if name not in FEATURES]
    return added if len(added) < row.shape[1] - len(added) else []


def _warn_of_added_columns(row: pd.DataFrame, changes: Mapping[str, Any]) -> None:
    if added := [name for name in added_to_credit_data(row) if name not in changes]:
        text = _(
            "These columns were left as they are: {columns}. If they are computed from others, "
            "give their formulas as derived=, or pass clients=X_train to have that checked.",
            columns=added,
        )
        warnings.warn(text, stacklevel=3)


def _not_among(name: str, value: Any, known: Any) -> ValueError:
    return ValueError(
        _(
            "{column} must be one of {known}, not {value}.",
            column=name,
            known=listed(list(known)),
            value=repr(value),
        )
    )
