"""The exercises of 05-fairness."""

from coursekit.exercises.fairness import conflict, intervals, rates

EXERCISES = [*rates.EXERCISES, *intervals.EXERCISES, *conflict.EXERCISES]
