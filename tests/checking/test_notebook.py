"""Checks in a real kernel, and the card in real JupyterLab."""

import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests import lab

CELLS = {
    "setup": "import numpy as np\nfrom coursekit import CheckFailed, check",
    "blank": 'check("kmeans.inertia", ...)',
    "right": 'check("kmeans.inertia", lambda X, j, c: ((X - c[j]) ** 2).sum())',
    "wrong": """def update(X, labels, centres):
    moved = centres.copy()
    for j in np.unique(labels):
        members = X[labels == j]
        print("costs $1 or $2 <b>", j)
        moved[j] = members.mean()
    return moved

check("kmeans.update", update)""",
    "exits": 'def stop(X, labels, centres):\n    exit()\ncheck("kmeans.inertia", stop)',
    "comma in a dict": 'answer = {"at_5": 0,5, "at_4.5": 0,95}',
    "comma in a call": 'check("audit.auc", 0,79)',
    "comma in a formula": """def density(x, mean, variance):
    return np.exp(-0,5 * (x - mean) ** 2 / variance) / np.sqrt(2 * np.pi * variance)
check("em.density", density)""",
    "other error": "answer = (1,2",
    "caught": 'try:\n    check("kmeans.inertia", ...)\nexcept CheckFailed:\n    pass',
}


@pytest.fixture(scope="module")
def notebook():
    cells = [new_code_cell(source, id=name.replace(" ", "-")) for name, source in CELLS.items()]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    environment = {k: v for k, v in os.environ.items() if k != "COURSEKIT_SEARCH"}
    return NotebookClient(book, allow_errors=True).execute(env=environment)


def outputs(notebook, name):
    return next(cell.outputs for cell in notebook.cells if cell.id == name.replace(" ", "-"))


def test_a_failure_is_a_card_and_a_one_line_error(notebook):
    card, error = outputs(notebook, "wrong")
    assert "line 6, in update: moved[j] = members.mean()" in card.data["text/plain"]
    assert "coursekit-card" in card.data["text/html"]
    assert (error.ename, error.traceback) == ("CheckFailed", ["CheckFailed: kmeans.update"])
    assert outputs(notebook, "blank")[1].ename == "NotAttempted"


def test_a_pass_is_a_card_and_no_more(notebook):
    (card,) = outputs(notebook, "right")
    assert card.output_type == "display_data" and "correct" in card.data["text/plain"]


def test_the_kernel_outlives_exit_and_a_caught_failure_shows_nothing(notebook):
    assert "SystemExit" in outputs(notebook, "exits")[1].evalue
    assert outputs(notebook, "caught") == [] and notebook.cells[-1].execution_count == len(CELLS)


@pytest.mark.parametrize("name", [name for name in CELLS if "comma" in name or "other" in name])
def test_a_decimal_comma_is_named_wherever_it_is_typed(notebook, name):
    assert ("A comma separates numbers" in str(outputs(notebook, name))) == ("comma" in name)


STYLES = "card => [card, ...card.querySelectorAll('*')].map(e => [e.tagName, e.style.cssText])"


@pytest.mark.skipif(not lab.CHROMIUM, reason="It needs `chromium` on the PATH.")
def test_the_card_is_whole_in_a_notebook_that_jupyterlab_does_not_trust(notebook, tmp_path):
    (tmp_path / "workspace").mkdir()
    nbformat.write(notebook, tmp_path / "workspace" / "cards.ipynb")
    html = outputs(notebook, "wrong")[0].data["text/html"]
    with (
        lab.serve(tmp_path) as address,
        lab.browse() as browser,
        lab.notebook(browser, address, "cards.ipynb") as page,
    ):
        plain = browser.new_page(viewport={"width": 390, "height": 800})
        plain.set_content(html)
        assert plain.evaluate("document.documentElement.scrollWidth") <= 390
        assert not page.evaluate(f"{lab.NOTEBOOK}.content.widgets[3].model.trusted")
        card = page.locator(".coursekit-card", has_text="kmeans.update")
        assert card.evaluate(STYLES) == plain.locator(".coursekit-card").evaluate(STYLES)
        assert "costs $1 or $2 <b>" in card.text_content()
