"""An ensemble cut into batches of trees, each ready for the kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import comb

import numpy as np

from coursekit.explain.ensemble import LEAF, Ensemble
from coursekit.explain.kernels.background import MOST_FEATURES_ON_A_PATH, add_background_shares
from coursekit.explain.kernels.cover import add_cover_shares, mean_leaf
from coursekit.explain.kernels.edges import EDGE, Edges, Flags, Integers, list_edges, way_of_one_row
from coursekit.explain.treeshap import gauss_legendre
from coursekit.validation import Floats

EDGES_PER_BATCH = 8192  # a kernel cannot be interrupted, so each call is kept short
NO_PAIRS = np.empty((0, 0, 0))  # in place of `pairs`, where no interactions are wanted

_points_and_weights = cache(gauss_legendre)


@dataclass(frozen=True)
class Batch:
    """A few whole trees, and what their leaves add to one output."""

    output: int
    edges: Edges
    fraction: Floats  # per edge: the part of its parent's cover that goes down it
    value: Floats  # per edge: that of the leaf in which it ends, or 0
    left_categories: Flags
    levels: int  # the greatest depth, plus one for the root
    distinct: int  # the most distinct features on one path

    def add_cover(self, columns: Floats, shares: Floats, pairs: Floats) -> None:
        self._walk(self.fraction, self.value, columns, shares, pairs)

    def add_background(
        self, background: Floats, columns: Floats, shares: Floats, pairs: Floats
    ) -> float:
        """Add to `shares` and `pairs`, and return the mean output on the background."""
        if self.distinct <= MOST_FEATURES_ON_A_PATH:
            return add_background_shares(
                self.edges,
                self.value,
                self.left_categories,
                self.levels,
                _order_chances(self.distinct),
                background,
                columns,
                shares,
                pairs,
            )
        # Slower, but for any depth: against one background row, the game is the cover's game
        # with fractions of 1 along that row's way and 0 elsewhere.
        value, mean = self.value / background.shape[1], 0.0
        for row in range(background.shape[1]):
            way = way_of_one_row(self.edges, self.left_categories, background, row)
            self._walk(way, value, columns, shares, pairs)
            mean += self.mean_output(way) / background.shape[1]
        return mean

    def mean_output(self, fraction: Floats) -> float:
        """The leaves' mean value, when each edge gets `fraction` of what reaches its parent."""
        return mean_leaf(self.edges, fraction, self.value, self.levels)

    def _walk(
        self, fraction: Floats, value: Floats, columns: Floats, shares: Floats, pairs: Floats
    ) -> None:
        points, weights = _points_and_weights(self.distinct)
        add_cover_shares(
            self.edges,
            fraction,
            value,
            self.left_categories,
            self.levels,
            points,
            weights,
            columns,
            shares,
            pairs,
        )


def in_batches(ensemble: Ensemble) -> tuple[list[Batch], Floats]:
    """The batches, and the part of each output that no feature changes."""
    batches, constant = [], ensemble.offset.astype(np.float64)
    left_categories = np.ascontiguousarray(ensemble.left_categories)
    for first in np.unique(ensemble.first_output).tolist():
        roots = ensemble.roots[ensemble.first_output == first]
        lone_leaves = roots[ensemble.left[roots] == LEAF]
        constant[first : first + ensemble.value.shape[1]] += ensemble.value[lone_leaves].sum(axis=0)
        for edges in _edge_lists(ensemble, roots):
            fraction = edges["fraction"].copy()
            levels, distinct = int(edges["depth"].max()) + 1, int(edges["distinct"].max())
            for k, values in enumerate(ensemble.value[edges["node"]].T):
                value = np.where(edges["is_leaf"], values, 0.0)
                batches.append(
                    Batch(first + k, edges, fraction, value, left_categories, levels, distinct)
                )
    return batches, constant


def _edge_lists(ensemble: Ensemble, roots: Integers) -> Iterator[Edges]:
    edges = np.empty(len(ensemble.left), EDGE)
    e = ensemble
    nodes = (
        e.left,
        e.right,
        e.feature,
        e.owner,
        e.threshold,
        e.missing_left,
        e.category_row,
        e.cover,
    )
    # One memory layout for every library, so that one compiled kernel serves them all.
    edges = edges[: list_edges(edges, roots, *map(np.ascontiguousarray, nodes))]
    tree_starts = np.flatnonzero((edges["depth"] == 1) & edges["is_left"])
    _, firsts = np.unique(tree_starts // EDGES_PER_BATCH, return_index=True)
    yield from filter(len, np.split(edges, tree_starts[firsts]))


@cache
def _order_chances(most: int) -> Floats:
    """At [n, b], the chance that a player arrives after n given players and before b others."""
    counts = range(most + 1)
    return np.array([[1 / ((n + b + 1) * comb(n + b, n)) for b in counts] for n in counts])
