"""The card and the letter. The capstone holds the student's own to the same standard."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coursekit.checking import Flaw, Inspection, Mistake
from coursekit.datasets import FEATURE_GROUPS, FEATURE_LABELS
from coursekit.exercises.law import sample
from coursekit.governance import Letter, ModelCard, what_if
from coursekit.governance.card import explains
from coursekit.governance.sections import unwritten


def expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise Flaw(f"this must be of type {kind.__name__}, not {type(value).__name__}.")
    return value


def inspect_card(answer: Mapping[str, Any]) -> None:
    card = expect(answer["card"], ModelCard)
    if lacks := card.unsupported():
        raise Flaw(lacks, "lacks_evidence")
    if not card.audit.is_of(answer["model"]):
        raise Flaw("Build it again, with a fresh audit and explanation.", "other_model")
    if lacks := list(unwritten(card.judgements)):
        raise Flaw(lacks, "lacks_judgement")


def inspect_letter(answer: Mapping[str, Any]) -> None:
    letter, model, logged = expect(answer["letter"], Letter), answer["model"], answer["log"]
    if not explains(letter.explanation, model):
        if grouped := [name for name in letter.explanation.feature_names if name in FEATURE_GROUPS]:
            raise Flaw(f"Its features include: {', '.join(grouped[:3])}.", "already_grouped")
        raise Flaw(f"The letter tells the client {letter.risk:.1%}.", "other_model")
    if letter.threshold != logged["threshold"]:
        evidence = f"The letter says {letter.threshold}, and the log {logged['threshold']}."
        raise Flaw(evidence, "other_threshold")
    if codes := [name for name in letter.considered if name in FEATURE_LABELS]:
        raise Flaw(f"It names {', '.join(codes[:4])}.", "column_names")
    months = {name for names in FEATURE_GROUPS.values() if len(names) > 1 for name in names}
    alone = set(letter.explanation.feature_names).difference(*letter.groups.values())
    if len(months & alone) > 3:
        raise Flaw(f"Its reasons are: {', '.join(letter.reasons)}.", "ungrouped")
    if letter.scenario is None:
        raise Flaw("Pass the result of what_if as `scenario`.", "no_scenario")
    if fixed := sorted({"AGE", "SEX", "MARRIAGE"} & set(letter.scenario.changes)):
        raise Flaw(f"It changes {', '.join(fixed)}.", "personal_scenario")
    if all(on_file == tried for on_file, tried in letter.scenario.changes.values()):
        raise Flaw("The values tried are those already on file.", "no_scenario")


def _younger() -> Letter:
    letter = sample.letter()
    return replace(
        letter, scenario=what_if(sample.project()["model"], letter.explanation.data, {"AGE": 20})
    )


def _grouped_first() -> Letter:
    letter = sample.letter()
    return replace(letter, explanation=letter.explanation.grouped(FEATURE_GROUPS))


CARD = Inspection(
    id="law.card",
    inspect=inspect_card,
    reference=lambda: sample.but(card=sample.card()),
    hints=[
        "`card.missing()` lists what is still to do.",
        "A card needs `audit`, `explanation` and `log`, and in `judgements` a text of ten words "
        "or more for each of the nine sections.",
    ],
    mistakes=[
        Mistake(
            "lacks_evidence",
            lambda: sample.but(card=sample.card(audit=None)),
            "the card's evidence is incomplete, or does not belong together.",
        ),
        Mistake(
            "other_model",
            lambda: sample.but(card=sample.card(), model=sample.project()["other_model"]),
            "the card describes another model than the one in use.",
        ),
        Mistake(
            "lacks_judgement",
            lambda: sample.but(card=sample.card(judgements={})),
            "the figures are there, but a card also says what its author makes of them.",
        ),
    ],
)

LETTER = Inspection(
    id="law.letter",
    inspect=inspect_letter,
    reference=lambda: sample.but(letter=sample.letter()),
    hints=[
        "Explain the client's row alone: `TreeExplainer(model)(row)`, with `row` a one-row table.",
        '`what_if(model, row, {"PAY_0": -1})` scores the file with the last bill paid on time.',
    ],
    mistakes=[
        Mistake(
            "other_model",
            lambda: sample.but(letter=sample.letter("other_model")),
            "the letter explains another model than the one that decided. The client is owed the "
            "procedure that was really applied.",
        ),
        Mistake(
            "already_grouped",
            lambda: sample.but(letter=_grouped_first()),
            "a grouped explanation no longer holds the client's file, so it cannot be checked "
            "against the model. Pass it ungrouped: the letter does the grouping.",
        ),
        Mistake(
            "other_threshold",
            lambda: sample.but(letter=sample.letter(threshold=0.1)),
            "the letter quotes a threshold that is not the lender's. Read it from the log.",
        ),
        Mistake(
            "column_names",
            lambda: sample.but(letter=sample.letter(groups={}, labels={})),
            "a client cannot read column names. Give the features groups or plain labels.",
        ),
        Mistake(
            "ungrouped",
            lambda: sample.but(letter=sample.letter(groups={})),
            "each month is a reason of its own, though correlated months trade shares. Group them.",
        ),
        Mistake(
            "no_scenario",
            lambda: sample.but(letter=sample.letter(scenario=None)),
            "the letter does not say how other data would have changed the result.",
        ),
        Mistake(
            "personal_scenario",
            lambda: sample.but(letter=_younger()),
            "the scenario asks the client to be someone else. Try something they could act on.",
        ),
    ],
)

EXERCISES = [CARD, LETTER]
