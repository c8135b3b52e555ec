"""The exercises of 06-audit."""

from coursekit.exercises.audit import groups, pairs, proxies, scores

EXERCISES = [*pairs.EXERCISES, *proxies.EXERCISES, *groups.EXERCISES, *scores.EXERCISES]
