"""The exercises of 04-shap-limits."""

from coursekit.exercises.limits import by_hand, causation, correlation, defences, gaming, twins

EXERCISES = [
    *twins.EXERCISES,
    *by_hand.EXERCISES,
    *correlation.EXERCISES,
    *causation.EXERCISES,
    *gaming.EXERCISES,
    *defences.EXERCISES,
]
