"""KernelSHAP (Lundberg and Lee 2017): Shapley values of any model, as a weighted regression."""

from collections.abc import Callable
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

from coursekit.explain.explanation import Explanation
from coursekit.messages import _
from coursekit.models.columns import Rows, align
from coursekit.validation import Floats, count

Coalitions = NDArray[np.bool_]  # a row per coalition, True for each feature in it

CELLS_PER_CALL = 1_000_000  # the largest table handed to `predict`
MOST_CELLS = 25_000_000  # coalitions x features: the size of the regression


def kernel_shap(
    predict: Callable[[Any], Any],
    X: Any,
    background: Any,
    seed: int = 0,
    *,
    n_coalitions: int = 2048,
    scale: str = "model output",
) -> Explanation:
    """Explain `predict` on the rows of X, against every row of `background`.

    v(S) is the mean prediction when the features outside S take the background's values. The
    result is exact if `n_coalitions` covers all the coalitions (11 features, by default), and an
    estimate otherwise. Either way, a row's shares add up to its prediction minus the base value.
    """
    if not callable(predict):
        raise TypeError(
            _(
                "predict must be a function, such as model.predict, not a {kind}.",
                kind=type(predict).__name__,
            )
        )
    rows, others, names = _same_columns(X, background)
    coalitions, weights = _choose(len(names), n_coalitions, np.random.default_rng(seed))
    regress = _regression(coalitions, weights)
    base = _outputs(predict, others).mean(axis=0)
    values = np.empty((len(rows), len(names), len(base)))
    everyone = np.ones((1, len(names)), dtype=bool)
    for i in tqdm(range(len(rows)), desc="KernelSHAP", unit=_("row"), delay=5, leave=False):
        v = _game(predict, rows[i : i + 1], others, np.vstack([coalitions, everyone]))
        values[i] = regress(v[:-1] - base, v[-1] - base)
    data = pd.DataFrame(rows).set_axis(names, axis=1).copy()
    if len(base) == 1:
        values, base = values[..., 0], base[0]
    return Explanation(values, base, names, scale, data, "KernelSHAP", len(others))


def _same_columns(X: Any, background: Any) -> tuple[Rows, Rows, list[str]]:
    """X in the background's columns. If either is a DataFrame, both become one."""
    others, names = align(background, None, None)
    if others.size == 0:
        raise ValueError(_("The background is empty. Give it at least one row."))
    is_named = isinstance(others, pd.DataFrame) and not isinstance(others.columns, pd.RangeIndex)
    rows, names = align(X, names if is_named else None, len(names))
    frames = [each for each in (others, rows) if isinstance(each, pd.DataFrame)]
    if not frames:
        return rows, others, names
    rows, others = (
        pd.DataFrame(each).set_axis(frames[0].columns, axis=1) for each in (rows, others)
    )
    for name, dtype in others.dtypes.items():
        if dtype == "category":  # a model may read the codes, so both sides must share them
            unseen = pd.Index(rows[name].dropna().tolist()).difference(dtype.categories)
            others[name] = others[name].cat.add_categories(unseen)
            rows[name] = rows[name].astype(object).astype(others[name].dtype)
    return rows, others, names


