"""The widget of 07-law, and slips that it must name."""

import re

import numpy as np
import pytest

from coursekit import CheckFailed, check
from coursekit.plots.law import referral_band
from coursekit.widgets.law import move_the_band
from tests.governance.lender import bank
from tests.panels import assert_every_control_redraws


def test_every_control_redraws():
    risk = np.linspace(0, 1, 1000)
    assert_every_control_redraws(move_the_band(bank().y, risk))


def test_the_widget_counts_files_and_wrong_refusals():
    panel = move_the_band([0, 0, 0, 1, 0], [0.1, 0.2, 0.35, 0.5, 0.9])
    assert re.findall(r"\d+", panel.caption.value) == ["5", "1", "2"]
    panel.controls["high"].value = 0.6
    assert re.findall(r"\d+", panel.caption.value) == ["5", "3", "1"]


def test_the_plot_gives_each_route_its_share():
    labels = referral_band([0.1, 0.2, 0.3, 0.4, 1], 0.2, 0.4).get_legend_handles_labels()[1]
    assert labels == ["accepted: 20.0%", "referred to a person: 40.0%", "refused: 40.0%"]
    with pytest.raises(ValueError, match="low <= high"):
        referral_band([0.1], 0.4, 0.2)


def cut_short(scores, low, high):
    words = np.full(len(scores), "refer")
    words[scores < low], words[scores >= high] = "accept", "refuse"
    return words


def if_for_elif(scores, low, high):
    words = []
    for score in scores:
        if score < low:
            words.append("accept")
        words.append("refuse" if score >= high else "refer")
    return words


@pytest.mark.parametrize(
    ("exercise", "answer", "message"),
    [
        ("law.route", cut_short, "cuts them to the length"),
        ("law.route", lambda scores, low, high: "accept", "fewer words than scores: 1 for 3"),
        ("law.route", if_for_elif, "more words than scores"),
        ("law.reasons", lambda shares, groups, k: set(groups), "a set, which has no order"),
    ],
)
def test_slips_of_form_are_explained(exercise, answer, message):
    with pytest.raises(CheckFailed, match=message):
        check(exercise, answer)
