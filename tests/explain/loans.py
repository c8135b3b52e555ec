"""A made-up table of loans with text, gaps and word labels, and pipelines to fit on it."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS, TEXTS = ["age", "credit amount"], ["job", "housing", "purpose"]


def loans(n=400, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "job": rng.choice(["clerk", "manager", "nurse", "student"], n),
            "age": rng.integers(19, 70, n).astype(float),
            "housing": rng.choice(["free", "own", "rent"], n),
            "credit amount": rng.lognormal(8, 1, n).round(),
            "purpose": rng.choice([f"purpose {k}" for k in range(9)], n),
        },
        index=rng.permutation(n) + 1000,
    )
    log_odds = (
        2 * (X["job"] == "student") * (X["housing"] != "own")
        - 1.5 * (X["job"] == "manager")
        + X["purpose"].isin(["purpose 2", "purpose 5"]) * np.log(X["credit amount"] / 1000)
        - (X["age"] - 35) / 15
    )
    y = pd.Series(np.where(rng.logistic(size=n) < log_odds, "bad", "good"), X.index)
    X.loc[rng.random(n) < 0.1, "age"] = np.nan
    X.loc[rng.random(n) < 0.1, "housing"] = np.nan
    return X, y


X, WORDS = loans()
Y = (WORDS == "bad").astype(int)
TYPED = X.astype(dict.fromkeys(TEXTS, "category"))


def one_hot(last, sparse=False, **encoder):
    """The pipeline of scikit-learn's own examples."""
    encoder = OneHotEncoder(**{"handle_unknown": "ignore"} | encoder)
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), TEXTS),
        sparse_threshold=float(sparse),
    )
    return make_pipeline(prepare, last)
