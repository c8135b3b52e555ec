"""Checks on the columns of an audit: 0/1 labels, scores, weights, and rows that belong together."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit.messages import _
from coursekit.validation import Floats, same_length, vector

Flags = NDArray[np.bool_]


def same_rows(**given: Any) -> None:
    """Refuse columns whose rows, paired by position, may not be the same clients.

    A mapping stands for its columns, and a `sample_weight` of None for no column.
    """
    columns: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, Mapping) and value:
            columns |= {f"{name}[{key!r}]": column for key, column in value.items()}
        elif value is not None or name != "sample_weight":
            columns[name] = value
    for name, column in columns.items():
        if isinstance(column, str | set | Mapping) or not isinstance(column, Sized):
            raise TypeError(
                _(
                    "{name} must hold one value per client, as a list, an array or a column of a "
                    "table does, but its type is {type}.",
                    name=name,
                    type=type(column).__name__,
                )
            )
    same_length(**columns)
    indexed = [(n, c.index) for n, c in columns.items() if isinstance(c, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if not index.equals(first):
            raise ValueError(
                _(
                    "{first} and {second} have different indexes, starting [{start}] and "
                    "[{other_start}], so their rows may not be the same clients. Pair them by "
                    "label with {second}.loc[{first}.index], or by position with .to_numpy().",
                    first=first_name,
                    second=name,
                    start=first[:3],
                    other_start=index[:3],
                )
            )


def binary(values: ArrayLike, name: str) -> Flags:
    """0/1 labels as booleans."""
    given = np.asarray(values)
    if given.dtype.kind in "OUS" and (words := {str(v) for v in given.flat if isinstance(v, str)}):
        raise ValueError(
            _(
                "{name} must hold 0 and 1, but holds strings such as {words}. Compare it with the "
                "one that means default, or refused: {name} == ...",
                name=name,
                words=map(repr, sorted(words)[:3]),
            )
        )
    labels = vector(values, name)
    other = labels[(labels != 0) & (labels != 1)]
    if len(other) and ((other > 0) & (other < 1)).all():
        raise ValueError(
            _(
                "{name} must hold 0 and 1 only, but holds {value}. These look like probabilities: "
                "apply a threshold first, as in scores >= 0.25.",
                name=name,
                value=other[0],
            )
        )
    if len(other):
        raise ValueError(
            _(
                "{name} must hold 0 and 1 only, but holds {value}. Recode it so that 1 means "
                "default, or refused.",
                name=name,
                value=other[0],
            )
        )
    return labels == 1


def probabilities(values: ArrayLike, name: str) -> Floats:
    scores = vector(values, name)
    if scores.min() < 0 or scores.max() > 1:
        raise ValueError(
            _(
                "{name} must be probabilities between 0 and 1, but run from {low} to {high}. Give "
                "the probability of default, not log-odds, points or percentages.",
                name=name,
                low=scores.min(),
                high=scores.max(),
            )
        )
    return scores


def at_precision_of(scores: ArrayLike, cuts: ArrayLike) -> Floats:
    """`cuts`, rounded as the scores were: in float32, a score of 0.7 lies just under 0.7."""
    dtype = np.asarray(scores).dtype
    return np.asarray(cuts, dtype if dtype.kind == "f" else np.float64).astype(np.float64)


def client_weights(sample_weight: ArrayLike | None, clients: int) -> Floats:
    """The weights as shares of the largest, since their unit means nothing."""
    if sample_weight is None:
        return np.ones(clients)
    weights = vector(sample_weight, "sample_weight")
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(
            _(
                "sample_weight runs from {low} to {high}. Give weights of 0 or more, not all 0.",
                low=weights.min(),
                high=weights.max(),
            )
        )
    return weights / weights.max()
