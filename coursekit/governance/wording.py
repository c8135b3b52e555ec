"""Dates, numbers and a client's values, as a person would write them."""

import datetime
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coursekit.datasets import FEATURE_GROUPS
from coursekit.messages import Message, _, message

MONTHS = [
    *(message("January"), message("February"), message("March"), message("April")),
    *(message("May"), message("June"), message("July"), message("August")),
    *(message("September"), message("October"), message("November"), message("December")),
]
Words = Mapping[Any, str | Message]
# The credit data's codes, which a client could not read. Its authors leave -2 and 0 undefined.
# They call 1 a month late, but nearly half of the clients who have it owe nothing.
DELAY_WORDS = {
    **{code: message("no delay recorded (code {code})", code=code) for code in (-2, 0)},
    -1: message("paid on time"),
    1: message("status unclear (code 1)"),
    **{n: message("{n} months late", n=n) for n in range(2, 10)},
}
VALUE_WORDS: Mapping[str, Words] = {
    **dict.fromkeys(FEATURE_GROUPS["payment delays"], DELAY_WORDS),
    "EDUCATION": {
        1: message("graduate school"),
        2: message("university"),
        3: message("high school"),
        4: message("other"),
    },
    "MARRIAGE": {1: message("married"), 2: message("single"), 3: message("other")},
}


def date_in_words(date: datetime.date) -> str:
    return _("{day} {month} {year}", day=date.day, month=MONTHS[date.month - 1], year=date.year)


def in_words(value: Any, words: Words) -> str:
    if pd.isna(value):
        return _("no value")
    if value in words:
        return str(words[value])
    if isinstance(value, bool | np.bool_):
        return _("yes") if value else _("no")
    return _("{number:,.10g}", number=rounded(value)) if isinstance(value, Real) else str(value)


def rounded(number: Any) -> float:
    """To four decimals, or four digits if it is smaller: 2 / 7 is 0.2857."""
    return round(float(number), 4) if abs(number) >= 1 else float(f"{float(number):.4g}")


def percent_beside(risk: float, threshold: float) -> str:
    """With just enough decimals that the risk looks neither certain nor equal to the threshold."""
    limit = round(100 * rounded(threshold), 10)
    for decimals in range(4):
        shown = round(100 * risk, decimals)
        if 0 < shown < 100 and (shown - limit) * (risk - threshold) > 0:
            break
    return percent(threshold) if risk == threshold else _("{percent}%", percent=shown)


def number(value: float, decimals: int, signed: bool = False) -> str:
    if math.isnan(value):
        return _("undefined")
    if signed:
        return _("{value:+,.{decimals}f}", value=value, decimals=decimals)
    return _("{value:,.{decimals}f}", value=value, decimals=decimals)


def interval(value: float, low: float, high: float, decimals: int, signed: bool = False) -> str:
    if math.isnan(value):
        return _("undefined")
    shown = [number(each, decimals, signed) for each in (value, low, high)]
    # The space that cannot break keeps the interval whole in a narrow column.
    return _("{value} [{low},\u00a0{high}]", value=shown[0], low=shown[1], high=shown[2])


def percent(share: float) -> str:
    """A level such as 99.996% keeps the digits that tell it from 100%."""
    return _("{percent}%", percent=100 * (rounded(share) if share < 0.999 else share))
