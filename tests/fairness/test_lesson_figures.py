"""The figures that the prose of 05-fairness and 06-audit quotes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from coursekit import CheckFailed, check, fairness
from coursekit.datasets import credit_model, load_credit, unfitted_model
from coursekit.datasets.two_groups import COMPAS, people
from coursekit.exercises.audit import groups as audit
from coursekit.exercises.audit.scores import cost as cost_of
from coursekit.widgets.fairness import calibrated_rates


def test_compas():
    rows = people(COMPAS)
    rates = fairness.group_rates(rows.y_true, rows.y_pred, rows.group)
    assert rates["fpr"].round(3).tolist() == [0.448, 0.235]
    assert rates["ppv"].round(2).tolist() == [0.63, 0.59]
    assert rates["base_rate"].round(2).tolist() == [0.51, 0.39]


def test_closing_one_gap_widens_another():
    def gap(rate, threshold_of_a):
        a, b = calibrated_rates(0.3, threshold_of_a, 1.25), calibrated_rates(0.2, 0.25, 1.25)
        return a[rate] - b[rate]

    assert gap("ppv", 0.36) > 2 * gap("ppv", 0.25)
    assert 1.7 < gap("fpr", 0.19) / gap("fpr", 0.25) < 2


@pytest.mark.parametrize(
    ("fpr", "advice"),
    [
        (lambda y, refused: refused[1 - y].mean(), "as positions"),
        (lambda y, refused: (~y & refused).sum() / (~y).sum(), "gives -1 and -2"),
    ],
)
def test_integers_used_as_masks_are_explained(fpr, advice):
    def rates(y, refused):
        others = {"base_rate": y.mean(), "refusal_rate": refused.mean(), "ppv": y[refused].mean()}
        return others | {"tpr": refused[y].mean(), "fpr": fpr(y, refused)}

    with pytest.raises(CheckFailed, match=advice):
        check("fairness.rates", rates)


def test_the_regions_intervals():
    regions = [(280, 2000), (612, 6000), (0, 4)]
    intervals = np.round([fairness.newcombe(k, n, 800, 8000) for k, n in regions], 3)
    assert intervals.tolist() == [[0.024, 0.057], [-0.008, 0.012], [-0.107, 0.39]]


def test_the_eight_clients():
    fpr = fairness.group_rates(audit.DEFAULTED, audit.SCORES >= 0.25, audit.SEX)["fpr"]
    assert fpr.to_dict() == {"men": 1 / 2, "women": 2 / 3}
    band = fairness.calibration_by_group(audit.DEFAULTED, audit.SCORES, [0] * 8, [0, 0.35, 1])
    assert band.iloc[0, :3].tolist() == pytest.approx([5, 0.18, 0.2])


def test_the_real_audit():
    fitted, everyone = credit_model(), load_credit()["SEX"]
    X, y, sex = fitted.X_test, fitted.y_test, everyone[fitted.X_test.index]
    scores = fitted.model.predict_proba(X)[:, 1]

    def fpr_gap(risk, threshold):
        return fairness.equal_opportunity(y, risk >= threshold, sex, 2).iloc[0]

    def cost(risk, threshold):
        return cost_of(y, risk, threshold, 3, 1)

    leak = fairness.proxy_test(fitted.X_train, everyone[fitted.X_train.index], fitted.model)
    proxies = leak.importance.index[:3].tolist()
    assert leak.auc == pytest.approx(0.65, abs=0.01)
    assert ({*proxies[:2]}, proxies[2]) == ({"AGE", "LIMIT_BAL"}, "MARRIAGE")

    gap = fpr_gap(scores, 0.25)
    assert gap.low < 0.02 and gap.gap > 0.015 and gap.high > 0.035
    assert fairness.demographic_parity(scores >= 0.25, sex, 2)["verdict"].item() == "higher"
    age = pd.cut(X["AGE"], [29, 39, 49, 64], labels=["30-39", "40-49", "50-64"])
    assert (
        fairness.equal_opportunity(y, scores >= 0.25, age, "30-39").loc["50-64"].gap.item() > 0.03
    )
    bands = fairness.calibration_by_group(y, scores, sex)
    assert (bands["default_rate"] - bands["mean_score"]).abs().max() < 0.06
    men = bands.loc[1]
    assert "lower" not in men["verdict"].tolist()
    assert men.query("0.13 < mean_score < 0.17")["verdict"].item() == "higher"

    assert fpr_gap(scores, 0.5).gap < gap.gap / 2
    assert cost(scores, 0.5) > 1.1 * cost(scores, 0.25)
    model = unfitted_model().fit(fitted.X_train.drop(columns=proxies), fitted.y_train)
    without = model.predict_proba(X.drop(columns=proxies))[:, 1]
    assert fpr_gap(without, 0.25).gap > gap.gap / 2
    assert roc_auc_score(y, without) == pytest.approx(roc_auc_score(y, scores), abs=0.012)
    assert cost(without, 0.25) == pytest.approx(cost(scores, 0.25), rel=0.025)
