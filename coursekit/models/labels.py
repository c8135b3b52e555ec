"""Which label means default. Only 0/1 and booleans say so themselves; nothing else is guessed."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit.messages import _, counted
from coursekit.models.parts import final_model

MOST_LISTED = 8


def defaults(y: ArrayLike, positive: Hashable | None = None) -> NDArray[np.bool_]:
    """For each label, whether it means default. Labels other than 0 and 1 need `positive`."""
    labels = np.asarray(y) if hasattr(y, "dtype") else np.asarray(y, dtype=object)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or len(labels) == 0:
        raise ValueError(
            _("Give one label per client, not an array of shape {shape}.", shape=str(labels.shape))
        )
    if gaps := int(pd.isna(labels).sum()):
        raise ValueError(
            counted(
                "{n:,} label is missing. Leave out the clients whose outcome is unknown.",
                "{n:,} labels are missing. Leave out the clients whose outcome is unknown.",
                gaps,
            )
        )
    codes, distinct = pd.factorize(labels)
    found = distinct.tolist()
    if len(found) > 2:
        raise ValueError(
            _(
                "The labels must take two values, such as 0 and 1, but take {n:,}: {labels}. "
                "Recode them, so that one value means default and the other does not.",
                n=len(found),
                labels=listed(found),
            )
        )
    if set(found) <= {0, 1} and positive in (None, 0, 1):  # even if only one of them occurs
        return (labels == (1 if positive is None else positive)).astype(bool)
    return codes == _position(found, positive)


def classes_of(model: Any) -> list[Any]:
    """The labels behind the columns of `predict_proba`. A booster keeps none, and fits 0 and 1."""
    for each in (model, final_model(model)):
        if (classes := getattr(each, "classes_", None)) is not None:
            if len(classes) and np.ndim(classes[0]):
                raise ValueError(_("The model has several targets. Fit it on the default alone."))
            return np.asarray(classes).tolist()
    return [0, 1]


def default_class(model: Any, positive: Hashable | None = None) -> tuple[int, Any]:
    """The column of `predict_proba` that holds the risk of default, and its label."""
    classes = classes_of(model)
    if len(classes) < 2:
        raise ValueError(
            _(
                "The model saw only the label {labels}. Fit it on clients with both outcomes.",
                labels=listed(classes),
            )
        )
    if positive is None and len(classes) > 2:
        raise ValueError(
            _(
                "The model has {n} classes: {labels}. Fit it on a 0/1 target, or name the class "
                "that means default with positive=.",
                n=len(classes),
                labels=listed(classes),
            )
        )
    column = _position(classes, 1 if positive is None and set(classes) == {0, 1} else positive)
    return column, classes[column]


def listed(values: Sequence[Any]) -> list[str]:
    """As Python writes them, so that "1" differs from 1 and a stray space shows."""
    shown = [repr(each.item() if isinstance(each, np.generic) else each) for each in values]
    return shown if len(shown) <= MOST_LISTED else [*shown[:MOST_LISTED], "..."]


def _position(labels: list[Any], positive: Hashable | None) -> int:
    if positive is None:
        raise ValueError(
            _(
                "The labels are {labels}, not 0 and 1. Say which one means default with "
                "positive=, followed by that label.",
                labels=listed(labels),
            )
        )
    if positive not in labels:
        raise ValueError(
            _(
                "positive={positive} is not among the labels, which are {labels}. Name one of "
                "them, and give outcomes coded as they were for fitting the model.",
                positive=listed([positive]),
                labels=listed(labels),
            )
        )
    return labels.index(positive)
