"""Opens a results folder, and brings one of an earlier format up to date.

A step can be cut short and run again: the folder's format changes only once it is complete.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from coursekit.language import ENGLISH, VARIABLE, current_language, in_language
from coursekit.notebooks.cells import read_cells
from coursekit.notebooks.rebuild import rebuild
from coursekit.teacher.lms import canvas, files
from coursekit.teacher.masters import masters_in
from coursekit.teacher.results import answers
from coursekit.teacher.results.fingerprints import fingerprints
from coursekit.teacher.results.folder import Folder, locked_folder
from coursekit.teacher.results.gradebook import open_gradebook
from coursekit.teacher.results.receipts import Student


@contextlib.contextmanager
def open_folder(root: Path) -> Iterator[Folder]:
    """It keeps the language that the teacher last asked for, which holds while it is open."""
    with locked_folder(root) as folder:
        while (found := folder.settings()["format"]) in STEPS:
            STEPS[found](folder)
            folder.remember(format=found + 1)
        if os.environ.get(VARIABLE):
            folder.remember(language=current_language())
        with in_language(folder.settings().get("language", ENGLISH)):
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
    _read_names_again(folder)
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


def _read_names_again(folder: Folder) -> None:
    """Format 1 knew fewer layouts, and took a file's or a folder's whole name for a student's.

    They keep their key, and so their marks. Of several attempts, the latest is the student.
    """
    receipts, latest = folder.receipts(), {}
    found = [(named, r.student) for r in receipts if (named := _lms_name(r.student))]
    for named, student in sorted(found, key=lambda pair: pair[0].attempt):
        latest[named.student] = student.key
    known = {receipt.student.id for receipt in receipts} - {""}
    renamed = {key: new for new, key in latest.items() if new.id not in known}
    for receipt in (receipt for receipt in receipts if receipt.student.key in renamed):
        student = dataclasses.replace(renamed[receipt.student.key], key=receipt.student.key)
        folder.receive(dataclasses.replace(receipt, student=student), {})


def _lms_name(student: Student) -> files.Named | None:
    file = f"{student.name}.ipynb"
    anonymous = canvas.read_names(filter(canvas.ANONYMOUS.fullmatch, [file]), ())
    readings = files.blackboard({file: None}) | anonymous
    return None if student.lms else files.brightspace(student.name) or readings.get(file)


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
