"""A seed gives the same problem for good: a quiz is graded by drawing its problems again.

`PROBLEMS` in each module of right answers holds a digest for each version of each generator. One
that no longer matches is never edited: keep the old definition as `previous`, and add a digest.
"""

import hashlib
import importlib

import pytest

from coursekit.checking import ByHand
from tests.exercises.test_proofs import ALL

BY_HAND = [exercise for exercise in ALL if isinstance(exercise, ByHand)]
each = pytest.mark.parametrize("exercise", BY_HAND, ids=lambda exercise: exercise.id)


def spelt(value):
    """Only plain data has a spelling that no version of a library changes."""
    if isinstance(value, dict):
        return [(spelt(key), spelt(item)) for key, item in value.items()]
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, list | tuple):
        return list(map(spelt, value))
    assert type(value) in (int, float, str, bool), type(value)
    return value


def digests(exercise):
    drawn = [spelt(exercise.problem(str(seed)).givens) for seed in range(100)]
    earlier = digests(exercise.previous) if exercise.previous else []
    return [*earlier, hashlib.sha256(repr(drawn).encode()).hexdigest()[:12]]


def expected(exercise):
    return importlib.import_module(f"tests.exercises.right_answers.{exercise.id.split('.')[0]}")


@each
def test_a_seed_gives_the_problem_that_it_always_gave(exercise):
    assert digests(exercise) == expected(exercise).PROBLEMS[exercise.id]


@each
def test_an_independent_solver_agrees(exercise):
    solve = expected(exercise).SOLVERS[exercise.id]
    for problem in [exercise, *(exercise.problem(str(seed)) for seed in range(30))]:
        assert problem.judge(solve(**problem.givens), "").state == "right", problem.givens
