"""Plots of a Gaussian mixture on a line or in a plane, and of EM's progress."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from coursekit.messages import _
from coursekit.mixture import State, e_step, log_joint, log_likelihood, lower_bound, m_step
from coursekit.pca import direction
from coursekit.plots.style import FAINT, INK, axes, series_colour
from coursekit.validation import Floats, table, vector

MOST_DOTS = 50  # more points than this are drawn as a histogram


def mixture_density(
    x: ArrayLike, state: State, unit: str = "value", ax: Axes | None = None
) -> Axes:
    """The data, each component's weighted density, and their sum."""
    ax, x = axes(ax), vector(x, "x")
    grid = _grid(x, state)
    curves = np.exp(log_joint(grid, *_parameters(state)))
    for k, curve in enumerate(curves.T):
        ax.plot(grid, curve, color=series_colour(k), linewidth=2.5, label=_("component {k}", k=k))
    ax.plot(grid, curves.sum(axis=1), color=INK, linewidth=1, linestyle="--", label=_("mixture"))
    if len(x) > MOST_DOTS:
        ax.hist(x, bins=70, density=True, color=FAINT, label=_("data"))
    else:
        ax.plot(x, np.zeros_like(x), "o", color=INK, clip_on=False, zorder=3)
    ax.set(
        xlabel=_("value") if unit == "value" else unit,
        ylabel=_("density"),
        title=_("How does the mixture cover the data?"),
    )
    ax.set_ylim(0, 1.35 * ax.get_ylim()[1])
    ax.legend(frameon=False, loc="upper left", ncols=2, fontsize=8)
    return ax


def ownership(x: ArrayLike, state: State, unit: str = "value", ax: Axes | None = None) -> Axes:
    """Each component's responsibility for every value in the range of `x`."""
    ax, x = axes(ax), vector(x, "x")
    grid = _grid(x, state)
    for k, curve in enumerate(e_step(grid, *_parameters(state)).T):
        ax.plot(grid, curve, color=series_colour(k), linewidth=2.5, label=_("component {k}", k=k))
    if len(x) <= MOST_DOTS:
        for k, shares in enumerate(e_step(x, *_parameters(state)).T):
            ax.plot(x, shares, "o", color=series_colour(k), markeredgecolor=INK)
    ax.set(
        xlabel=_("value") if unit == "value" else unit,
        ylabel=_("responsibility"),
        title=_("Which component owns which values?"),
    )
    ax.set(ylim=(-0.04, 1.2), yticks=np.linspace(0, 1, 5))
    ax.legend(frameon=False, loc="upper left", ncols=3, fontsize=8)
    return ax


def climb(history: Sequence[State], upto: int | None = None, ax: Axes | None = None) -> Axes:
    """The log-likelihood after each iteration; those after `upto` are left faint."""
    ax = axes(ax)
    heights = [state.log_likelihood for state in history]
    ax.plot(heights, ".-", color=FAINT)
    ax.plot(heights[: None if upto is None else upto + 1], ".-", color=INK)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.set(xlabel=_("iteration"), ylabel=_("log-likelihood"), title=_("Does the fit improve?"))
    return ax


def bound_below(x: ArrayLike, state: State, component: int, ax: Axes | None = None) -> Axes:
    """The log-likelihood, and the E step's lower bound, as one component's mean alone moves."""
    x, (weights, means, variances) = vector(x, "x"), _parameters(state)
    if component not in range(len(means)):
        raise ValueError(_("component must be from 0 to {last}.", last=len(means) - 1))
    responsibilities = e_step(x, weights, means, variances)
    start, top = means[component], m_step(x, responsibilities)[1][component]

    def heights(mean: float) -> tuple[float, float]:
        moved = weights, np.where(np.arange(len(means)) == component, mean, means), variances
        return log_likelihood(x, *moved), lower_bound(x, responsibilities, *moved)

    ax = axes(ax)
    grid = top + np.linspace(-2, 2, 101) * (abs(top - start) or 1)
    likelihood, bound = np.transpose([heights(mean) for mean in grid])
    colour = series_colour(component)
    ax.plot(grid, likelihood, color=INK, label=_("log-likelihood"))
    ax.plot(grid, bound, color=colour, linestyle="--", label=_("lower bound"))
    ax.plot(start, heights(start)[0], "o", color=INK, label=_("E step: the two touch"))
    ax.plot([top, top], heights(top), "^:", color=colour, label=_("M step: the bound's top"))
    ax.set(xlabel=_("mean of component {k}", k=component), ylabel=_("log-likelihood"))
    ax.set_title(_("Why can an iteration not go downhill?"))
    ax.legend(frameon=False, loc="lower center", fontsize=9)
    return ax


def ellipses(X: ArrayLike, state: State, ax: Axes | None = None) -> Axes:
    """Points in a plane, coloured by responsibility, and each component at 1 and 2 deviations."""
    X = table(X, "X")
    if X.shape[1] != 2 or state.means.shape[1:] != (2,):
        raise ValueError(_("This plot draws a plane. Fit a mixture to two columns, and pass them."))
    ax = axes(ax)
    colours = np.array([to_rgb(series_colour(k)) for k in range(len(state.weights))])
    blended = e_step(X, state.weights, state.means, state.variances) @ colours
    ax.scatter(X[:, 0], X[:, 1], color=blended.clip(0, 1), s=12)
    circle = direction(np.linspace(0, 360, 121))
    for mean, covariance in zip(state.means, state.variances, strict=True):
        for deviations in (1, 2):
            outline = mean + deviations * (np.linalg.cholesky(covariance) @ circle).T
            ax.plot(outline[:, 0], outline[:, 1], color=INK, linewidth=1)
    ax.set(xlabel="x", ylabel="y", aspect="equal", title=_("What shape has each component?"))
    return ax


def bic_curve(bics: Mapping[int, float], ax: Axes | None = None) -> Axes:
    """The BIC for each number of components, with the lowest ringed."""
    ax, ks = axes(ax), sorted(bics)
    best = min(ks, key=lambda k: bics[k])
    ax.plot(ks, [bics[k] for k in ks], "o-", color=INK)
    ax.plot(best, bics[best], "o", color=INK, markersize=14, fillstyle="none")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.margins(0.08)
    ax.set(xlabel=_("number of components, K"), ylabel=_("BIC (lower is better)"))
    ax.set_title(_("How many components pay their way?"))
    return ax


def _parameters(state: State) -> tuple[Floats, Floats, Floats]:
    if state.means.size > len(state.weights):
        raise ValueError(_("This plot draws mixtures of one feature only. Fit one column of x."))
    return state.weights, state.means.ravel(), state.variances.ravel()


def _grid(x: Floats, state: State) -> Floats:
    """The data's range and some padding, with extra points where a narrow peak would be missed."""
    means, variances = _parameters(state)[1:]
    padding = (0.3 if len(x) <= MOST_DOTS else 0.03) * np.ptp(x) or 1
    low, high = x.min() - padding, x.max() + padding
    peaks = means + np.outer(np.linspace(-4, 4, 41), np.sqrt(variances))
    return np.union1d(np.linspace(low, high, 300), peaks.clip(low, high))
