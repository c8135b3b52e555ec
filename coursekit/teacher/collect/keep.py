"""Puts the chosen files in the results folder, unless it holds newer ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from coursekit.teacher.collect.choose import Choice
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Receipt, Student

ZIP_PRECISION = 2  # seconds: a zip rounds its dates down


@dataclass
class Keeper:
    folder: Folder
    only: Sequence[str]
    insist: bool
    replaced: list[Receipt] = field(default_factory=list)
    left_out: list[Receipt] = field(default_factory=list)  # of the download, as older

    def keep(self, student: Student, choices: list[Choice], held: list[Receipt]) -> None:
        """`held` are the student's receipts before this download."""
        by_lesson = {receipt.lesson: receipt for receipt in held}
        for receipt in (receipt for receipt in held if receipt.student != student):
            self.folder.receive(replace(receipt, student=student), {})
        notebooks = [r for r in held if r.status == "received" and r.digest]
        wanted = [r for r in notebooks if not self.only or r.lesson in self.only]
        for choice in choices:
            new = choice.receipt
            rivals = [r for r in notebooks if r.lesson == new.lesson] if new.lesson else wanted
            if new.status == "missing" and rivals:
                continue
            if not self.insist and any(_is_older(new, rival) for rival in rivals):
                self.left_out.append(new)
                continue
            self.replaced += [r for r in rivals if new.lesson and r.digest != new.digest]
            files = {name: reading.content() for name, reading in choice.files.items()}
            self.folder.receive(_following(new, by_lesson), files)
            if new.lesson and "" in by_lesson:
                self.folder.withdraw(by_lesson[""])


def _is_older(new: Receipt, held: Receipt) -> bool:
    if new.digest == held.digest:
        return False
    if new.attempt and held.attempt and new.attempt != held.attempt:
        return new.attempt < held.attempt
    # The very same files with a later date were handed in again. But a late file has not been
    # withdrawn just because the class's next download lacks it.
    if new.digest in held.replaced and (new.modified <= held.modified or held.came_apart):
        return True
    return new.modified < held.modified - ZIP_PRECISION


def _following(new: Receipt, by_lesson: dict[str, Receipt]) -> Receipt:
    """With the history of the receipts whose place it takes."""
    before = [by_lesson[lesson] for lesson in {new.lesson, ""} & by_lesson.keys()]
    digests = {digest for receipt in before for digest in (receipt.digest, *receipt.replaced)}
    # Each download may date the same file afresh.
    dates = [r.modified for r in [new, *before] if r.digest == new.digest and r.modified]
    return replace(new, modified=min(dates, default=0), replaced=sorted(digests - {new.digest, ""}))
