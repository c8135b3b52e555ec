"""A table of clients with the part that each column plays, for a capstone on data of one's own."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from coursekit.fairness import MIN_CASES
from coursekit.messages import _
from coursekit.models import defaults
from coursekit.models.labels import listed


@dataclass(frozen=True, eq=False)
class OwnTable:
    data: pd.DataFrame = field(repr=False)
    outcome: str
    protected: str  # the column to audit, which must be no input
    compare: Sequence[Hashable]  # two of its groups: a gap is the first minus the second
    positive: Hashable | None = None  # the outcome that means default, unless that is 1
    personal: Sequence[str] = ()  # what a letter must not ask a client to change

    def __post_init__(self) -> None:
        if not isinstance(self.data, pd.DataFrame):
            raise TypeError(_("data must be a DataFrame, with a row for each client."))
        if not (self.data.index.is_unique and self.data.columns.is_unique):
            raise ValueError(
                _(
                    "Each client needs an index of their own, and each column a name of its own. "
                    "Call .reset_index(drop=True) before you split, or rename the columns."
                )
            )
        personal = [self.personal] if isinstance(self.personal, str) else list(self.personal)
        for name in (self.outcome, self.protected, *personal):
            if name not in self.data:
                raise ValueError(
                    _(
                        "The table has no column {name}. It has: {columns}.",
                        name=repr(name),
                        columns=self.data.columns,
                    )
                )
        defaults(self.data[self.outcome], self.positive)
        sizes = self.data[self.protected].value_counts()
        groups = sizes.index[sizes >= MIN_CASES].tolist()
        pair = [] if isinstance(self.compare, str) else list(self.compare)
        if len(pair) != 2 or len(set(pair) & set(groups)) != 2:
            raise ValueError(
                _(
                    "compare must name two groups of {column}, with {least} clients or more each. "
                    "Those are: [{groups}]. If it holds numbers, cut them into bands first.",
                    column=self.protected,
                    least=MIN_CASES,
                    groups=listed(groups),
                )
            )
        # A copy, so that a column added later for the model is not taken for one of the table's.
        object.__setattr__(self, "data", self.data.copy())
        object.__setattr__(self, "personal", personal)

    @property
    def defaulted(self) -> pd.Series:
        return pd.Series(defaults(self.data[self.outcome], self.positive), self.data.index)
