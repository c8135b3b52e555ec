"""The exercises of 10-em."""

from coursekit.exercises.em import expectation, hard, likelihood, maximisation

EXERCISES = [
    *expectation.EXERCISES,
    *maximisation.EXERCISES,
    *likelihood.EXERCISES,
    *hard.EXERCISES,
]
