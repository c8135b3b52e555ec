"""Plots of an `Explanation`. Each takes `ax=None`, returns the axes, and names its scale."""

from coursekit.plots.explanations.bars import mean_abs_bars
from coursekit.plots.explanations.beeswarm import beeswarm
from coursekit.plots.explanations.clusters import explanation_clusters
from coursekit.plots.explanations.compare import compare
from coursekit.plots.explanations.dependence import dependence
from coursekit.plots.explanations.force import force
from coursekit.plots.explanations.interactions import interaction_heatmap
from coursekit.plots.explanations.waterfall import waterfall

__all__ = [
    "beeswarm",
    "compare",
    "dependence",
    "explanation_clusters",
    "force",
    "interaction_heatmap",
    "mean_abs_bars",
    "waterfall",
]
