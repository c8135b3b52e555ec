"""The cover's game for shallow trees and many rows: work out each case once, then look it up.

A leaf's shares (`treeshap.leaf_shares`) depend on a row only through its answers to the splits on
the leaf's path. So the leaves are cut into parts whose paths hold at most 8 splits in all. The
usual kernel explains the 256 ways of answering those, and a row then adds one line of that table.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coursekit.explain.batches import NO_PAIRS, Batch
from coursekit.explain.kernels.edges import Edges, Flags, Integers, goes_left
from coursekit.explain.kernels.jit import LANES, add_vectors, aligned, inlined, kernel, vectorise
from coursekit.validation import Floats

SPLITS, LINES = 8, 2**8  # of a part, and of its table
TABLES = 8  # added together before a row's shares are stored; they stay in the processor's cache
FEWEST_ROWS = 16 * LINES  # below this, making the tables costs about all that they save
# Made-up rows, one per line, with a column per split: bit k of the line's number, 1 for "right".
ANSWERS = (np.arange(LINES) >> np.arange(SPLITS)[:, None] & 1).astype(np.float64)
QUESTION = ["column", "threshold", "missing_left", "category_row"]  # what a split asks of a row

Byte = np.uint8
Bytes = NDArray[np.uint8]


class Tables:
    """One batch of trees, cut into parts."""

    def __init__(self, batch: Batch, features: int) -> None:
        self.batch, self.vectors = batch, -(-features // LANES)
        self.splits, right_edge, part_of_leaf = cut(batch.edges)

        # Many splits ask the same question, which a row then answers only once.
        splits = batch.edges[batch.edges["is_left"]]
        asked = pd.DataFrame(splits[QUESTION]).groupby(QUESTION, dropna=False).ngroup().to_numpy()
        self._questions = splits[np.unique(asked, return_index=True)[1]]
        # A table ignores the bits that its part leaves unused, so any question can fill them.
        self._asked = asked[np.cumsum(batch.edges["is_left"])[self.splits] - 1]

        # Each part as small trees of its own: both edges of its splits, still depth first.
        part, bit = np.nonzero(self.splits >= 0)
        edge = np.append(self.splits[part, bit], right_edge[self.splits[part, bit]])
        order = np.lexsort((edge, np.tile(part, 2)))
        edge, part, bit = edge[order], np.tile(part, 2)[order], np.tile(bit, 2)[order]
        edges = batch.edges[edge]
        edges["column"], edges["threshold"], edges["category_row"] = bit, 0.5, -1
        # What lies outside the part counts as a leaf worth 0.
        edges["is_leaf"] |= (self.splits[part] != edge[:, None] + 1).all(axis=1)
        self._value = np.where(part_of_leaf[edge] == part, batch.value[edge], 0.0)
        # A feature gets a place of its own in each table, so that one walk fills them all.
        vector, lane = np.divmod(edges["feature"], LANES)
        edges["feature"] = (vector * TABLES + part % TABLES) * LANES + lane
        self._edges = edges
        self._bounds = np.searchsorted(part, np.arange(0, len(self.splits) + 1, TABLES))

    def saving(self, rows: int) -> float:
        """Roughly the work spared, in the walk's own unit: one row, split and point.

        The factors are estimates, so a near tie goes to the walk.
        """
        points = (self.batch.distinct + 1) // 2
        walking = rows * len(self.batch.edges) / 2 * points
        making = LINES * (len(self._edges) / 2 * points + len(self.splits) * 20 * self.vectors)
        return 0.85 * walking - making - rows * len(self.splits) * (0.5 + self.vectors)

    def add_shares(self, columns: Floats, shares: Floats) -> None:
        """Add to `shares[vector, row, lane]`, where feature = vector x LANES + lane."""
        tables = zeros((self.vectors, TABLES, LINES, LANES))
        answers = answer(self._questions, self.batch.left_categories, columns)
        for number, asked in enumerate(self._asked.reshape(-1, TABLES, SPLITS)):
            own = slice(self._bounds[number], self._bounds[number + 1])
            edges = self._edges[own]
            parts = replace(
                self.batch, edges=edges, fraction=edges["fraction"].copy(), value=self._value[own]
            )
            by_feature = np.zeros((self.vectors * TABLES * LANES, LINES))
            parts.add_cover(ANSWERS, by_feature, NO_PAIRS)
            tables[:] = by_feature.reshape(-1, TABLES, LANES, LINES).swapaxes(2, 3)
            look_up(asked, answers, tables, shares)


def zeros(shape: tuple[int, ...]) -> Floats:
    array = aligned(int(np.prod(shape))).reshape(shape)
    array[:] = 0
    return array


@kernel
def cut(edges: Edges) -> tuple[Integers, Integers, Integers]:
    """Give each leaf to the current part, or to a new one if its path no longer fits there.

    A split goes by the number of its left edge. Returns each part's splits, padded with -1 and to
    a multiple of TABLES parts; each split's right edge; and the part of each edge into a leaf.
    """
    splits = np.full((len(edges) + TABLES, SPLITS), -1)
    right_edge, part_of_leaf = np.full(len(edges), -1), np.full(len(edges), -1)
    last_part = np.full(len(edges), -1)  # the last one to have taken each split
    path = np.full(SPLITS + 1, -1)  # the split at each depth
    part = size = 0
    for e in range(len(edges)):
        depth = edges[e]["depth"]
        if edges[e]["is_left"]:
            path[depth] = e
        else:
            right_edge[path[depth]] = e
        if not edges[e]["is_leaf"]:
            continue
        new = 0
        for split in path[1 : depth + 1]:
            new += last_part[split] != part
        if size + new > SPLITS:
            part, size = part + 1, 0
        for split in path[1 : depth + 1]:
            if last_part[split] != part:
                splits[part, size], last_part[split] = split, part
                size += 1
        part_of_leaf[e] = part
    return splits[: (part // TABLES + 1) * TABLES].copy(), right_edge, part_of_leaf


@kernel
def answer(questions: Edges, left_categories: Flags, columns: Floats) -> Bytes:
    """Bit k of `answers[j, row]` is set if the row goes right at question 8 j + k."""
    answers = np.zeros((len(questions) // 8 + 1, columns.shape[1]), np.uint8)
    for q in range(len(questions)):
        _answer(questions[q], left_categories, columns, answers[q // 8], np.uint8(1 << q % 8))
    return answers


@inlined
def _answer(edge: np.void, left_categories: Flags, columns: Floats, into: Bytes, bit: Byte) -> None:
    vectorise()
    for row in range(len(into)):
        into[row] |= np.uint8(0) if goes_left(edge, left_categories, columns, row) else bit


@kernel
def look_up(asked: Integers, answers: Bytes, tables: Floats, shares: Floats) -> None:
    lines = np.zeros((TABLES, answers.shape[1]), np.uint8)
    for table in range(TABLES):
        for k in range(SPLITS):
            q = asked[table, k]
            _copy_bit(answers[q // 8], np.uint8(1 << q % 8), lines[table], np.uint8(1 << k))
    for vector in range(len(shares)):
        _add_lines(shares[vector], tables[vector], lines)


@inlined
def _copy_bit(source: Bytes, source_bit: Byte, into: Bytes, bit: Byte) -> None:
    vectorise()
    for row in range(len(into)):
        into[row] |= bit if source[row] & source_bit else np.uint8(0)


@inlined
def _add_lines(shares: Floats, tables: Floats, lines: Bytes) -> None:
    for row in range(len(shares)):
        at = (
            lines[0, row] + 0 * LINES,
            lines[1, row] + 1 * LINES,
            lines[2, row] + 2 * LINES,
            lines[3, row] + 3 * LINES,
            lines[4, row] + 4 * LINES,
            lines[5, row] + 5 * LINES,
            lines[6, row] + 6 * LINES,
            lines[7, row] + 7 * LINES,
        )
        add_vectors(shares, row, tables, at)  # type: ignore[call-arg]  # numba fills the first
