"""The exercises of 12-repair, in the order of its sections."""

from coursekit.exercises.repair import claims, curves, proof, search, weights

EXERCISES = [
    *curves.EXERCISES,
    *proof.EXERCISES,
    *weights.EXERCISES,
    *search.EXERCISES,
    *claims.EXERCISES,
]
