"""A language's `.po` files: brought up to date with the messages, or held against them."""

import difflib
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from babel.messages import Catalog, Message, pofile

from coursekit.catalogue import as_forms, read
from coursekit.extraction.agreement import disagreements
from coursekit.extraction.sources import Entry, Forms
from coursekit.files import write_whole

ALIKE = 0.85  # a reworded message that is so like an old one keeps its translation, as fuzzy
HEADER = """msgid ""
msgstr ""
"Language: {code}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"Plural-Forms: {plurals}\\n"
"""


def update(folder: Path, entries: Mapping[Forms, Entry]) -> dict[Path, tuple[int, int]]:
    """Gives, for each file, how many entries are translated and how many there are."""
    before = {path: read(path) for path in sorted(folder.glob("*.po"))}
    headers = {path: header_of(path) for path in before}
    plurals = next(iter(before.values()), Catalog(folder.name)).plural_forms
    usual = next(iter(headers.values()), HEADER.format(code=folder.name, plurals=plurals))
    known = {as_forms(m.id): m for old in before.values() for m in old if m.id and any(_text(m))}
    obsolete = {forms[0]: known[forms] for forms in known if forms not in entries}

    after: dict[Path, Catalog] = defaultdict(lambda: Catalog(folder.name))
    singulars = [forms[0] for forms in entries]
    for forms, entry in entries.items():
        made = Message(forms if forms[1:] else forms[0], locations=[(p, 0) for p in entry.paths])
        made.auto_comments = [entry.note] if entry.note else []
        # gettext tells entries apart by their singular alone.
        made.context = forms[1] if forms[1:] and singulars.count(forms[0]) > 1 else None
        if old := known.get(forms) or _reworded(forms, obsolete):
            made.string, made.user_comments = old.string, old.user_comments
            made.flags |= {"fuzzy"} if old.fuzzy or forms not in known else set()
        after[folder / entry.file].mime_headers = [("Plural-Forms", plurals)]
        after[folder / entry.file][made.id] = made

    folder.mkdir(parents=True, exist_ok=True)
    for path, catalog in after.items():
        write(path, headers.get(path, usual), catalog)
    for path in before.keys() - after.keys():
        path.unlink()
    return {path: (sum(map(is_done, after[path])), len(after[path])) for path in sorted(after)}


def faults(folder: Path, entries: Mapping[Forms, Entry]) -> list[str]:
    """A line for each entry that is missing, fuzzy, obsolete or at odds with its English."""
    found, seen = [], set()
    for path in sorted(folder.glob("*.po")):
        catalog = read(path)
        for message in (*catalog.obsolete.values(), *filter(lambda m: m.id, catalog)):
            forms = as_forms(message.id)
            if forms not in entries or message in catalog.obsolete.values():
                said = ["is obsolete"]
            elif forms in seen:
                said = ["is in two files"]
            elif not is_done(message):
                said = ["is fuzzy" if message.fuzzy else "is not translated"]
            else:
                said = disagreements(forms, _text(message))
            seen.add(forms)
            found += [f"{path.name}: {forms[0]!r} {fault}" for fault in said]
    absent = [forms for forms in entries if forms not in seen]
    return found + [f"{entries[forms].file}: {forms[0]!r} is missing" for forms in absent]


def is_done(message: Message) -> bool:
    return bool(message.id) and all(_text(message)) and not message.fuzzy


def header_of(path: Path) -> str:
    """As its translator left it. Babel would write the time of day into its own."""
    found = re.match(r'(?s).*?msgid ""\nmsgstr "[^\n]*(\n"[^\n]*)*', path.read_text("utf-8"))
    if not found:
        raise ValueError(f"{path} has no header. Copy that of another .po file.")
    return found[0] + "\n"


def write(path: Path, header: str, catalog: Catalog) -> None:
    for message in catalog:
        message.flags &= {"fuzzy"}  # Babel takes "25% of" for a format, and so would msgfmt
    body = io.BytesIO()
    pofile.write_po(body, catalog, width=100, omit_header=True, include_lineno=False)
    write_whole(path, f"{header}\n{body.getvalue().decode().rstrip()}\n")


def _reworded(forms: Forms, obsolete: Mapping[str, Message]) -> Message | None:
    alike = [obsolete[old] for old in difflib.get_close_matches(forms[0], obsolete, cutoff=ALIKE)]
    return next((old for old in alike if len(as_forms(old.id)) == len(forms)), None)


def _text(message: Message) -> Forms:
    return as_forms(message.string)
