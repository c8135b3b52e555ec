"""The class report: what to reteach, and who needs a look."""

import statistics
from collections import Counter
from dataclasses import dataclass

from coursekit.teacher.report.feedback import page_name
from coursekit.teacher.report.pages import render
from coursekit.teacher.report.rows import Answer, Row
from coursekit.teacher.results.folder import Folder

BANDS = 10
MOST_MISTAKES = 8  # listed for one lesson
STRUGGLING = 0.4  # of the points marked so far


@dataclass(frozen=True)
class QuestionFigures:
    id: str
    out_of: float
    success: float | None  # the mean share of the points, among marked answers
    outcomes: Counter[str]


@dataclass(frozen=True)
class LessonFigures:
    name: str
    students: int
    max_score: float
    median: float
    pending: int  # students with answers still to mark
    bands: list[int]  # students in each tenth of the maximum score
    questions: list[QuestionFigures]
    mistakes: list[tuple[tuple[str, str, str], int]]  # (question, id, explanation), students


def write_report(folder: Folder, rows: list[Row]) -> None:
    scored = [row for row in rows if row.has_score]
    lessons = sorted({row.lesson for row in scored})
    page = render(
        "report.html",
        rows=rows,
        statuses=Counter(row.status for row in rows),
        lessons=[_lesson([row for row in scored if row.lesson == name]) for name in lessons],
        look=[row for row in rows if row.status != "graded"],
        noted=[row for row in rows if row.status == "graded" and row.notes],
        struggling=[r for r in scored if r.score < STRUGGLING * ((r.max_score or 0) - r.pending)],
        threshold=STRUGGLING,
        unconfined=sum(not row.sandboxed for row in scored),
        page_name=page_name,
    )
    folder.write(folder.root / "report.html", page)


def _lesson(rows: list[Row]) -> LessonFigures:
    by_question: dict[str, list[Answer]] = {}
    for row in rows:
        for answer in row.answers:
            by_question.setdefault(answer.question.id, []).append(answer)
    verdicts = [(a.question.id, a.question.diagnosis.verdict) for row in rows for a in row.answers]
    mistakes = Counter(
        (name, mistake.id, str(mistake.explanation))
        for name, verdict in verdicts
        for mistake in (verdict.mistakes if verdict else ())
    )
    bands = Counter(min(int(row.scaled(100) * BANDS / 100), BANDS - 1) for row in rows)
    return LessonFigures(
        name=rows[0].lesson,
        students=len(rows),
        max_score=rows[0].max_score or 0,
        median=statistics.median(row.score for row in rows),
        pending=sum(bool(row.pending) for row in rows),
        bands=[bands[band] for band in range(BANDS)],
        questions=[_question(answers) for answers in by_question.values()],
        mistakes=mistakes.most_common(MOST_MISTAKES),
    )


def _question(answers: list[Answer]) -> QuestionFigures:
    out_of = answers[0].mark.out_of
    marked = [answer.mark.points for answer in answers if answer.mark.points is not None]
    success = statistics.mean(marked) / out_of if marked and out_of else None
    return QuestionFigures(answers[0].question.id, out_of, success, Counter(map(_outcome, answers)))


def _outcome(answer: Answer) -> str:
    diagnosis, mark = answer.question.diagnosis, answer.mark
    if mark.points is None:
        return "pending"
    if mark.points >= mark.out_of and (mark.out_of or diagnosis.state == "right"):
        return "right"
    if diagnosis.verdict and diagnosis.verdict.mistakes:
        return "diagnosed"
    return "blank" if diagnosis.state == "blank" else "other"
