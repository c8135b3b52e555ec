"""Learning management systems: how each names its downloads, and what it takes back."""

from coursekit.messages import _, message
from coursekit.teacher.lms import canvas_gradebook, moodle
from coursekit.teacher.lms.worksheet import Worksheet, tables_in

REMEDY = message(
    'Give the file from Moodle\'s "Download grading worksheet", or from "Export" in Canvas\'s '
    "gradebook."
)
MAX_BYTES = 20_000_000


def read_worksheet(content: bytes, name: str = "") -> Worksheet:
    """Moodle's grading worksheet or Canvas's gradebook, whichever the headings show."""
    about = {"file": name or _("The worksheet"), "remedy": REMEDY}
    if len(content) > MAX_BYTES:
        raise ValueError(
            _("{file} is over {limit} MB, the limit. {remedy}", limit=MAX_BYTES / 1e6, **about)
        )
    try:
        for table in tables_in(content):
            for top in range(len(table.rows)):
                if sheet := moodle.worksheet(table, top) or canvas_gradebook.worksheet(table, top):
                    if not sheet.lines:
                        raise ValueError(_("it lists no participant."))
                    return sheet
    except UnicodeDecodeError:
        raise ValueError(
            _('{file} is not UTF-8 text. Save it as "CSV UTF-8". {remedy}', **about)
        ) from None
    except ValueError as error:
        raise ValueError(_("{file}: {error} {remedy}", error=error, **about)) from None
    raise ValueError(
        _(
            "{file} has no line with the headings Identifier, Grade and Maximum Grade (or their "
            "French), nor with Student, ID and Section. {remedy} A Moodle assignment must be "
            "graded in points, not on a scale.",
            **about,
        )
    )
