"""A client's six months of bills, payments and delay codes, and how they would go on.

In the credit data, a month's code tells how that month's bill was met, by the payment of the month
after. So the newest code speaks of a payment that the file does not hold yet.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit.datasets.features import BILLS, DELAYS, PAYMENTS
from coursekit.messages import _
from coursekit.validation import Floats, count, finite, same_index, same_length, vector

HISTORY = [*DELAYS, *BILLS, *PAYMENTS]
NOTHING_OWED, PAID_IN_FULL, NOT_LATE, UNCLEAR, LATE, LATEST = -2, -1, 0, 1, 2, 8
# The source gives neither figure. docs/reference/repair.md holds both against the data.
MINIMUM_PERCENT = 5  # of a bill: what keeps an account from falling further behind
INTEREST = 0.015  # a month, on what is left unpaid
STEPS, ROUND_TO = 20, 100  # the payments tried: twentieths of the next bill, rounded up
MOST_MONTHS = 24


def merge_not_late(clients: pd.DataFrame) -> pd.DataFrame:
    """With the codes -2, -1 and 0 all as 0. None of them is a delay, and they have no order."""
    return clients.assign(**{name: clients[name].clip(lower=NOT_LATE) for name in DELAYS})


def code_after(previous: ArrayLike, bill: Floats, paid: Floats) -> NDArray[Any]:
    """A bill's code. To catch up, a client must pay the minimum once for each month of delay."""
    behind = np.maximum(previous, 1)
    rules = [
        (bill <= 0, NOTHING_OWED),
        (paid >= bill, PAID_IN_FULL),
        (100 * paid >= behind * MINIMUM_PERCENT * bill, NOT_LATE),
        (100 * paid >= MINIMUM_PERCENT * bill, behind),
    ]
    conditions, codes = zip(*rules, strict=True)
    return np.select(conditions, codes, default=np.minimum(behind + 1, LATEST))


def roll_forward(clients: pd.DataFrame, months: int, payment: ArrayLike) -> pd.DataFrame:
    """Each file after `months` more bills, with `payment` paid on each and nothing more spent.

    `payment` is one amount, or one per client. Nobody pays more than she owes.
    """
    return _rolled(clients, months, payment)[0]


