"""nbval runs each master in the pseudo-language, and one more cell fails on what was seen amiss.

The tests of the grader and of the prose run the masters in English.
"""

import nbformat
import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from tests.language import pseudo

collect_ignore = ["solutions/start-here.ipynb"]  # the browser tests run it, on a workspace

WATCH = '__import__("tests.language.watch").language.watch'


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and report.result:
        cell, last = nbformat.v4.new_code_cell(f"{WATCH}.finish()"), report.result[-1]
        about = {"cell_num": last.cell_num + 1, "cell": cell, "options": last.options}
        report.result.append(IPyNbCell.from_parent(collector, name="What was shown", **about))
    return report


def pytest_runtest_setup(item):
    if isinstance(item, IPyNbCell) and item.cell_num == 0:
        item.cell.source = (
            f"__import__('sys').path.append({str(item.config.rootpath)!r})\n"
            f"{WATCH}.start({pseudo.catalogues().name!r}, {str(item.path)!r})\n{item.cell.source}"
        )
