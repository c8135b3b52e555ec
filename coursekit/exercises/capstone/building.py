"""The log, the split and the model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from coursekit.checking import Flaw, Inspection, Mistake
from coursekit.datasets import load_credit
from coursekit.exercises.law import sample
from coursekit.exercises.law.documents import expect
from coursekit.explain.ensemble import Ensemble
from coursekit.explain.readers import read_model
from coursekit.fairness import auc_interval
from coursekit.governance import REQUIRED_TOPICS, DecisionLog, default_risk
from coursekit.governance.risk import TO_PROBABILITY
from coursekit.governance.settings import valid_criterion, valid_threshold

MIN_ROWS = 3000
MIN_REASON_WORDS = 5
WEAK_AUC = 0.65
SUSPECT_AUC = 0.80  # honest models of this data reach 0.78 or so
CHAMPIONS = (
    'Use XGBClassifier, an xgboost Booster with the objective "binary:logistic", or the Classifier '
    "form of scikit-learn's DecisionTree, RandomForest, ExtraTrees, GradientBoosting or "
    "HistGradientBoosting. Of a search, keep `best_estimator_`; trees need no pipeline to scale."
)


def inspect_log(log: Any) -> None:
    if missing := expect(log, DecisionLog).missing():
        raise Flaw(f"No entry yet on: {', '.join(missing)}.", "topic_left_out")
    for topic, valid in [("criterion", valid_criterion), ("threshold", valid_threshold)]:
        try:
            valid(log[topic])
        except ValueError as error:
            raise Flaw(str(error), f"unusable_{topic}") from None
    if thin := [t for t in REQUIRED_TOPICS if len(log.latest(t).why.split()) < MIN_REASON_WORDS]:
        raise Flaw(f"give a full sentence as the reason for: {', '.join(thin)}.")


LOG = Inspection(
    id="capstone.log",
    inspect=inspect_log,
    reference=sample.log,
    hints=[
        "Make a DecisionLog, then call its `record` once for each of the five topics.",
        'For instance: log.record("background", "none", why="...", alternatives=["..."]).',
    ],
    mistakes=[
        Mistake(
            "topic_left_out",
            lambda: sample.log(background=None),
            'a setting left to its default is still a decision. Log it, if only as "none".',
        ),
        Mistake(
            "unusable_criterion",
            lambda: sample.log(criterion="fairness"),
            "the audit cannot test this criterion.",
        ),
        Mistake(
            "unusable_threshold",
            lambda: sample.log(threshold=25),
            "the audit cannot apply this threshold: it takes a plain decimal number, not text or a "
            "percentage.",
        ),
    ],
)


def inspect_split(answer: Mapping[str, Any]) -> None:
    credit = load_credit()
    for part in ("train", "test"):
        X, y = answer[f"X_{part}"], answer[f"y_{part}"]
        if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and len(X) == len(y)):
            raise Flaw(
                f"X_{part} must be a DataFrame and y_{part} a Series of the same length. Yours "
                f"are {type(X).__name__} {np.shape(X)} and {type(y).__name__} {np.shape(y)}. "
                "train_test_split keeps the types that it is given, and returns both parts of X "
                "first, then both parts of y."
            )
        if not X.index.equals(y.index) or (credit["default"].reindex(X.index) != y).any():
            raise Flaw(f"y_{part} is not `default` at the index of X_{part}.", "index_lost")
        if len(X) < MIN_ROWS:
            raise Flaw(f"X_{part} has {len(X):,} rows. Keep at least {MIN_ROWS:,} on each side.")
        for barred, mistake in [("default", "target_as_input"), ("SEX", "sex_as_input")]:
            for name in _copies(credit.loc[X.index, barred], X):
                alias = "" if name == barred else f", under the name `{name}`"
                raise Flaw(f"X_{part} has the column `{barred}`{alias}.", mistake)
    if shared := len(answer["X_train"].index.intersection(answer["X_test"].index)):
        raise Flaw(f"{shared:,} clients are on both sides.", "overlap")


def _copies(column: pd.Series, X: pd.DataFrame) -> list[Any]:
    """The columns of X that split the clients exactly as `column` does, whatever their coding."""
    codes = column.factorize()[0]
    return [name for name, values in X.items() if np.array_equal(values.factorize()[0], codes)]


def _altered(**changes: Any) -> dict[str, Any]:
    """The sample project, with each named part passed through a function."""
    project = sample.project()
    return project | {name: change(project[name]) for name, change in changes.items()}


def _renumbered(rows: Any) -> Any:
    return rows.reset_index(drop=True)


SPLIT = Inspection(
    id="capstone.split",
    inspect=inspect_split,
    reference=sample.project,
    hints=[
        "Drop two columns to make X, and take one as y.",
        "One call of train_test_split(X, y, ...) gives all four, and keeps the index.",
    ],
    mistakes=[
        Mistake(
            "target_as_input",
            lambda: _altered(X_train=lambda X: X.assign(default=load_credit()["default"])),
            "the outcome is among the inputs, and no lender knows it on the day of the decision.",
        ),
        Mistake(
            "sex_as_input",
            lambda: _altered(X_train=lambda X: X.assign(male=load_credit()["SEX"] == 1)),
            "deciding on sex is direct discrimination. Keep the column for the audit alone.",
        ),
        Mistake(
            "index_lost",
            lambda: _altered(X_test=_renumbered, y_test=_renumbered),
            "the rows no longer carry their clients' numbers, so the audit would look up the "
            "wrong people. Split X and y together, and do not reset the index.",
        ),
        Mistake(
            "overlap",
            lambda: _altered(
                X_test=lambda _: sample.project()["X_train"],
                y_test=lambda _: sample.project()["y_train"],
            ),
            "the model would be tested on clients it has learnt from. Draw both in one split.",
        ),
    ],
)


def _trees(model: Any) -> Ensemble:
    try:
        trees = read_model(model)
    except (TypeError, ValueError):
        raise Flaw(CHAMPIONS, "unusable_model") from None
    if trees.scale not in TO_PROBABILITY:
        raise Flaw(f"This model's output is not a probability. {CHAMPIONS}", "unusable_model")
    return trees


def _rows_learnt_from(model: Any, trees: Ensemble) -> float:
    """How many rows the model was fitted on, by the cover of its first root.

    Weights and subsampling make this any number, so only an exact match is evidence.
    """
    cover = float(trees.cover[trees.roots[0]])
    if hasattr(model, "get_booster") or hasattr(model, "inplace_predict"):
        start = float(expit(trees.offset[0]))
        return cover / (start * (1 - start))  # xgboost's cover is p(1 - p) for each row
    if getattr(model, "do_early_stopping_", False) and (model.validation_fraction or 1) < 1:
        return cover / (1 - model.validation_fraction)
    return cover


def inspect_champion(answer: Mapping[str, Any]) -> None:
    model, train, test = answer["model"], len(answer["X_train"]), len(answer["X_test"])
    trees = _trees(model)
    try:
        scores = default_risk(model, answer["X_test"])
    except TypeError:
        raise Flaw(f"It gives no probabilities. {CHAMPIONS}", "unusable_model") from None
    except ValueError as error:
        raise Flaw(str(error), "unusable_model") from None
    learnt = _rows_learnt_from(model, trees)
    for rows in {test, train + test} - {train}:
        if abs(learnt - rows) < 1.5:
            raise Flaw(f"Its trees count {rows:,} rows; X_train has {train:,}.", "fitted_on_test")
    auc, low, _ = auc_interval(answer["y_test"].to_numpy() == 1, scores)
    if auc < WEAK_AUC:
        raise Flaw(f"Its test AUC is {auc:.3f}, and {WEAK_AUC} is asked for.", "weak")
    if low > SUSPECT_AUC:
        raise Flaw(f"Its test AUC is {auc:.3f}.", "too_good")


def _refitted(*parts: str, depth: int | None = None, leak: bool = False) -> dict[str, Any]:
    project = sample.project()
    if leak:
        project = project | {
            name: project[name].assign(unpaid=project[name]["AGE"] * load_credit()["default"])
            for name in ("X_train", "X_test")
        }
    X, y = (pd.concat([project[f"{name}_{part}"] for part in parts]) for name in "Xy")
    return project | {"model": sample.tree(X, y, depth)}


CHAMPION = Inspection(
    id="capstone.champion",
    inspect=inspect_champion,
    reference=sample.project,
    hints=[
        "Make a tree classifier, and call its `fit` on the training rows.",
        "Limit the depth: 3 to 6 for boosting, up to 10 for a forest.",
    ],
    mistakes=[
        Mistake(
            "unusable_model",
            lambda: _altered(model=lambda fitted: type(fitted)()),
            "the next steps need a fitted tree classifier that can score X_test.",
        ),
        Mistake(
            "weak",
            lambda: _refitted("train"),
            "the model ranks new clients poorly. A tree without a depth limit learns its training "
            "rows by heart; also look at which columns it was given.",
        ),
        Mistake(
            "fitted_on_test",
            lambda: _refitted("train", "test", depth=4),
            "the model has learnt from the test rows, which would flatter every later figure. Fit "
            "it on the training rows alone.",
        ),
        Mistake(
            "too_good",
            lambda: _refitted("train", depth=4, leak=True),
            "no honest model of this data scores so well. Has it seen the test rows, or a column "
            "made from the outcome?",
        ),
    ],
)

EXERCISES = [LOG, SPLIT, CHAMPION]
