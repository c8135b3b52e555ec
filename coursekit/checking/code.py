"""An exercise whose answer is a function, diagnosed by how it behaves on many cases."""

import contextlib
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coursekit.checking.exercise import Exercise
from coursekit.checking.results import Parts, Reader, Unreadable, close, show
from coursekit.checking.trial import Case, Trial, attempt, is_empty, raised
from coursekit.checking.verdict import FailingCase, Part, Verdict
from coursekit.messages import Message, message


@dataclass(frozen=True, kw_only=True)
class Code(Exercise):
    """`reference` and each mistake's `answer` are functions with the student's signature."""

    example: Case  # the arguments of the lesson's worked example
    generate: Callable[[np.random.Generator, int], Case]  # for size 0, 1, ...: smallest first
    read: Reader
    sizes: int = 6
    # Maps all the right results of a case to one, where signs, labels or ties are free.
    canonical: Callable[..., Parts] | None = None
    # Each takes the parts and the case's arguments, and returns a sentence when it is broken.
    invariants: Sequence[Callable[..., str | Message | None]] = ()
    rtol: float = 1e-5
    atol: float = 1e-8

    def cases(self, seed: str) -> list[Case]:
        rng = np.random.default_rng(list(seed.encode()))
        return [self.example, *(self.generate(rng, size) for size in range(self.sizes))]

    def judge(self, answer: Any, seed: str) -> Verdict:
        write_it = message("Write the function's body, and run that cell again.")
        if answer is ... or is_empty(answer):
            return Verdict(self.id, "blank", (write_it,))
        if not callable(answer):
            said = message(
                "Pass the function itself, without calling it. Received: {value}",
                value=show(answer),
            )
            return self.wrong(said)
        cases = self.cases(seed)
        expected = [self._expected(case) for case in cases]
        trials = [attempt(answer, case, self.read) for case in cases]
        if all(isinstance(trial.failure, NotImplementedError) for trial in trials):
            remove = message("Remove the line `raise NotImplementedError()`.")
            return Verdict(self.id, "blank", (write_it, remove))
        failing = [
            i for i, case in enumerate(cases) if not self._same(expected[i], trials[i], case)
        ]
        if not failing:
            return Verdict(self.id, "right", cases=len(cases))
        matching = []
        # An exception alone says too little about its cause to name a mistake.
        if any(trials[i].parts is not None for i in failing):
            matching = [m.id for m in self.mistakes if self._behaves_like(m.answer, trials, cases)]
        first = failing[0]
        named = matching if len(matching) == 1 else []
        return self._failed(expected[first], trials[first], cases[first], first == 0, named)

    def _expected(self, case: Case) -> Trial:
        trial = attempt(self.reference, case, self.read)
        if trial.failure:
            raise RuntimeError(f"The reference of {self.id} fails on a case.") from trial.failure
        return trial

    def _behaves_like(self, mistake: Any, trials: list[Trial], cases: list[Case]) -> bool:
        return all(
            self._same(attempt(mistake, case, self.read), trial, case)
            for trial, case in zip(trials, cases, strict=True)
        )

    def _same(self, ours: Trial, theirs: Trial, case: Case) -> bool:
        if ours.changed != theirs.changed:
            return False
        if ours.parts is None or theirs.parts is None:
            return ours.parts is theirs.parts
        return not self._differing(ours.parts, theirs.parts, case)

    def _differing(self, ours: Parts, theirs: Parts, case: Case) -> list[str]:
        if self.canonical and _shapes(ours) == _shapes(theirs):
            # An answer and a known mistake may share a shape that `canonical` does not expect.
            with contextlib.suppress(ValueError, IndexError):
                ours, theirs = self.canonical(ours, *case), self.canonical(theirs, *case)
        return [
            name
            for name in ours
            if name not in theirs or not close(ours[name], theirs[name], self.rtol, self.atol)
        ]

    def _failed(
        self, expected: Trial, trial: Trial, case: Case, is_example: bool, mistakes: list[str]
    ) -> Verdict:
        names = list(inspect.signature(self.reference).parameters)
        inputs = {name: show(value) for name, value in zip(names, case, strict=False)}
        evidence: dict[str, Any] = {"case": FailingCase(is_example, inputs, trial.printed[:500])}
        said: list[str | Message] = []
        if isinstance(trial.failure, Unreadable):
            said = [trial.failure.message]
        elif trial.failure:
            evidence["raised"] = raised(trial.failure)
            if not evidence["raised"].line:
                said = [message("It must take ({parameters}).", parameters=names)]
        elif expected.parts and trial.parts:
            wrong = self._differing(expected.parts, trial.parts, case)
            evidence["parts"] = tuple(
                Part(name, name not in wrong, show(ours), show(trial.parts.get(name)))
                for name, ours in expected.parts.items()
            )
            said = self._remarks(wrong, expected.parts, trial.parts, case)
        if changed := [names[position] for position in trial.changed]:
            said.append(
                message("It changes the caller's {names} in place: work on a copy.", names=changed)
            )
        return self.wrong(*said, mistakes=mistakes, **evidence)

    def _remarks(
        self, wrong: list[str], expected: Parts, received: Parts, case: Case
    ) -> list[str | Message]:
        remarks = [_remark(expected[name], received[name]) for name in wrong if name in received]
        if wrong and _shapes(expected) == _shapes(received):
            remarks += [invariant(received, *case) for invariant in self.invariants]
        return list(dict.fromkeys(filter(None, remarks)))


def _shapes(parts: Parts) -> dict[str, tuple[int, ...]]:
    return {name: part.shape for name, part in parts.items()}


def _remark(ours: np.ndarray, theirs: np.ndarray) -> str | Message | None:
    shapes = {"expected": str(ours.shape), "received": str(theirs.shape)}
    if ours.ndim == 0 and theirs.size != 1:
        return message("One number is expected, not an array of shape {received}.", **shapes)
    if np.squeeze(ours).shape == np.squeeze(theirs).shape:
        if np.isfinite(ours).all() and not np.isfinite(theirs).all():
            return message("A NaN or an infinity often comes from dividing by 0, or log(0).")
        return None
    if theirs.shape[::-1] == ours.shape:
        return message(
            "The shape should be {expected}, not {received}: it is transposed.", **shapes
        )
    return message("The shape should be {expected}, not {received}.", **shapes)
