"""Learning management systems: how each names its downloads, and what it takes back."""

from coursekit.teacher.lms import canvas_gradebook, moodle
from coursekit.teacher.lms.worksheet import Worksheet, tables_in

REMEDY = (
    'Give the file from Moodle\'s "Download grading worksheet", or from "Export" in Canvas\'s '
    "gradebook."
)
MAX_BYTES = 20_000_000


def read_worksheet(content: bytes, name: str = "The worksheet") -> Worksheet:
    """Moodle's grading worksheet or Canvas's gradebook, whichever the headings show."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"{name} is over {MAX_BYTES / 1e6:g} MB, the limit. {REMEDY}")
    try:
        for table in tables_in(content):
            for top in range(len(table.rows)):
                if sheet := moodle.worksheet(table, top) or canvas_gradebook.worksheet(table, top):
                    if not sheet.lines:
                        raise ValueError("it lists no participant.")
                    return sheet
    except UnicodeDecodeError:
        raise ValueError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8". {REMEDY}') from None
    except ValueError as error:
        raise ValueError(f"{name}: {error} {REMEDY}") from None
    raise ValueError(
        f"{name} has no line with the headings Identifier, Grade and Maximum Grade (or their "
        f"French), nor with Student, ID and Section. {REMEDY} A Moodle assignment must be graded "
        "in points, not on a scale."
    )
