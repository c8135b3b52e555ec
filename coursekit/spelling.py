"""Which word a student means, in any of the course's languages."""

import re
import unicodedata
from collections.abc import Collection

from coursekit.messages import in_every_language


def meant(typed: object, words: Collection[str]) -> str | None:
    """A word as it is written comes before a translation, which is slower to look up."""
    if str(typed) in words:
        return str(typed)
    for spellings in (lambda word: [word], in_every_language):
        for word in words:
            if _plain(str(typed)) in map(_plain, spellings(word)):
                return word
    return None


def _plain(text: str) -> str:
    """Case, spacing, accents, -ise for -ize and the brackets of "(b)" make no difference."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return re.sub(r"[\s_'\u2019\u0300-\u036f-]", "", letters).replace("iz", "is").strip("().")
