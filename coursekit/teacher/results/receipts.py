"""Who the students are, and what each of them handed in."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from coursekit.messages import Message


@dataclass(frozen=True)
class Student:
    name: str
    lms: str = ""  # "moodle", "canvas", or "" for a plain folder
    id: str = ""
    moodle_prefix: str = field(default="", compare=False)  # how Moodle's zip names their files

    @property
    def key(self) -> str:
        """The student's id in the gradebook, and their folder: safe on any file system."""
        if self.lms == "moodle":  # without the name, which changes when blind marking ends
            return f"moodle-{self.id}"
        name = f"{self.name}-{self.id}" if self.id else self.name
        if name == slug(name) and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name):
            return name
        return f"{slug(name)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Receipt:
    """What a student handed in for a lesson. The lesson is "" if the files do not tell."""

    student: Student
    lesson: str
    status: Literal["received", "unreadable", "missing"]
    notes: list[Message]  # about the files, which the student may read too
    digest: str = ""  # of the files kept for grading


def slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", letters).strip("-")[:50] or "student"
