"""A made-up table with text, gaps and word labels, and whole capstone projects on it."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from coursekit.explain import Explainer
from coursekit.governance import ModelCard, OwnTable, audit_model, refusal_letter, what_if
from coursekit.kmeans import kmeans
from coursekit.pca import pca
from tests.governance.lender import JUDGEMENTS, make_log

TEXTS = ["housing", "purpose"]
DERIVED = {"per_month": lambda X: X["amount"] / X["months"]}
LABELS = {"amount": "amount asked for", "months": "length of the loan", "per_month": "instalment"}
SETTINGS = {"criterion": "equal opportunity", "threshold": 0.3}


def loans(n=1200):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "housing": rng.choice(["own", "rent", "free"], n),
            "purpose": rng.choice(["new car", "used car", "business", "repairs"], n),
            "amount": rng.lognormal(8, 0.6, n).round(),
            "months": rng.choice([6, 12, 24, 36, 48], n),
            "income": rng.lognormal(7.5, 0.4, n).round(),
            "age": rng.integers(19, 70, n),
            "gender": rng.choice(["woman", "man", "other"], n, p=[0.45, 0.45, 0.1]),
        },
        index=pd.Index([f"client {k}" for k in rng.permutation(n)]),
    )
    log_odds = (
        1.2 * (data["housing"] == "rent")
        + 1.0 * (data["purpose"] == "business")
        + 1.3 * np.log(data["amount"] / data["income"])
        + data["months"] / 30
        - 3.2
    )
    data["class"] = np.where(rng.logistic(size=n) < log_odds, "bad", "good")
    data.loc[rng.random(n) < 0.1, "income"] = np.nan
    data.loc[rng.random(n) < 0.05, "housing"] = np.nan
    return data


DATA = loans()
TABLE = OwnTable(DATA, "class", "gender", ("woman", "man"), positive="bad")


def split(tested=400, **added):
    X = DATA.drop(columns=["class", "gender"]).assign(**DERIVED, **added)
    parts = train_test_split(X, DATA["class"], test_size=tested, random_state=0)
    return dict(zip(["X_train", "X_test", "y_train", "y_test"], parts, strict=True))


def pipeline(last, numbers=None):
    prepare = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), TEXTS),
        remainder=make_pipeline(SimpleImputer(), numbers or StandardScaler()),
    )
    return make_pipeline(prepare, last)


def scorecard():
    return pipeline(LogisticRegression(), KBinsDiscretizer(4, strategy="kmeans"))


# Each model, with the explainer and the scale that its log names.
MODELS = {
    "scorecard": (scorecard, "LinearSHAP", "log-odds"),
    "boosted": (
        lambda: pipeline(XGBClassifier(n_estimators=20, max_depth=2, n_jobs=1)),
        "TreeSHAP",
        "log-odds",
    ),
    "search": (
        lambda: GridSearchCV(pipeline(LogisticRegression()), {"logisticregression__C": [1]}, cv=2),
        "the exact shares of a linear model",
        "log-odds",
    ),
    "calibrated": (
        lambda: CalibratedClassifierCV(pipeline(LogisticRegression()), cv=2),
        "KernelSHAP",
        "probability",
    ),
}


@cache
def project(kind="scorecard"):
    build, method, scale = MODELS[kind]
    made = split(120 if method == "KernelSHAP" else 400)  # which is slow
    bad = {"positive": "bad"}
    if kind == "boosted":  # xgboost takes no words
        made |= {name: made[name] == "bad" for name in ("y_train", "y_test")}
        bad = {}
    X_train, X_test, y_train, y_test = made.values()
    log = make_log(**SETTINGS, explainer=method, background="4 training rows", scale=scale)
    model = build().fit(X_train, y_train)
    explainer = Explainer(model, X_train[:4], **bad)
    gender = DATA.loc[X_test.index, "gender"]
    audit = audit_model(model, X_test, y_test, gender, reference="man", **SETTINGS, **bad)
    evidence = {"model": model, "audit": audit, "explanation": explainer(X_test), "log": log}
    row = X_test.iloc[[audit.scores.argmax()]]
    scenario = what_if(model, row, {"amount": 1500}, derived=DERIVED, clients=X_train, **bad)
    points = pca(X_test.select_dtypes("number").dropna(axis=1), standardise=True).scores
    points = np.asarray(points)[:, :2]
    return {
        **made,
        **evidence,
        "own_table": TABLE,
        "row": row,
        "finding": audit.gaps.loc[("woman", "fpr")].to_dict(),
        "points": points,
        "segments": kmeans(points, 3, restarts=1).labels,
        "card": ModelCard(
            name="loans", X_train=X_train, y_train=y_train, judgements=JUDGEMENTS, **evidence
        ),
        "letter": write(explainer(row), scenario=scenario, model=model, **bad),
    }


def write(explanation, **options):
    given = {"client": "client", "lender": "Bank", "contact": "the branch", "labels": LABELS}
    return refusal_letter(explanation, threshold=SETTINGS["threshold"], **given | options)