def _choose(n: int, budget: int, rng: np.random.Generator) -> tuple[Coalitions, Floats]:
    """Coalitions, neither empty nor full, and their weights in the regression.

    The kernel gives size k a total weight of 1 / (k (n - k)). The heaviest sizes are listed in
    full while their part of the budget allows; the others are sampled, each with its complement.
    """
    budget = min(count(budget, "n_coalitions", least=min(2 * n, 2**n - 2)), 2**n - 2)
    if budget * n > MOST_CELLS:
        raise ValueError(
            _(
                "{budget:,} coalitions of {n} features are too many to hold: the limit is "
                "{most:,}. Lower n_coalitions.",
                budget=budget,
                n=n,
                most=MOST_CELLS // n,
            )
        )
    # A coalition and its complement weigh the same, so sizes k and n - k are taken together.
    mass = {k: (1 if 2 * k == n else 2) / (k * (n - k)) for k in range(1, n // 2 + 1)}
    blocks, weights = [np.zeros((0, n), dtype=bool)], [np.zeros(0)]
    lists_all = budget == 2**n - 2
    for k in list(mass):
        number = comb(n, k) * (1 if 2 * k == n else 2)
        # Single features are always listed: without them the regression may have no one answer.
        if not (lists_all or k == 1 or number <= budget * mass[k] / sum(mass.values())):
            break
        block = np.zeros((comb(n, k), n), dtype=bool)
        np.put_along_axis(block, np.array(list(combinations(range(n), k))), True, axis=1)
        blocks.append(block if 2 * k == n else np.vstack([block, ~block]))
        weights.append(np.full(number, mass.pop(k) / number))
        budget -= number
    if mass and (pairs := budget // 2):
        left = sum(mass.values())
        sizes = rng.choice(list(mass), pairs, p=np.array(list(mass.values())) / left)
        block = rng.permuted(np.arange(n) < sizes[:, None], axis=1)
        blocks.append(np.vstack([block, ~block]))
        weights.append(np.full(2 * pairs, left / (2 * pairs)))
    return np.vstack(blocks), np.concatenate(weights)


def _regression(coalitions: Coalitions, weights: Floats) -> Callable[[Floats, Floats], Floats]:
    """Weighted least squares of the gains v(S) - v(none), with shares that sum to the total gain.

    The constraint is met by substitution: the last share is the total minus the others.
    """
    has_last = coalitions[:, -1:].astype(np.float64)
    design = coalitions[:, :-1] - has_last
    weighted = design.T * weights
    projection = np.linalg.solve(weighted @ design, weighted)

    def regress(gains: Floats, total: Floats) -> Floats:
        shares = projection @ (gains - has_last * total)
        return np.vstack([shares, total - shares.sum(axis=0)])

    return regress


def _game(predict: Callable[[Any], Any], row: Rows, others: Rows, coalitions: Coalitions) -> Floats:
    """v(S) for one row: coalitions x outputs."""
    pool = pd.concat([others, row]) if isinstance(row, pd.DataFrame) else np.vstack([others, row])
    step = max(1, CELLS_PER_CALL // others.size)
    means = []
    for start in range(0, len(coalitions), step):
        batch = coalitions[start : start + step]
        # For each cell, the row of the pool that fills it. The explained row is the pool's last.
        source = np.where(batch[:, None, :], len(others), np.arange(len(others))[:, None])
        outputs = _outputs(predict, _gather(pool, source.reshape(-1, batch.shape[1])))
        means.append(outputs.reshape(len(batch), len(others), -1).mean(axis=1))
    return np.vstack(means)


def _gather(pool: Rows, source: NDArray[np.int64]) -> Rows:
    if isinstance(pool, np.ndarray):
        return np.take_along_axis(pool, source, axis=0)
    return pd.DataFrame({name: pool[name].array[source[:, j]] for j, name in enumerate(pool)})


def _outputs(predict: Callable[[Any], Any], rows: Rows) -> Floats:
    """Rows x outputs."""
    outputs = np.asarray(predict(rows.copy()))
    if outputs.ndim not in (1, 2) or len(outputs) != len(rows):
        raise ValueError(
            _(
                "predict returned shape {shape} for a table of shape {table}. It must return one "
                "number per row, or one row of numbers.",
                shape=str(outputs.shape),
                table=str(rows.shape),
            )
        )
    if outputs.dtype.kind not in "biuf" or not np.isfinite(outputs).all():
        raise ValueError(
            _(
                "predict must return finite numbers, but returned labels, NaN or infinity. For a "
                "classifier, explain its probabilities or its margin."
            )
        )
    return outputs.astype(np.float64).reshape(len(rows), -1)
