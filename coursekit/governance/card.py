"""The model card of Mitchell et al. (2019): figures are computed, judgements are written."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from coursekit.explain import Explanation
from coursekit.fairness import ProxyTest
from coursekit.fairness.columns import same_rows
from coursekit.governance import details, evidence
from coursekit.governance.audit import Audit, corrected, same_decisions
from coursekit.governance.comparison import Comparison
from coursekit.governance.departures import (
    Match,
    audit_matches,
    explanation_matches,
    logged_afterwards,
)
from coursekit.governance.log import DecisionLog
from coursekit.governance.pages import Document
from coursekit.governance.sections import SECTION_LABELS, by_section, unwritten
from coursekit.governance.settings import type_name, written
from coursekit.messages import Message, _, message
from coursekit.models import default_class, defaults, valid_model

SOURCES = {
    "audit": (Audit, "audit_model(...)"),
    "explanation": (Explanation, "Explainer(model, background)(X)"),
    "log": (DecisionLog, "DecisionLog(name)"),
    "proxy": (ProxyTest, "proxy_test(...)"),
    "comparison": (Comparison, "compare_audits(...)"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelCard(Document):
    """A card can be shown and saved at any stage. Until `missing()` is empty, it says "draft"."""

    name: str
    model: Any = field(default=None, repr=False)
    X_train: Any = field(default=None, repr=False)
    y_train: Any = field(default=None, repr=False)
    audit: Audit | Sequence[Audit] | Mapping[str, Audit] | None = None  # one for each attribute
    explanation: Explanation | None = None
    log: DecisionLog | None = None
    proxy: ProxyTest | None = field(default=None, repr=False)
    comparison: Comparison | None = field(default=None, repr=False)
    judgements: Mapping[str, Any] = field(default_factory=dict, repr=False)
    positive: Hashable | None = None  # by default, the audit's

    template = "card.md.jinja"

    def __post_init__(self) -> None:
        written(self.name, "name")
        for part in SOURCES:
            for given in self.audits.values() if part == "audit" else [getattr(self, part)]:
                _check_type(part, given)
        if self.positive is None and self.audits:
            object.__setattr__(self, "positive", next(iter(self.audits.values())).positive)
        if self.model is not None:
            default_class(valid_model(self.model), self.positive)
        if self.X_train is not None or self.y_train is not None:
            same_rows(X_train=self.X_train, y_train=self.y_train)
            defaults(self.y_train, self.positive)
        object.__setattr__(self, "judgements", by_section(self.judgements))

    @property
    def audits(self) -> dict[str, Audit]:
        """Each audit as it was given, under the name of its attribute."""
        if isinstance(self.audit, Mapping):
            return {str(name): audit for name, audit in self.audit.items() if audit is not None}
        named: dict[str, Any] = {}
        for audit in self.audit if isinstance(self.audit, list | tuple) else [self.audit]:
            name = getattr(audit, "attribute", "")
            if not name or name in named:
                name = _("attribute {n}", n=len(named) + 1)
            named |= {} if audit is None else {name: audit}
        return named

    @property
    def reported(self) -> dict[str, Audit]:
        """The audits as the card shows them: several are corrected for their number."""
        return corrected(self.audits) if len(self.audits) > 1 else self.audits

    def missing(self) -> list[str]:
        """What the card still lacks, a sentence each. It cannot tell if a judgement is sound."""
        return [str(lack) for lack in (*unwritten(self.judgements), *self.unsupported())]

    def unsupported(self) -> list[Message]:
        """The evidence that is absent, or that does not belong with the rest."""
        lacks = [
            *([message("No model: the scores cannot be traced to one.")] * (self.model is None)),
            *evidence.of_training(self.model, self.X_train),
            *evidence.of_audits(self.audits, self.model, self.X_train, self.positive),
            *evidence.of_explanation(self.explanation, self.model, self.positive),
            *self._of_comparison(),
            *self._of_log(),
        ]
        return list(dict.fromkeys(lacks))

    def unchecked(self) -> list[str]:
        """The logged topics that could not be held against the audit or the explanation."""
        topics = dict.fromkeys(entry.topic for entry in (self.log.entries if self.log else ()))
        checked = {match.topic for match in self._matches()}
        return [topic for topic in topics if topic not in checked]

    def _matches(self) -> Iterator[Match]:
        if self.log is None:
            return
        for audit in self.audits.values():
            yield from audit_matches(audit, self.log)
        if self.explanation is not None:
            yield from explanation_matches(self.explanation, self.log)

    def _of_log(self) -> Iterator[Message]:
        if self.log is None:
            yield message("No decision log: add a DecisionLog.")
            return
        yield from (match.departure for match in self._matches() if not match.agrees)
        for audit in self.audits.values():
            yield from logged_afterwards(audit, self.log)
        if self.log.missing():
            yield message("The log has no entry on: {topics}.", topics=self.log.missing())

    def _of_comparison(self) -> Iterator[Message]:
        if self.comparison is None or not self.audits:
            return
        sides = self.comparison.champion, self.comparison.challenger
        if not any(same_decisions(side, next(iter(self.audits.values()))) for side in sides):
            yield message("Neither side of the comparison is this card's audit: make it again.")

    @property
    def title(self) -> str:
        return _("Model card: {name}", name=self.name)

    def context(self) -> dict[str, Any]:
        from coursekit.governance import figures  # matplotlib is slow to load

        audit = next(iter(self.audits.values()), None)
        has_model = self.model is not None
        tables = (self.X_train, audit and audit.X) if has_model else ()
        found = (evidence.inputs_of(self.model, X) for X in tables)
        inputs: Any = next((X.columns for X in found if X is not None), [])
        return {
            "sections": SECTION_LABELS,
            "figures": figures,
            "audit": audit,
            "audits": self.reported,
            "summary": details.summary(self.model, inputs, self.positive) if has_model else [],
            "steps": details.steps(self.model) if has_model else [],
            "training": None if self.y_train is None else defaults(self.y_train, self.positive),
        }


def _check_type(part: str, given: Any) -> None:
    kind, source = SOURCES[part]
    if not isinstance(given, kind | None):
        raise TypeError(
            _(
                "{part} must be what {source} returns, not an object of type {type}.",
                part=part,
                source=source,
                type=type_name(given),
            )
        )
