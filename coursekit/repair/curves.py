"""What a model says of each client as one feature moves and the others stay."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import pandas as pd

from coursekit.messages import _
from coursekit.validation import same_length, vector


def individual_curves(
    predict: Callable[[pd.DataFrame], Any],
    X: pd.DataFrame,
    feature: Hashable,
    values: Iterable[float],
) -> pd.DataFrame:
    """A row per client and a column per value. Their `.mean()` is the partial dependence."""
    if not isinstance(X, pd.DataFrame):
        raise TypeError(_("X must be a DataFrame, with a row for each client."))
    # A misspelt name would add a column that nothing reads, and give flat curves.
    if feature not in X:
        raise ValueError(
            _(
                "X has no column {feature}. Choose among {columns}.",
                feature=repr(feature),
                columns=X.columns,
            )
        )
    grid = list(values)
    vector(grid, "values")
    changed, columns = X.copy(), {}
    for value in sorted(set(grid)):
        changed[feature] = value
        columns[value] = vector(predict(changed), "predict(X)").copy()
        same_length(X=X, predictions=columns[value])
    return pd.DataFrame(columns, X.index).rename_axis(columns=feature)
