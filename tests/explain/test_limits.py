"""The tools of 04-shap-limits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from coursekit import CheckFailed, check
from coursekit.datasets.simulated_bank import simulated_bank
from coursekit.explain import Explanation, kernel_shap, probes, scaffolding
from coursekit.plots.limits import ranking
from coursekit.widgets.limits import shop_for_a_story


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.integers(0, 3, (60, 3)), rng.permutation(60), list("abc"))


def linear(X):
    return (2 * X["a"] - 3 * X["b"]).to_numpy()


def test_the_conditional_worth_is_a_group_mean(table):
    for known in (["c"], ["a", "c"]):
        means = table.assign(f=linear(table)).groupby(known)["f"].transform("mean")
        worths = [probes.conditional_worth(linear, table, x, known) for _, x in table.iterrows()]
        assert worths == pytest.approx(means.tolist())
    assert probes.conditional_worth(linear, table, table.iloc[0], []) == linear(table).mean()


def test_movement_is_the_trace_and_the_sum_of_the_covariances(table):
    covariances = np.cov(table.T, bias=True)
    assert probes.movement(table) == pytest.approx((covariances.trace(), covariances.sum()))


def test_effect_and_importance_follow_from_a_linear_model_s_weights(table):
    before, order = table.copy(), np.random.default_rng(1).permutation(len(table))
    for feature, weight in {"a": 2, "b": -3, "c": 0}.items():
        x = table[feature].to_numpy()
        assert probes.effect(linear, table, feature, 5) == pytest.approx(weight * (5 - x.mean()))
        rise = probes.permutation_importance(linear, table, linear(table), feature, order)
        assert rise == pytest.approx(weight**2 * np.mean((x - x[order]) ** 2))
    pd.testing.assert_frame_equal(table, before)


def test_the_probes_name_the_cause_of_bad_input(table):
    y, order = linear(table), np.arange(len(table))
    with pytest.raises(ValueError, match="No row matches"):
        probes.conditional_worth(linear, table, pd.Series({"a": 9}), ["a"])
    with pytest.raises(ValueError, match="runs x features"):
        probes.movement([1, 2, 3])
    with pytest.raises(ValueError, match="no column 'A'"):
        probes.effect(linear, table, "A", 1)
    with pytest.raises(ValueError, match="no column 'A'"):
        probes.permutation_importance(linear, table, y, "A", order)
    with pytest.raises(ValueError, match="each position"):
        probes.permutation_importance(linear, table, y, "a", order + 1)


def test_a_hybrid_mixes_a_client_with_one_stranger_in_every_proportion():
    n, width = 5000, 4
    owners = pd.DataFrame(np.tile(np.arange(n)[:, None], width), index=np.arange(n)[::-1])
    mixed = scaffolding.hybrids(owners)
    assert mixed.index.equals(owners.index)
    assert (mixed.where(mixed != owners).nunique(axis="columns") <= 1).all()
    sizes = np.bincount((mixed == owners).sum(axis="columns")) / n
    assert sizes == pytest.approx(np.full(width + 1, 1 / (width + 1)), abs=0.02)


@pytest.mark.parametrize("n", [3, 6, 9])
def test_a_perfect_detector_leaves_two_nths_of_the_share(n):
    """The penalty shows only when SEX arrives first or last, which is 2 orders in n."""
    names = ["SEX", *(f"copy {j}" for j in range(n - 1))]
    woman, man = (pd.DataFrame([[value] * n], columns=names) for value in (1, 0))

    def deployed(X):
        return scaffolding.two_faced(
            X,
            biased=lambda X: 10 * X["SEX"],
            innocent=lambda X: np.zeros(len(X)),
            looks_real=lambda X: X[names[1:]].nunique(axis="columns") == 1,
        )

    explanation = kernel_shap(deployed, woman, man)
    assert explanation.prediction == pytest.approx([10])
    assert explanation.values[0, 0] == pytest.approx(10 * 2 / n)


def test_the_limit_predicts_default_only_while_solvency_is_hidden():
    bank = simulated_bank(40_000)
    X = bank.clients[["DIRECT_DEBIT"]].assign(limit=np.log(bank.clients["LIMIT_BAL"]))
    y = bank.defaults(bank.clients)
    assert LogisticRegression().fit(X, y).coef_[0, 1] < -1
    informed = LogisticRegression().fit(X.assign(solvency=bank.hidden["solvency"]), y)
    assert informed.coef_[0] == pytest.approx([-0.9, 0, -1.3], abs=0.15)


def test_a_ranking_keeps_the_marked_feature_however_low():
    ax = ranking(pd.Series(range(12), list("abcdefghijkl")), "b", "size")
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert (names[0], names[-1], len(names)) == ("1. l", "11. b", 9)


def test_a_detector_that_is_never_called_is_what_the_check_asks_about():
    with pytest.raises(CheckFailed, match="does not depend on `looks_real`"):
        check("limits.two_faced", lambda X, biased, innocent, real: np.where(real, biased(X), 0))


def test_a_failed_auc_cost_shows_the_split_as_a_small_table():
    with pytest.raises(CheckFailed, match=r"test +a +0\.\d\d") as failure:
        check("limits.auc_cost", lambda champion, simple, split: 7)
    assert "namespace" not in str(failure.value)


def test_shopping_needs_the_clients_values():
    with pytest.raises(ValueError, match="data=X"):
        shop_for_a_story({"all": Explanation([[1.0]], 0, ["a"], "log-odds")})
