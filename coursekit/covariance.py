"""Guards against rounding and against variances of 0, kept apart from the formulas that need them.

A Gaussian that shrinks onto one point has a likelihood with no upper bound. A floor stops it,
but a fixed one such as 1e-6 swamps data in small units, and a fraction of the total variance
swamps every component as soon as one outlier is far away. So the floor is read from the gaps
between neighbouring values, which follow the units and ignore outliers.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit.messages import _
from coursekit.validation import Floats, finite


def mean_of(x: Floats, weights: Floats | None = None) -> Floats:
    """The mean of the rows, measured from the row that counts most.

    A plain mean of 0.1, 0.1 and 0.1 is not quite 0.1, which would give equal points a spread.
    """
    origin = x[0 if weights is None else weights.argmax()]
    offsets = x - origin
    return origin + (offsets.mean(axis=0) if weights is None else weights @ offsets / weights.sum())


def starting_variances(variances: ArrayLike, features: int) -> Floats:
    """A valid covariance matrix per component, from a matrix, a diagonal or one number each."""
    given = finite(variances, "variances")
    if given.ndim == 0 or given.shape[1:] not in [(), (features,), (features, features)]:
        raise ValueError(
            _(
                "variances has shape {shape}. Give each component one number, or one per "
                "column of x, or a {p} x {p} covariance matrix.",
                shape=str(given.shape),
                p=features,
            )
        )
    matrices = given if given.ndim == 3 else given.reshape(len(given), -1, 1) * np.eye(features)
    for component, matrix in enumerate(matrices):
        if not _is_covariance(matrix):
            raise ValueError(
                _(
                    "variances[{k}] is {value}. A variance must be above 0, and a covariance "
                    "matrix symmetric and positive definite.",
                    k=component,
                    value=str(given[component].tolist()),
                )
            )
    return matrices.copy()


def variance_floor(x: Floats, start: Floats | None = None) -> Floats:
    """The least variance allowed along each feature of `x`, low enough to allow `start`."""
    columns = x.reshape(len(x), -1).T
    floor = np.array([_least_deviation(column, len(columns)) ** 2 for column in columns])
    if start is None:
        return floor
    # Were the start under the floor, the first iteration could lower the likelihood.
    precisions = np.linalg.inv(start.reshape(-1, len(floor), len(floor)))
    return np.minimum(floor, 1 / (len(floor) * precisions.diagonal(axis1=1, axis2=2).max(axis=0)))


def floored(variances: Floats, floor: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """`variances` lifted to `floor` in the directions where they are under it, and which were.

    This is the likeliest choice that the floor allows, so EM still never goes downhill.
    """
    if variances.ndim == 1:
        return np.maximum(variances, floor), variances < floor
    # Rounding would make a matrix singular if it were much thinner than this.
    units = np.sqrt(np.maximum(floor, 1e-13 * variances.diagonal(axis1=1, axis2=2)))
    squared_units = units[:, :, None] * units[:, None, :]
    widths, directions = np.linalg.eigh(variances / squared_units)
    shortfall = np.maximum(1 - widths, 0)
    lifted = variances + (directions * shortfall[:, None, :]) @ directions.mT * squared_units
    return (lifted + lifted.mT) / 2, shortfall.any(axis=1)


def _least_deviation(column: Floats, features: int) -> float:
    values = np.unique(column)
    gaps = np.diff(values)
    gaps = gaps[gaps > 1e-14 * np.abs(values[1:])]  # 0.1 + 0.2 and 0.3 are one value
    if len(gaps) == 0:
        return 1e-3 * (abs(values[0]) or 1.0)
    # A component this narrow holds one value only.
    one_value = 1e-3 * gaps.min()
    if features == 1:
        return one_value
    # With several features it can also flatten onto a slanted line, however wide it is along it.
    typical_width = np.median(gaps) * len(gaps)
    return max(one_value, 1e-5 * typical_width)


def _is_covariance(matrix: Floats) -> bool:
    try:
        deviations = np.linalg.norm(np.linalg.cholesky(matrix), axis=1)
    except np.linalg.LinAlgError:
        return False
    return bool(np.all(np.abs(matrix - matrix.T) <= 1e-6 * np.outer(deviations, deviations)))
