"""Random choices that a seed fixes for good, on every platform and version of Python and NumPy.

Neither `random` nor NumPy promises that, and a quiz is graded by drawing its problems again.
"""

import hashlib
import itertools
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: str) -> None:
        self._seed, self._throws = seed, itertools.count()

    def integer(self, low: int, high: int, step: int = 1) -> int:
        """From `low` to `high`, both included."""
        return self.choice(range(low, high + 1, step))

    def choice(self, options: Sequence[T]) -> T:
        digest = hashlib.sha256(f"{next(self._throws)} {self._seed}".encode()).digest()
        return options[int.from_bytes(digest) % len(options)]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        """Without replacement, in random order."""
        left = list(options)
        return [left.pop(self.choice(range(len(left)))) for _ in range(count)]
