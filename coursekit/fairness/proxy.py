"""The proxy test: can a model guess the protected attribute from the other columns?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from coursekit.fairness.columns import client_weights, same_rows
from coursekit.fairness.groups import MISSING, as_groups, group_index
from coursekit.fairness.intervals import MIN_CASES, around_rate, effective_size, z_value
from coursekit.messages import _
from coursekit.validation import Floats, count


@dataclass(frozen=True)
class ProxyTest:
    auc: float  # on held-out rows, averaged over the groups: 0.5 is no leak, 1 a complete one
    verdict: str  # "leak" if any group can be recognised, else "inconclusive" or "undefined"
    importance: pd.Series  # the AUC lost when a column is shuffled, largest first
    by_group: pd.DataFrame  # each group against the rest: n, auc, low, high, verdict
    left_out: int  # clients whose group is missing or too small; `by_group` lists them


def proxy_test(
    X: Any,
    protected: Any,
    model: Any = None,
    *,
    folds: int = 3,
    seed: int = 0,
    confidence: float = 0.95,
    sample_weight: ArrayLike | None = None,
) -> ProxyTest:
    """Cross-validate fresh copies of `model` on the task of guessing `protected` from `X`.

    `protected` is the name of a column of `X`, which is then no input, or each client's group.
    The default model, boosted trees, takes text columns and missing values.
    """
    inputs, labels = _split(X, protected, sample_weight)
    weights = client_weights(sample_weight, len(inputs))
    z_value(confidence)  # a bad level is refused before the slow part
    if count(folds, "folds", least=2) > MIN_CASES:
        raise ValueError(
            _("folds can be {most} at most, so that each fold holds every group.", most=MIN_CASES)
        )
    sizes = labels[weights > 0].value_counts().to_numpy()
    by_group = pd.DataFrame(
        {"n": sizes, "auc": math.nan, "low": math.nan, "high": math.nan, "verdict": "undefined"},
        index=group_index(labels),
    )
    by_group.attrs = {"confidence": confidence}
    tested = (by_group["n"] >= MIN_CASES).to_numpy() & [
        MISSING not in str(group) for group in by_group.index
    ]
    if tested.sum() < 2:
        unknown = pd.Series(math.nan, index=inputs.columns, name="auc_lost")
        return ProxyTest(math.nan, "undefined", unknown, by_group, len(inputs))

    kept = tested[labels.codes] & (weights > 0)
    target = np.unique(labels.codes[kept], return_inverse=True)[1]
    weights = weights[kept] / weights[kept].mean()
    aucs, lost = _cross_validate(inputs[kept], target, weights, model, folds, seed)
    # An AUC varies no more than a rate measured on the smaller of its two sides would.
    sides = [(weights[target == g], weights[target != g]) for g in range(len(aucs))]
    smaller = [min(map(effective_size, both)) for both in sides]
    low, high = np.transpose(
        [around_rate(a, n, confidence) for a, n in zip(aucs, smaller, strict=True)]
    )
    by_group.loc[tested, ["auc", "low", "high"]] = np.column_stack([aucs, low, high])
    by_group.loc[tested, "verdict"] = np.where(low > 0.5, "leak", "inconclusive")
    importance = pd.Series(lost, index=inputs.columns, name="auc_lost")
    return ProxyTest(
        auc=float(aucs.mean()),
        verdict="leak" if (low > 0.5).any() else "inconclusive",
        importance=importance.sort_values(ascending=False),
        by_group=by_group,
        left_out=int((~kept).sum()),
    )


def _split(X: Any, protected: Any, sample_weight: Any) -> tuple[pd.DataFrame, pd.Categorical]:
    same_rows(X=X, sample_weight=sample_weight)
    inputs = pd.DataFrame(X)
    if np.isscalar(protected):
        if protected not in inputs.columns:
            raise ValueError(
                _(
                    "X has no column {name}; it has {columns}. Name one of them, or give each "
                    "client's group.",
                    name=repr(protected),
                    columns=inputs.columns,
                )
            )
        protected = inputs[protected]
    else:
        same_rows(X=X, protected=protected, sample_weight=sample_weight)
    # The attribute itself would give the answer away. A copy under another name is a proxy.
    inputs = inputs.drop(columns=[n for n, c in _named(protected) if _is_column(c, n, inputs)])
    if inputs.empty:
        raise ValueError(_("X has no rows, or no column but the protected one. Give some inputs."))
    return inputs, as_groups(protected)


def _named(protected: Any) -> list[tuple[Any, Any]]:
    """The protected columns under each name that they have: a mapping's key, and their own."""
    if isinstance(protected, Mapping):
        return [*protected.items(), *(pair for c in protected.values() for pair in _named(c))]
    is_labelled = isinstance(protected, pd.Series | pd.DataFrame)
    return list(pd.DataFrame(protected).items()) if is_labelled else []


def _is_column(values: Any, name: Any, inputs: pd.DataFrame) -> bool:
    return pd.Series(values, inputs.index).equals(inputs.get(name))


def _cross_validate(
    inputs: pd.DataFrame,
    target: NDArray[np.intp],
    weights: Floats,
    model: Any,
    folds: int,
    seed: int,
) -> tuple[Floats, Floats]:
    """Each group's AUC, and the AUC lost by shuffling each column, both averaged over folds."""
    # Imported here, as scikit-learn takes a second to load and only this test needs it.
    from sklearn.base import clone
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.inspection import permutation_importance
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold
    from sklearn.utils.validation import has_fit_parameter

    def group_aucs(
        guesser: Any, rows: pd.DataFrame, truth: NDArray[np.intp], sample_weight: Floats
    ) -> Floats:
        guesses = guesser.predict_proba(rows).T
        return np.array(
            [
                roc_auc_score(truth == g, guess, sample_weight=sample_weight)
                for g, guess in enumerate(guesses)
            ]
        )

    if model is None:
        model = HistGradientBoostingClassifier(
            max_depth=4, min_samples_leaf=5, early_stopping=False, random_state=seed
        )
        inputs = _as_numbers(inputs)
    if not hasattr(model, "predict_proba"):
        raise TypeError(
            _(
                "model must be a classifier with predict_proba, which {type} lacks. Give one in "
                "scikit-learn's style, such as XGBClassifier, or leave it out.",
                type=type(model).__name__,
            )
        )
    fits_weights = np.ptp(weights) > 0 and has_fit_parameter(model, "sample_weight")
    aucs, lost = [], []
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=seed).split(
        inputs, target
    ):
        options = {"sample_weight": weights[train]} if fits_weights else {}
        guesser = clone(model).fit(inputs.iloc[train], target[train], **options)
        held_out = (guesser, inputs.iloc[test], target[test])
        aucs.append(group_aucs(*held_out, weights[test]))
        shuffled = permutation_importance(
            *held_out,
            scoring=lambda *a, **k: group_aucs(*a, **k).mean(),
            sample_weight=weights[test],
            n_repeats=1,
            random_state=seed,
        )
        lost.append(shuffled.importances_mean)
    return np.mean(aucs, axis=0), np.mean(lost, axis=0)


def _as_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """Each value's rank in its column: trees need only the order, and text and dates have one."""
    ranks = [pd.Categorical(column).codes for _name, column in inputs.items()]
    return pd.DataFrame(np.column_stack(ranks))
