"""python -m coursekit.extraction fr [--check]"""

import argparse
import sys

from babel import Locale, UnknownLocaleError

from coursekit import language
from coursekit.extraction import files
from coursekit.extraction.sources import extract


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m coursekit.extraction",
        description="Update a language's .po files from the source, or start a new language.",
    )
    parser.add_argument("language", help="a code, such as fr or pt_BR")
    parser.add_argument("--check", action="store_true", help="write nothing: list what is amiss")
    asked = parser.parse_args(arguments)
    try:
        locale = Locale.parse(asked.language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        parser.error(f"{asked.language!r} is not a language's code, such as fr or pt_BR.")
    if locale.language == language.ENGLISH:
        parser.error("English is the language of the source, and has no files.")
    folder = language.CATALOGUES / str(locale)
    try:
        if asked.check:
            faults = files.faults(folder, extract())
            print("\n".join(faults) or "Every message is translated.")
            return 1 if faults else 0
        for path, (done, total) in files.update(folder, extract()).items():
            print(f"{path.name}: {done} of {total} translated")
    except ValueError as error:
        parser.exit(1, f"{error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
