"""Fills in a lesson's .po file as a translator would, with Babel alone."""

import re

from babel.messages import pofile

MARK = "é\"'\\»"  # what is hardest to put in a Python string


def read_po(path):
    with path.open("rb") as file:
        return pofile.read_po(file)


def fill(path, translate):
    """`translate` takes the English. Where it gives None, the entry is left as it is."""
    catalog = read_po(path)
    for entry in catalog:
        if entry.id and (text := translate(entry.id)) is not None:
            entry.string, entry.flags = text, set()
    with path.open("wb") as file:
        pofile.write_po(file, catalog)


def pseudo(english):
    """Marked, and with French thousands outside code."""
    pieces = re.split(r"(```.*?```|`[^`]+`|\$\$.+?\$\$|\$[^$]+\$)", english, flags=re.DOTALL)
    pieces[::2] = [re.sub(r"(?<=\d),(?=\d{3})", "\u202f", piece) for piece in pieces[::2]]
    return "".join(pieces).replace("{,}", r"\,") + f" {MARK}"
