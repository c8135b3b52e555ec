"""Share a model's output among its features: exactly where it can be, by sampling otherwise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from coursekit.explain.explanation import Explanation
from coursekit.explain.kernel_shap import kernel_shap

if TYPE_CHECKING:
    from coursekit.explain.explainer import Explainer
    from coursekit.explain.tree_explainer import TreeExplainer

__all__ = ["Explainer", "Explanation", "TreeExplainer", "kernel_shap"]

ON_FIRST_USE = {"Explainer": "explainer", "TreeExplainer": "tree_explainer"}


def __getattr__(name: str) -> Any:
    """The explainers load numba, which the rest does not need."""
    if name not in ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{ON_FIRST_USE[name]}"), name)
