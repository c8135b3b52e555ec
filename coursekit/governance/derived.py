"""Finds the columns that an altered file has left out of step with those they are made from.

Nobody told us the formulas. So we look for rules that every client of a table obeys, and that the
altered file breaks. A formula of a kind that is not tried here goes unnoticed.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coursekit.validation import Floats

MOST_CLIENTS = 5000
FIRST_LOOK = 200  # clients on whom a rule is tried before it is tried on all
LEAST_EVIDENCE = 20  # clients who could have broken a rule, and did not
ROUNDING = 1e-6
OPERATIONS: list[Any] = [
    np.add,
    np.subtract,
    np.multiply,
    np.divide,
    lambda a, b: a / (np.abs(b) + 1),
]
SUMMARIES: list[Any] = [
    *(np.fmax.reduce, np.fmin.reduce, np.nansum, np.std),
    *(lambda x, axis, n=n: np.sum(x > n, axis) for n in (0, 1)),
]


def stale_columns(clients: pd.DataFrame, row: pd.DataFrame, other: pd.DataFrame) -> list[Any]:
    """The columns of `other`, an altered `row`, that no longer follow from the rest."""
    clients = clients.sample(min(len(clients), MOST_CLIENTS), random_state=0)
    # In every table below, the last two rows are the file as it is and as it was altered.
    table = pd.concat([clients[row.columns], row, other[row.columns]], ignore_index=True)
    numbers = table.infer_objects().select_dtypes(["number", "bool"]).astype(float)
    with np.errstate(all="ignore"):
        stale = {*_by_lookup(table), *_by_sum(numbers), *_by_order(numbers)}
    return [name for name in row if name in stale]


def numbered_series(names: Any) -> list[list[Any]]:
    """The columns whose names differ only in their digits, as those of several months do."""
    series: dict[str, list[Any]] = {}
    for name in names:
        series.setdefault(re.sub(r"\d+", "", str(name)), []).append(name)
    return [each for each in series.values() if len(each) > 1]


def _by_lookup(table: pd.DataFrame) -> Iterator[Any]:
    """Each value of one column always comes with the same value of another: a town, its region."""
    codes = table.apply(lambda column: pd.factorize(column, use_na_sentinel=False)[0])
    known, tried = codes[:-1], codes.iloc[-1]
    for source in codes:
        alike = known[known[source] == tried[source]]
        repeated = known[known[source].duplicated()]
        for name in codes.columns[(alike != tried).all() & (len(alike) > 0)]:
            is_rule = known.groupby(source)[name].nunique().max() == 1
            if is_rule and _varies(repeated[name].to_numpy()):
                yield name


def _by_sum(numbers: pd.DataFrame) -> Iterator[Any]:
    """Some columns always add up: a total and its parts, or the dummies of one category."""
    numbers = numbers.loc[:, np.isfinite(numbers).all() & (numbers[:-1].nunique() > 1)]
    if numbers.empty or len(numbers) < LEAST_EVIDENCE + numbers.shape[1]:
        return
    scaled = ((numbers - numbers[:-1].mean()) / numbers[:-1].std()).to_numpy()
    _scores, spread, axes = np.linalg.svd(scaled[:-1], full_matrices=False)
    flat = axes[spread < ROUNDING * spread[0]]  # the directions in which no client differs
    off = np.abs(scaled[-1] @ flat.T @ flat) > 100 * ROUNDING
    involved = [n for n in numbers.columns[off] if _varies(numbers[n].to_numpy())]
    if len(involved) > 1:
        yield involved[-1]  # a sum cannot tell which is the total, but that is usually added last


def _by_order(numbers: pd.DataFrame) -> Iterator[Any]:
    """One column rises, or falls, with a term made of others.

    That covers the term itself, and also its logarithm, its bands, or a flag for its being high.
    """
    columns = numbers.to_numpy()
    rises, falls = _moves(columns, ROUNDING)
    has_changed = ~np.isclose(columns[-2], columns[-1], rtol=ROUNDING, atol=0, equal_nan=True)
    for terms, sources in _terms(numbers):
        # Counts, for each term and column, the steps from a client to the next that go against.
        does_not_fall, does_not_rise = _moves(terms, None)
        with_it = does_not_fall.T @ falls + does_not_rise.T @ rises
        against_it = does_not_fall.T @ rises + does_not_rise.T @ falls
        matters = (terms[-2] != terms[-1])[:, None] | has_changed
        for sign, broken in [(1, with_it), (-1, against_it)]:
            for term, column in np.argwhere((broken == 0) & matters):
                name = numbers.columns[column]
                if name not in sources[term] and _breaks(terms[:, term], sign * columns[:, column]):
                    yield name


def _moves(values: Floats, rounding: float | None) -> tuple[Floats, Floats]:
    """Where the first clients' values go up and down. Without `rounding`, a tie is both."""
    first = values[:-1][:FIRST_LOOK]
    steps, slack = np.diff(first, axis=0), (rounding or 0) * np.abs(first[1:])
    up, down = (steps > slack, steps < -slack) if rounding else (steps >= 0, steps <= 0)
    return up.astype(np.float32), down.astype(np.float32)


def _breaks(term: Floats, column: Floats) -> bool:
    """Whether the column rises with the term for every client, but not in the altered file."""
    known = np.isfinite(term) & np.isfinite(column)
    if not known[-1]:
        return False
    x, y, slack = term[:-1][known[:-1]], column[:-1][known[:-1]], ROUNDING * abs(column[-1])
    too_low = (y[x <= term[-1]] > column[-1] + slack).any()
    too_high = (y[x >= term[-1]] < column[-1] - slack).any()
    if not (too_low or too_high):
        return False
    y = y[np.lexsort((-y, x))]  # within a tie, any difference then shows as a fall
    return _varies(y) and bool((np.diff(y) >= -ROUNDING * np.abs(y[1:])).all())


def _varies(values: Any) -> bool:
    return len(values) - np.unique(values, return_counts=True)[1].max(initial=0) >= LEAST_EVIDENCE


def _terms(numbers: pd.DataFrame) -> Iterator[tuple[Floats, list[set[Any]]]]:
    """Batches of terms, clients x terms, with the columns that each is made from."""
    yield numbers.to_numpy(), [{name} for name in numbers]
    amounts = numbers.loc[:, numbers.nunique() > 2]
    for family in _families(amounts.columns):
        values = amounts[family].to_numpy()
        terms = np.column_stack([summary(values, axis=1) for summary in SUMMARIES])
        yield terms, [set(family)] * len(SUMMARIES)
    operands = [[name] for name in amounts] + numbered_series(amounts.columns)
    totals = np.array([amounts[names].sum(axis=1, min_count=1) for names in operands]).T
    for position, names in enumerate(operands):
        sources = [{*names, *others} for others in operands]
        for operation in OPERATIONS:
            yield operation(totals[:, [position]], totals), sources


def _families(names: pd.Index) -> list[list[Any]]:
    """The sets of columns that someone might summarise, to judge by their names."""
    found = [each[:n] for each in numbered_series(names) for n in range(2, len(each) + 1)]
    for end in (0, -1):
        by_word: dict[str, list[Any]] = {}
        for name in names:
            by_word.setdefault(re.split(r"[\W_]+", str(name))[end], []).append(name)
        for each in by_word.values():
            # A summary often has the name of its family: delay_max, beside delay_may.
            found += [each, *([name for name in each if name != out] for out in each)]
    return [list(each) for each in dict.fromkeys(map(tuple, found)) if len(each) > 1]
