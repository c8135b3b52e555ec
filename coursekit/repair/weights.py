"""Reweighing (Kamiran and Calders 2012): training weights that give every group one base rate."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coursekit.fairness.columns import binary, same_rows
from coursekit.fairness.groups import as_groups
from coursekit.messages import _
from coursekit.validation import Floats, finite


def reweigh(y_true: ArrayLike, groups: Any, strength: float = 1) -> Floats:
    """A weight for each client, which keeps each group's size and the number of defaults.

    Each group's base rate moves `strength` times its distance from the overall rate: at 0 it
    stays, at 1 it meets that rate, and beyond 1 it passes it.
    """
    same_rows(y_true=y_true, groups=groups)
    if finite(strength, "strength").ndim or strength < 0:
        raise ValueError(_("strength must be one number, 0 or more, not {value}.", value=strength))
    outcome, labels = binary(y_true, "y_true").astype(int), as_groups(groups)
    observed = np.zeros((len(labels.categories), 2))
    np.add.at(observed, (labels.codes, outcome), 1)
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(outcome)
    if (lacking := ((observed == 0) & (expected > 0)).any(axis=1)).any():
        raise ValueError(
            _(
                "No weight can change the base rate of a group whose clients all have one outcome: "
                "{groups}. Merge it with another group.",
                groups=labels.categories[lacking][:10],
            )
        )
    full = expected[labels.codes, outcome] / observed[labels.codes, outcome]
    weights = 1 + strength * (full - 1)
    if weights.min() < 0:
        raise ValueError(
            _(
                "A strength of {strength} makes some weights negative. Stay under {most:.4g}.",
                strength=strength,
                most=1 / (1 - full.min()),
            )
        )
    return weights
