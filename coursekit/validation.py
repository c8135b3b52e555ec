"""Input checks that the mathematical modules share. Each names the cause and the remedy."""

from collections.abc import Sized
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coursekit.messages import _, counted, message

Floats = NDArray[np.float64]


def finite(values: ArrayLike, name: str) -> Floats:
    """`values` in float64, whatever they came as: float32 sums lose data far from the origin."""
    try:
        if np.iscomplexobj(values):
            raise TypeError(_("it holds complex numbers"))
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            _(
                "{name} must hold real numbers only, in rows of one length ({error}). "
                "Encode or drop text columns, and fill or drop missing values.",
                name=name,
                error=error,
            )
        ) from None
    if array.size == 0:
        raise ValueError(_("{name} is empty: give it at least one value.", name=name))
    if len(bad := np.argwhere(~np.isfinite(np.atleast_1d(array)))):
        said = counted(
            "{name} has {n} NaN or infinite value, at position [{at}]. Fill or drop it.",
            "{name} has {n} NaN or infinite values, the first at position [{at}]. Fill or drop "
            "them.",
            len(bad),
            name=name,
            at=bad[0],
        )
        raise ValueError(str(said))
    return array


def vector(values: ArrayLike, name: str) -> Floats:
    """A finite 1-D array; a single column counts as one."""
    array = finite(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        about = {"name": name, "shape": str(array.shape)}
        raise ValueError(
            _("{name} must be a flat list of numbers, but has shape {shape}.", **about)
        )
    return array


def table(values: ArrayLike, name: str) -> Floats:
    """A finite array with one row per point; 1-D data becomes a single column."""
    array = finite(values, name)
    if array.ndim not in (1, 2):
        about = {"name": name, "shape": str(array.shape)}
        raise ValueError(_("{name} must have one row per point, but has shape {shape}.", **about))
    return array.reshape(len(array), -1)


def count(value: object, name: str, least: int = 1) -> int:
    """A whole number, `least` or more."""
    if not isinstance(value, Integral) or int(value) < least:
        about = {"name": name, "least": least, "value": repr(value)}
        raise ValueError(_("{name} must be a whole number, {least} or more, not {value}.", **about))
    return int(value)


def same_length(**columns: Sized) -> None:
    """Refuse columns that do not describe the same number of things."""
    if len({len(column) for column in columns.values()}) > 1:
        found = [message("{name} has {n}", name=name, n=len(c)) for name, c in columns.items()]
        raise ValueError(
            _("The lengths differ: {found}. Give one entry of each per item.", found=found)
        )


def row_labels(values: Any) -> Any:
    """The index of a Series or a DataFrame, or of a result that kept one; else None."""
    index = getattr(values, "index", None)  # of a list, this is a method
    return index if hasattr(index, "equals") else None


def same_index(**tables: Any) -> None:
    """Refuse labelled rows that differ: pairing by label and by position could both be meant."""
    labelled = [(name, one.index) for name, one in tables.items() if row_labels(one) is not None]
    for (first, ours), (second, theirs) in zip(labelled, labelled[1:], strict=False):
        if not ours.equals(theirs):
            raise ValueError(
                _(
                    "{first} and {second} have different indexes, starting [{ours}] and "
                    "[{theirs}], so their rows may not belong together. Pair them by label with "
                    "{second}.loc[{first}.index], or by position with .to_numpy().",
                    first=first,
                    second=second,
                    ours=ours[:3],
                    theirs=theirs[:3],
                )
            )


def column_names(values: Any) -> tuple[str, ...] | None:
    return tuple(map(str, values.columns)) if hasattr(values, "columns") else None


def with_columns(values: Any, wanted: tuple[str, ...] | None, name: str) -> Any:
    """A DataFrame's `wanted` columns, in that order. What has no names stays as it is."""
    if wanted is None:
        return values
    parts = values if isinstance(values, list | tuple) else []
    if any(tuple(map(str, part.keys())) != wanted for part in parts if hasattr(part, "keys")):
        about = {"name": name, "wanted": wanted}
        raise ValueError(_("Label each entry of {name} {wanted}, in that order.", **about))
    own = column_names(values)
    if own is None or own == wanted:
        return values
    if own == tuple(map(str, range(len(wanted)))) and set(own) != set(wanted):
        return values  # the numbers that pandas gives to the columns of a bare array
    if unclear := [column for column in wanted if own.count(column) != 1]:
        raise ValueError(
            _(
                "{name} lacks or repeats these columns: {columns}. Give it each of them once, or "
                "pair the columns by position with .to_numpy().",
                name=name,
                columns=unclear,
            )
        )
    return values[[values.columns[own.index(column)] for column in wanted]]
