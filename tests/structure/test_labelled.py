"""Columns are matched by name, and rows whose labels disagree are refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from coursekit import kmeans, mixture
from coursekit.pca import pca
from coursekit.plots.kmeans import silhouette_plot
from coursekit.plots.pca import biplot

rng = np.random.default_rng(0)
LABELS = pd.Series(np.arange(60) % 2, index=rng.permutation(60))
X = pd.DataFrame(
    rng.normal(size=(60, 3)) + np.outer(LABELS, [9, 0, -4]), LABELS.index, columns=list("abc")
)
START, MIXED = X.iloc[:2], list("cab")
HALVES = pd.Series([0.3, 0.7], index=["low", "high"])


@pytest.mark.parametrize(
    "centres", [START[MIXED], START[MIXED].assign(note="x"), pd.DataFrame(START.to_numpy())]
)
def test_centres_are_matched_by_name(centres):
    theirs = KMeans(2, init=START, n_init=1).fit(X)
    run = kmeans.lloyd(X, centres)
    assert_array_equal(run.history[0].centres, START)
    assert_allclose(run.centres, theirs.cluster_centers_)
    assert_array_equal(kmeans.assign(X, centres), LABELS)
    assert_allclose(kmeans.update(X, 0 * LABELS, centres), [X.mean(), START.iloc[1]])
    gaps = X.to_numpy() - START.to_numpy()[LABELS]
    assert_allclose(kmeans.inertia(X, LABELS, centres), np.linalg.norm(gaps) ** 2)


def test_a_mixtures_start_is_matched_by_name():
    diagonals = START.abs() + 1
    first = mixture.fit_em(X, [0.5, 0.5], START[MIXED], diagonals[MIXED]).history[0]
    assert_array_equal(first.means, START)
    assert_array_equal(first.variances.diagonal(axis1=1, axis2=2), diagonals)


def test_rows_that_agree_are_taken():
    assert_allclose(kmeans.silhouette(X, LABELS), silhouette_score(X, LABELS))
    means = mixture.m_step(X["a"], pd.get_dummies(LABELS))[1]
    assert_allclose(means, X["a"].groupby(LABELS).mean())


@pytest.mark.parametrize(
    "call",
    [
        lambda labels: kmeans.silhouette(X, labels),
        lambda labels: kmeans.update(X, labels, START),
        lambda labels: kmeans.inertia(X, labels, START),
        lambda labels: silhouette_plot(X, labels),
        lambda labels: biplot(pca(X), labels),
        lambda labels: mixture.m_step(X["a"], pd.get_dummies(labels)),
        lambda labels: mixture.fit_em(X["a"], HALVES, HALVES[::-1], [1, 1]),
        lambda labels: mixture.e_step(X["a"], HALVES, HALVES[::-1], [1, 1]),
    ],
)
def test_rows_in_another_order_are_refused(call):
    with pytest.raises(ValueError, match="different indexes"):
        call(LABELS.sort_index())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kmeans.lloyd(X, START.rename(columns={"b": "z"})), "columns: b"),
        (lambda: pca(X).project(X[list("caab")]), "columns: a"),
        (lambda: kmeans.lloyd(X, [START[MIXED].iloc[0]]), "a, b, c, in that order"),
        (lambda: mixture.fit_em(X, [1], START[:1], [X[MIXED].cov()]), "a, b, c, in that order"),
    ],
)
def test_columns_that_cannot_be_matched_are_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
