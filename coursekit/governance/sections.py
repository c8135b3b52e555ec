"""The nine sections of a model card, and whether each has a judgement of its own."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from coursekit.governance.settings import written
from coursekit.messages import Message, _, message
from coursekit.spelling import meant

SECTION_LABELS = {
    "Model Details": message("Model Details"),
    "Intended Use": message("Intended Use"),
    "Factors": message("Factors"),
    "Metrics": message("Metrics"),
    "Evaluation Data": message("Evaluation Data"),
    "Training Data": message("Training Data"),
    "Quantitative Analyses": message("Quantitative Analyses"),
    "Ethical Considerations": message("Ethical Considerations"),
    "Caveats and Recommendations": message("Caveats and Recommendations"),
}
QUESTIONS = {
    "Model Details": message(
        "Who made this model, which version is it, and why this kind of model?"
    ),
    "Intended Use": message(
        "Who may use it, for which decisions, and for what must it not be used?"
    ),
    "Factors": message(
        "Which groups could it treat differently, and which of them were not examined?"
    ),
    "Metrics": message(
        "Why this fairness criterion and this threshold, and what do they leave out?"
    ),
    "Evaluation Data": message(
        "Where do the test rows come from, and are they like future applicants?"
    ),
    "Training Data": message("Where do the training rows come from, and who is absent from them?"),
    "Quantitative Analyses": message(
        "What do the intervals establish, and what do they leave open?"
    ),
    "Ethical Considerations": message("Who is harmed when it errs, and what protects them?"),
    "Caveats and Recommendations": message(
        "What must be done before it is used, and watched afterwards?"
    ),
}
SECTIONS = {section: question.template for section, question in QUESTIONS.items()}  # in English
MIN_WORDS = 10
PLACEHOLDER = re.compile(r"\b(TODO|TBD|lorem ipsum|YOUR ANSWER HERE)\b", re.IGNORECASE)


def by_section(judgements: Mapping[str, Any]) -> dict[str, str]:
    """The judgements under their sections' keys, however those were spelt, in any language."""
    if not isinstance(judgements, Mapping):
        raise TypeError(_('judgements must be a dict by section, as in {"Factors": "..."}.'))
    found = {}
    for given, prose in judgements.items():
        section = meant(given, SECTIONS)
        if section is None:
            raise ValueError(
                _(
                    "{name} is not a section. They are: {sections}.",
                    name=repr(given),
                    sections=list(SECTION_LABELS.values()),
                )
            )
        blank = prose is ... or prose is None or not str(prose).strip()
        found[section] = "" if blank else written(prose, section)
    return found


def unwritten(judgements: Mapping[str, str]) -> Iterator[Message]:
    seen = set()
    for section, question in QUESTIONS.items():
        prose = judgements.get(section, "")
        named = {"section": SECTION_LABELS[section], "question": question}
        # A question that was pasted in is no part of its answer.
        words = tuple(re.findall(r"\w+", prose.replace(str(question), "").casefold()))
        if not words or PLACEHOLDER.search(prose) or _("YOUR ANSWER HERE") in prose:
            yield message("{section}: not written yet. {question}", **named)
        elif len(words) < MIN_WORDS:
            yield message("{section}: under {least} words. {question}", least=MIN_WORDS, **named)
        elif words in seen:
            yield message("{section}: repeats another section. {question}", **named)
        seen.add(words)
