"""Expected beside received, in the answer's own words and shapes."""

from types import SimpleNamespace

import numpy as np
import pytest

from coursekit.checking import Code, Mistake, judge, keyed, single, words
from coursekit.checking.results import differences
from coursekit.checking.text import as_text


def verdict(right, wrong, read=None, given=0, **more):
    exercise = Code(
        id="toy.fixed",
        reference=lambda x: right,
        example=(given,),
        generate=lambda rng, size: (given,),
        read=read or single("result"),
        **{"hints": [], "mistakes": [], **more},
    )
    return judge(exercise, lambda x: wrong)


def marked(part):
    return [
        [text[start:end] for start, end in marks]
        for text, marks in (
            (part.expected, part.expected_marks),
            (part.received, part.received_marks),
        )
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "read", "shown", "marks"),
    [
        (2.5, 3, None, "3", [["2.5"], ["3"]]),
        ([[1, 2], [3, 4]], [[1, 9], [8, 4]], None, "[[1, 9],\n [8, 4]]", [["2", "3"], ["9", "8"]]),
        ([1, 2], [[1], [5]], None, "[[1],\n [5]]", [["2"], ["5"]]),
        ([1, 2], [1, 2, 3], None, "[1, 2, 3]", [[], []]),
        ([True, True], [True, False], None, "[True, False]", [["True"], ["False"]]),
        ({"a": True}, {"a": False}, keyed(["a"]), "False", [["True"], ["False"]]),
        (["no", "yes"], ("no", "y"), words("w"), "['no', 'y']", [["'yes'"], ["'y'"]]),
        ("AK", "KA", words("w"), "'KA'", [["'AK'"], ["'KA'"]]),
    ],
)
def test_the_entries_that_differ_are_marked(right, wrong, read, shown, marks):
    (part,) = verdict(right, wrong, read).parts
    assert (part.received, marked(part)) == (shown, marks)


def test_entries_differ_just_where_numpy_says_they_are_not_close():
    values = np.array([0, 1e-9, 1e-7, 1, 1 + 1e-6, 1 + 1e-4, -1, np.nan, np.inf, -np.inf, 1e308])
    ours, theirs = np.meshgrid(values, values)
    expected = ~np.isclose(theirs, ours, 1e-5, 1e-8, equal_nan=True)
    assert np.array_equal(differences(ours, theirs, 1e-5, 1e-8), expected)


def test_booleans_still_equal_0_and_1_and_words_need_an_order():
    assert verdict([True, False], [1, 0]).state == "right"
    assert verdict(["a"], np.array(["a"], dtype=object), words("w")).state == "right"
    assert "words are expected, in order" in as_text(verdict(["a"], {"a"}, words("w")))
    assert "It has 0 entries, where" in as_text(verdict(["a"], [], words("w")))


def test_a_long_result_is_cut_around_its_differences():
    wrong = np.arange(200)
    wrong[[77, 140]] = -1
    found = verdict(np.arange(200), wrong)
    assert found.parts[0].received == "[0, 1, 2, 3, 4, ..., -1, ..., -1, ..., 199]"
    assert "2 entries of 200 differ, the first at [77]" in as_text(found)


def test_a_difference_in_a_late_digit_is_shown():
    assert marked(verdict(0.1, 0.100000002, rtol=1e-12, atol=0).parts[0])[1] == ["0.100000002"]


def test_a_sign_that_is_free_is_not_marked():
    found = verdict([1, 2], [-1, 3], canonical=lambda parts, x: {"result": abs(parts["result"])})
    assert marked(found.parts[0]) == [["2"], ["3"]]


def test_a_bundle_of_inputs_is_shown_entry_by_entry():
    found = verdict(1, 2, given=SimpleNamespace(rows=np.array([1.5]), flag=True))
    assert found.case.inputs == {"x.rows": "[1.5]", "x.flag": "True"}


def test_the_remark_on_nan_comes_once_and_never_beside_a_named_mistake():
    nans = {"a": np.nan, "b": np.nan}
    arguments = {"a": 1, "b": 2}, nans, keyed(["a", "b"])
    assert as_text(verdict(*arguments)).count("A NaN") == 1
    known = [Mistake("lost", lambda x: nans, "lost.")]
    assert "A NaN" not in as_text(verdict(*arguments, mistakes=known))
