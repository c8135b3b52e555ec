"""TreeSHAP for one row and one tree, written to be read. docs/treeshap.md derives each line.

It is the model of the compiled loops in `kernels/`, which the tests hold to the same results.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from coursekit.validation import Floats


class Split(NamedTuple):
    """A split, as one row sees it."""

    feature: Hashable
    goes_left: bool  # the row's own way
    cover: float  # the fraction of the training data here that went left
    left: "Tree"
    right: "Tree"


Tree: TypeAlias = Split | float  # a leaf is just its value
Path: TypeAlias = dict[Hashable, tuple[bool, float]]  # o and z, for each feature met so far


def gauss_legendre(features: int) -> tuple[Floats, Floats]:
    """Points t in [0, 1] and their weights: exact for a path with this many distinct features."""
    points, weights = np.polynomial.legendre.leggauss(max(1, (features + 1) // 2))
    return (points + 1) / 2, weights / 2


def leaf_shares(value: float, o: Floats, z: Floats) -> Floats:
    """One leaf's share for each feature on its path.

    o is 1 where the row meets all of the feature's conditions, and z is their cover.
    """
    t, weights = gauss_legendre(len(o))
    g = np.outer(t, o) + np.outer(1 - t, z)  # points x features
    integrals = [weights @ np.delete(g, i, axis=1).prod(axis=1) for i in range(len(o))]
    return value * (o - z) * integrals


def by_leaves(tree: Tree) -> dict[Hashable, float]:
    """The Shapley values, a leaf at a time."""
    shares: dict[Hashable, float] = defaultdict(float)
    for value, path in _leaves(tree, {}):
        o, z = np.array(list(path.values())).reshape(-1, 2).T
        for feature, share in zip(path, leaf_shares(value, o, z), strict=True):
            shares[feature] += share
    return dict(shares)


def by_splits(tree: Tree) -> dict[Hashable, float]:
    """The same values from a single walk, in which the leaves share their work."""
    shares: dict[Hashable, float] = defaultdict(float)
    t, weights = gauss_legendre(max(len(path) for _, path in _leaves(tree, {})))

    def expected(node: Tree, reach: Floats, path: Path) -> Floats | float:
        """The output to expect below `node`, when each feature is known with probability t."""
        if not isinstance(node, Split):
            return node
        o, z = path.get(node.feature, (True, 1.0))
        tilt = node.goes_left - node.cover if o else 0.0
        known, slope = t / (t + (1 - t) * z), z / (t + (1 - t) * z) ** 2
        chance = node.cover + known * tilt  # of going left
        on_left = expected(node.left, reach * chance, _down(path, node, left=True))
        on_right = expected(node.right, reach * (1 - chance), _down(path, node, left=False))
        shares[node.feature] += np.sum(weights * reach * (on_left - on_right) * tilt * slope)
        return chance * on_left + (1 - chance) * on_right

    expected(tree, np.ones_like(t), {})
    return dict(shares)


def _down(path: Path, split: Split, left: bool) -> Path:
    o, z = path.get(split.feature, (True, 1.0))
    fraction = split.cover if left else 1 - split.cover
    return path | {split.feature: (o and split.goes_left == left, z * fraction)}


def _leaves(node: Tree, path: Path) -> Iterator[tuple[float, Path]]:
    if isinstance(node, Split):
        yield from _leaves(node.left, _down(path, node, left=True))
        yield from _leaves(node.right, _down(path, node, left=False))
    else:
        yield node, path
