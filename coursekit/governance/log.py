"""The decision log: what was decided, when, why, and what else was considered."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from coursekit.explain.scales import LABELS, TO_PROBABILITY
from coursekit.fairness import CRITERION_LABELS
from coursekit.governance import log_file
from coursekit.governance.log_file import Decision
from coursekit.governance.pages import Document
from coursekit.governance.settings import written
from coursekit.governance.wording import in_words
from coursekit.messages import Message, _, message

# Each of these can be chosen to flatter a result, so each is entered before the result is known.
REQUIRED_TOPICS = ("criterion", "threshold", "explainer", "background", "scale")
TOPIC_LABELS = {
    "criterion": message("criterion"),
    "threshold": message("threshold"),
    "explainer": message("explainer"),
    "background": message("background"),
    "scale": message("scale"),
    "margin": message("margin"),
    "confidence": message("confidence"),
    "reference": message("reference"),
}
CHOICES = {
    **CRITERION_LABELS,
    **{scale: LABELS[scale] for scale in TO_PROBABILITY},
    "none": message("none"),
}


class DecisionLog(Document):
    """Entries are only ever added. A change of mind is a new entry, and the old one stays."""

    template = "log.md.jinja"

    def __init__(self, name: str) -> None:
        self.name = written(name, "name")
        self.entries: tuple[Decision, ...] = ()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "DecisionLog":
        """The log that `save` wrote to a .json file, with its dates."""
        saved = log_file.read(path)
        log = cls(saved.name)
        log.entries = tuple(replace(entry, at=entry.at.astimezone(UTC)) for entry in saved.entries)
        return log

    def save(self, path: str | os.PathLike[str]) -> Path:
        """A name that ends in .json can be loaded again; .md and .html are pages to read."""
        path = Path(path).expanduser()
        if path.suffix.lower() != ".json":
            return super().save(path)
        log_file.write(path, self.name, self.entries)
        return path

    def record(self, topic: str, choice: Any, *, why: str, alternatives: Sequence[Any]) -> None:
        """Add an entry, dated now. Repeating a topic's latest entry, by a rerun, adds nothing."""
        if choice is ... or choice is None or not str(choice).strip():
            raise ValueError(
                _('Say what was chosen for {topic}; if nothing, write "none".', topic=repr(topic))
            )
        if alternatives is None:
            alternatives = []
        elif isinstance(alternatives, str) or not isinstance(alternatives, Iterable):
            alternatives = [alternatives]
        others = tuple("" if other is ... else as_text(_frozen(other)) for other in alternatives)
        if not others or not all(others):
            raise ValueError(
                _("alternatives must list what else was considered for {topic}.", topic=repr(topic))
            )
        now = datetime.now(UTC)
        entry = Decision(_key(topic), _frozen(choice), written(why, "why"), others, now)
        if topic not in self or self.latest(topic) != entry:
            self.entries += (entry,)

    def latest(self, topic: str) -> Decision:
        for entry in reversed(self.entries):
            if entry.topic == _key(topic):
                return entry
        raise KeyError(
            _("The log has no entry on {topic}. Add one with .record().", topic=repr(topic))
        )

    def __getitem__(self, topic: str) -> Any:
        """The choice now in force, so that code can read its settings from the log."""
        return self.latest(topic).choice

    def __contains__(self, topic: str) -> bool:
        return any(entry.topic == _key(topic) for entry in self.entries)

    def missing(self) -> list[str]:
        """The required topics that have no entry."""
        return [topic for topic in REQUIRED_TOPICS if topic not in self]

    @property
    def title(self) -> str:
        return _("Decision log: {name}", name=self.name)

    @staticmethod
    def labels(topics: Iterable[str]) -> list[str | Message]:
        return [TOPIC_LABELS.get(topic, topic) for topic in topics]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The entries, as the page shows them."""
        for entry in self.entries:
            (topic,) = self.labels([entry.topic])
            if entry is not self.latest(entry.topic):
                topic = _("{topic} (superseded)", topic=topic)
            when = f"{entry.at:%Y-%m-%d %H:%M:%S}"
            yield (
                when,
                topic,
                as_text(entry.choice),
                entry.why,
                "; ".join(map(as_text, entry.alternatives)),
            )


def as_text(choice: Any) -> str:
    return in_words(choice, {}) if isinstance(choice, float) else str(CHOICES.get(choice, choice))


def _frozen(choice: Any) -> int | float | str:
    """A plain number, or else text, so that a choice cannot change after it is logged."""
    if isinstance(choice, int):
        return choice
    if isinstance(choice, Real) and math.isfinite(choice):
        return int(choice) if isinstance(choice, Integral) else float(choice)
    return str(choice).strip()


def _key(topic: str) -> str:
    return written(topic, "topic").casefold()
