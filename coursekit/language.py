"""Which language people are spoken to in."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

ENGLISH = "en"  # the language of the source, which needs no catalogue
CATALOGUES = Path(__file__).parent / "locale"  # a folder for each other language


def languages() -> list[str]:
    return [ENGLISH, *sorted(path.name for path in CATALOGUES.glob("*") if path.is_dir())]


def current_language() -> str:
    return os.environ.get("COURSEKIT_LANG") or ENGLISH


def set_language(code: str) -> None:
    """For this process, and those that it starts."""
    if code not in languages():
        raise ValueError(f"There is no language {code!r}. Choose among {', '.join(languages())}.")
    os.environ["COURSEKIT_LANG"] = code


@contextlib.contextmanager
def in_language(code: str) -> Iterator[None]:
    before = current_language()
    set_language(code)
    try:
        yield
    finally:
        set_language(before)
