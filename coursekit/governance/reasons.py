"""Which of a client's shares are summed into one reason, and what her file holds for each."""

import os
import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import pandas as pd

from coursekit.datasets import FEATURE_GROUPS
from coursekit.explain import Explanation
from coursekit.governance.wording import Words, in_words
from coursekit.messages import _

Groups = Mapping[str, Sequence[str]]
# has_car and has_phone are two facts, not two values of a category called "has".
NOT_CATEGORIES = {"any", "flag", "has", "is", "n", "nb", "no", "num", "number"}


def credit_groups(features: Sequence[str]) -> dict[str, list[str]]:
    """The credit data's groups, cut down to the features that this model has."""
    present = {g: [n for n in names if n in features] for g, names in FEATURE_GROUPS.items()}
    return {group: names for group, names in present.items() if names}


def file_of(explanation: Explanation) -> dict[str, Any]:
    """The one client's values by feature, if the explanation holds them."""
    if explanation.data is None:
        return {}
    values = (column.iloc[0] for _name, column in explanation.data.items())
    return dict(zip(explanation.feature_names, values, strict=True))


def dummy_groups(file: Mapping[str, Any], named: set[str]) -> dict[str, list[str]]:
    """The columns that one-hot encoding made of each category, such as job_clerk and job_nurse.

    Each has a share even where it is 0, so alone it would name a category that is not hers.
    `named` are the features that the caller has dealt with.
    """
    groups: dict[str, list[str]] = {}
    left = [name for name in file if name not in named]
    stems = {name[: cut.end()] for name in left for cut in re.finditer("_+", name)}
    for stem in sorted(stems, key=lambda stem: (len(stem), stem)):
        members = [name for name in left if name.startswith(stem)]
        on = [file[name] for name in members if not _is_absent(file[name])]
        # A column transformer puts its step's name in front: cat__job_clerk.
        name = os.path.commonprefix(members).rpartition("_")[0].rpartition("__")[2].strip("_")
        is_category = name and name.casefold() not in NOT_CATEGORIES and not stem.endswith("__")
        if len(members) > 1 and on in ([], [1]) and is_category and name not in {*file, *groups}:
            groups[name] = members
            left = [other for other in left if other not in members]
    return groups


def on_file(
    members: Sequence[str], file: Mapping[str, Any], value_words: Mapping[str, Words]
) -> str:
    """What to quote beside a reason, where its name alone could mislead: a category, or a lack."""
    if len(members) > 1 or members[0] not in file:
        return ""
    value, words = file[members[0]], value_words.get(members[0], {})
    is_amount = isinstance(value, Real) and not isinstance(value, bool) and value not in words
    return in_words(value, words) if _is_absent(value) or not is_amount else ""


def category_on_file(members: Sequence[str], file: Mapping[str, Any]) -> str:
    """The category whose dummy is on, if one is."""
    stem = os.path.commonprefix(list(members)).rpartition("_")[0]
    on = [name for name in members if not _is_absent(file[name])]
    return on[0].removeprefix(stem).strip("_") if on else ""


def strongest(shares: pd.Series, most: int, least: float) -> tuple[list[Any], list[Any]]:
    """What raised the risk and what lowered it, leaving out what is small beside the first."""
    if not isinstance(least, Real) or not 0 <= least <= 1:
        raise ValueError(
            _("least must lie between 0 and 1, as 0.1 does, not {value}.", value=repr(least))
        )
    matter = shares[shares.abs() >= least * max(shares.max(), 0)]
    raised, lowered = matter[matter > 0].nlargest(most), matter[matter < 0].nsmallest(most)
    return raised.index.tolist(), lowered.index.tolist()


def _is_absent(value: Any) -> bool:
    return bool(pd.isna(value) or value == 0)
