"""Steps that turn the caller's rows into the numbers that a model's splits test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coursekit.messages import _
from coursekit.models.columns import Rows
from coursekit.validation import Floats


def numbers(rows: Rows, labels: Mapping[int, pd.Index] | None = None) -> Floats:
    """A new float64 table. In the columns of `labels`, a label becomes its position, or NaN."""
    if not labels:
        return _floats(rows)
    frame = pd.DataFrame(rows)
    table = np.empty(frame.shape)
    plain = [column for column in range(frame.shape[1]) if column not in labels]
    table[:, plain] = _floats(frame.iloc[:, plain])
    for column, known in labels.items():
        positions = known.get_indexer(frame.iloc[:, column].to_numpy())
        table[:, column] = np.where(positions < 0, np.nan, positions)
    return table


def refuse_unseen(column: pd.Series, known: pd.Index) -> None:
    """For a library that makes no prediction on a label that it was not fitted on."""
    unseen = column[column.notna() & ~column.isin(known)]
    if len(unseen):
        raise ValueError(
            _(
                "The column {column} holds {value}, but the model knows only the categories "
                "{known}. Use one of those, or NaN.",
                column=repr(column.name),
                value=repr(unseen.tolist()[0]),
                known=map(repr, known.tolist()),
            )
        )


def as_float32(table: Floats) -> Floats:
    """Round in place, as xgboost and scikit-learn's trees do before they test a threshold."""
    with np.errstate(over="ignore"):
        return np.positive(table, out=table, dtype=np.float32)


def codes(categories: Floats, listed: Floats) -> Floats:
    """Each category's column in the table of `nodes.membership`. NaN stays NaN."""
    position = np.searchsorted(listed, categories)
    found = np.append(listed, np.nan)[position] == categories
    return np.where(np.isnan(categories), np.nan, np.where(found, position, len(listed)))


def _floats(rows: Rows) -> Floats:
    cells: NDArray[Any] = np.asarray(rows) if isinstance(rows, np.ndarray) else rows.to_numpy()
    if cells.dtype.kind in "biuf":
        return np.array(cells, dtype=np.float64, order="F")  # the kernels read column by column
    frame = pd.DataFrame(rows)
    table = np.empty(frame.shape)
    for position, (name, column) in enumerate(frame.items()):
        try:
            if column.dtype.kind in "cmM":
                raise TypeError(column.dtype)
            table[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(
                _(
                    "The model needs numbers in the column {name} ({error}). Encode it as it was "
                    "encoded for fitting.",
                    name=repr(name),
                    error=str(error),
                )
            ) from None
    return table
