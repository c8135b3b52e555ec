"""Runs a master, and its untouched student notebook, to find what a class would find."""

import ast
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from coursekit import exercises
from coursekit.notebooks.rebuild import rebuild
from coursekit.notebooks.statements import statements
from coursekit.running.findings import Findings, described
from coursekit.running.job import Conditions
from coursekit.running.machine import COLD_START, Machine
from coursekit.running.plan import lesson_setup, plan
from coursekit.teacher.masters import Master
from coursekit.teacher.release.leaks import is_handed_out
from coursekit.teacher.release.proofs import failed_proofs


def trial_run(masters: Sequence[Master]) -> tuple[list[str], list[str]]:
    """What is to be mended, and warnings."""
    problems = [f"{m.lesson}: {problem}" for m in masters for problem in _exercise_problems(m)]
    if problems:
        return problems, []
    machine = Machine(Conditions(timeout=COLD_START, search=False))
    try:
        with ThreadPoolExecutor(2) as threads:
            found = [
                one for run in threads.map(lambda m: [*_run(m, machine)], masters) for one in run
            ]
    finally:
        machine.close()
    return [text for fatal, text in found if fatal], [text for fatal, text in found if not fatal]


def _exercise_problems(master: Master) -> Iterator[str]:
    try:
        own = [exercises.of_lesson(master.path.parent, hidden=hidden) for hidden in (False, True)]
    except Exception as error:
        yield f"its exercises cannot be loaded ({type(error).__name__}: {error})."
        return
    found = {id(exercise): exercise for listed in own for exercise in listed.values()}
    for name in sorted(_checked(master) - own[0].keys()):
        try:
            found[id(exercises.find(name))] = exercises.find(name)
        except exercises.UnknownExercise:
            yield f"it checks {name!r}, which is not in {exercises.HANDED_OUT}, nor in the course."
    for exercise in found.values():
        yield from failed_proofs(exercise)


def _checked(master: Master) -> set[str]:
    found = [one for cell in master.solved if cell.is_code for one in statements(cell.source)]
    names = set()
    for node in (node for statement in found for node in ast.walk(statement.node)):
        match node:
            case ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_]):
                names.add(name)
    return names


def _run(master: Master, machine: Machine) -> Iterator[tuple[bool, str]]:
    """Each finding, with whether it is fatal."""
    setup = lesson_setup(master.lesson, master.cells, master.files, is_solved=True)
    if problem := machine.master(setup).problem:
        yield True, f"{problem} Mend the answer or the test. Grading skips illustrations."
        return
    handed_out = {name: content for name, content in setup.files.items() if is_handed_out(name)}
    # As a student runs it: with the illustrations, and without the hidden tests.
    cells = [
        replace(
            cell, solved=cell.released, kind="given" if cell.kind == "illustration" else cell.kind
        )
        for cell in master.cells
    ]
    planned = plan(rebuild(cells, [cell.released for cell in cells]), {})
    findings = Findings(planned, machine.run(replace(setup, files=handed_out), planned.job))
    for cell, outcome in findings.outcomes.items():
        for failure in outcome.failures:
            said = f"{master.lesson}: in the untouched notebook, {described(cell, failure)}"
            if failure.raised.name == "UnknownExercise":
                yield True, f"{said} Check a secret exercise in a hidden test only."
            elif cell.role != "test" and failure.raised.name != "NotImplementedError":
                yield False, f"Warning: {said}"
    for found, ours in zip(
        findings.tests, (c for c in master.cells if c.kind == "test"), strict=True
    ):
        if ours.points and not ours.hidden_lines and not found.outcome.failures:
            yield False, f"Warning: {master.lesson}: {ours.grade_id} passes with no answer."
