"""List-and-loop exercises that have nothing to do with the course, and list no mistakes."""

import itertools
import math
import statistics

from coursekit.checking import Code, keyed, several, single, words


def numbers(rng, size, low=-9, high=20):
    return rng.integers(low, high, 3 + 2 * size).tolist()


def sentence(rng, size):
    pool = ["The", "the", "cat", "Apple", "sat", "on", "a", "mat", "Orange", "under", "table"]
    return " ".join(rng.choice(pool, 3 + size).tolist())


def grade(marks):
    return ["A" if m >= 80 else "B" if m >= 60 else "C" if m >= 40 else "F" for m in marks]


def longest_run(xs):
    return max(len(list(run)) for _, run in itertools.groupby(xs))


def moving_average(xs, k):
    return [sum(xs[i : i + k]) / k for i in range(len(xs) - k + 1)]


def balance(start, rate, payment, years):
    for _ in range(years):
        start = start * (1 + rate) + payment
    return start


def plain(name, reference, example, generate, read=None):
    read = read or single("result")
    return Code(
        id=f"plain.{name}",
        reference=reference,
        example=example,
        generate=generate,
        read=read,
        hints=[],
        mistakes=[],
    )


EXERCISES = [
    plain("median", statistics.median, ([3, 1, 2],), lambda r, n: (numbers(r, n) + [7] * (n % 2),)),
    plain(
        "running_total",
        lambda xs: list(itertools.accumulate(xs)),
        ([1, 2, 3],),
        lambda r, n: (numbers(r, n),),
    ),
    plain(
        "extremes",
        lambda xs: (min(xs), max(xs)),
        ([2, -1, 5],),
        lambda r, n: (numbers(r, n, *[(-9, 20), (1, 20), (-20, -1)][n % 3]),),
        several("low", "high"),
    ),
    plain(
        "longest_run",
        longest_run,
        ([1, 1, 2, 2, 2, 1],),
        lambda r, n: (numbers(r, n, 0, 2) + [5] * (n % 2) * (n + 3),),
    ),
    plain(
        "moving_average",
        moving_average,
        ([1, 2, 3, 4], 2),
        lambda r, n: (numbers(r, n + 1), 2 + n % 3),
    ),
    plain(
        "grade",
        grade,
        ([85, 50],),
        lambda r, n: ([40, 60, 80, *numbers(r, n, 0, 101)],),
        words("grades"),
    ),
    plain(
        "count_words",
        lambda text: {w: text.lower().split().count(w) for w in text.lower().split()},
        ("a cat a",),
        lambda r, n: (sentence(r, n + 2),),
        keyed(lambda text: sorted(set(text.lower().split()))),
    ),
    plain(
        "initials",
        lambda text: "".join(w[0].upper() for w in text.split()),
        ("ada king",),
        lambda r, n: (sentence(r, n),),
        words("initials"),
    ),
    plain(
        "position",
        lambda xs, x: xs.index(x) if x in xs else -1,
        ([1, 3, 5], 3),
        lambda r, n: (
            xs := sorted(set(numbers(r, n + 1))),
            [xs[0], xs[-1], 99, xs[1], -50, xs[-2]][n],
        ),
    ),
    plain(
        "gcd",
        lambda a, b: math.gcd(a, b),
        (12, 18),
        lambda r, n: tuple((r.integers(1, 30, 2) * (n + 1)).tolist()),
    ),
    plain(
        "balance",
        balance,
        (100, 0.1, 10, 2),
        lambda r, n: (
            int(r.integers(50, 900)),
            int(r.integers(1, 9)) / 100,
            int(r.integers(5, 40)),
            n + 1,
        ),
    ),
    plain(
        "column_sums",
        lambda rows: [sum(c) for c in zip(*rows, strict=True)],
        ([[1, 2], [3, 4]],),
        lambda r, n: (r.integers(0, 9, (2 + n % 3, 3 + n % 2)).tolist(),),
    ),
]
PLAIN = {exercise.id: exercise for exercise in EXERCISES}
