"""The course's own lessons in each language of `translations/`, as students receive them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat

from coursekit.language import ENGLISH, languages
from coursekit.locations import FRONT_PAGE, translations_dir
from coursekit.messages import _
from coursekit.notebooks.front_page import link_to
from coursekit.teacher.masters import Master
from coursekit.teacher.release import translations
from coursekit.teacher.release.leaks import leaks

FRONT = Path(FRONT_PAGE).stem  # it is named like a lesson


@dataclass(frozen=True)
class Translation:
    """One .po file."""

    root: Path
    code: str
    master: Master

    @property
    def name(self) -> str:
        return f"translations/{self.code}/{self.master.lesson}.po"

    @functools.cached_property
    def entries(self) -> dict[translations.Key, translations.Entry]:
        return translations.entries_of(nbformat.reads(self.master.content.decode("utf-8-sig"), 4))

    def update(self) -> None:
        translations.update(self.root / self.name, self.entries)

    def faults(self) -> list[str]:
        if not (self.root / self.name).exists():
            return [
                _("{file} is missing. Run `coursekit release`, and fill it in.", file=self.name)
            ]
        found = translations.faults(self.root / self.name, self.entries)
        return [_("{file}: {fault}", file=self.name, fault=fault) for fault in found]


def translations_of(
    solutions: Path, masters: Sequence[Master], front_page: bool
) -> list[Translation]:
    """A lesson is translated if the front page lists it, or if it has a .po file already."""
    root, page = solutions.resolve().parent, Master(FRONT, solutions / FRONT_PAGE)
    listing = page.content.decode("utf-8-sig") if page.path.exists() else ""
    found = []
    for code in _languages(root):
        if front_page and listing:
            found.append(Translation(root, code, page))
        for one in (Translation(root, code, master) for master in masters):
            if (root / one.name).exists() or link_to(one.master.lesson) in listing:
                found.append(one)
    return found


def build_editions(found: Sequence[Translation]) -> dict[str, bytes]:
    """By path from the root. A notebook with nothing translated has no edition."""
    files = {}
    for root, code, master in ((one.root, one.code, one.master) for one in found):
        edition = master.in_language(code)
        name = FRONT_PAGE if master.lesson == FRONT else f"{master.lesson}/{master.path.name}"
        path = f"editions/{code}/{name}"
        if edition.content == master.content and not (root / path).exists():
            continue
        if master.lesson == FRONT:
            files[path] = edition.content
        elif problems := [f"{path}: {leak}" for leak in leaks(edition)]:
            raise ValueError(
                "\n".join([_("Nothing was released: a solution could leak."), *problems])
            )
        else:
            files[path] = f"{nbformat.writes(edition.released)}\n".encode()
    return files


def _languages(root: Path) -> Iterator[str]:
    for folder in sorted(path for path in translations_dir(root).glob("[!.]*") if path.is_dir()):
        if folder.name == ENGLISH or folder.name not in languages():
            raise ValueError(
                _(
                    "{folder} is named after no language that coursekit can translate into. "
                    "Rename it, or run `python -m coursekit.extraction {code}` first.",
                    folder=folder,
                    code=folder.name,
                )
            )
        yield folder.name
