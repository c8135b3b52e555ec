"""The small games of the Shapley lesson. Their figures are made up, to be worked by hand."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from coursekit.messages import _
from coursekit.shapley import Coalition, coalitions


@dataclass(frozen=True, repr=False)
class TableGame:
    """A game given by the worth of every coalition. Call it as `v`."""

    players: tuple[Hashable, ...]
    worths: Mapping[Coalition, Any]

    @classmethod
    def of(cls, players: Iterable[Hashable], worths: Iterable[Any]) -> "TableGame":
        """`worths` follow the order of `coalitions(players)`: by size, then by player."""
        everyone = tuple(players)
        return cls(everyone, dict(zip(coalitions(everyone), worths, strict=True)))

    def __call__(self, coalition: Iterable[Hashable]) -> Any:
        members = frozenset(coalition)
        if strangers := members - set(self.players):
            raise ValueError(
                _(
                    "{strangers} are not players of this game. A coalition of one is written "
                    "{{player}}: frozenset(player) splits the name into letters.",
                    strangers=str(sorted(map(str, strangers))),
                )
            )
        return self.worths[members]

    def name(self, coalition: Coalition) -> str:
        return "{" + ", ".join(str(player) for player in self.players if player in coalition) + "}"

    def __repr__(self) -> str:
        return ", ".join(f"v({self.name(s)}) = {worth}" for s, worth in self.worths.items())


# Fees that two advisers earn alone and together, in euros.
TWO_ADVISERS = TableGame.of(["senior", "junior"], [0, 7500, 5000, 10000])

# One client's expected risk of default, in percent, given the features of the coalition.
ONE_CLIENT = TableGame.of(["PAY_0", "LIMIT_BAL", "AGE"], [22, 52, 28, 22, 58, 54, 30, 62])
