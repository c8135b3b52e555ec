"""Grades whatever has changed since the last run, then writes every output afresh."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from coursekit.running.job import Conditions, Sandbox
from coursekit.teacher.collect.choose import collect
from coursekit.teacher.grade.grader import Grader
from coursekit.teacher.grade.pool import cluster_pool, local_pool
from coursekit.teacher.masters import Catalogue, own_solutions
from coursekit.teacher.report import publish, tables
from coursekit.teacher.report.worksheet import Worksheet, read_worksheet
from coursekit.teacher.results import gradebook
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.migrations import open_folder
from coursekit.teacher.results.receipts import Receipt

NO_SANDBOX = (
    "Warning: no sandbox, since {}. Students' code runs with your rights: it can read and change "
    "your files, the solutions and the grades. `--sandbox require` refuses instead."
)


@dataclass(frozen=True)
class Summary:
    graded: int  # how many notebooks were run this time
    errors: int  # failures of ours
    lines: list[str]


def grade(
    submissions: Path,
    out: Path,
    *,
    solutions: Path | None = None,
    lessons: Sequence[str] = (),
    worksheet: Path | None = None,
    scale: float | None = None,
    seed: str | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    sandbox: Sandbox = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """`out` remembers the solutions, worksheet, scale, seed and limits until others are given."""
    if not submissions.exists():
        raise ValueError(f"There is no {submissions}. Name a zip, a folder or a notebook.")
    if submissions.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"{submissions} is inside {out}. Give --out a folder of its own.")
    sheet = read_worksheet(worksheet.read_bytes(), worksheet.name) if worksheet else None
    own = solutions and str(solutions.resolve())
    given: dict[str, Any] = {
        "solutions": own,
        "scale": scale,
        "seed": seed,
        "timeout": timeout,
        "memory": memory,
    }
    with open_folder(out) as folder:
        settings = folder.settings() | {k: v for k, v in given.items() if v is not None}
        if "solutions" not in settings and (here := own_solutions()):
            settings["solutions"] = str(here)
        own = settings.get("solutions")
        catalogue = Catalogue(Path(own) if own else None, lessons)
        conditions = Conditions(
            **{name: settings[name] for name in ("seed", "timeout", "memory") if name in settings},
            sandbox=sandbox,
            search=os.environ.get("COURSEKIT_SEARCH") != "0",
            hidden=tuple(str(Path(path).resolve()) for path in (out, submissions, own) if path),
        )
        pooling = cluster_pool(conditions, scheduler) if scheduler else local_pool(conditions, jobs)
        with pooling as pool, gradebook.open_gradebook(folder) as book:
            received, fates = collect(submissions, folder, catalogue, lessons)
            lines = _adopt(sheet, received, folder) if sheet else []
            if sheet or lessons:
                settings["worksheet_lessons"] = list(lessons)
            folder.remember(**settings)
            tables.write_fates(folder, fates)
            grader = Grader(folder, book, catalogue, conditions)
            waiting = grader.outdated(lessons)
            if waiting and pool.obstacle:
                tqdm.write(NO_SANDBOX.format(pool.obstacle), file=sys.stderr)
            grader.grade_all(waiting, pool)
            rows, said = publish(folder, book)
    errors = sum(row.status == "error" for row in rows)
    return Summary(len(waiting), errors, [f"grade: ran {len(waiting)} notebook(s).", *lines, *said])


def _adopt(sheet: Worksheet, received: list[Receipt], folder: Folder) -> list[str]:
    """Keep the worksheet, if it is this class's, and name the students that it lacks."""
    students = {receipt.student for receipt in received}
    absent = sorted(s.name for s in students if s.key not in sheet.students)
    if len(absent) == len(students):
        raise ValueError(
            "Nothing was graded: no identifier in the worksheet matches a submission. Download "
            "the worksheet and the zip from the same Moodle assignment, and keep the files' names."
        )
    folder.write(folder.worksheet, sheet.content)
    return [f"worksheet: it has no line for {', '.join(absent)}."] if absent else []
