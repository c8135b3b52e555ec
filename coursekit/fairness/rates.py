"""Each group's confusion table, and the five rates that are read from it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit.fairness.columns import Flags, binary, client_weights, same_rows
from coursekit.fairness.groups import as_groups, group_index
from coursekit.fairness.intervals import Rate
from coursekit.validation import Floats, vector

RATES = ("base_rate", "refusal_rate", "tpr", "fpr", "ppv")
CELLS = ("tp", "fn", "fp", "tn")


@dataclass(frozen=True)
class Decisions:
    """The checked columns of an audit, with an entry per client."""

    defaulted: Flags
    refused: Flags
    groups: pd.Categorical
    weights: Floats

    @classmethod
    def of(cls, y_true: Any, y_pred: Any, groups: Any, sample_weight: Any) -> "Decisions":
        same_rows(y_true=y_true, y_pred=y_pred, groups=groups, sample_weight=sample_weight)
        defaulted, refused = binary(y_true, "y_true"), binary(y_pred, "y_pred")
        weights = client_weights(sample_weight, len(refused))
        return cls(defaulted, refused, as_groups(groups), weights)

    @property
    def cells(self) -> NDArray[np.int64]:
        """Each client's cell of the confusion table, as a position in `CELLS`."""
        return 2 * ~self.defaulted + ~self.refused

    def totals(self, values: ArrayLike) -> NDArray[Any]:
        """The sum of the clients' values in each cell of each group: groups x cells."""
        places = len(CELLS) * self.groups.codes.astype(np.int64) + self.cells
        size = len(CELLS) * len(self.groups.categories)
        return np.bincount(places, values, size).reshape(-1, len(CELLS))

    def rates(self) -> dict[Hashable, dict[str, Rate]]:
        terms = self.weights > 0, self.weights, self.weights**2
        tables = [self.totals(term).tolist() for term in terms]
        measured = {}
        for group, *rows in zip(self.groups.categories.tolist(), *tables, strict=True):
            clients, weights, squares = (fractions(*cells) for cells in rows)
            measured[group] = {r: Rate.of(clients[r], weights[r], squares[r]) for r in RATES}
        return measured


def fractions(tp: Any, fn: Any, fp: Any, tn: Any) -> dict[str, tuple[Any, Any]]:
    """Each rate as (k, n): k clients out of which n."""
    everyone = tp + fn + fp + tn
    return {
        "base_rate": (tp + fn, everyone),
        "refusal_rate": (tp + fp, everyone),
        "tpr": (tp, tp + fn),
        "fpr": (fp, fp + tn),
        "ppv": (tp, tp + fp),
    }


def confusion_counts(
    y_true: ArrayLike, y_pred: ArrayLike, groups: Any, *, sample_weight: ArrayLike | None = None
) -> pd.DataFrame:
    """A row per group: tp, fn, fp, tn. A false positive is a good client who is refused.

    `groups` is one column, or a table or a mapping of columns to cross. Clients without a group
    form the group "(missing)", and a category or a crossing that has no client keeps its row.
    With weights, a cell holds their sum.
    """
    decisions = Decisions.of(y_true, y_pred, groups, sample_weight)
    if sample_weight is None:
        totals = decisions.totals(decisions.weights).astype(np.int64)
    else:
        totals = decisions.totals(vector(sample_weight, "sample_weight"))
    return pd.DataFrame(totals, group_index(decisions.groups), list(CELLS))


def group_rates(
    y_true: ArrayLike, y_pred: ArrayLike, groups: Any, *, sample_weight: ArrayLike | None = None
) -> pd.DataFrame:
    """A row per group: n, base_rate, refusal_rate, tpr, fpr, ppv. An undefined rate is NaN."""
    decisions = Decisions.of(y_true, y_pred, groups, sample_weight)
    rows = [
        {"n": rates["base_rate"].n} | {name: rate.value for name, rate in rates.items()}
        for rates in decisions.rates().values()
    ]
    return pd.DataFrame(rows, index=group_index(decisions.groups))


def rate_intervals(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: Any,
    *,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """A row per (group, rate): k clients out of n, the rate's `value`, and Wilson's low and high.

    Weights add the column `effective_n`: how many clients without weights would say as much.
    """
    rows = [
        (group, name, rate.k, rate.n, rate.value, *rate.interval(confidence), rate.effective_n)
        for group, rates in Decisions.of(y_true, y_pred, groups, sample_weight).rates().items()
        for name, rate in rates.items()
    ]
    columns = ["group", "rate", "k", "n", "value", "low", "high", "effective_n"]
    table = by_group(rows, columns, confidence=confidence)
    return table.drop(columns="effective_n") if sample_weight is None else table


def by_group(rows: list[tuple[Any, ...]], columns: list[str], **attrs: Any) -> pd.DataFrame:
    """A table indexed by its first two columns, in the order of `rows`."""
    table = pd.DataFrame(rows, columns=columns)
    # Levels numbered in order of appearance: `set_index` would sort them, and `.loc` would warn.
    codes, levels = zip(*(pd.factorize(table.pop(name)) for name in columns[:2]), strict=True)
    table.index = pd.MultiIndex(levels, codes, names=columns[:2])
    table.attrs = attrs
    return table
