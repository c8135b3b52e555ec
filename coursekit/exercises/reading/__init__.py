"""The exercises of 03-reading-shap."""

from coursekit.exercises.reading import by_hand, claims, many_clients, one_client

EXERCISES = [*by_hand.EXERCISES, *one_client.EXERCISES, *many_clients.EXERCISES, *claims.EXERCISES]
