"""An exercise whose answer is worked by hand. A failed check never shows the right numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coursekit.checking.exercise import Exercise
from coursekit.checking.results import Parts, Unreadable, close, labelled, numeric, show
from coursekit.checking.verdict import Part, Verdict
from coursekit.messages import Message, counted, message


@dataclass(frozen=True, kw_only=True)
class Numbers(Exercise):
    """`reference` is a number, a list, or a mapping of names to those.

    A mistake's `answer` has the same form. In a mapping it may leave out the entries that the
    mistake does not touch: it is then diagnosed whatever the student wrote in those.
    """

    tolerance: float = 1e-6  # absolute: 0.005 for a question that asks for two decimals

    def as_answer(self, stored: Any) -> Any:
        return {**self.reference, **stored} if isinstance(stored, Mapping) else stored

    def judge(self, answer: Any, seed: str) -> Verdict:
        if blank := self.unfinished(answer):
            return blank
        try:
            received = read_like(answer, self.reference)
        except Unreadable:
            return self.wrong(*wrong_form(answer, self.reference))
        expected = read_like(self.reference, self.reference)
        wrong = self._differing(expected, received)
        if not wrong:
            return Verdict(self.id, "right")
        parts = tuple(Part(n, n not in wrong, received=show(received[n])) for n in expected)
        yours = [f"{name} = {show(received[name])}" for name in wrong]
        said = [message("Not right yet: {values}.", values=yours)]
        if right := [name for name in expected if name not in wrong]:
            said = [message("Not right yet: {values}. Right: {right}.", values=yours, right=right)]
        for mistake in self.mistakes:
            theirs = read_like(mistake.answer, mistake.answer)
            if not self._differing(theirs, received) and set(theirs) & set(wrong):
                return self.wrong(*said, mistakes=[mistake.id], parts=parts)
        return self.wrong(*said, *_clues(expected, received, wrong)[:1], parts=parts)

    def _differing(self, ours: Parts, theirs: Parts) -> list[str]:
        # The slack lets a value that lies half way be rounded either up or down.
        tolerance = self.tolerance * (1 + 1e-6)
        return [name for name in ours if not close(ours[name], theirs[name], 0, tolerance)]


def read_like(answer: Any, form: Any) -> Parts:
    if isinstance(form, Mapping):
        return labelled(answer, list(form))
    return {"answer": numeric(answer, "answer")}


def wrong_form(answer: Any, reference: Any) -> list[Message]:
    """What keeps an answer from being compared at all. It says nothing of the right numbers."""
    try:
        return _wrong_sizes(read_like(reference, reference), read_like(answer, reference))
    except Unreadable as error:
        advice = message("Write numbers without quotes or units, and with a decimal point.")
        return [error.message, advice]


def _wrong_sizes(expected: Parts, received: Parts) -> list[Message]:
    return [
        counted(
            "Expected {n} number for {name}, not {found}. A comma separates numbers: write "
            "1250.5, with a decimal point and nothing between the thousands.",
            "Expected {n} numbers for {name}, not {found}. A comma separates numbers: write "
            "1250.5, with a decimal point and nothing between the thousands.",
            expected[name].size,
            name=name,
            found=received[name].size,
        )
        for name in expected
        if received[name].size != expected[name].size
    ]


def _clues(expected: Parts, received: Parts, wrong: list[str]) -> list[Message]:
    """The likeliest first."""

    def is_near(factor: float, rtol: float) -> bool:
        return all(close(expected[name] * factor, received[name], rtol, 0) for name in wrong)

    clues = _wrong_sizes(expected, received)
    if is_near(100, 0.03) or is_near(0.01, 0.03):
        clues.append(message("It is out by a factor of 100. Is a percentage asked for, or not?"))
    if is_near(1, 0.02):
        clues.append(message("It is close: check the arithmetic, and keep more decimals."))
    return clues
