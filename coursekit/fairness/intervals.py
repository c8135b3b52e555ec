"""How far a measured rate, or a gap between two rates, may lie from the true one."""

import math
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist

from coursekit.messages import _
from coursekit.validation import Floats

# With fewer clients behind a rate, the intervals' normal approximation is too rough for a verdict.
MIN_CASES = 10
IMAGINED_CLIENTS = 4
Sums = tuple[float, float]  # a part, and the whole that it belongs to


def proportion(k: float, n: float) -> float:
    """k out of n. A share of nobody is undefined, which is not the same as 0."""
    return k / n if n else math.nan


def z_value(confidence: float) -> float:
    """How many standard errors an interval reaches on each side: 1.96 for 0.95."""
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise ValueError(
            _(
                "confidence must lie between 0 and 1, as 0.95 does, not {value}.",
                value=repr(confidence),
            )
        )
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(k: int, n: int, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for a rate of k out of n; NaN when n is 0."""
    return Rate.counted(k, n).interval(confidence)


def around_rate(p: float, n: float, confidence: float) -> tuple[float, float]:
    """The true rates from which p, measured on n clients, lies within z standard errors."""
    z = z_value(confidence)
    if n == 0:
        return math.nan, math.nan
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    half_width = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    # Rounding would leave an observed 0 or 1 just outside its own interval.
    return (0.0 if p == 0 else centre - half_width), (1.0 if p == 1 else centre + half_width)


def newcombe(k1: int, n1: int, k2: int, n2: int, confidence: float = 0.95) -> tuple[float, float]:
    """Newcombe's interval for the gap k1/n1 - k2/n2, built from the two Wilson intervals."""
    return around_gap(Rate.counted(k1, n1), Rate.counted(k2, n2), confidence)


def around_gap(first: "Rate", second: "Rate", confidence: float) -> tuple[float, float]:
    p1, (low1, high1) = first.value, first.interval(confidence)
    p2, (low2, high2) = second.value, second.interval(confidence)
    gap = p1 - p2
    return gap - math.hypot(p1 - low1, high2 - p2), gap + math.hypot(high1 - p1, p2 - low2)


@dataclass(frozen=True)
class Rate:
    """A rate measured on n clients, k of whom count towards it."""

    k: int
    n: int
    value: float  # k / n, unless the clients have weights
    effective_n: float  # how many clients without weights would measure it as precisely

    @classmethod
    def counted(cls, k: int, n: int) -> "Rate":
        are_whole = all(isinstance(x, Real) and float(x).is_integer() for x in (k, n))
        if not are_whole or not 0 <= k <= n:
            raise ValueError(
                _(
                    "An interval needs two whole counts, k out of n with 0 <= k <= n, not k={k} "
                    "and n={n}. Give the counts, not the rate.",
                    k=repr(k),
                    n=repr(n),
                )
            )
        return cls(int(k), int(n), proportion(int(k), int(n)), int(n))

    @classmethod
    def of(cls, clients: Sums, weights: Sums, squares: Sums) -> "Rate":
        """From three sums, each over the k and over the n: of ones, weights, and weights squared.

        A weighted rate p has the variance p(1 - p) [(1 - p) a + p b] / total, where a is the
        typical weight of the clients who count towards it, and b that of the others.
        """
        (part, total), (part_squares, all_squares) = weights, squares
        if all_squares == 0:
            return cls(0, 0, math.nan, 0)
        p, typical = min(part / total, 1), all_squares / total
        # A few clients of typical weight are imagined on each side, because a side with few
        # clients may lack its heavy ones by chance.
        extra = IMAGINED_CLIENTS * typical
        a = (part_squares + extra * typical) / (part + extra)
        b = (all_squares - part_squares + extra * typical) / (total - part + extra)
        return cls(int(clients[0]), int(clients[1]), p, total / (a + p * (b - a)))

    @property
    def cases(self) -> float:
        """The count that a verdict rests on."""
        return min(self.n, self.effective_n)

    def interval(self, confidence: float) -> tuple[float, float]:
        return around_rate(self.value, self.effective_n, confidence)


def effective_size(weights: Floats) -> float:
    """Kish's count of the equally weighted clients whose mean would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0


def verdict(low: float, high: float, margin: float | None = None, cases: float = math.inf) -> str:
    """What a gap's interval lets us say. `cases` is the smallest count that it rests on.

    `margin` is the largest gap that would not matter. Without one, no gap is ever "equivalent".
    """
    if margin is not None and not (isinstance(margin, Real) and 0 < margin < 1):
        raise ValueError(
            _(
                "margin must lie between 0 and 1, as 0.02 does for two points, not {value}.",
                value=repr(margin),
            )
        )
    if low > high:
        raise ValueError(
            _(
                "The interval runs backwards, from {low} to {high}: give low first.",
                low=low,
                high=high,
            )
        )
    if math.isnan(low) or math.isnan(high):
        return "undefined"
    if cases < MIN_CASES:
        return "inconclusive"
    if margin is not None and -margin <= low and high <= margin:
        return "equivalent"
    if low > 0:
        return "higher"
    if high < 0:
        return "lower"
    return "inconclusive"
