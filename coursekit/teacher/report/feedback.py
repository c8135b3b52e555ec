"""A page for each student, and a zip of the pages that Moodle takes back."""

import io
import itertools
import zipfile

from coursekit.teacher.report.pages import render
from coursekit.teacher.report.rows import Row
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Student, slug


def page_name(student: Student) -> str:
    named = f"{slug(student.name)}-" if student.lms == "moodle" else ""
    return f"{named}{student.key}.html"


def write_feedback(folder: Folder, rows: list[Row], scale: float | None) -> None:
    """`rows` are in order of student."""
    pages, draft = set(), io.BytesIO()
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for _, group in itertools.groupby(rows, key=lambda row: row.student.key):
            own = list(group)
            student = own[0].student
            path = folder.root / "feedback" / page_name(student)
            page = render("feedback.html", student=student, rows=own, scale=scale)
            folder.write(path, page)
            pages.add(path)
            if student.moodle_prefix:
                archive.writestr(f"{student.moodle_prefix}feedback.html", page)
            elif student.lms != "moodle":  # Moodle has no folder for one who handed in nothing
                archive.writestr(path.name, page)
    folder.write(folder.root / "feedback.zip", draft.getvalue())
    for stale in set(folder.root.glob("feedback/*.html")) - pages:
        stale.unlink()
