"""Exact Shapley values of a tree model."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coursekit.explain import schedule, tables
from coursekit.explain.batches import NO_PAIRS, in_batches
from coursekit.explain.explanation import Explanation
from coursekit.explain.readers import read_model
from coursekit.messages import _
from coursekit.models.columns import Rows, align
from coursekit.validation import Floats

COVER_BLOCK = 128  # rows per walk: few enough for its arrays to stay in the processor's cache
CHUNK = 16384  # rows encoded together; with a background, they also share each leaf's table
TABLE_CHUNK = 65536  # rows that share the making of the tables for shallow trees


def _take(rows: Rows, piece: slice) -> Rows:
    return rows.iloc[piece] if isinstance(rows, pd.DataFrame) else rows[piece]


class TreeExplainer:
    """Explains a fitted tree, forest or boosted model: `TreeExplainer(model)(X)`.

    A feature outside the coalition follows the trees' cover. Given a `background`, it takes its
    value from each of those rows in turn instead (the interventional game).
    """

    def __init__(self, model: Any, background: Any = None) -> None:
        self._ensemble = read_model(model)
        self._names = self._ensemble.feature_names
        classes = np.asarray(getattr(model, "classes_", ()), dtype=object)
        is_binary = classes.shape == (2,) and len(self._ensemble.offset) == 1
        self._positive = classes[1] if is_binary and np.ndim(classes[1]) == 0 else None
        self._batches, base = in_batches(self._ensemble)
        self._background = None if background is None else self._read_background(background)
        for batch in self._batches:
            if self._background is None:
                base[batch.output] += batch.mean_output(batch.fraction)
            else:
                no_rows = self._background[:, :0].copy()
                shares = np.empty((self._ensemble.n_features, 0))
                base[batch.output] += batch.add_background(
                    self._background, no_rows, shares, NO_PAIRS
                )
        self._base = base
        self._edges = sum(len(batch.edges) for batch in self._batches)

    @property
    def base_value(self) -> Any:
        """v of the empty coalition: a float, or one per output."""
        return self._base.copy() if len(self._base) > 1 else float(self._base[0])

    def __call__(self, X: Any) -> Explanation:
        rows, names = align(X, self._names, self._ensemble.n_features)
        values = self._explain(rows, interactions=False)
        if isinstance(rows, pd.DataFrame):
            data = rows.copy()
            data.columns = pd.Index(names)
        else:
            data = pd.DataFrame(rows, columns=names, copy=True)
        size = None if self._background is None else self._background.shape[1]
        scale = self._ensemble.scale
        return Explanation(
            values, self.base_value, names, scale, data, "TreeSHAP", size, self._positive
        )

    def interactions(self, X: Any) -> Floats:
        """Rows x features x features (x outputs), with features in the model's order.

        Each interaction is halved between [i, j] and [j, i]. The diagonal holds what is left of
        the feature's SHAP value, so that a line of the matrix adds up to that value.
        """
        rows = align(X, self._names, self._ensemble.n_features)[0]
        return self._explain(rows, interactions=True)

    def _read_background(self, background: Any) -> Floats:
        rows, names = align(background, self._names, self._ensemble.n_features)
        if len(rows) == 0:
            raise ValueError(_("The background has no rows. Give at least one, or leave it out."))
        if isinstance(rows, pd.DataFrame) and rows.columns.tolist() == names:
            # Even if the model has no names, X must line up with the background.
            self._names = tuple(names)
        # In pieces, since a pipeline's sparse columns take far more room once they are dense.
        columns = schedule.allocate((len(self._ensemble.owner), len(rows)))
        step = max(1, int(schedule.WORKING_BYTES / 32 / len(columns)))
        for start in range(0, len(rows), step):
            columns[:, start : start + step] = self._ensemble.encode(
                _take(rows, slice(start, start + step))
            ).T
        return columns

    def _explain(self, rows: Rows, interactions: bool) -> Floats:
        features, outputs = self._ensemble.n_features, len(self._base)
        shape = (features, features) if interactions else (features,)
        result = schedule.allocate((len(rows), *shape, outputs))
        block = COVER_BLOCK if self._background is None else CHUNK

        def task(piece: slice) -> Iterator[int]:
            table = self._ensemble.encode(_take(rows, piece))
            if not interactions and self._tables_pay(len(table)):
                yield from self._fill_from_tables(result[piece], np.ascontiguousarray(table.T))
                return
            for start in range(0, len(table), block):
                here = slice(start, start + block)
                yield from self._fill(result[piece][here], np.ascontiguousarray(table[here].T))

        most = TABLE_CHUNK if not interactions and self._tables_pay(len(rows)) else CHUNK
        schedule.run(task, len(rows), self._edges, self._bytes_per_row(interactions), most)
        return result if outputs > 1 else result[..., 0]

    def _fill(self, result: Floats, columns: Floats) -> Iterator[int]:
        """Explain one block of rows into its part of the result, yielding the work done."""
        rows, features, outputs = len(result), result.shape[1], result.shape[-1]
        interactions = result.ndim == 4
        for output in range(outputs):
            shares = np.zeros((features, rows))
            pairs = np.zeros((features, features, rows)) if interactions else NO_PAIRS
            for batch in self._batches:
                if batch.output != output:
                    continue
                if self._background is None:
                    batch.add_cover(columns, shares, pairs)
                else:
                    batch.add_background(self._background, columns, shares, pairs)
                yield rows * len(batch.edges)
            if interactions:
                pairs = pairs + pairs.transpose(1, 0, 2)
                pairs /= 2
                pairs[np.diag_indices(features)] = shares - pairs.sum(axis=1)
            result[..., output] = (pairs if interactions else shares).T

    @cached_property
    def _tables(self) -> list[tables.Tables]:
        return [tables.Tables(batch, self._ensemble.n_features) for batch in self._batches]

    def _tables_pay(self, rows: int) -> bool:
        if self._background is not None or rows < tables.FEWEST_ROWS:
            return False
        is_shallow = all(batch.levels - 1 <= tables.SPLITS for batch in self._batches)
        return is_shallow and sum(each.saving(rows) for each in self._tables) > 0

    def _fill_from_tables(self, result: Floats, columns: Floats) -> Iterator[int]:
        rows, features, outputs = result.shape
        for output in range(outputs):
            shares = tables.zeros((self._tables[0].vectors, rows, tables.LANES))
            for each in self._tables:
                if each.batch.output == output:
                    each.add_shares(columns, shares)
                    yield rows * len(each.batch.edges)
            for first, lanes in zip(range(0, features, tables.LANES), shares, strict=True):
                result[:, first : first + tables.LANES, output] = lanes[:, : features - first]

    def _bytes_per_row(self, interactions: bool) -> int:
        """A generous count of the working memory that one row takes."""
        features = self._ensemble.n_features
        levels = max((batch.levels for batch in self._batches), default=0)
        floats = 4 * len(self._ensemble.owner) + 6 * levels + features
        answers = max((len(batch.edges) for batch in self._batches), default=0) // 16  # as bits
        return answers + 8 * (floats + (3 * features**2 if interactions else 0))
