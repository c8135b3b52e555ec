"""k-means: Lloyd's algorithm, k-means++ starts, restarts and the silhouette.

The step functions take 2-D float arrays as they are. `lloyd`, `kmeans_plus_plus`, `kmeans` and
`silhouette` check their input, and take 1-D data too.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from coursekit.covariance import mean_of
from coursekit.messages import _, counted
from coursekit.validation import (
    Floats,
    column_names,
    count,
    same_index,
    same_length,
    table,
    with_columns,
)

Labels = NDArray[np.intp]
DISTANCES_AT_ONCE = 2**22  # 32 MB, where all the pairs of 30,000 rows would take 7 GB


@dataclass(frozen=True, eq=False)
class State:
    """Where Lloyd's algorithm stands after a half step."""

    step: str  # the half step just taken: "assign" or "update"
    centres: Floats
    labels: Labels
    inertia: float


@dataclass(frozen=True, eq=False)
class Clustering:
    centres: Floats
    labels: Labels
    inertia: float
    history: list[State]  # from the starting centres, with the points assigned to them
    converged: bool

    def __repr__(self) -> str:
        sizes = np.bincount(self.labels, minlength=len(self.centres)).tolist()
        return f"Clustering(sizes={sizes}, inertia={self.inertia:.6g}, converged={self.converged})"


def squared_distances(X: Floats, centres: Floats) -> Floats:
    """Points x centres."""
    return cdist(X, with_columns(centres, column_names(X), "centres"), "sqeuclidean")


def assign(X: Floats, centres: Floats) -> Labels:
    """The number of each point's nearest centre; the first one, in a tie."""
    return squared_distances(X, centres).argmin(axis=1)


def update(X: Floats, labels: Labels, centres: Floats) -> Floats:
    """The mean of each cluster. An empty cluster keeps its centre."""
    X, labels, centres = _paired(X, labels, centres)
    moved = centres.copy()
    for cluster in np.unique(labels):
        moved[cluster] = mean_of(X[labels == cluster])
    return moved


def inertia(X: Floats, labels: Labels, centres: Floats) -> float:
    """The sum of the squared distances from each point to the centre of its cluster."""
    X, labels, centres = _paired(X, labels, centres)
    return float(((X - centres[labels]) ** 2).sum())


def lloyd(X: ArrayLike, centres: ArrayLike, *, max_iterations: int = 1000) -> Clustering:
    """Assign and update in turn, from `centres`, until no point changes cluster.

    The centres come back with the columns of X, and flat if they were given flat.
    """
    centres = with_columns(centres, column_names(X), "centres")
    X, current = table(X, "X"), table(centres, "centres").copy()
    if current.shape[1] != X.shape[1]:
        raise ValueError(
            _(
                "X has shape {points}, but centres has shape {centres}. "
                "Give one row per centre, with the columns of X.",
                points=str(X.shape),
                centres=str(np.shape(centres)),
            )
        )
    _check_k(len(current), X)
    history: list[State] = []
    shape = np.shape(centres)

    labels = assign(X, current)
    for _iteration in range(count(max_iterations, "max_iterations")):
        history.append(State("assign", current.reshape(shape), labels, inertia(X, labels, current)))
        current = update(X, labels, current)
        history.append(State("update", current.reshape(shape), labels, inertia(X, labels, current)))
        previous, labels = labels, assign(X, current)
        if converged := np.array_equal(labels, previous):
            break
    else:
        said = counted(
            "Lloyd's algorithm has not converged: {n} point still moves. Raise max_iterations.",
            "Lloyd's algorithm has not converged: {n} points still move. Raise max_iterations.",
            np.sum(labels != previous),
        )
        warnings.warn(str(said), RuntimeWarning, stacklevel=2)
    last = history[-1]
    return Clustering(last.centres, last.labels, last.inertia, history, converged)


def seeding_probabilities(X: Floats, centres: Floats) -> Floats:
    """Each point's chance of being the next centre in k-means++."""
    nearest = squared_distances(X, centres).min(axis=1)
    if not nearest.any():
        said = counted(
            "X has only {n} distinct point, which is a centre already. Ask for one cluster.",
            "X has only {n} distinct points, and each is a centre already. Ask for no more "
            "clusters than that.",
            len(np.unique(X, axis=0)),
        )
        raise ValueError(str(said))
    return nearest / nearest.sum()


