"""The exercises of 02-treeshap: small trees, KernelSHAP, and a boosted model."""

from coursekit.exercises.treeshap import additive, boosted, by_hand, kernel, trees

EXERCISES = [
    *additive.EXERCISES,
    *by_hand.EXERCISES,
    *trees.EXERCISES,
    *kernel.EXERCISES,
    *boosted.EXERCISES,
]
