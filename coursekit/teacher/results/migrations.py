"""Opens a results folder, and brings one of an earlier format up to date.

A step can be cut short and run again: the folder's format changes only once it is complete.
"""

import contextlib
import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coursekit.notebooks.cells import read_cells
from coursekit.notebooks.rebuild import rebuild
from coursekit.teacher.masters import masters_in
from coursekit.teacher.results import answers
from coursekit.teacher.results.fingerprints import fingerprints
from coursekit.teacher.results.folder import Folder, locked_folder
from coursekit.teacher.results.gradebook import open_gradebook


@contextlib.contextmanager
def open_folder(root: Path) -> Iterator[Folder]:
    with locked_folder(root) as folder:
        while (found := folder.settings()["format"]) in STEPS:
            STEPS[found](folder)
            folder.remember(format=found + 1)
        yield folder


def _from_1(folder: Folder) -> None:
    """Prose becomes messages, and the fingerprints are computed afresh from the notebooks."""
    for path in folder.root.glob("records/*/*.json"):
        record = json.loads(path.read_bytes())
        for key in {"notes", "flags"} & record.keys():
            record[key] = [{"template": s} if isinstance(s, str) else s for s in record[key]]
        for question in record.get("questions", []):
            if isinstance(question["diagnosis"], str):
                question["diagnosis"] = _diagnosis_from_1(question)
        folder.write(path, json.dumps(record, indent=1))
    masters = masters_in(folder.root / "source")
    with open_gradebook(folder) as book:
        answers.TABLE.create(book.db.connection(), checkfirst=True)
        for receipt in folder.receipts():
            # The marks are about the last notebook that ran, and a newer may be waiting.
            result = folder.result(receipt)
            has_run = result is not None and not result.error
            path = folder.notebook("submitted" if has_run else "autograded", receipt)
            if path.exists() and receipt.lesson in masters:
                rebuilt = rebuild(masters[receipt.lesson].cells, read_cells(path.read_bytes()))
                marked = receipt if has_run else dataclasses.replace(receipt, digest="")
                answers.save(book, marked, fingerprints(rebuilt), {})
        book.db.commit()


def _diagnosis_from_1(question: dict[str, Any]) -> dict[str, Any]:
    text, attempted = question["diagnosis"], question["attempted"]
    if not attempted or not text:
        return {"state": "right" if attempted else "blank"}
    if not question["mistake"]:
        return {"state": "wrong", "messages": [{"template": text}]}
    mistake = {"id": question["mistake"], "explanation": {"template": question["explanation"]}}
    verdict = {"exercise": question["cells"][-1] if question["cells"] else question["id"]}
    verdict |= {"state": "wrong", "mistakes": [mistake]}
    return {"state": "wrong", "messages": [{"template": text}], "verdict": verdict}


STEPS = {1: _from_1}
