"""grades.csv, grades.xlsx and files.csv. A name that looks like a formula stays text."""

import csv
import dataclasses
import io
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from coursekit.teacher.collect.choose import Fate
from coursekit.teacher.report.feedback import page_name
from coursekit.teacher.report.rows import Row
from coursekit.teacher.results.folder import Folder

COLUMNS = ["student", "lesson", "status", "score", "max_score", "notes", "pending"]
FORMULA_STARTS = ("=", "+", "-", "@")
MAX_NOTES = 4_000  # characters; a spreadsheet's cell is limited
WIDTHS = {"A": 28, "B": 17, "C": 11, "E": 11, "F": 50}


def write_grades(folder: Folder, rows: list[Row], scale: float | None) -> None:
    records = [_record(row, scale) for row in rows]
    questions = {
        _heading(row, answer.question.id): None
        for row in sorted(rows, key=lambda row: row.lesson)
        for answer in row.answers
    }
    scaled = [f"out_of_{scale:g}"] if scale else []
    headings = [*COLUMNS, *scaled, "id", "sandbox", "feedback", *questions]
    table: list[list[Any]] = [
        headings,
        *([record.get(name) for name in headings] for record in records),
    ]
    folder.write(folder.root / "grades.csv", _csv(table))
    folder.write(folder.root / "grades.xlsx", _xlsx(table))


def write_fates(folder: Folder, fates: list[Fate]) -> None:
    headings = [column.name for column in dataclasses.fields(Fate)]
    folder.write(folder.root / "files.csv", _csv([headings, *map(dataclasses.astuple, fates)]))


def _record(row: Row, scale: float | None) -> dict[str, Any]:
    record = {
        "student": row.student.name,
        "lesson": row.lesson,
        "status": row.status,
        "max_score": row.max_score,
        "notes": "; ".join(map(str, row.flags + row.notes))[:MAX_NOTES],
        "id": row.student.id,
        "feedback": f"feedback/{page_name(row.student)}",
    }
    if row.has_score:
        record |= {"score": row.score, "pending": row.pending}
        record |= {"sandbox": "yes" if row.sandboxed else "no"}
        record |= {f"out_of_{scale:g}": row.scaled(scale)} if scale else {}
    for answer in row.answers:
        points = answer.mark.points
        record[_heading(row, answer.question.id)] = "pending" if points is None else points
    return record


def _heading(row: Row, question: str) -> str:
    return f"{row.lesson}/{question}"


def _csv(table: Iterable[Sequence[Any]]) -> str:
    def shown(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
            return f"'{value}"
        return f"{value:.10g}" if isinstance(value, float) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(shown, cells) for cells in table)
    return text.getvalue()


def _xlsx(table: list[list[Any]]) -> bytes:
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "grades", "B2"
    for number, values in enumerate(table, start=1):
        for column, value in enumerate(values, start=1):
            if isinstance(value, str) and value:
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            elif isinstance(value, int | float):
                sheet.cell(number, column, value)
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        width = WIDTHS.get(cell.column_letter, len(cell.value) + 3)
        sheet.column_dimensions[cell.column_letter].width = width
    saved = io.BytesIO()
    workbook.save(saved)
    return saved.getvalue()
