"""Gaussian mixtures fitted by EM, in log space.

With flat data `x`, each component has one mean and one variance. With points x features, it has
a row of `means` and a covariance matrix in `variances`. The step functions take float arrays as
they are; `fit_em` and `fit_mixture` check their input.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, softmax

from coursekit.covariance import floored, mean_of, starting_variances, variance_floor
from coursekit.kmeans import kmeans_plus_plus
from coursekit.messages import _, message
from coursekit.validation import (
    Floats,
    column_names,
    count,
    finite,
    same_index,
    same_length,
    table,
    vector,
    with_columns,
)


@dataclass(frozen=True, eq=False)
class State:
    """A mixture, and how well it explains the data."""

    weights: Floats
    means: Floats
    variances: Floats
    log_likelihood: float


@dataclass(frozen=True, eq=False, repr=False)
class Fit(State):
    responsibilities: Floats
    history: list[State]  # the start, then one state per iteration
    converged: bool
    collapsed: tuple[int, ...]  # the components held at the variance floor, or left with no point

    @property
    def bic(self) -> float:
        """-2 log-likelihood + free parameters x log(points). Lower is better."""
        (n, k), p = self.responsibilities.shape, self.means[0].size
        parameters = (k - 1) + k * p + k * p * (p + 1) // 2  # weights, means, covariances
        return float(-2 * self.log_likelihood + parameters * np.log(n))

    def __repr__(self) -> str:
        return (
            f"Fit(weights={self.weights.round(3).tolist()}, log_likelihood="
            f"{self.log_likelihood:.6g}, converged={self.converged}, collapsed={self.collapsed})"
        )


def log_density(x: Floats, mean: Floats, variance: Floats) -> Floats:
    """The log of one Gaussian's density at each point."""
    if x.ndim == 1:
        return -0.5 * (np.log(2 * np.pi * variance) + (x - mean) ** 2 / variance)
    root = np.linalg.cholesky(variance)  # what the standard deviation is in one dimension
    z = np.linalg.solve(root, (x - mean).T)
    return -0.5 * (np.log(2 * np.pi) + z**2).sum(axis=0) - np.log(root.diagonal()).sum()


def log_joint(x: Floats, weights: Floats, means: Floats, variances: Floats) -> Floats:
    """log(weight x density), points x components. The density itself can underflow to 0."""
    same_index(weights=weights, means=means, variances=variances)
    with np.errstate(divide="ignore", over="ignore"):  # -inf is the right answer in both cases
        densities = [log_density(x, *gaussian) for gaussian in zip(means, variances, strict=True)]
        return np.log(np.asarray(weights)) + np.transpose(densities)


def e_step(x: Floats, weights: Floats, means: Floats, variances: Floats) -> Floats:
    """The responsibilities, points x components: weight x density, over its sum in the row."""
    return softmax(_reachable(log_joint(x, weights, means, variances)), axis=1)


def m_step(x: Floats, responsibilities: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights, means and variances, where each component counts a point by its responsibility."""
    same_index(x=x, responsibilities=responsibilities)
    x, responsibilities = np.asarray(x), np.asarray(responsibilities)
    totals = responsibilities.sum(axis=0)
    shares = (responsibilities / totals).T  # components x points
    means = [mean_of(x, r) for r in shares]
    variances = [r * (x - mean).T @ (x - mean) for r, mean in zip(shares, means, strict=True)]
    return totals / len(x), np.array(means), np.array(variances)


def log_likelihood(x: Floats, weights: Floats, means: Floats, variances: Floats) -> float:
    """The sum over the points of the log of the mixture's density."""
    return _sum_of_logs(_reachable(log_joint(x, weights, means, variances)))


def lower_bound(
    x: Floats, responsibilities: Floats, weights: Floats, means: Floats, variances: Floats
) -> float:
    """The sum of r log(weight x density / r). It is the log-likelihood at the E step's own r."""
    logs = log_joint(x, weights, means, variances)
    return float((responsibilities * logs + entr(responsibilities)).sum())  # entr is -r log r


def fit_em(
    x: ArrayLike,
    weights: ArrayLike,
    means: ArrayLike,
    variances: ArrayLike,
    *,
    tolerance: float = 1e-10,
    max_iterations: int = 10_000,
) -> Fit:
    """EM from the given start, until the log-likelihood gains less than `tolerance` per point.

    For points x features, `variances` holds a covariance matrix per component, or its diagonal,
    or one number. A fit that has not converged, or has collapsed, says so in a warning.
    """
    fit = _climb(*_checked(x, weights, means, variances), tolerance, max_iterations)
    _warn_if_unsound(fit)
    return fit


def fit_mixture(
    x: ArrayLike,
    k: int,
    *,
    restarts: int = 10,
    seed: int = 0,
    tolerance: float = 1e-10,
    max_iterations: int = 10_000,
) -> Fit:
    """The likeliest of `restarts` fits from k-means++ starts, among those that collapse least."""
    x, rng = finite(x, "x"), np.random.default_rng(seed)
    X, k = table(x, "x"), count(k, "k")
    spread = np.maximum(X.var(axis=0), variance_floor(X))
    fits = []
    for _restart in range(count(restarts, "restarts")):
        means = kmeans_plus_plus(X / np.sqrt(spread), k, seed=rng) * np.sqrt(spread)
        means = means.reshape(k, *x.shape[1:])
        start = _checked(x, np.full(k, 1 / k), means, np.tile(spread, (k, 1)))
        fits.append(_climb(*start, tolerance, max_iterations))
    # A collapsed fit owes its likelihood to the floor, so would win for no good reason.
    best = max(fits, key=lambda fit: (-len(fit.collapsed), fit.log_likelihood))
    _warn_if_unsound(best)
    return best


def _sum_of_logs(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs, axis=1).sum())  # logaddexp(a, b) is log(e^a + e^b)


