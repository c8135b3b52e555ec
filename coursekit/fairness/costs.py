"""What a lender's two errors cost: a loan that defaults, and a good client refused."""

from numbers import Real

import numpy as np

from coursekit.fairness.columns import Flags
from coursekit.messages import _
from coursekit.validation import Floats


def break_even(loss: float, profit: float) -> float:
    """The risk p at which lending and refusing cost the same: p * loss = (1 - p) * profit."""
    _check_prices(loss, profit)
    return profit / (loss + profit)


def error_costs(defaulted: Flags, refused: Flags, loss: float, profit: float) -> Floats:
    """What each decision cost, against the one that foresight would have made."""
    _check_prices(loss, profit)
    return np.where(defaulted, ~refused * float(loss), refused * float(profit))


def _check_prices(loss: object, profit: object) -> None:
    if not all(isinstance(price, Real) and 0 < float(price) < np.inf for price in (loss, profit)):
        raise ValueError(
            _(
                "loss and profit must both be numbers above 0, not {loss} and {profit}.",
                loss=loss,
                profit=profit,
            )
        )
