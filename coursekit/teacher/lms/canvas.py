"""The names of the files in Canvas's download, and of those that it takes back."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable

from coursekit.teacher.lms.files import Named
from coursekit.teacher.results.receipts import Student

_END = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z0-9]{5})" + _END)
NAMED = re.compile(r"(?P<name>[^_]*(?:_(?!LATE_)[^\W_A-Z]+)*?)(?P<late>_LATE)?_(?P<id>\d+)" + _END)
# The same name, where its first number belongs to a group: group_1_11_901_x.ipynb.
NUMBERED = re.compile(r"(?P<name>[^_]+(?:_\w+?)??_\d+)(?P<late>_LATE)?_(?P<id>\d+)" + _END)


def read_names(names: Iterable[str], users: Collection[str]) -> dict[str, Named]:
    """By file name. `users` are the ids that are known to be students'."""
    readings = {name: found for name in names if (found := _readings(name))}
    sure = [int(found[0]["attachment"] or 0) for found in readings.values() if len(found) == 1]
    usual = statistics.median(filter(None, sure)) if any(sure) else 0
    starts = {(found[0]["name"], found[0]["id"]) for found in readings.values() if found[1:]}
    shared = Counter(name for name, _ in starts)
    named = {}
    for name, found in readings.items():
        found = [one for one in found if one.groupdict().get("id") in users] or found
        if len(found) == 1:
            named[name] = _named(found[0])
        elif not found[1]["attachment"]:  # group_1_11_text.html
            named[name] = _named(found[1])
        elif usual:  # the attachments of one assignment are numbered close together
            nearest = min(found, key=lambda m: abs(math.log((int(m["attachment"]) + 1) / usual)))
            named[name] = _named(nearest)
        else:
            first, second = found
            is_group = len(first["id"]) == 1 or shared[first["name"]] > 1
            is_group &= int(second["id"]) < int(second["attachment"])
            named[name] = _named(second if is_group else first, is_guess=True)
    return named


def _readings(name: str) -> list[re.Match[str]]:
    if found := ANONYMOUS.fullmatch(name):
        return [found]
    first = NAMED.fullmatch(name)
    second = first and not first["late"] and NUMBERED.fullmatch(name)
    if first and second and second["name"] == f"{first['name']}_{first['id']}":
        return [first, second]
    return [first] if first else []


def _named(found: re.Match[str], is_guess: bool = False) -> Named:
    user, attachment = found.groupdict().get("id", ""), int(found["attachment"] or 0)
    student = Student(found["name"] or user, "canvas", user, attachment=attachment)
    file = found["file"] or found["entry"]
    return Named(student, file, late=bool(found["late"]), is_guess=is_guess)


def feedback_name(student: Student) -> str:
    """Canvas takes a name's first two numbers for the user and one of their attachments."""
    if not student.attachment:
        return ""
    if student.is_anonymous:
        return f"{student.name}_{student.attachment}_feedback.html"
    name = re.sub(r"[\W_]", "", student.name.lower())
    name = f"n{name}" if name.isdigit() else name
    return f"{name}_{student.id}_{student.attachment}_feedback.html"
