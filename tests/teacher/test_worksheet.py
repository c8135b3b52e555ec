import csv
import io

import pytest

from coursekit.teacher.lms import read_worksheet
from coursekit.teacher.lms.worksheet import Total
from coursekit.teacher.report.rows import Answer, Mark, Question, Row
from coursekit.teacher.report.totals import expected_lessons, totals
from coursekit.teacher.results.receipts import Student

ENGLISH = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Feedback comments"],
    ["Participant 7", 'Roy, "Zoé"', "Submitted", "", "100.00", ""],
    ["Participant 8", "=1+1", "Submitted", "3.00", "100.00", "See me.\nSoon."],
    ["Participant 9", "Li Wei", "No submission", "12.00", "100.00", ""],
]
FRENCH = [
    ["Identifiant", "Nom complet", "Note", "Note maximale", "La note peut être modifiée"],
    ["Participant900110", "Zoé Roy", "", "20,00", "Oui"],
]


def saved(rows, delimiter=",", encoding="utf-8-sig"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("above", [[], [["Week 3"], [], ["", ""]]])
def test_only_grades_and_empty_comments_change(above, delimiter, encoding):
    sheet = read_worksheet(saved([*above, *ENGLISH, []], delimiter, encoding))
    expected = [list(row) for row in ENGLISH]
    expected[1][3], expected[1][5], expected[2][3] = "66.67", "Good.", "0.00"
    filled = sheet.filled({"moodle-7": Total(2 / 3, "Good."), "moodle-8": Total(0, "Oh.")})
    assert filled == saved([*above, *expected, []], delimiter, encoding)


def test_french_keeps_its_decimal_comma():
    filled = read_worksheet(saved(FRENCH)).filled({"moodle-900110": Total(0.625, "")})
    assert filled == saved([FRENCH[0], ["Participant900110", "Zoé Roy", "12,50", "20,00", "Oui"]])


def test_headings_in_any_case_and_order():
    rows = [[" maximum_grade ", "GRADE", "identifier"], ["20", "", "participant 7"]]
    filled = read_worksheet(saved(rows)).filled({"moodle-7": Total(1.2, "")})
    assert filled == saved([rows[0], ["20", "20.00", "participant 7"]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(FRENCH, encoding="cp1252"), "CSV UTF-8"),
        (saved([["name", "mark"], ["a", "1"]]), "no line with the headings"),
        (saved(ENGLISH[:1]), "no participant"),
        (saved([FRENCH[0], ["Participant1", "A", "", "1,000", ""]]), "row 2.*'1,000'"),
        (saved([FRENCH[0], ["Participant1", "A", "", "20", "00", "Oui"]]), "row 2.*found 6"),
        (saved([FRENCH[0], ["zroy", "A", "", "20", ""]]), "row 2, 'zroy'"),
        (b"Student,ID,Section\nRoy,zroy,A", "row 2, 'zroy'"),
        (b"Student,ID,Section\nRoy, Zoe,7,A", "row 2.*found 4"),
        (b" " * 20_000_001, "the limit"),
    ],
    ids=range(9),
)
def test_a_sheet_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_worksheet(content)


@pytest.mark.parametrize(
    ("maximum", "grade"),
    [("20.000", "10.00"), ("20,000", "10,00"), ("20.00000", "10.00"), ("12.5", "6.25")],
)
def test_a_maximum_has_any_number_of_decimals(maximum, grade):
    rows = [["Identifier", "Grade", "Maximum Grade"], ["Participant 7", "", maximum]]
    filled = read_worksheet(saved(rows)).filled({"moodle-7": Total(0.5, "")})
    assert filled == saved([rows[0], ["Participant 7", grade, maximum]])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Points for 10-em: 18 of 20.", "New."),
        ("Points for 09-kmeans: 1.5 of 20, and 3 await marking; 10-em: not handed in.", "New."),
        ("Points for a: 1 of 2. Points for b: not handed in.", "New."),
        ("<p>Points for 10-em: 18 of 20.</p> See me.", "<p>New.</p> See me."),
        ("Points pour 10-em : 18 sur 20. Bravo.", "New. Bravo."),
        ("Points for style: none. 18 of 20.", "Points for style: none. 18 of 20."),
    ],
)
def test_our_earlier_comment_is_replaced_and_the_teachers_words_stay(before, after):
    sheet = read_worksheet(saved([ENGLISH[0], [*ENGLISH[1][:-1], before]]))
    filled = sheet.filled({"moodle-7": Total(1, "New.")}, ["Points pour 10-em : 18 sur 20."])
    assert list(csv.reader(io.StringIO(filled.decode())))[1][-1] == after


def row(name, lesson, score=None, status="graded"):
    answers = [] if score is None else [Answer(Question("q"), Mark(score, 10, False), "")]
    return Row(Student(name), lesson, status, [], 10, answers)


def test_one_stray_lesson_lowers_no_grade():
    rows = [row("a", "em", 10), row("b", "em", 5), row("b", "pca", 0), row("c", "em", 0)]
    expected = expected_lessons(rows, {}, [])
    assert {key: t.share for key, t in totals(rows, expected).items()} == {"a": 1, "b": 0.5, "c": 0}


def test_a_missing_lesson_counts_zero_but_an_ungraded_one_leaves_the_grade_empty():
    rows = [row(name, "em", 10) for name in "abc"]
    statuses = {"a": "missing", "b": "unreadable", "c": "error"}
    rows += [row(name, "pca", status=status) for name, status in statuses.items()]
    assert {key: t.share for key, t in totals(rows, ["em", "pca"]).items()} == {"a": 0.5}
