"""Principal component analysis, by the covariance matrix and by the SVD."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.messages import _
from coursekit.validation import Floats, column_names, count, row_labels, table, with_columns


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """The min(rows, columns) principal axes of a table, widest first."""

    variances: Floats  # of the coordinates, with divisor n - 1
    components: Floats  # one unit vector per row
    scores: Floats  # each row's coordinates, rows x components
    mean: Floats
    scale: Floats  # what each centred column was divided by: 1 unless standardised
    feature_names: tuple[str, ...] | None  # a DataFrame's column names
    index: Any = field(default=None, repr=False)  # and its row labels

    @property
    def shares(self) -> Floats:
        """Each component's share of the total variance; NaN if the rows are all the same."""
        with np.errstate(invalid="ignore"):
            return self.variances / self.variances.sum()

    def project(self, X: ArrayLike) -> Floats:
        """The coordinates of other rows. A DataFrame's columns are matched by name."""
        X = table(with_columns(X, self.feature_names, "X"), "X")
        if X.shape[1] != len(self.mean):
            raise ValueError(
                _(
                    "X has rows of length {found}, but the components have length {wanted}. "
                    "Give one row per point; write a single point as [[...]].",
                    found=X.shape[1],
                    wanted=len(self.mean),
                )
            )
        return (X - self.mean) / self.scale @ self.components.T

    def reconstruct(self, k: int) -> Floats:
        """The rows rebuilt from their first `k` coordinates, in their original units."""
        if count(k, "k", least=0) > len(self.components):
            raise ValueError(
                _("k must be from 0 to {most}, not {k}.", most=len(self.components), k=k)
            )
        return self.mean + self.scores[:, :k] @ self.components[:k] * self.scale


def by_covariance(centred: Floats) -> tuple[Floats, Floats]:
    """Variances and components: the eigenvalues and eigenvectors of the covariance matrix."""
    covariance = centred.T @ centred / (len(centred) - 1)
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    widest_first = np.argsort(eigenvalues)[::-1][: min(centred.shape)]
    # Rounding can leave a variance of 0 slightly negative.
    return np.maximum(eigenvalues[widest_first], 0), eigenvectors.T[widest_first]


def by_svd(centred: Floats) -> tuple[Floats, Floats]:
    """The same from centred = U D V'. It never squares the data, so small variances survive."""
    U, d, Vt = np.linalg.svd(centred, full_matrices=False)
    return d**2 / (len(centred) - 1), Vt


METHODS = {"svd": by_svd, "covariance": by_covariance}


def pca(X: ArrayLike, *, standardise: bool = False, method: str = "svd") -> PrincipalComponents:
    """The principal components of `X`, one row per point. Each one's largest entry is positive.

    `standardise` first gives every column a variance of 1; a constant column stays at 0.
    """
    if method not in METHODS:
        raise ValueError(
            _('method must be "svd" or "covariance", not {method}.', method=repr(method))
        )
    names, index, X = column_names(X), row_labels(X), table(X, "X")
    if len(X) < 2:
        raise ValueError(_("X has 1 row, and a variance needs at least 2. Give one row per point."))
    centred, mean, scale = _centre(X, standardise)
    variances, components = METHODS[method](centred)
    components = oriented(components)
    scores = centred @ components.T
    return PrincipalComponents(variances, components, scores, mean, scale, names, index)


def standardised(X: ArrayLike) -> Floats:
    """`X` with every column at mean 0 and variance 1 (divisor n - 1); a constant one is all 0."""
    return _centre(table(X, "X"), standardise=True)[0]


def oriented(components: Floats) -> Floats:
    """An axis has two directions. Fixing one gives the same picture on every machine."""
    # Rounded, so that noise does not decide between entries of the same size.
    largest = np.abs(components).round(6).argmax(axis=1, keepdims=True)
    return components * np.sign(np.take_along_axis(components, largest, axis=1))


def direction(angle: ArrayLike) -> Floats:
    """The unit vector of the plane at `angle` degrees; a column for each, given several."""
    return np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])


def sum_of_squares(X: Floats, u: Floats) -> Floats:
    """Of the centred points' coordinates along the unit vector `u`, or each of its columns."""
    return (((X - X.mean(axis=0)) @ u) ** 2).sum(axis=0)


def _centre(X: Floats, standardise: bool) -> tuple[Floats, Floats, Floats]:
    # Measured from a row of the data, a constant column is exactly 0. Rounding in its mean
    # would leave a noise that standardising blows up into a variance of 1.
    offsets = X - X[0]
    centred = offsets - offsets.mean(axis=0)
    scale = np.ones(X.shape[1])
    if standardise and (varies := offsets.any(axis=0)).any():
        scale[varies] = centred[:, varies].std(axis=0, ddof=1)
    return centred / scale, X[0] + offsets.mean(axis=0), scale
