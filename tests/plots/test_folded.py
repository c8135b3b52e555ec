"""A worked answer stays out of sight until it is asked for."""

import nbformat
from nbclient import NotebookClient

from coursekit.widgets.folded import folded

CELL = """
from coursekit.plots.games import share_bars
from coursekit.widgets.folded import folded

with folded("Show a < b"):
    print("<b>31")
    share_bars({"a": 1})
"""


def test_in_a_kernel_all_the_output_is_inside_one_closed_fold():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    (output,) = NotebookClient(notebook).execute().cells[0].outputs
    page = output.data["text/html"]
    assert page.startswith("<details><summary") and page.endswith("</details>")
    assert "Show a &lt; b" in page and "&lt;b&gt;31" in page and page.count("<img") == 1
    assert output.data["text/plain"] == "Show a < b"


def test_in_a_script_the_block_simply_runs(capsys):
    with folded("Show"):
        print(31)
    assert capsys.readouterr().out == "31\n"
