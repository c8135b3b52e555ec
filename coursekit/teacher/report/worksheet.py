"""Moodle's grading worksheet, in English or French: read it, and give it back with the grades."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from coursekit.teacher.results.receipts import Student, slug

MAX_BYTES = 20_000_000
HEADINGS = {
    "id": ("Identifier", "Identifiant"),
    "name": ("Full name", "Nom complet"),
    "grade": ("Grade", "Note"),
    "maximum": ("Maximum Grade", "Note maximale"),
    "comment": ("Feedback comments", "Feedback par commentaires"),
}
REQUIRED = ("id", "grade", "maximum")
REMEDY = 'In Moodle, choose "Download grading worksheet", and give that file.'


@dataclass(frozen=True)
class Total:
    share: float  # of the points, from 0 to 1
    comment: str


@dataclass(frozen=True)
class _Line:
    number: int
    student: Student
    maximum: float
    decimal_mark: str


@dataclass(frozen=True)
class Worksheet:
    content: bytes
    delimiter: str
    table: list[list[str]]
    columns: dict[str, int]
    lines: list[_Line]

    @property
    def students(self) -> dict[str, Student]:
        return {line.student.key: line.student for line in self.lines}

    def filled(self, totals: Mapping[str, Total]) -> bytes:
        """Only the grade changes, and the comment where the teacher has written none."""
        table, width = [list(cells) for cells in self.table], max(self.columns.values()) + 1
        for line in self.lines:
            if total := totals.get(line.student.key):
                cells = table[line.number]
                cells += [""] * (width - len(cells))
                grade = f"{min(total.share, 1) * line.maximum:.2f}"  # Moodle refuses more
                cells[self.columns["grade"]] = grade.replace(".", line.decimal_mark)
                if "comment" in self.columns and not cells[self.columns["comment"]].strip():
                    cells[self.columns["comment"]] = total.comment
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(table)
        marked = self.content.startswith(codecs.BOM_UTF8)
        return text.getvalue().encode("utf-8-sig" if marked else "utf-8")


def read_worksheet(content: bytes, name: str = "The worksheet") -> Worksheet:
    if len(content) > MAX_BYTES:
        raise ValueError(f"{name} is over {MAX_BYTES / 1e6:g} MB, the limit. {REMEDY}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8". {REMEDY}') from None
    for delimiter in ",;\t|":
        try:
            table = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error:
            continue
        for top, cells in enumerate(table):
            columns = _columns(cells)
            if all(column in columns for column in REQUIRED):
                if lines := list(_lines(table, top, columns, name)):
                    return Worksheet(content, delimiter, table, columns, lines)
                raise ValueError(f"{name} lists no participant. {REMEDY}")
    wanted = ", ".join(" or ".join(HEADINGS[column]) for column in REQUIRED)
    raise ValueError(
        f"{name} has no line with the headings {wanted}. {REMEDY} The assignment must be graded "
        "in points, not on a scale."
    )


def _columns(cells: list[str]) -> dict[str, int]:
    headings = [slug(cell.replace("_", " ")) for cell in cells]
    return {
        column: headings.index(slug(heading))
        for column, spellings in HEADINGS.items()
        for heading in spellings
        if slug(heading) in headings
    }


def _lines(table: list[list[str]], top: int, columns: dict[str, int], name: str) -> Iterator[_Line]:
    for number, cells in enumerate(table[top + 1 :], start=top + 1):
        cell = {key: "".join(cells[place : place + 1]).strip() for key, place in columns.items()}
        found = re.fullmatch(r"(?:participant\D*)?(\d+)", cell["id"], re.IGNORECASE)
        if not found:
            if cell["id"] and cell.get("name") and _columns(cells) != columns:
                raise ValueError(
                    f"{name}, row {number + 1}: {cell['id']!r} is not an identifier such as "
                    f"'Participant 123'. {REMEDY}"
                )
            continue  # an empty row, a total, or the headings again
        maximum = re.fullmatch(r"\d+(?:([.,])(\d\d?|0{4,}))?", cell["maximum"])
        if not maximum or any(map(str.strip, cells[len(table[top]) :])):
            raise ValueError(
                f"{name}, row {number + 1}: expected {len(table[top])} cells, with a maximum grade "
                f"such as 20.00 or 20,00; found {len(cells)}, with {cell['maximum']!r}. {REMEDY}"
            )
        french = slug(table[top][columns["id"]]) == slug(HEADINGS["id"][1])
        student = Student(cell.get("name") or cell["id"], "moodle", found[1])
        points = float(maximum[0].replace(",", "."))
        yield _Line(number, student, points, maximum[1] or ("," if french else "."))
