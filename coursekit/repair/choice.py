"""Choosing among candidates that each have a cost: models, or a client's plans."""

import numpy as np
from numpy.typing import ArrayLike

from coursekit.fairness.columns import Flags, binary, same_rows
from coursekit.validation import vector


def frontier(costs: ArrayLike, gaps: ArrayLike) -> Flags:
    """For each candidate: does no other beat it? A gap counts by its size, whatever its sign.

    One beats another if it is no worse on both counts, and better on at least one.
    """
    same_rows(costs=costs, gaps=gaps)
    points = np.column_stack([vector(costs, "costs"), np.abs(vector(gaps, "gaps"))])
    return np.array(
        [not ((points <= p).all(axis=1) & (points < p).any(axis=1)).any() for p in points]
    )


def cheapest(costs: ArrayLike, allowed: ArrayLike) -> int | None:
    """The position of the cheapest allowed candidate, the first of equals; None if none is."""
    same_rows(costs=costs, allowed=allowed)
    prices, positions = vector(costs, "costs"), np.flatnonzero(binary(allowed, "allowed"))
    return int(positions[prices[positions].argmin()]) if len(positions) else None
