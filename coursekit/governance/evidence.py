"""Whether a card's audit, explanation and training rows belong to its model. Each yields lacks."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import pandas as pd

from coursekit.explain import Explanation
from coursekit.governance.audit import Audit, same_decisions
from coursekit.governance.risk import not_adding_up
from coursekit.messages import Message, counted, message
from coursekit.models.inputs import columns_for, columns_read

MIN_EXPLAINED = 20  # with fewer clients, the mean shares describe them and not the model


def inputs_of(model: Any, X: Any) -> pd.DataFrame | None:
    """The columns that the model reads, in its order. None if X lacks some."""
    if X is None:
        return None
    try:
        rows, read = pd.DataFrame(columns_for(model, X)), columns_read(model)
        return rows if read is None else rows[read]
    except ValueError:
        return None


def of_training(model: Any, X_train: Any) -> Iterator[Message]:
    if X_train is None:
        yield message("No training data: add X_train and y_train.")
    elif model is not None and inputs_of(model, X_train) is None:
        yield message("X_train lacks columns of this model: pass the rows that it was fitted on.")


def of_audits(
    audits: Mapping[str, Audit], model: Any, X_train: Any, positive: Hashable | None
) -> Iterator[Message]:
    if not audits:
        yield message("No audit: add one from audit_model().")
        return
    first, *others = audits.values()
    if not all(same_decisions(first, other) for other in others):
        yield message(
            "The audits differ in more than their groups: give them one model, one threshold, and "
            "the same rows and weights."
        )
    if model is None:
        return
    if first.X is None:
        yield message("Nothing ties the audited scores to this model: use audit_model().")
    elif not first.is_of(model, positive):
        yield message("The audit is of another model: run it again on this one.")
    elif _shares_rows(inputs_of(model, first.X), inputs_of(model, X_train)):
        yield message("The audit uses training rows: run it on held-out ones.")


def of_explanation(
    explanation: Explanation | None, model: Any, positive: Hashable | None
) -> Iterator[Message]:
    if explanation is None:
        yield message("No explanation: add one from Explainer.")
    elif model is not None and (fault := not_adding_up(explanation, model, positive)):
        yield fault
    elif len(explanation) < MIN_EXPLAINED:
        yield counted(
            "The explanation is of {n} client, which says little of the model: explain {least} or "
            "more.",
            "The explanation is of {n} clients, which says little of the model: explain {least} or "
            "more.",
            len(explanation),
            least=MIN_EXPLAINED,
        )


def _shares_rows(audited: pd.DataFrame | None, training: pd.DataFrame | None) -> bool:
    if audited is None or training is None or audited.shape[1] != training.shape[1]:
        return False
    # By content, as an index may have been reset; and in one table, so that 1 and 1.0 are alike.
    both = pd.concat([training, audited.set_axis(training.columns, axis=1)])
    hashes = pd.util.hash_pandas_object(both, index=False)
    old, new = hashes.iloc[: len(training)], hashes.iloc[len(training) :]
    # With few features, a new client has a twin in training about as often as an old one has.
    return bool(new.isin(old).mean() > old.duplicated(keep=False).mean() + 0.25)
