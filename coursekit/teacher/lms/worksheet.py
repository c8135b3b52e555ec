"""A class list that goes back to its system with the grades in it, and nothing else changed."""

import codecs
import contextlib
import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from coursekit.messages import _
from coursekit.teacher.lms.names import spellings, words
from coursekit.teacher.results.receipts import Student

_POINTS = r"(?:[\d.]+ of [\d.]+(?:, and [\d.]+ await marking)?|not handed in)"
# The comments of format 1, which kept no list of those that it wrote.
UNLISTED_COMMENT = rf"Points for [^:;]+: {_POINTS}(?:(?:;|\. Points for) [^:;]+: {_POINTS})*\."
EXCUSED = "EX"  # Canvas's grade for a student who need not do the assignment


@dataclass(frozen=True)
class Total:
    share: float  # of the points: from 0 to 1, or more with extra credit
    comment: str
    out_of: float = 0


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    delimiter: str = ","
    encoding: str = "utf-8"

    def cell(self, row: int, column: int | None) -> str:
        return "" if column is None else "".join(self.rows[row][column : column + 1]).strip()

    def columns(self, row: int, headings: Mapping[str, Sequence[str]]) -> dict[str, int]:
        """Where each is, in any of its spellings, if that row has it."""
        found = [words(cell) for cell in self.rows[row]]
        return {
            column: found.index(words(heading))
            for column, forms in headings.items()
            for heading in forms
            if words(heading) in found
        }

    def with_cells(self, cells: Mapping[tuple[int, int], str]) -> "Table":
        rows = [list(row) for row in self.rows]
        for (row, column), text in cells.items():
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = text
        return replace(self, rows=rows)

    def saved(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.rows)
        return text.getvalue().encode(self.encoding)


@dataclass(frozen=True)
class Line:
    row: int
    person: Student  # as the sheet lists them
    owner: Student  # whose grade goes on this line: themselves, or their group
    maximum: float = 0
    decimal_mark: str = "."
    group: str = ""
    logins: tuple[str, ...] = ()  # their e-mail address or student number, if it is listed


@dataclass(frozen=True)
class Worksheet:
    lms: str
    table: Table
    top: int  # the row of the headings
    columns: dict[str, int]
    lines: list[Line]
    # Of the students who handed in, those whom the system's own rule puts on a line.
    candidates: Callable[[Line, Sequence[Student]], list[Student]]

    @property
    def students(self) -> dict[str, Student]:
        return {line.owner.key: line.owner for line in self.lines}

    def placed(self, students: Collection[Student]) -> "Worksheet":
        """With `students` on their lines. A line that could be either of two is neither's."""
        own = [student for student in students if student.lms == self.lms]
        without_id = {student.key: [student] for student in own if not student.id}
        found = {
            line.row: self.candidates(line, own) or [*without_id.get(line.owner.key, [])]
            for line in self.lines
        }
        free = [line for line in self.lines if not found[line.row]]
        for student in (student for student in students if not student.lms):
            named = [ln for ln in self.lines if spellings(ln.owner.name) & spellings(student.name)]
            if len({line.owner.key for line in named}) == 1:
                for line in (line for line in named if line in free):
                    found[line.row].append(student)
        taken = {student.key for student in students}

        def owner(line: Line) -> Student:
            if len(found[line.row]) == 1:
                return found[line.row][0]
            # A group's id may equal a participant's, and its grade must not follow the id here.
            key = line.owner.key
            return replace(line.owner, key=f"listed-{key}") if key in taken else line.owner

        return replace(self, lines=[replace(line, owner=owner(line)) for line in self.lines])

    def is_excused(self, line: Line) -> bool:
        return self.table.cell(line.row, self.columns["grade"]).upper() == EXCUSED

    def filled(self, totals: Mapping[str, Total], ours: Collection[str] = ()) -> bytes:
        """`ours` are the comments that we wrote before. The teacher's own words stay."""
        earlier = [*map(re.escape, sorted(ours, key=len, reverse=True))]
        our_words = re.compile("|".join([UNLISTED_COMMENT, *filter(None, earlier)]))
        cells = {}
        for line in self.lines:
            if not (total := totals.get(line.owner.key)) or self.is_excused(line):
                continue
            share = min(total.share, 1) if self.lms == "moodle" else total.share  # it refuses more
            grade = f"{share * line.maximum:.2f}".replace(".", line.decimal_mark)
            cells[line.row, self.columns["grade"]] = grade
            if (column := self.columns.get("comment")) is not None:
                comment = self.table.cell(line.row, column)
                if found := our_words.search(comment):
                    start, end = comment[: found.start()], comment[found.end() :]
                    cells[line.row, column] = start + total.comment + end
                elif not comment:
                    cells[line.row, column] = total.comment
        return self.table.with_cells(cells).saved()


def tables_in(content: bytes) -> Iterator[Table]:
    """The file as each usual separator would cut it."""
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    text = content.decode(encoding)
    for delimiter in ",;\t|":
        with contextlib.suppress(csv.Error):
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            yield Table(rows, delimiter, encoding)


def maximum_in(table: Table, row: int, column: int) -> tuple[float, str]:
    """The number, and its decimal mark if it has one."""
    text = table.cell(row, column)
    found = re.fullmatch(r"(\d+)(?:([.,])(\d+))?", re.sub(r"[.,\s](?=\d{3}[.,])", "", text))
    if not found or re.fullmatch(r"1[.,]000", text):  # one, or a thousand?
        raise ValueError(
            _(
                "row {row} has {text!r} for a maximum grade such as 20.00 or 20,00.",
                row=row + 1,
                text=text,
            )
        )
    return float(f"{found[1]}.{found[3] or 0}"), found[2] or ""


def check_width(table: Table, top: int, row: int) -> None:
    """A separator inside a cell that is not quoted would move the grade to another column."""
    if any(map(str.strip, table.rows[row][len(table.rows[top]) :])):
        cells = {"expected": len(table.rows[top]), "found": len(table.rows[row])}
        raise ValueError(
            _("in row {row}, expected {expected} cells, and found {found}.", row=row + 1, **cells)
        )
