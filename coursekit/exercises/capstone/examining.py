"""The explanation, the audit, its finding, and the segments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from coursekit import explain
from coursekit.checking import Flaw, Inspection, Mistake
from coursekit.datasets import load_credit
from coursekit.exercises.law import sample
from coursekit.exercises.law.documents import expect
from coursekit.explain.ensemble import LEAF
from coursekit.explain.readers import read_model
from coursekit.fairness import newcombe, rate_gaps, rate_intervals, verdict
from coursekit.governance import Audit, audit_model
from coursekit.governance.card import departures, explains
from coursekit.kmeans import assign, kmeans, update
from coursekit.pca import pca
from coursekit.validation import Floats, table

MIN_EXPLAINED = 500
MALE, FEMALE = 1, 2
SEX_NAMES = {
    MALE: {"m", "man", "men", "male", "males", "homme", "hommes"},
    FEMALE: {"f", "w", "woman", "women", "female", "females", "femme", "femmes"},
}
NO_BACKGROUND = re.compile(r"^\W*(none|no|without)\b|^\D*\bcover\b", re.IGNORECASE)
LONG_AGO = datetime(2005, 10, 1, tzinfo=UTC)


def inspect_explanation(answer: Mapping[str, Any]) -> None:
    explanation, logged = expect(answer["explanation"], explain.Explanation), answer["log"]["scale"]
    if explanation.data is None or not explanation.data.index.isin(answer["X_test"].index).all():
        raise Flaw("Pass the explainer rows of the DataFrame X_test.", "not_test_rows")
    if len(explanation) < MIN_EXPLAINED:
        raise Flaw(f"it explains {len(explanation)} client(s). Explain {MIN_EXPLAINED} or more.")
    if not explains(explanation[:: len(explanation) // MIN_EXPLAINED], answer["model"]):
        raise Flaw("If you have refitted the model, build the explainer again.", "not_additive")
    if str(logged).casefold().replace(" ", "-") != explanation.scale.replace(" ", "-"):
        raise Flaw(
            f"The log says {logged!r}; the shares are in {explanation.scale}.", "other_scale"
        )
    _inspect_background(explanation[:5], answer["model"], str(answer["log"]["background"]))


def _inspect_background(explanation: explain.Explanation, model: Any, logged: str) -> None:
    trees = read_model(model)
    if np.sum(trees.left != LEAF) <= len(trees.roots):
        return  # with one split a tree, the two games can give the same shares
    by_cover = explain.TreeExplainer(model)(explanation.data)
    used_cover = np.allclose(explanation.values, by_cover.values, rtol=0, atol=1e-6)
    if used_cover != bool(NO_BACKGROUND.search(logged)):
        used = 'the trees\' cover, which is logged as "none"' if used_cover else "background rows"
        raise Flaw(f"The log says {logged!r}; the shares come from {used}.", "other_background")


def _explained(model: str, rows: str) -> dict[str, Any]:
    project = sample.project()
    return sample.but(
        explanation=explain.TreeExplainer(project[model])(project[rows][:MIN_EXPLAINED])
    )


EXPLANATION = Inspection(
    id="capstone.explanation",
    inspect=inspect_explanation,
    reference=sample.project,
    hints=[
        "Build a TreeExplainer from the model, then call it on rows of X_test.",
        "Boosted models add up in log-odds; scikit-learn's trees and forests, in probability.",
    ],
    mistakes=[
        Mistake(
            "not_test_rows",
            lambda: _explained("model", "X_train"),
            "the explained rows cannot be traced to the test set.",
        ),
        Mistake(
            "not_additive",
            lambda: _explained("other_model", "X_test"),
            "the base value and the shares do not add up to this model's predictions.",
        ),
        Mistake(
            "other_scale",
            lambda: sample.but(log=sample.log(scale="log-odds")),
            "the log names another scale than the one in use. Record a new entry that says why.",
        ),
        Mistake(
            "other_background",
            lambda: sample.but(log=sample.log(background="100 training rows")),
            "the explainer's background is not the logged one. Follow the log, or record a new "
            "entry that says why not.",
        ),
    ],
)


def inspect_audit(answer: Mapping[str, Any]) -> None:
    audit = expect(answer["audit"], Audit)
    if not audit.X.index.sort_values().equals(answer["X_test"].index.sort_values()):
        raise Flaw(f"It has {len(audit.X):,} rows.", "not_test_rows")
    if not audit.is_of(answer["model"]):
        raise Flaw("If you have refitted the model, run the audit again.", "other_model")
    for kind, evidence in departures(audit, answer["log"]).items():
        raise Flaw(evidence, "logged_afterwards" if kind == "order" else "strays_from_log")
    _inspect_groups(audit)


def _inspect_groups(audit: Audit) -> None:
    """Groups may have any names, so they are recognised by their counts."""

    def counts(rates: pd.DataFrame) -> dict[Any, list[Any]]:
        return {g: rates.loc[g, ["k", "n"]].to_numpy().tolist() for g in rates.index.unique(0)}

    clients = load_credit().loc[audit.X.index]
    if not np.array_equal(audit.defaulted, clients["default"]):
        raise Flaw("the audit's outcomes are not those of its rows. Pass y_test with X_test.")
    right = counts(rate_intervals(audit.defaulted, audit.scores >= audit.threshold, clients["SEX"]))
    given = counts(audit.rates)
    if sorted(given.values()) != sorted(right.values()):
        raise Flaw(f"Its groups are: {', '.join(map(str, list(given)[:6]))}.", "other_groups")
    for name, its_counts in given.items():
        for sex, other_names in [(MALE, SEX_NAMES[FEMALE]), (FEMALE, SEX_NAMES[MALE])]:
            if its_counts == right[sex] and str(name).casefold() in other_names:
                raise Flaw(f"Your group {name!r} holds the clients with SEX = {sex}.", "swapped")


def _grouped(groups: pd.Series) -> dict[str, Any]:
    project, log = sample.project(), sample.project()["log"]
    X, y = project["X_test"], project["y_test"]
    settings = {topic: log[topic] for topic in ("criterion", "threshold")}
    return sample.but(audit=audit_model(project["model"], X, y, groups[X.index], **settings))


AUDIT = Inspection(
    id="capstone.audit",
    inspect=inspect_audit,
    reference=lambda: sample.but(audit=sample.audit()),
    hints=[
        'The groups are `credit.loc[X_test.index, "SEX"]`, mapped to names if you like.',
        'Pass `criterion=log["criterion"]` and `threshold=log["threshold"]`.',
    ],
    mistakes=[
        Mistake(
            "not_test_rows",
            lambda: sample.but(audit=sample.audit(rows="train")),
            "the audit is not of the test set. Use all of X_test, and nothing else.",
        ),
        Mistake(
            "other_model",
            lambda: sample.but(audit=sample.audit("other_model")),
            "the audited scores are not this model's.",
        ),
        Mistake(
            "strays_from_log",
            lambda: sample.but(audit=sample.audit(threshold=0.5)),
            "the audit does not use what you committed to. Read its settings from the log.",
        ),
        Mistake(
            "logged_afterwards",
            lambda: sample.but(audit=replace(sample.audit(), at=LONG_AGO)),
            "the log is younger than the audit. If you only ran its cell again, run this one too.",
        ),
        Mistake(
            "other_groups",
            lambda: _grouped(load_credit()["MARRIAGE"]),
            "the groups are not the men and the women of X_test. Look each client's SEX up in "
            "`credit` by index, not by position.",
        ),
        Mistake(
            "swapped",
            lambda: _grouped(load_credit()["SEX"].map({MALE: "women", FEMALE: "men"})),
            "the two names are the wrong way round, which reverses every gap.",
        ),
    ],
)


def _findings(audit: Audit) -> dict[str, dict[str, Any]]:
    """The right finding, then what each known mistake makes of it."""
    sex = load_credit().loc[audit.X.index, "SEX"].to_numpy()
    refused = audit.scores >= audit.threshold

    def gap(group: int, reference: int, rate: str) -> dict[str, Any]:
        return rate_gaps(audit.defaulted, refused, sex, reference).loc[(group, rate)].to_dict()

    right = gap(MALE, FEMALE, "fpr")
    counts = []
    for group in (sex == MALE, sex == FEMALE):
        counts += [round(refused[group & ~audit.defaulted].mean() * group.sum()), group.sum()]
    low, high = newcombe(*counts)
    return {
        "right": right,
        "reversed": gap(FEMALE, MALE, "fpr"),
        "all_refusals": gap(MALE, FEMALE, "refusal_rate"),
        "defaulters": gap(MALE, FEMALE, "tpr"),
        "percent": right | {key: 100 * right[key] for key in ("gap", "low", "high")},
        "whole_group_n": right | {"low": low, "high": high},
    }


def inspect_finding(answer: Mapping[str, Any]) -> None:
    given, audit = answer["finding"], expect(answer["audit"], Audit)
    keys = ("gap", "low", "high")
    numbers = np.array([float(given[key]) for key in keys])
    findings = _findings(audit)
    errors = {
        name: np.abs(numbers - [f[key] for key in keys]).max() for name, f in findings.items()
    }
    evidence = "Yours: {:.4f}, from {:.4f} to {:.4f}.".format(*numbers)
    if not errors["right"] <= 1e-4:
        errors["percent"] /= 100
        if known := [name for name, error in errors.items() if error <= 3e-4 and name != "right"]:
            raise Flaw(evidence, known[0])
        raise Flaw(
            f"these are not your model's figures, as proportions to four decimals. {evidence}"
        )
    right = findings["right"]
    allowed = {right["verdict"], verdict(right["low"], right["high"], audit.margin)}
    if str(given["verdict"]).strip().casefold() not in allowed:
        raise Flaw(f"{evidence} Your verdict: {given['verdict']!r}.", "verdict")


def _reported(name: str, **changes: Any) -> dict[str, Any]:
    audit = sample.audit()
    return {"audit": audit, "finding": _findings(audit)[name] | changes}


FINDING = Inspection(
    id="capstone.finding",
    inspect=inspect_finding,
    reference=lambda: _reported("right"),
    hints=[
        "`audit.gaps` is the table of `rate_gaps`, indexed by (group, rate).",
        "A row holds its group's rate minus the reference's, so women must be the reference.",
    ],
    mistakes=[
        Mistake("reversed", lambda: _reported("reversed"), "this is women minus men."),
        Mistake(
            "all_refusals",
            lambda: _reported("all_refusals"),
            "this compares refusals among all clients. Which rate looks at good clients alone?",
        ),
        Mistake(
            "defaulters",
            lambda: _reported("defaulters"),
            "this compares refusals among those who defaulted. Here a positive is a default: "
            "which rate looks at the others?",
        ),
        Mistake(
            "percent",
            lambda: _reported("percent"),
            "these are percentage points. Give proportions: 0.025 for 2.5 points.",
        ),
        Mistake(
            "whole_group_n",
            lambda: _reported("whole_group_n"),
            "the interval is too narrow: it counts whole groups. On whom is this rate measured?",
        ),
        Mistake(
            "verdict",
            lambda: _reported("right", verdict="fair"),
            "the numbers are right, but do not support this verdict. Where does 0 lie?",
        ),
    ],
)


def _right_scores(answer: Mapping[str, Any], standardise: bool) -> Iterator[Floats]:
    """X_test's scores on its own components or X_train's, with or without True/False columns."""
    for kinds in (["number"], ["number", "bool"]):
        X = answer["X_test"].select_dtypes(kinds).dropna(axis=1).astype(float)
        yield pca(X, standardise=standardise).scores
        train = answer["X_train"][X.columns].astype(float)
        if train.notna().all(axis=None):
            yield pca(train, standardise=standardise).project(X)


def inspect_segments(answer: Mapping[str, Any]) -> None:
    X, points = answer["X_test"], table(answer["points"], "points")
    if np.ndim(answer["segments"]) == 0:
        raise Flaw(
            f"segments is a {type(answer['segments']).__name__}. Take the labels out of it, one "
            "for each client."
        )
    names, labels = np.unique(np.asarray(answer["segments"]), return_inverse=True)
    kept = points.shape[1]
    if len(points) != len(X) or labels.shape != (len(X),) or not 2 <= kept <= X.shape[1]:
        raise Flaw(
            f"points has shape {points.shape} and segments {labels.shape}. Give each of the "
            f"{len(X):,} test clients a row of two or more scores, and one label."
        )

    def are_scores(standardise: bool) -> bool:
        # Signs are free, and so is the divisor, n or n - 1.
        return any(
            np.allclose(np.abs(points), np.abs(scores[:, :kept]), rtol=1e-3, atol=1e-3)
            for scores in _right_scores(answer, standardise)
            if scores.shape[1] >= kept
        )

    if not are_scores(standardise=True):
        if are_scores(standardise=False):
            raise Flaw(f"Your first score has variance {points[:, 0].var():.3g}.", "raw_columns")
        raise Flaw(
            "points are not the first scores of a PCA of X_test, standardised. Use every numeric "
            "column that has no missing value."
        )
    if not 2 <= len(names) <= 8:
        raise Flaw(f"there are {len(names)} segment(s). Make between 2 and 8.")
    centres = update(points, labels, np.zeros((len(names), kept)))
    # Not all: scikit-learn stops a little before the last points have settled.
    if (astray := np.mean(assign(points, centres) != labels)) > 0.01:
        raise Flaw(f"{astray:.1%} of clients are nearer to another segment's mean.", "not_kmeans")


def _segmented(standardise: bool = True, on_points: bool = True) -> dict[str, Any]:
    X = sample.project()["X_test"]
    points = pca(X, standardise=standardise).scores[:, :3]
    return sample.but(
        points=points, segments=kmeans(points if on_points else X, 3, restarts=1).labels
    )


SEGMENTS = Inspection(
    id="capstone.segments",
    inspect=inspect_segments,
    reference=_segmented,
    hints=[
        "`pca(...).scores` has a column per component: keep the first few.",
        "`kmeans(points, k).labels` gives each client's segment.",
    ],
    mistakes=[
        Mistake(
            "raw_columns",
            lambda: _segmented(standardise=False),
            "the columns kept their units, so amounts of money drown delays and ages.",
        ),
        Mistake(
            "not_kmeans",
            lambda: _segmented(on_points=False),
            "these labels are not where k-means ends on `points`. Did it run on other columns?",
        ),
    ],
)

EXERCISES = [EXPLANATION, AUDIT, FINDING, SEGMENTS]