def kmeans_plus_plus(X: ArrayLike, k: int, *, seed: int | np.random.Generator = 0) -> Floats:
    """`k` starting centres drawn from the points, each likely to be far from those before it."""
    points, rng = table(X, "X"), np.random.default_rng(seed)
    _check_k(k, points)
    chosen = [int(rng.integers(len(points)))]
    while len(chosen) < k:
        chosen.append(rng.choice(len(points), p=seeding_probabilities(points, points[chosen])))
    return points[chosen].reshape(k, *np.shape(X)[1:])


def kmeans(
    X: ArrayLike, k: int, *, restarts: int = 10, seed: int = 0, max_iterations: int = 1000
) -> Clustering:
    """The run of lowest inertia among `restarts` runs of Lloyd from k-means++ starts."""
    rng = np.random.default_rng(seed)
    runs = (
        lloyd(X, kmeans_plus_plus(X, k, seed=rng), max_iterations=max_iterations)
        for _restart in range(count(restarts, "restarts"))
    )
    return min(runs, key=lambda run: run.inertia)


def silhouettes(X: ArrayLike, labels: ArrayLike) -> Floats:
    """Each point's (b - a) / max(a, b), or 0 if it is alone in its cluster.

    a is its mean distance to the rest of its cluster, b to the nearest other cluster. Time grows
    with the square of the number of points; memory does not.
    """
    same_index(X=X, labels=labels)
    X, clusters = table(X, "X"), _numbered(labels)
    same_length(X=X, labels=clusters)
    sizes = np.bincount(clusters)
    if len(sizes) < 2:
        raise ValueError(
            _("A silhouette compares clusters, but labels has only one. Use 2 or more.")
        )
    a, b = np.zeros(len(X)), np.full(len(X), np.inf)
    for cluster, size in enumerate(sizes):
        inside = clusters == cluster
        totals = _total_distances(X, X[inside])
        a[inside] = totals[inside] / max(size - 1, 1)
        b[~inside] = np.minimum(b[~inside], totals[~inside] / size)
    defined = (sizes[clusters] > 1) & (np.maximum(a, b) > 0)
    return np.divide(b - a, np.maximum(a, b), out=np.zeros(len(X)), where=defined)


def silhouette(X: ArrayLike, labels: ArrayLike) -> float:
    """The mean of the points' silhouettes: near 1 for tight, distant clusters."""
    return float(silhouettes(X, labels).mean())


def _total_distances(X: Floats, members: Floats) -> Floats:
    """From each point to all the members, a block of points at a time."""
    blocks = np.array_split(X, 1 + len(X) * len(members) // DISTANCES_AT_ONCE)
    return np.concatenate([cdist(block, members).sum(axis=1) for block in blocks])


def _paired(X: ArrayLike, labels: ArrayLike, centres: ArrayLike) -> tuple[Floats, Labels, Floats]:
    """As bare arrays, once any row labels and column names are seen to agree."""
    same_index(X=X, labels=labels)
    centres = with_columns(centres, column_names(X), "centres")
    return np.asarray(X, dtype=float), np.asarray(labels), np.asarray(centres, dtype=float)


def _check_k(k: int, X: Floats) -> None:
    if count(k, "k") > len(X):
        raise ValueError(
            _(
                "There are more clusters ({k}) than points ({n}). Ask for fewer clusters, "
                "or check that X has one row per point.",
                k=k,
                n=len(X),
            )
        )


def _numbered(labels: ArrayLike) -> Labels:
    """Labels of any kind, as 0, 1, 2, ... in their sorted order."""
    import pandas as pd  # slow to load, and the steps of Lloyd's algorithm do without it

    if np.ndim(labels) != 1:
        raise ValueError(
            _("labels must be a flat list, but has shape {shape}.", shape=str(np.shape(labels)))
        )
    clusters = pd.factorize(pd.Series(labels), sort=True)[0]
    if missing := np.sum(clusters < 0):
        said = counted(
            "labels has {n} missing value. Fill it, or drop that row.",
            "labels has {n} missing values. Fill them, or drop those rows.",
            missing,
        )
        raise ValueError(str(said))
    return clusters
