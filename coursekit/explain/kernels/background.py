"""TreeSHAP for the game in which unknown features take their values from background rows.

This is `treeshap.leaf_shares` with every z either 0 or 1, which turns its integral into a fraction.

Mix a row with one background row. The mixture reaches a leaf only if it takes `from_row` the
features whose conditions the background row fails, and `from_other` those whose conditions the row
fails. So a leaf's shares depend only on which features each side fails. Rows that answer the path's
splits alike form a group, and the work is done once per pair of groups: the cost grows with rows +
background, not with their product.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coursekit.explain.kernels.edges import Edges, Flags, Integers, goes_left
from coursekit.explain.kernels.jit import inlined, kernel, vectorise
from coursekit.validation import Floats

MOST_FEATURES_ON_A_PATH = 63  # one bit each in a signed 64-bit integer


class Groups(NamedTuple):
    """The groups of a table's rows at each depth of the current path."""

    number: Integers  # [depth]
    of_row: NDArray[np.uint32]  # [depth, row]
    # The rest are indexed [depth, group].
    size: Integers
    parent: Integers  # its group one level up
    went_left: Flags
    failed: Integers  # the features on which it leaves the path, as one bit per slot
    failures: Integers  # how many those are


@kernel
def one_group(levels: int, rows: int) -> Groups:
    """Above the root, all the rows are alike."""
    shape = (levels, rows + 1)
    groups = Groups(
        np.zeros(levels, np.int64),
        np.zeros(shape, np.uint32),
        np.zeros(shape, np.int64),
        np.zeros(shape, np.int64),
        np.zeros(shape, np.bool_),
        np.zeros(shape, np.int64),
        np.zeros(shape, np.int64),
    )
    groups.number[0] = 1
    return groups


@inlined
def split_groups(
    group: NDArray[np.uint32],
    edge: np.void,
    left_categories: Flags,
    columns: Floats,
    half: NDArray[np.uint32],
) -> None:
    """Group g becomes the halves 2g, which goes right, and 2g + 1, which goes left."""
    vectorise()
    for row in range(columns.shape[1]):
        half[row] = 2 * group[row] + goes_left(edge, left_categories, columns, row)


@kernel
def descend(
    groups: Groups, edge: np.void, left_categories: Flags, columns: Floats, count: bool
) -> None:
    """Bring the groups down one edge. Counting is slow: without `count`, every size is 1."""
    number, of_row, size, parent, went_left, failed, failures = groups
    depth, rows = edge["depth"], columns.shape[1]
    if edge["is_left"]:  # the right edge of the same split will reuse these groups
        half_sizes = np.zeros(2 * number[depth - 1], np.int64)  # each group splits in two
        split_groups(of_row[depth - 1], edge, left_categories, columns, of_row[depth])
        for row in range(rows):
            own = of_row[depth, row]
            half_sizes[own] = half_sizes[own] + 1 if count else 1
        renumbered = np.empty(len(half_sizes), np.uint32)  # without the empty halves
        group = 0
        for half in range(len(half_sizes)):
            renumbered[half] = group
            size[depth, group] = half_sizes[half]
            parent[depth, group], went_left[depth, group] = half >> 1, half & 1
            group += half_sizes[half] > 0
        number[depth] = group
        for row in range(rows if group < len(half_sizes) else 0):
            of_row[depth, row] = renumbered[of_row[depth, row]]
    for group in range(number[depth]):
        before = failed[depth - 1, parent[depth, group]]
        after = before | np.int64(went_left[depth, group] != edge["is_left"]) << edge["slot"]
        failed[depth, group] = after
        failures[depth, group] = failures[depth - 1, parent[depth, group]] + (after != before)


@inlined
def tabulate_leaf(
    rows: Groups, background: Groups, edge: np.void, value: float, chance: Floats, table: Floats
) -> None:
    """Add a leaf's shares to `table[0, slot, group]`, and if the table has more lines, the
    interaction of two slots to `table[1 + the lower one, slot, group]`."""
    depth = edge["depth"]
    for group in range(rows.number[depth]):
        from_other, b = rows.failed[depth, group], rows.failures[depth, group]
        for other in range(background.number[depth]):
            from_row, n = background.failed[depth, other], background.failures[depth, other]
            if from_row & from_other:  # both fail on one feature: no mixture reaches the leaf
                continue
            worth = value * background.size[depth, other]
            # A feature from the row gains the leaf if it is the last of those to arrive, and comes
            # before all the others. One of the others loses the leaf if it is the first of them,
            # and comes after all those from the row.
            gain, loss = worth * chance[n - 1, b], worth * chance[n, b - 1]
            for slot in range(edge["distinct"]):
                table[0, slot, group] += gain * (from_row >> slot & 1) - loss * (
                    from_other >> slot & 1
                )
            for slot in range(edge["distinct"] if len(table) > 1 else 0):
                for lower in range(slot if (from_row | from_other) >> slot & 1 else 0):
                    if (from_row | from_other) >> lower & 1:
                        k = (from_row >> slot & 1) + (from_row >> lower & 1)
                        sign = -1 if k == 1 else 1
                        table[1 + lower, slot, group] += sign * worth * chance[n - k, b - 2 + k]


@kernel
def add_background_shares(
    edges: Edges,
    value: Floats,
    left_categories: Flags,
    levels: int,
    chance: Floats,
    background_columns: Floats,
    columns: Floats,
    shares: Floats,
    pairs: Floats,
) -> float:
    """Add to `shares` and `pairs` as `add_cover_shares` does; return the background's mean output.

    `chance[n, b]` is n! b! / (n + b + 1)!, the value of that integral.
    """
    n_rows, n_background = columns.shape[1], background_columns.shape[1]
    rows, background = one_group(levels, n_rows), one_group(levels, n_background)
    feature = np.empty(len(chance), np.int64)  # in each slot of the current path
    table = np.zeros((len(chance) if len(pairs) else 1, len(chance), n_rows + 1))
    mean = 0.0
    for e in range(len(edges)):
        edge = edges[e]
        depth = edge["depth"]
        feature[edge["slot"]] = edge["feature"]
        descend(rows, edge, left_categories, columns, np.bool_(False))
        descend(background, edge, left_categories, background_columns, np.bool_(True))
        if not edge["is_leaf"]:
            continue
        tabulate_leaf(rows, background, edge, value[e] / n_background, chance, table)
        for other in range(background.number[depth]):
            if not background.failed[depth, other]:
                mean += value[e] * background.size[depth, other] / n_background
        if edge["is_left"] and edges[e + 1]["is_leaf"]:
            continue  # the split's other leaf has the same groups: look both up at once

        for slot in range(edge["distinct"]):
            for line in range(1 + slot if len(pairs) else 1):
                target = pairs[feature[slot], feature[line - 1]] if line else shares[feature[slot]]
                for row in range(n_rows):
                    target[row] += table[line, slot, rows.of_row[depth, row]]
                for group in range(rows.number[depth]):
                    table[line, slot, group] = 0.0
    return mean
