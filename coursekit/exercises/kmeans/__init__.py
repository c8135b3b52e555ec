"""The exercises of 09-kmeans."""

from coursekit.exercises.kmeans import on_paper, runs, silhouette, steps

EXERCISES = [*on_paper.EXERCISES, *steps.EXERCISES, *runs.EXERCISES, *silhouette.EXERCISES]
