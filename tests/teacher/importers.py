"""Models of how Moodle and Canvas read what a teacher uploads. docs/lms.md names the sources."""

import csv
import io
import re
import zipfile


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def moodle_grades(path):
    """By participant. An empty grade, or one past the maximum, is skipped."""
    lines = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig")))
    return {
        int(line["Identifier"][len("Participant ") :]): float(line["Grade"])
        for line in lines
        if line["Grade"] and 0 <= float(line["Grade"]) <= float(line["Maximum Grade"])
    }


def moodle_feedback(path, people):
    """By person. `people` are by participant's id or, in a group assignment, by group's."""
    received = {}
    for name, page in members(path).items():
        for part in name.split("/"):
            pieces = part.split("_", 4)
            if pieces[2:4] == ["assignsubmission", "file"] and pieces[1].isdigit():
                received |= dict.fromkeys(people.get(int(pieces[1]), []), page)
                break
    return received


def canvas_grades(path):
    """By heading, then by user; and the points possible, which Canvas would adopt."""
    text = path.read_text(encoding="utf-8-sig")
    delimiter = ";" if ";" in text.partition("\n")[0] else ","
    head, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    user = 2 if head[:2] == ["LastName", "FirstName"] else 1
    assert len(head) > 3 and head[user] == "ID" and (user == 2 or head[0] == "Student")
    optional = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
    section = head.index("Section")
    assert head[user + 1 : section] == optional[: section - user - 1]
    grades, possible = {}, {}
    for row in rows:
        for heading, cell in zip(head[section + 1 :], row[section + 1 :], strict=True):
            if re.fullmatch(r"[\d.,]+", cell) and "Score" not in heading:
                number = float(cell.replace(",", "."))
                if "Points Possible" in row[0]:
                    possible[heading] = number
                else:
                    grades.setdefault(heading, {})[int(row[user])] = number
    return grades, possible


def canvas_feedback(path, attachments):
    """By user. `attachments` gives the owner of each."""
    received = {}
    for name, page in members(path).items():
        numbers = [int(piece) for piece in name.split("_") if piece.isdigit()]
        if len(numbers) > 1 and attachments.get(numbers[1]) == numbers[0]:
            received[numbers[0]] = page
    return received
