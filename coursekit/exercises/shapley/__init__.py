"""The exercises of 01-shapley."""

from coursekit.exercises.shapley import by_hand, orders, properties, weights

EXERCISES = [*by_hand.EXERCISES, *orders.EXERCISES, *weights.EXERCISES, *properties.EXERCISES]
