"""Decides which receipts need a run, sends them to the pool, and records what comes back."""

import contextlib
import dataclasses
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

import nbformat
from nbgrader.api import Gradebook
from sqlalchemy.exc import OperationalError
from tqdm import tqdm

from coursekit.language import ENGLISH
from coursekit.messages import _
from coursekit.notebooks.cells import read_cells
from coursekit.notebooks.rebuild import rebuild
from coursekit.running.findings import Findings
from coursekit.running.job import Conditions, LessonSetup, Run, package_digest
from coursekit.running.plan import Plan, lesson_setup, plan
from coursekit.teacher.grade import remarks
from coursekit.teacher.grade.autograded import autograded_notebook, questions
from coursekit.teacher.grade.pool import Pool
from coursekit.teacher.masters import Catalogue, Master
from coursekit.teacher.results import gradebook
from coursekit.teacher.results.editions import edition_for, keep_editions
from coursekit.teacher.results.fingerprints import fingerprints
from coursekit.teacher.results.folder import Folder
from coursekit.teacher.results.receipts import Receipt
from coursekit.teacher.results.records import Result


@dataclass(frozen=True)
class Grader:
    """The gradebook's single writer. The pool only runs cells."""

    folder: Folder
    book: Gradebook
    catalogue: Catalogue
    conditions: Conditions
    setups: dict[Master, LessonSetup] = dataclasses.field(default_factory=dict)

    def outdated(self, only: Sequence[str]) -> list[Receipt]:
        """What needs a run. Its old result is forgotten now, so that none can outlive a kill."""
        waiting = []
        receipts = [r for r in self.folder.receipts() if r.status == "received" and r.digest]
        for lesson in sorted({r.lesson for r in receipts} & set(only or self.catalogue.masters)):
            master, marked = self.catalogue.masters[lesson], gradebook.marks(self.book, lesson)
            stale = [
                r
                for r in receipts
                if r.lesson == lesson and not (r.student.key in marked and self._is_current(r))
            ]
            if stale and master.cells:  # a master that cannot be released stops the run here
                for receipt in stale:
                    self.folder.forget_result(receipt)
                gradebook.register(self.book, master)
                keep_editions(self.folder, master)
            waiting += stale
        return waiting

    def grade_all(self, waiting: list[Receipt], pool: Pool) -> None:
        """Only a few notebooks are in memory at once, however large the class."""
        running: dict[Future[Run], tuple[Receipt, Master, Plan]] = {}
        with tqdm(
            total=len(waiting), desc=_("grading"), unit=_("notebook"), disable=not waiting
        ) as bar:

            def drain(down_to: int) -> None:
                while len(running) > down_to:
                    # On Windows, a wait without a timeout does not notice Ctrl-C.
                    for future in wait(running, 0.5, FIRST_COMPLETED).done:
                        receipt, master, planned = running.pop(future)
                        with self._failure_is_ours(receipt):
                            self._record(receipt, master, Findings(planned, future.result()))
                        bar.update()

            for receipt in _taking_turns(waiting):
                drain(2 * pool.size)
                with self._failure_is_ours(receipt):
                    files = self.folder.submitted_files(receipt)
                    cells = read_cells(files.pop(f"{receipt.lesson}.ipynb"))
                    master = edition_for(self.catalogue.masters[receipt.lesson], cells)
                    planned = plan(rebuild(master.cells, cells), files)
                    future = pool.submit(self._setup(master), planned.job)
                    running[future] = receipt, master, planned
            drain(0)

    def _setup(self, master: Master) -> LessonSetup:
        """A translation has its own, so that it is run before anybody is graded on it."""
        if master not in self.setups:
            name = master.lesson + ("" if master.language == ENGLISH else f"-{master.language}")
            self.setups[master] = lesson_setup(name, master.cells, master.files, is_solved=True)
        return self.setups[master]

    def _record(self, receipt: Receipt, master: Master, findings: Findings) -> None:
        """The result is saved last: until then, the next run does all this again."""
        notebook = autograded_notebook(master, findings)
        answers, flags = fingerprints(findings.plan.rebuilt), remarks.flags(findings)
        set_aside = gradebook.record(self.book, receipt, notebook, answers, bool(flags))
        self.folder.write(self.folder.notebook("autograded", receipt), nbformat.v4.writes(notebook))
        result = Result(
            receipt.digest,
            self._fingerprint(master),
            sandboxed=findings.run.sandboxed,
            questions=questions(findings),
            notes=remarks.notes(findings) + set_aside,
            flags=flags,
            language=master.language,
        )
        self.folder.save_result(receipt, result)

    @contextlib.contextmanager
    def _failure_is_ours(self, receipt: Receipt) -> Iterator[None]:
        """What a student's code does comes back as an outcome, so an exception is never theirs."""
        try:
            yield
        except OperationalError:  # the disk is full, and so it will be for everyone
            raise
        except Exception as error:
            cause = (
                str(error) if type(error) is RuntimeError else f"{type(error).__name__}: {error}"
            )
            self.folder.save_result(receipt, Result(receipt.digest, "", error=cause))

    def _is_current(self, receipt: Receipt) -> bool:
        if not (result := self.folder.result(receipt)):
            return False
        master = self.catalogue.masters[receipt.lesson].in_language(result.language)
        is_confined = result.sandboxed or self.conditions.sandbox != "require"
        return is_confined and result.fingerprint == self._fingerprint(master)

    def _fingerprint(self, master: Master) -> str:
        limits = (self.conditions.seed, float(self.conditions.timeout), self.conditions.memory)
        return hashlib.sha256(repr((master.digest, package_digest(), limits)).encode()).hexdigest()


def _taking_turns(receipts: list[Receipt]) -> list[Receipt]:
    """A lesson's first run waits for its master's, so the cores start on different lessons."""
    seen: Counter[str] = Counter()

    def turn(receipt: Receipt) -> int:
        seen[receipt.lesson] += 1
        return seen[receipt.lesson]

    return sorted(receipts, key=turn)
