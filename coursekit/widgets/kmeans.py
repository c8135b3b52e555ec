"""The widgets of 09-kmeans."""

from collections.abc import Sequence

import numpy as np
from ipywidgets import Dropdown, FloatSlider, IntSlider
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from coursekit.kmeans import Clustering, kmeans_plus_plus, lloyd
from coursekit.messages import _, message
from coursekit.plots.kmeans import clusters, descent
from coursekit.validation import Floats, table, vector
from coursekit.widgets.panel import Panel

HALF_STEPS = {
    "assign": message("assign"),
    "update": message("update"),
}


def step_through_lloyd(values: ArrayLike, start: Sequence[float]) -> Panel:
    """A slider for each starting centre on a line, and one for the half step."""
    x = vector(values, "values")
    low, high = min(x.min(), *start) - 1, max(x.max(), *start) + 1

    def draw(figure: Figure, step: int, **centres: float) -> str:
        sentence = _show(figure, x, lloyd(x, list(centres.values())), step)
        figure.axes[0].set_xlim(low - 0.5, high + 0.5)
        return sentence

    sliders = {
        f"centre_{k}": FloatSlider(
            centre, min=low, max=high, step=0.5, description=_("centre {k}", k=k)
        )
        for k, centre in enumerate(start)
    }
    step = IntSlider(0, 0, 11, description=_("half step"))
    return Panel(draw, {**sliders, "step": step}, size=(7.5, 2.6))


def compare_starts(X: ArrayLike, k: int) -> Panel:
    """Lloyd's algorithm in the plane, from `k` points drawn uniformly or by k-means++."""
    points = table(X, "X")

    def draw(figure: Figure, rule: str, seed: int, step: int) -> str:
        if rule == "k-means++":
            start = kmeans_plus_plus(points, k, seed=seed)
        else:
            start = np.random.default_rng(seed).choice(points, k, replace=False)
        return _show(figure, points, lloyd(points, start), step)

    controls = {
        "rule": Dropdown(
            options=[(_("uniform"), "uniform"), ("k-means++", "k-means++")], description=_("start")
        ),
        "seed": IntSlider(0, 0, 19, description=_("draw")),
        "step": IntSlider(0, 0, 29, description=_("half step")),
    }
    return Panel(draw, controls, size=(7.5, 3.2))


def _show(figure: Figure, X: Floats, run: Clustering, step: int) -> str:
    last = len(run.history) - 1
    step = min(step, last)
    state = run.history[step]
    figure.set_layout_engine(None)  # fixed margins spare a second drawing of the figure
    figure.subplots_adjust(left=0.1, right=0.97, bottom=0.19, top=0.88, wspace=0.3)
    left, right = figure.subplots(1, 2, width_ratios=[2, 1])
    clusters(X, state, left)
    descent(run.history, step, right)
    about = {"step": step, "kind": HALF_STEPS[state.step], "inertia": state.inertia}
    if step == last:
        return _("Half step {step} ({kind}): inertia {inertia:.3f}. Converged.", **about)
    # The final inertia is an exercise's answer, so it shows only when the slider gets there.
    return _(
        "Half step {step} ({kind}): inertia {inertia:.3f}. It converges at half step {last}.",
        last=last,
        **about,
    )
