import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from coursekit.models.columns import align

NAMES = ("age", "limit")
FRAME = pd.DataFrame({"id": ["p", "q"], "limit": [10, 20], "age": [30.5, 40]}, index=[7, 3])


def test_columns_are_matched_by_name_and_extra_ones_left_out():
    rows, names = align(FRAME, NAMES, 2)
    assert names == ["age", "limit"]
    pd.testing.assert_frame_equal(rows, FRAME[["age", "limit"]])


def test_rows_already_in_order_are_not_copied():
    frame, array = FRAME[list(NAMES)], np.ones((3, 2), dtype=np.float32)
    assert align(frame, NAMES, 2)[0] is frame
    assert np.shares_memory(align(array, NAMES, 2)[0], array)


@pytest.mark.parametrize("row", [FRAME.loc[3], [40, 20], (40, 20), np.array([40, 20]), [[40, 20]]])
def test_one_row_in_any_form(row):
    rows, names = align(row, NAMES, 2)
    assert np.asarray(rows).tolist() == [[40, 20]] and names == ["age", "limit"]


def test_a_series_keeps_its_label():
    assert align(FRAME.loc[3], NAMES, 2)[0].index.tolist() == [3]


def test_without_names_on_one_side_columns_are_taken_in_order():
    assert align(FRAME[["limit", "age"]], None, 2)[1] == ["limit", "age"]
    assert align(pd.DataFrame(np.ones((1, 2))), NAMES, 2)[1] == ["age", "limit"]
    assert align(np.ones((1, 2)), None, 2)[1] == ["x0", "x1"]


def test_a_name_that_lightgbm_respelt_is_shown_as_the_caller_spells_it():
    frame = pd.DataFrame({"age": [1], "credit limit": [2]})
    assert align(frame, ("credit_limit", "age"), 2)[1] == ["credit limit", "age"]


def test_numbered_columns_in_another_order_are_put_back():
    rows, _ = align(pd.DataFrame([[10, 11, 12]])[[2, 0, 1]], ("0", "1", "2"), 3)
    assert np.asarray(rows).tolist() == [[10, 11, 12]]


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        (FRAME.drop(columns="age"), ValueError, "lack the column 'age'"),
        (FRAME[["age", "limit", "age"]], ValueError, "More than one column is called 'age'"),
        (np.ones((4, 3)), ValueError, "3 column.*fitted on 2"),
        (np.ones((2, 2, 2)), ValueError, "shape"),
        (sparse.csr_matrix(np.eye(2)), TypeError, "csr_matrix.*whole pipeline.*NaN, not 0"),
        ("clients.csv", TypeError, "not a str"),
    ],
)
def test_rows_that_do_not_fit_are_refused(rows, error, message):
    with pytest.raises(error, match=message):
        align(rows, NAMES, 2)
