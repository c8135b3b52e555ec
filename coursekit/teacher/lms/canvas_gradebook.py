"""Canvas's gradebook: the teacher's own export, or a file with just the students who handed in."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from coursekit.messages import _
from coursekit.teacher.lms.names import same_name, words
from coursekit.teacher.lms.worksheet import Line, Table, Worksheet, check_width, maximum_in
from coursekit.teacher.results.receipts import Student

HEADINGS = {
    "name": ("Student",),
    "last": ("LastName",),
    "first": ("FirstName",),
    "id": ("ID",),
    "number": ("SIS User ID",),
    "login": ("SIS Login ID",),
    "section": ("Section",),
}
ASSIGNMENT = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)", re.DOTALL)


def worksheet(table: Table, top: int) -> Worksheet | None:
    """It has no column for the grades until `with_assignment` chooses one."""
    columns = table.columns(top, HEADINGS)
    if not ({"id", "section"} <= columns.keys() and {"name", "last"} & columns.keys()):
        return None
    lines = []
    for row in range(top + 1, len(table.rows)):
        cell = {key: table.cell(row, columns.get(key)) for key in HEADINGS}
        name = cell["name"] or ", ".join(filter(None, [cell["last"], cell["first"]]))
        check_width(table, top, row)
        if cell["id"].isdecimal():
            person = Student(name or cell["id"], "canvas", cell["id"])
            logins = tuple(filter(None, [cell["number"], cell["login"]]))
            lines.append(Line(row, person, person, logins=logins))
        elif cell["id"] and table.columns(row, HEADINGS) != columns:
            raise ValueError(
                _("in row {row}, {text!r} is not an ID such as 123.", row=row + 1, text=cell["id"])
            )
    return Worksheet("canvas", table, top, columns, lines, _by_id)


def listing(students: Collection[Student]) -> Worksheet:
    """It has no row of points possible, which would change the assignment's own."""
    rows = [["Student", "ID", "Section"]]
    rows += [[re.sub(r"^[=+@\s-]+", "", s.name), s.id, ""] for s in students]
    sheet = worksheet(Table(rows), 0)
    assert sheet
    return sheet.placed(students)


def assignments(sheet: Worksheet) -> dict[int, re.Match[str]]:
    headings = enumerate(sheet.table.rows[sheet.top])
    return {
        place: found for place, cell in headings if (found := ASSIGNMENT.fullmatch(cell.strip()))
    }


def find_assignment(sheet: Worksheet, wanted: str, lessons: Sequence[str] = ()) -> int | None:
    """The one that the teacher names; else the only one, or the one named after the lessons."""
    found = assignments(sheet)
    if wanted and found:
        named = [
            place
            for place, heading in found.items()
            if words(wanted) in map(words, [heading[0], heading["title"], heading["id"]])
        ]
        if len(named) != 1:
            raise ValueError(
                _(
                    "--assignment {title!r} names {count} columns of the gradebook. Give one of: "
                    "{titles}.",
                    title=wanted,
                    count=len(named),
                    titles=[repr(heading[0]) for heading in found.values()],
                )
            )
        return named[0]
    named = [
        place
        for place, heading in found.items()
        if len(found) == 1 or all(_spaced(one) in _spaced(heading["title"]) for one in lessons)
    ]
    return named[0] if len(named) == 1 else None


def with_assignment(sheet: Worksheet, column: int | None, title: str, most: float) -> Worksheet:
    """With no `column`, one is added under `title`. `most` serves where Canvas gives no maximum."""
    table, mark = sheet.table, ""
    # The points possible are the only numbers above the students, in whatever language.
    above = range(sheet.top + 1, sheet.lines[0].row)
    possible = [row for row in above if any(cell.strip()[:1].isdigit() for cell in table.rows[row])]
    if column is None:
        column = len(table.rows[sheet.top])
        cells = {(row, column): "" for row in range(sheet.top, len(table.rows)) if table.rows[row]}
        cells |= {(row, column): f"{most:g}" for row in possible}
        table = table.with_cells(cells | {(sheet.top, column): title})
    elif possible and table.cell(possible[0], column):
        maximum, mark = maximum_in(table, possible[0], column)
        most = maximum or most
    lines = [replace(line, maximum=most, decimal_mark=mark or ".") for line in sheet.lines]
    return replace(sheet, table=table, columns=sheet.columns | {"grade": column}, lines=lines)


def stands_for_group(line: Line) -> bool:
    """A group's file has its name and one member's id. Canvas may drop accented letters."""
    listed, name = line.person.name, line.owner.name
    return not (same_name(name, listed) or same_name(_ascii(name), _ascii(listed)))


def _by_id(line: Line, students: Sequence[Student]) -> list[Student]:
    return [student for student in students if student.id == line.person.id]


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def _ascii(name: str) -> str:
    return name.encode("ascii", "ignore").decode()