def _reachable(logs: Floats) -> Floats:
    if not np.isfinite(logs.max(axis=1)).all():
        raise ValueError(
            _(
                "A point is too far from every component for its log-density to be held in a "
                "float. Rescale x, or start from larger variances."
            )
        )
    return logs


def _climb(
    x: Floats, weights: Floats, means: Floats, variances: Floats, tolerance: float, limit: int
) -> Fit:
    if not tolerance >= 0:
        raise ValueError(_("tolerance must be 0 or more, not {value}.", value=tolerance))
    floor = variance_floor(x, start=variances)
    state, responsibilities = _evaluated(x, weights, means, variances)
    history = [state]
    for _iteration in range(count(limit, "max_iterations")):
        before = state
        weights, means, variances, collapsed = _guarded_m_step(x, responsibilities, before, floor)
        state, responsibilities = _evaluated(x, weights, means, variances)
        history.append(state)
        gain = state.log_likelihood - before.log_likelihood
        # A minute weight adds nothing to the likelihood yet, however fast it is growing.
        growing = np.any(weights > 1.001 * before.weights)
        if converged := bool(gain <= tolerance * len(x) and not growing):
            break
    return Fit(
        weights,
        means,
        variances,
        state.log_likelihood,
        responsibilities,
        history,
        converged,
        collapsed,
    )


def _evaluated(
    x: Floats, weights: Floats, means: Floats, variances: Floats
) -> tuple[State, Floats]:
    """`log_likelihood` and `e_step`, from one table of densities."""
    logs = _reachable(log_joint(x, weights, means, variances))
    return State(weights, means, variances, _sum_of_logs(logs)), softmax(logs, axis=1)


def _guarded_m_step(
    x: Floats, responsibilities: Floats, before: State, floor: Floats
) -> tuple[Floats, Floats, Floats, tuple[int, ...]]:
    """The M step with no variance under `floor`, and the components that needed the guard."""
    weights, means = np.zeros_like(before.weights), before.means.copy()
    variances = before.variances.copy()
    owns = responsibilities.any(axis=0)  # a component that owns nothing stays where it is
    weights[owns], means[owns], variances[owns] = m_step(x, responsibilities[:, owns])
    variances, lifted = floored(variances, floor)
    return weights, means, variances, tuple(np.flatnonzero(lifted | ~owns).tolist())


def _checked(
    x: ArrayLike, weights: ArrayLike, means: ArrayLike, variances: ArrayLike
) -> tuple[Floats, Floats, Floats, Floats]:
    same_index(weights=weights, means=means, variances=variances)
    means = with_columns(means, column_names(x), "means")
    variances = with_columns(variances, column_names(x), "variances")
    X, weights, means = table(x, "x"), vector(weights, "weights"), finite(means, "means")
    if table(means, "means").shape[1] != X.shape[1]:
        raise ValueError(
            _(
                "x has shape {points}, but means has shape {means}. "
                "Give one row of means per component, with the columns of x.",
                points=str(X.shape),
                means=str(means.shape),
            )
        )
    variances = starting_variances(variances, X.shape[1])
    same_length(weights=weights, means=means, variances=variances)
    if len(weights) > len(X):
        raise ValueError(
            _(
                "There are more components ({k}) than points ({n}). Ask for fewer.",
                k=len(weights),
                n=len(X),
            )
        )
    if weights.min() < 0 or abs(weights.sum() - 1) > 1e-6:
        raise ValueError(
            _(
                "weights must be 0 or more and sum to 1, but are [{weights}]. "
                "Give each component's fraction of the points.",
                weights=weights.tolist(),
            )
        )
    if means.ndim == 1:
        X, variances = X.ravel(), variances.ravel()
    return X, weights / weights.sum(), means.copy(), variances


def _warn_if_unsound(fit: Fit) -> None:
    problems = []
    if not fit.converged:
        gain = fit.log_likelihood - fit.history[-2].log_likelihood
        problems.append(
            message(
                "EM has not converged: iteration {last} still gained {gain:.2g} in "
                "log-likelihood. Raise max_iterations or tolerance.",
                last=len(fit.history) - 1,
                gain=gain,
            )
        )
    if empty := [k for k in fit.collapsed if fit.weights[k] == 0]:
        problems.append(
            message(
                "The components in [{which}] own no point. Start them nearer the data.", which=empty
            )
        )
    if flat := [k for k in fit.collapsed if k not in empty]:
        problems.append(
            message(
                "The components in [{which}] collapsed onto points with no spread in some "
                "direction. The variance is held at a floor, so the log-likelihood says nothing of "
                "the fit. Try other starts or fewer components; look for outliers, repeated "
                "values or redundant columns.",
                which=flat,
            )
        )
    for problem in problems:
        warnings.warn(str(problem), RuntimeWarning, stacklevel=3)
