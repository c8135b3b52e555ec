"""A teacher's mark or comment stays with the answer that it was given to."""

import sqlite3
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook

from coursekit.running import job
from coursekit.teacher.grade import grade
from tests.released.test_released import stored  # noqa: F401
from tests.teacher.classroom import grades, hand_in, page, quiz, save, solved, zipped

INSIDE = (
    "def double(x):\n    total = 0\n    for _ in 'ab':\n        total += x\n        return total"
)
OUTSIDE = INSIDE.replace("        return", "    return")


def version(solutions, double=INSIDE, more="And a second cell.", helper="TWO = 2"):
    notebook = quiz(solutions, double=double, square="def square(x): return x ** TWO")
    notebook.cells += [new_markdown_cell(more), new_code_cell(helper)]
    return notebook


def test_marks_are_set_aside_with_their_answer_and_return_with_it(tmp_path, solutions, out):
    def graded(**changes):
        grade(hand_in(tmp_path / "class", {"ann/x.ipynb": version(solutions, **changes)}), out)
        row = grades(out)["ann"]
        marks = [row[f"quiz/{name}"] for name in ("double-test", "square-test", "why")]
        return marks, "Look at the return." in page(out, row), row["notes"]

    grade(
        hand_in(tmp_path / "class", {"ann/x.ipynb": version(solutions)}), out, solutions=solutions
    )
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}", "coursekit") as book:
        for question, points in {"double-test": 0.5, "square-test": 1, "why": 4}.items():
            book.find_grade(question, "quiz", "quiz", "ann").manual_score = points
        book.find_comment("double", "quiz", "quiz", "ann").manual_comment = "Look at the return."
        book.db.commit()
    marked = (["0.5", "1", "4"], True)
    respaced = INSIDE.replace("    ", "\t").replace("\n", "  \n\n")
    assert graded(double=respaced, more="And a\nsecond cell.")[:2] == marked
    marks, commented, notes = graded(double=OUTSIDE)
    assert (marks, commented) == (["2", "1", "4"], False)
    assert "double-test changed since it was marked 0.5" in notes
    assert graded(more="Something else.")[:2] == (["0.5", "1", "pending"], True)
    assert graded(helper="TWO = 1 + 1")[:2] == (["0.5", "3", "4"], True)
    marks, commented, notes = graded()
    assert (marks, commented) == marked and "changed" not in notes


def test_the_marks_of_format_1_follow_their_answers_too(stored):  # noqa: F811
    """The new master, a new file and the migration all come at once."""
    with zipfile.ZipFile(stored / "class.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name.endswith("ipynb")}
    ada, bo = sorted(files)
    files[ada] = files[ada].replace(b'keep = \\"C\\"', b'keep = \\"A\\"')
    files[bo] = solved("10-em")
    grade(zipped(stored / "later.zip", files), stored / "results")
    rows = grades(stored / "results")
    assert (rows["Ada"]["10-em/risk_classes"], rows["Ada"]["10-em/best_run-check"]) == ("2.5", "0")
    assert rows["Bo"]["10-em/m_step-check"] == "3" and "marked 0.5" in rows["Bo"]["notes"]
    assert "Only the divisor" not in page(stored / "results", rows["Bo"])


def test_a_change_to_any_module_is_a_new_version(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "PACKAGE", tmp_path)
    digests = set()
    for source in (b"wrong", b"mended"):
        save(source, tmp_path / "mixture.py")
        digests.add(job.package_digest.__wrapped__())
    assert len(digests) == 2


def test_a_full_disk_gets_one_sentence(tmp_path, solutions, out, monkeypatch):
    def tiny(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 2")
        return connection

    connect = sqlite3.dbapi2.connect
    monkeypatch.setattr(sqlite3.dbapi2, "connect", tiny)
    folder = hand_in(tmp_path / "class", {"ann/x.ipynb": quiz(solutions)})
    with pytest.raises(OSError, match="disk is full.*make room"):
        grade(folder, out, solutions=solutions)
