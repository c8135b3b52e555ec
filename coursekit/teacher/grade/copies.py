"""Finds written answers that are nearly the model answer, or a classmate's. No score changes.

Two texts are compared by the runs of three words that both have. Such runs outlast a changed word
here and there, and a new order of sentences, while two people who make one point share few.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from coursekit.teacher.lms import read_worksheet
from coursekit.teacher.results.copies import Copy
from coursekit.teacher.results.editions import Editions
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.written import written_answers, written_questions

RUN = 3  # words
QUOTATION = 5  # words in a row from the lesson
LETTERS = 5  # of a word are compared, so that its ending does not count
MIN_SHARED = 25  # words; fewer could be shared by chance
ALIKE = 0.5  # of the shorter text
# In a large class, some pair will use the same stock phrases by chance. So unless two classmates'
# answers are nearly the same, they must also share words in runs that few others use.
NEARLY_SAME = 0.8
MIN_RARE = 15  # words
FEW, FEW_SHARE = 5, 0.02  # answers, and of the class: whichever is more
CANDIDATES = 5  # the texts with most runs in common, which are then compared word by word
# Code, formulas, pictures and addresses are alike by nature.
NOT_PROSE = re.compile(
    r"""
    ^[ ]*(`{3,}|~{3,}) .*? (?:^[ ]*\1|\Z) | `[^`\n]*`
    | \$\$ .*? \$\$ | \$ [^$\s][^$\n]{0,200} (?<!\s)\$(?!\d)
    | \b(?:https?|data|attachment):\S+
    # A line of Python that was pasted as it is: a block's head, an assignment, or a call.
    | ^[ \t]*(?:def|for|if|elif|while)[ ] [^\n]{0,100} :$
    | ^[ \t]*(?:return[ ] | [\w.\[\]]+(?:,[ ]\w+)*[ ]?[-+*/]?= | [\w.]+\() [^\n]{0,100} (?<![.!?])$
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)

Run = tuple[str, ...]


@dataclass(frozen=True)
class Match:
    classmate: str | None  # None for the model answer
    likeness: float
    other_text: str


@dataclass(frozen=True)
class Prose:
    """The words of a text that are its writer's own."""

    text: str
    length: int
    runs: dict[Run, list[int]]  # where each one starts

    def words_in(self, other: "Prose", but: Container[Run] = ()) -> int:
        shared = self.runs.keys() & other.runs.keys()
        starts = [at for run in shared if run not in but for at in self.runs[run]]
        return len({at + step for at in starts for step in range(RUN)})

    def likeness(self, other: "Prose") -> float:
        shared = min(self.words_in(other), other.words_in(self))
        return shared / min(self.length, other.length) if shared >= MIN_SHARED else 0


def find_copies(folder: Folder) -> list[Copy]:
    """The copies in a graded class: one at most for each answer, the most alike first."""
    answers, groups, copies = written_answers(folder), _groups(folder), []
    editions = Editions(folder)
    for lesson in editions.masters:
        versions = editions.versions(lesson)
        questions = [question for one in versions for question in written_questions(one)]
        handed_out = "\n\n".join(cell.released.source for one in versions for cell in one.cells)
        for name in dict.fromkeys(q.id for q in questions if not q.cell.is_code):
            own = {one.receipt.student.key: one for one in answers.get((lesson, name), [])}
            solutions = [(q.model_answer, q.rubric) for q in questions if q.id == name]
            found = matches(
                {key: answer.text for key, answer in own.items()},
                [text for both in solutions for text in (both[0], "\n\n".join(both))],
                handed_out,
                groups.get(lesson),
            )
            for key, match in sorted(found.items(), key=lambda pair: -pair[1].likeness):
                student, text = own[key].receipt.student, own[key].text
                other = own[match.classmate].receipt.student if match.classmate else None
                copies.append(
                    Copy(student, lesson, name, other, match.likeness, text, match.other_text)
                )
    return copies


def matches(
    answers: Mapping[str, str],
    model_answers: Sequence[str],
    lesson: str = "",
    groups: Mapping[str, Hashable] | None = None,
) -> dict[str, Match]:
    """For one question, by student: the model answer if theirs is near it, or else the nearest.

    What an answer quotes from `lesson` does not count. Members of a group do not match one another.
    """
    quotable, students = set(_runs(_words(lesson), QUOTATION)), list(answers)
    models = [_prose(text, quotable) for text in model_answers]
    own = [_prose(answers[student], quotable) for student in students]
    teams = [(groups or {}).get(student, (student,)) for student in students]
    runs, lengths = _incidence(own), np.array([max(prose.length, 1) for prose in own])
    uses = Counter(run for prose in own for run in prose.runs)
    stock = {run for run, count in uses.items() if count > max(FEW, FEW_SHARE * len(own))}
    by_run, found = runs.T.tocsr(), {}
    for place, prose in enumerate(own):
        near = [Match(None, prose.likeness(model), model.text) for model in models]
        if all(match.likeness < ALIKE for match in near):
            shared = (runs[[place]] @ by_run).toarray()[0]
            shared[(shared < MIN_SHARED // RUN) | [team == teams[place] for team in teams]] = 0
            order = np.argsort(-shared / np.minimum(lengths, lengths[place]), kind="stable")
            alike = {at: prose.likeness(own[at]) for at in order[:CANDIDATES] if shared[at]}
            near = [
                Match(students[at], likeness, own[at].text)
                for at, likeness in alike.items()
                if likeness >= NEARLY_SAME or prose.words_in(own[at], but=stock) >= MIN_RARE
            ]
        best = max(near, key=lambda match: match.likeness, default=None)
        if best and best.likeness >= ALIKE:
            found[students[place]] = best
    return found


def _groups(folder: Folder) -> dict[str, dict[str, Hashable]]:
    """By lesson and student: their group and its file.

    Most groups hand in once. An older Moodle repeats the file for each member, and tells the group
    in the worksheet, or in a folder's name: `<group>-<member>`.
    """
    receipts = folder.receipts()
    students = {receipt.student.key: receipt.student for receipt in receipts}
    names = {key: one.name.partition("-")[0] for key, one in students.items() if one.lms}
    if folder.worksheet.exists():
        sheet = read_worksheet(folder.worksheet.read_bytes()).placed(list(students.values()))
        names |= {line.owner.key: line.group for line in sheet.lines if line.group}
    groups: dict[str, dict[str, Hashable]] = {}
    for receipt in receipts:
        if name := names.get(receipt.student.key):
            groups.setdefault(receipt.lesson, {})[receipt.student.key] = name, receipt.digest
    return groups


def _prose(text: str, quotable: set[Run]) -> Prose:
    words = _words(NOT_PROSE.sub(" ", text))
    quoted = [at for at, run in enumerate(_runs(words, QUOTATION)) if run in quotable]
    left_out = {at + step for at in quoted for step in range(QUOTATION)}
    words = [word for at, word in enumerate(words) if at not in left_out]
    runs: dict[Run, list[int]] = {}
    for at, run in enumerate(_runs(words, RUN)):
        runs.setdefault(run, []).append(at)
    return Prose(text, len(words), runs)


def _words(text: str) -> list[str]:
    """Case, accents, punctuation and invisible characters make no difference."""
    plain = re.sub(
        "[\u0300-\u036f\xad\u200b-\u200d\u2060]", "", unicodedata.normalize("NFKD", text)
    )
    return [word[:LETTERS] for word in re.findall(r"[^\W_]+", plain.casefold())]


def _runs(words: list[str], length: int) -> list[Run]:
    return list(zip(*(words[step:] for step in range(length)), strict=False))


def _incidence(texts: list[Prose]) -> sparse.csr_array:
    """A row for each text and a column for each run, so that a product counts those in common."""
    columns: dict[Run, int] = {}
    used = [columns.setdefault(run, len(columns)) for prose in texts for run in prose.runs]
    starts = np.cumsum([0, *(len(prose.runs) for prose in texts)])
    return sparse.csr_array((np.ones(len(used)), used, starts), (len(texts), len(columns) + 1))
