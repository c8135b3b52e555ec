"""Shapley values of any cooperative game, by the two formulas of the first lesson.

A game is a function `v` from a coalition, a frozenset of players, to its worth. Where `v` returns
Fractions the shares are exact Fractions; otherwise they are floats.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from math import factorial, isfinite
from numbers import Rational
from typing import TYPE_CHECKING, Any

from coursekit.messages import _

if TYPE_CHECKING:
    import pandas as pd

Coalition = frozenset[Any]
Game = Callable[[Coalition], Any]

MOST_PLAYERS_BY_ORDERS = 9  # 362,880 orders
MOST_PLAYERS_BY_COALITIONS = 18  # 262,144 coalitions


def coalitions(players: Iterable[Hashable]) -> Iterator[Coalition]:
    """Every subset of the players, from the empty one to all of them."""
    everyone = list(players)
    for size in range(len(everyone) + 1):
        yield from map(frozenset, combinations(everyone, size))


def weight(size: int, n: int) -> Fraction:
    """The fraction of the n! orders in which a player finds one given coalition of `size` there."""
    if not 0 <= size < n:
        raise ValueError(
            _(
                "A coalition of {size} leaves no room for a newcomer among {n} players. The "
                "size counts those who are there before the player arrives: from 0 to n - 1.",
                size=size,
                n=n,
            )
        )
    return Fraction(factorial(size) * factorial(n - size - 1), factorial(n))


def by_orders(players: Sequence[Hashable], v: Game) -> dict[Hashable, Any]:
    """Each player's marginal contribution, averaged over all the orders of arrival."""
    totals: dict[Hashable, Any] = dict.fromkeys(players, 0)
    for order in permutations(players):
        present: Coalition = frozenset()
        for player in order:
            totals[player] += v(present | {player}) - v(present)
            present |= {player}
    return {player: total / factorial(len(players)) for player, total in totals.items()}


def by_coalitions(players: Sequence[Hashable], v: Game) -> dict[Hashable, Any]:
    """The same shares, as a weighted sum over the coalitions that each player can join."""
    weights = [weight(size, len(players)) for size in range(len(players))]
    return {
        player: sum(
            weights[len(others)] * (v(others | {player}) - v(others))
            for others in coalitions(other for other in players if other != player)
        )
        for player in players
    }


def shapley_values(players: Iterable[Hashable], v: Game, method: str = "coalitions") -> "pd.Series":
    """The shares as a Series by player, by "coalitions" or by "orders".

    `v` is called once per coalition.
    """
    import pandas as pd  # slow to load, and the checks use only the formulas above

    methods = {
        "coalitions": (by_coalitions, MOST_PLAYERS_BY_COALITIONS),
        "orders": (by_orders, MOST_PLAYERS_BY_ORDERS),
    }
    if method not in methods:
        raise ValueError(
            _('method must be "coalitions" or "orders", not {method}.', method=repr(method))
        )
    formula, most = methods[method]
    everyone = list(players)
    if len(everyone) > most:
        raise ValueError(
            _(
                "A game of {n} players is too large to enumerate by {method}: the limit is "
                "{most}. Group players, or use coursekit.explain.kernel_shap or TreeExplainer.",
                n=len(everyone),
                method=method,
                most=most,
            )
        )
    if len(set(everyone)) < len(everyone):
        twice = next(player for player in everyone if everyone.count(player) > 1)
        raise ValueError(
            _(
                "The player {player} is listed twice. Give each player its own name.",
                player=repr(twice),
            )
        )
    shares = formula(everyone, _tabulate(everyone, v).__getitem__)
    index = pd.Index(everyone, name="player", tupleize_cols=False)
    return pd.Series(list(shares.values()), index=index, name="share")


def _tabulate(players: list[Hashable], v: Game) -> dict[Coalition, Any]:
    if not callable(v):
        raise TypeError(
            _("v must be a function of a frozenset. For a dict, pass table.__getitem__.")
        )
    worths = {}
    for coalition in coalitions(players):
        try:
            worth = v(coalition)
        except KeyError as error:
            raise ValueError(
                _(
                    "v has no worth for the coalition {coalition}. It needs one for every "
                    "subset of the players, the empty one included.",
                    coalition=str(set(coalition) or {}),
                )
            ) from error
        if not hasattr(worth, "__float__") or getattr(worth, "shape", None) or not isfinite(worth):
            raise ValueError(
                _(
                    "v returns {worth} for the coalition {coalition}. It must return one finite "
                    "number.",
                    worth=repr(worth),
                    coalition=str(set(coalition) or {}),
                )
            )
        worths[coalition] = worth
    exact = any(isinstance(worth, Fraction) for worth in worths.values()) and all(
        isinstance(worth, Rational) for worth in worths.values()
    )
    if exact:  # int() because numpy's integers overflow
        return {s: Fraction(int(w.numerator), int(w.denominator)) for s, w in worths.items()}
    return {coalition: float(worth) for coalition, worth in worths.items()}