def payment_plans(
    clients: pd.DataFrame, most_months: int = 6, budget: float | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The plans to try, shortest first, and row for row the files that they lead to.

    A plan has a `client`, `months`, a monthly `payment` within the `budget`, and the `total` paid.
    """
    owed = np.maximum(next_bill(clients), 0)
    amounts = np.ceil(np.outer(owed, range(1, STEPS + 1)) / (STEPS * ROUND_TO)) * ROUND_TO
    amounts = np.minimum(amounts, owed[:, None])
    if budget is not None:
        most = _amounts(budget, "budget", clients)
        if (short := 100 * most < MINIMUM_PERCENT * owed).any():
            raise ValueError(
                _(
                    "No plan fits the budget: it is under the minimum payment, {minimum:,.0f}, on "
                    "the next bill of client {client}, who would fall further behind.",
                    minimum=np.ceil(owed[short][0] * MINIMUM_PERCENT / 100),
                    client=str(clients.index[short][0]),
                )
            )
        amounts = np.minimum(amounts, most[:, None])
    who, step = np.nonzero(np.diff(amounts, prepend=-1))  # each amount once
    tried, payment = clients.iloc[who], amounts[who, step].astype(int)
    plans, files = [], []
    for months in range(1, _months(most_months, "most_months") + 1):
        rolled, total = _rolled(tried, months, payment)
        plan = {
            "client": tried.index.tolist(),
            "months": months,
            "payment": payment,
            "total": total,
        }
        plans.append(pd.DataFrame(plan))
        files.append(rolled)
    return pd.concat(plans, ignore_index=True), pd.concat(files, ignore_index=True)


def next_bill(clients: pd.DataFrame) -> Floats:
    """The first bill that is not in the file yet. A plan starts with it."""
    _codes, bills, payments = _history(clients)
    return _carried_over(bills[0], payments[0])


def _rolled(clients: pd.DataFrame, months: int, payment: ArrayLike) -> tuple[pd.DataFrame, Any]:
    codes, bills, payments = _history(clients)
    amount = _amounts(payment, "payment", clients)
    for _month in range(_months(months, "months")):
        bills.insert(0, _carried_over(bills[0], payments[0]))
        payments.insert(0, np.clip(bills[0], 0, amount))
        codes.insert(0, code_after(codes[0], bills[0], payments[0]))
    # As the newest code, the data never has a 0 after a delay, and mostly has 1 for an empty bill.
    just_caught_up = (codes[0] == NOT_LATE) & (codes[1] >= LATE)
    codes[0] = np.where(just_caught_up | (codes[0] == NOTHING_OWED), UNCLEAR, codes[0])
    columns = zip(HISTORY, [*codes[:6], *bills[:6], *payments[1:7]], strict=True)
    rolled = clients.assign(**{name: values.astype(np.int64) for name, values in columns})
    return rolled, np.sum(payments[:months], axis=0).astype(np.int64)


def _history(clients: pd.DataFrame) -> tuple[list[Any], list[Any], list[Any]]:
    """Codes, bills and payments, newest first, such that each payment goes with its own bill."""
    codes, bills, payments = (list(part) for part in np.split(_valid_history(clients).T, 3))
    # An older month hardly ever keeps the code 1. After a delay we take the worse reading of it.
    for month in (1, 0):
        before = codes[month + 1]
        reading = np.select([bills[month] <= 0, before >= LATE], [NOTHING_OWED, before], NOT_LATE)
        codes[month] = np.where(codes[month] == UNCLEAR, reading, codes[month])
    owed = np.maximum(bills[0], 0)
    fell_behind = codes[0] > np.maximum(codes[1], NOT_LATE)
    minimums = np.where((codes[0] == NOT_LATE) & (codes[1] >= LATE), codes[1], 1)
    least = np.ceil(owed * minimums * MINIMUM_PERCENT / 100)
    implied = np.select([codes[0] < NOT_LATE, fell_behind], [owed, 0], least)
    return codes, bills, [implied, *payments]


def _carried_over(bill: Floats, paid: Floats) -> Floats:
    unpaid = bill - paid
    return unpaid + np.round(INTEREST * np.maximum(unpaid, 0))


def _valid_history(clients: pd.DataFrame) -> Floats:
    if not isinstance(clients, pd.DataFrame):
        raise TypeError(_("clients must be a DataFrame, as X.loc[[client]] is."))
    if missing := [name for name in HISTORY if name not in clients]:
        raise ValueError(
            _(
                "Only a history of the credit data can be rolled forward, and these columns are "
                "missing: {missing}. If you dropped them, join them back from load_credit(). For "
                "another table, use what_if.",
                missing=missing,
            )
        )
    history = pd.DataFrame(finite(clients[HISTORY], "clients"), columns=HISTORY)
    odd = history % 1 != 0
    odd[PAYMENTS] |= history[PAYMENTS] < 0
    odd[DELAYS] = ~history[DELAYS].isin(range(-2, 10))
    if odd.any(axis=None):
        raise ValueError(
            _(
                "These columns do not hold the credit data's own codes and whole amounts: {odd}. "
                "Pass them as they came, and rescale them inside the model's pipeline.",
                odd=[name for name in HISTORY if odd[name].any()],
            )
        )
    return history.to_numpy()


def _amounts(given: ArrayLike, name: str, clients: pd.DataFrame) -> Floats:
    same_index(clients=clients, **{name: given})
    amounts = vector(np.full(len(clients), given) if np.ndim(given) == 0 else given, name)
    same_length(clients=clients, **{name: amounts})
    if amounts.min() < 0:
        raise ValueError(
            _("{name} must be 0 or more, not {value}.", name=name, value=amounts.min())
        )
    return np.floor(amounts)


def _months(months: int, name: str) -> int:
    if count(months, name) > MOST_MONTHS:
        raise ValueError(_("{name} must be {most} at most.", name=name, most=MOST_MONTHS))
    return months
