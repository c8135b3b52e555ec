"""Experiments that test what a set of shares does and does not say."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from coursekit.messages import _
from coursekit.validation import finite, same_length, vector

Predict = Callable[[pd.DataFrame], Any]  # one number for each row


def conditional_worth(
    predict: Predict, X: pd.DataFrame, client: pd.Series, known: Sequence[str]
) -> float:
    """The mean prediction among the rows of X that match `client` on every known feature."""
    columns = list(known)
    similar = X[(X[columns] == client[columns]).all(axis="columns")]
    if similar.empty:
        raise ValueError(
            _(
                "No row matches the client on {columns}, so there is no mean to take. Add rows, "
                "or cut the features into coarser bands.",
                columns=columns,
            )
        )
    return float(np.mean(predict(similar)))


def movement(runs: ArrayLike) -> tuple[float, float]:
    """For shares laid out runs x features: their variances added up, and that of their total.

    The two agree, on average, if the shares move independently. The second is the smaller where
    one feature gains what another loses.
    """
    shares = finite(runs, "runs")
    if shares.ndim != 2:
        raise ValueError(
            _(
                "runs must be a table of runs x features, but has shape {shape}.",
                shape=str(shares.shape),
            )
        )
    return float(shares.var(axis=0).sum()), float(shares.sum(axis=1).var())


def effect(outcome: Predict, X: pd.DataFrame, feature: str, value: float) -> float:
    """How the mean outcome changes when `feature` is set to `value` in every row."""
    return float(
        np.mean(outcome(_with_column(X, feature, lambda column: value))) - np.mean(outcome(X))
    )


def permutation_importance(
    predict: Predict, X: pd.DataFrame, y: ArrayLike, feature: str, order: ArrayLike
) -> float:
    """The rise in mean squared error when row i gets the `feature` of row `order[i]`."""
    target, positions = vector(y, "y"), np.asarray(order)
    same_length(X=X, y=target, order=positions)
    if not np.array_equal(np.sort(positions), np.arange(len(X))):
        raise ValueError(
            _(
                "order must hold each position from 0 to {last} once, not index labels. Draw it "
                "with rng.permutation(len(X)).",
                last=len(X) - 1,
            )
        )
    shuffled = _with_column(X, feature, lambda column: column.to_numpy()[positions])
    before, after = (np.mean((predict(rows) - target) ** 2) for rows in (X, shuffled))
    return float(after - before)


def _with_column(X: pd.DataFrame, feature: str, change: Callable[[pd.Series], Any]) -> pd.DataFrame:
    # A misspelt name would add a column that nothing reads, and seem to have no effect.
    if feature not in X:
        raise ValueError(
            _(
                "X has no column {feature}. Choose among {columns}.",
                feature=repr(feature),
                columns=X.columns,
            )
        )
    changed = X.copy()
    changed[feature] = change(X[feature])
    return changed
