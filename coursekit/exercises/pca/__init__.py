"""The exercises of 08-pca."""

from coursekit.exercises.pca import axes, spread, summaries

EXERCISES = [*spread.EXERCISES, *axes.EXERCISES, *summaries.EXERCISES]
