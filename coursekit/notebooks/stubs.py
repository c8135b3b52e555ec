"""What stands in a student's notebook where an answer is to go, in each language."""

import functools
from pathlib import Path

from coursekit.locations import translations_dir
from coursekit.notebooks.translation import read_texts

STUBS = "stubs"  # the name of their file, beside the lessons' translations
TEXT_STUB = "YOUR ANSWER HERE"
CODE_STUB = "YOUR CODE HERE"


def stub_in(code: str, stub: str) -> str:
    return _stubs(translations_dir()).get(code, {}).get(stub, stub)


def with_english_stubs(source: str) -> str:
    for stubs in _stubs(translations_dir()).values():
        for english, other in stubs.items():
            source = source.replace(other, english)
    return source


@functools.cache
def _stubs(folder: Path) -> dict[str, dict[str, str]]:
    return {
        path.parent.name: {english: other for (_, english), other in read_texts(path).items()}
        for path in folder.glob(f"*/{STUBS}.po")
    }
