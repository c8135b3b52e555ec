"""Columns computed from others: rebuilt when we have their formula, and noticed when we do not."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from coursekit import CheckFailed, check
from coursekit.datasets import FEATURE_GROUPS, FEATURE_LABELS
from coursekit.exercises.law import sample
from coursekit.governance import what_if
from coursekit.governance.derived import stale_columns

DELAYS, BILLS = FEATURE_GROUPS["payment delays"], FEATURE_GROUPS["bills"]
FORMULAS = {
    "maximum": ("PAY_0", lambda X: X[DELAYS].max(axis=1)),
    "count": ("PAY_0", lambda X: (X[DELAYS[:3]] > 0).sum(axis=1)),
    "flag": ("PAY_0", lambda X: X["PAY_0"] >= 2),
    "words": ("PAY_0", lambda X: np.where(X["PAY_0"] > 0, "late", "on time")),
    "mean": ("BILL_AMT1", lambda X: X[BILLS].mean(axis=1)),
    "weighted sum": ("BILL_AMT1", lambda X: X["LIMIT_BAL"] - X["BILL_AMT1"] + 2 * X["PAY_AMT1"]),
    "ratio": ("BILL_AMT1", lambda X: (100 * X["BILL_AMT1"] / X["LIMIT_BAL"]).clip(0, 150)),
    "ratio of sums": ("BILL_AMT1", lambda X: X[BILLS].sum(axis=1) / X["LIMIT_BAL"]),
    "ratio with gaps": ("PAY_AMT1", lambda X: X["PAY_AMT1"] / X["BILL_AMT2"].replace(0, np.nan)),
    "logarithm": ("PAY_AMT1", lambda X: np.log1p(X["PAY_AMT1"])),
    "comparison": ("BILL_AMT1", lambda X: X["BILL_AMT1"] > X["LIMIT_BAL"]),
}
TRIED = {"PAY_0": -1, "BILL_AMT1": 1000, "PAY_AMT1": 20_000}


@cache
def clients():
    X = sample.project()["X_train"][:2000]
    late = (X["PAY_0"] == 2) & (X[DELAYS[1:]].max(axis=1) <= 0)
    return X, X[late & (X["BILL_AMT1"] > X["LIMIT_BAL"])].head(1)


@pytest.mark.parametrize(("source", "formula"), FORMULAS.values(), ids=FORMULAS)
def test_a_stale_column_is_found_and_a_rebuilt_one_is_not(source, formula):
    X, row = (table.assign(made=formula) for table in clients())
    X = X.drop(row.index)
    altered = row.assign(**{source: TRIED[source]})
    assert "made" in stale_columns(X, row, altered)
    assert stale_columns(X, row, altered.assign(made=formula)) == []
    assert stale_columns(X, row, row.assign(made=altered.assign(made=formula)["made"]))


def test_no_honest_change_is_taken_for_a_stale_one():
    rng = np.random.default_rng(0)
    formulas = {f"made {name}": formula for name, (_, formula) in FORMULAS.items()}
    X = clients()[0].assign(**formulas)
    for column in ["LIMIT_BAL", "PAY_0", "PAY_2", "BILL_AMT1", "BILL_AMT2", "PAY_AMT1"]:
        row = X.sample(random_state=rng)
        altered = row.assign(**{column: rng.choice(X[column])}).assign(**formulas)
        assert stale_columns(X[:600], row, altered) == [], column


def test_two_categories_at_once_cannot_exist():
    X = pd.get_dummies(pd.Series(["own", "rent", "free"] * 50), dtype=int)
    assert stale_columns(X, X[:1], X[:1].assign(rent=1))
    assert stale_columns(X, X[:1], X[:1].assign(rent=1, own=0)) == []


def test_the_worst_delay_follows_the_delays():
    worst = {"worst_delay": FORMULAS["maximum"][1]}
    X, row = (table.assign(**worst) for table in clients())
    model = sample.tree(X, X["worst_delay"] >= 2, depth=1)
    with pytest.warns(UserWarning, match="left as they are: worst_delay"):
        stale = what_if(model, row, {"PAY_0": -1})
    rebuilt = what_if(model, row, {"PAY_0": -1}, derived=worst, clients=X)
    assert (stale.after, rebuilt.after, rebuilt.rebuilt) == (1, 0, {"worst_delay": (2, 0)})

    def answer(scenario):
        labels = FEATURE_LABELS | {"worst_delay": "longest delay"}
        letter = sample.letter_to(row, model, scenario=scenario, labels=labels)
        return {"letter": letter, "model": model, "log": sample.log()}

    for table in ({}, {"X_train": X}):
        check("capstone.letter", answer(rebuilt) | table)
        with pytest.raises(CheckFailed, match="worst_delay") as failed:
            check("capstone.letter", answer(stale) | table)
        assert failed.value.mistake == "stale_column"
