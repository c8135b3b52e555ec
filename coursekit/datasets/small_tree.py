"""The worked example of 02-treeshap: a tree small enough to explain by hand."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

Client = Mapping[str, float]


@dataclass(frozen=True)
class Leaf:
    value: float
    cover: int  # how many training clients reached it
    is_leaf: ClassVar[bool] = True

    def __repr__(self) -> str:
        return f"leaf: value {self.value:g}, cover {self.cover}"


@dataclass(frozen=True)
class Split:
    """A client goes left when their value of `feature` is at most `threshold`."""

    feature: str
    threshold: float
    left: "Leaf | Split"
    right: "Leaf | Split"
    is_leaf: ClassVar[bool] = False

    @property
    def cover(self) -> int:
        return self.left.cover + self.right.cover

    def __repr__(self) -> str:
        branches = f"\nleft  {self.left}\nright {self.right}".replace("\n", "\n  ")
        return f"{self.feature} <= {self.threshold:g}? cover {self.cover}{branches}"


Node = Leaf | Split


def three_leaves(risks: Sequence[float], covers: Sequence[int]) -> Split:
    """The leaves are: on time with a low limit, on time with a high one, and late."""
    low, high, late = map(Leaf, risks, covers)
    return Split("PAY_0", 0, left=Split("LIMIT_BAL", 50_000, low, high), right=late)


RISKS, COVERS = [22.5, 8.5, 62], [200, 600, 200]  # risks of default, in percent
SMALL_TREE = three_leaves(RISKS, COVERS)
LATE_CLIENT = {"PAY_0": 2, "LIMIT_BAL": 20_000}


def worth(node: Node, client: Client, known: Collection[str]) -> float:
    """v(S): follow the client on the `known` features, and the training clients on the others."""
    if isinstance(node, Leaf):
        return node.value
    if node.feature in known:
        goes_left = client[node.feature] <= node.threshold
        return worth(node.left if goes_left else node.right, client, known)
    children = (node.left, node.right)
    return sum(child.cover / node.cover * worth(child, client, known) for child in children)


def fraction_left(node: Split, client: Client, known: Collection[str]) -> float:
    """How much of the client `worth` sends to the left at this split."""
    if node.feature in known:
        return float(client[node.feature] <= node.threshold)
    return node.left.cover / node.cover


def small_bank() -> tuple[pd.DataFrame, pd.Series]:
    """1,000 made-up clients and their risks, from which scikit-learn grows `SMALL_TREE`.

    A quarter have a low limit, whether they are late or not: the two features are independent.
    """
    kinds = pd.DataFrame({"PAY_0": [0, 0, 2, 2], "LIMIT_BAL": [20_000, 80_000] * 2})
    clients = kinds.loc[kinds.index.repeat([200, 600, 50, 150])].reset_index(drop=True)
    risks = [worth(SMALL_TREE, client, list(clients)) for client in clients.to_dict("records")]
    return clients, pd.Series(risks, name="risk")
