"""What the course's own exercises say to answers that they once explained badly."""

from dataclasses import replace

import numpy as np
import pytest

from coursekit import check, exercises, hint
from coursekit.checking import judge
from coursekit.checking.text import as_text
from coursekit.exercises.law.rules import log_record, main_reasons
from tests.exercises.right_answers.treeshap import from_the_definition


def text(exercise, answer):
    return as_text(judge(exercises.find(exercise), answer))


@pytest.mark.parametrize(
    ("exercise", "answer", "shown"),
    [
        (
            "law.route",
            lambda scores, low, high: ["accept" if s < low else "refuse" for s in scores],
            ["['accept', 'refer', 'refuse']", "['accept', 'refuse', 'refuse']"],
        ),
        (
            "law.reasons",
            lambda *case: main_reasons(*case)[::-1],
            ["['delays', 'limit']", "['limit', 'delays']"],
        ),
        ("law.reasons", lambda *case: [], ["expected = ['delays', 'limit']", "received = []"]),
        (
            "law.log_record",
            lambda *case: log_record(*case) | {"automatic": True},
            ["automatic, expected = False", "automatic, received = True"],
        ),
        ("limits.auc_cost", lambda *case: 9, ["split = train a ", "test  a "]),
    ],
)
def test_values_are_shown_as_the_student_knows_them(exercise, answer, shown):
    said = text(exercise, answer)
    assert all(value in said for value in shown) and "namespace" not in said, said


def test_a_calibration_whose_bands_come_late_has_one_diagnosis():
    def calibration(y, scores, edges):
        bands = [np.digitize(scores, edges) == n for n in range(len(edges) - 1)]
        return [scores[band].mean() for band in bands], [y[band].mean() for band in bands]

    said = text("audit.calibration", calibration)
    assert "bands_from_one" in said and "A NaN" not in said


def test_a_path_may_have_one_feature():
    one = replace(exercises.find("treeshap.leaf_shares"), example=(62, np.array([0.2]), np.ones(1)))
    assert one.expected(one.example).parts["shares"] == pytest.approx([62 - 0.2 * 62])
    check(one, from_the_definition)


def test_an_unknown_id_gets_a_suggestion_and_no_traceback():
    with pytest.raises(ValueError) as raised:
        hint("risks")
    (shown,) = raised.value._render_traceback_()
    assert "Closest: treeshap.risks." in shown
