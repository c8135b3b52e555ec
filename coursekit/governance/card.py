"""The model card of Mitchell et al. (2019): figures are computed, judgements are written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from coursekit.explain import Explanation
from coursekit.fairness import ProxyTest
from coursekit.fairness.columns import binary, same_rows
from coursekit.governance.audit import Audit
from coursekit.governance.log import DecisionLog
from coursekit.governance.pages import Document
from coursekit.governance.risk import TO_PROBABILITY, explained_risk, scores_match, valid_model
from coursekit.governance.sections import SECTION_LABELS, by_section, unwritten
from coursekit.governance.settings import criterion_key, written
from coursekit.messages import Message, _, message

EVIDENCE = {
    "audit": (Audit, "audit_model(...)"),
    "explanation": (Explanation, "TreeExplainer(model)(X)"),
    "log": (DecisionLog, "DecisionLog(name)"),
    "proxy": (ProxyTest, "proxy_test(...)"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelCard(Document):
    """A card can be shown and saved at any stage. Until `missing()` is empty, it says "draft"."""

    template = "card.md.jinja"

    name: str
    model: Any = field(repr=False)
    X_train: Any = field(repr=False)
    y_train: Any = field(repr=False)
    audit: Audit | None = None
    explanation: Explanation | None = None
    log: DecisionLog | None = None
    proxy: ProxyTest | None = field(default=None, repr=False)
    judgements: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        written(self.name, "name")
        valid_model(self.model)
        same_rows(X_train=self.X_train, y_train=self.y_train)
        binary(self.y_train, "y_train")
        for part, (kind, source) in EVIDENCE.items():
            if not isinstance(given := getattr(self, part), kind | None):
                raise TypeError(
                    _(
                        "{part} must be what {source} returns, but its type is {type}.",
                        part=part,
                        source=source,
                        type=type(given).__name__,
                    )
                )
        object.__setattr__(self, "judgements", by_section(self.judgements))

    def missing(self) -> list[str]:
        """What the card still lacks, a sentence each. It cannot tell if a judgement is sound."""
        return [str(lack) for lack in (*unwritten(self.judgements), *self.unsupported())]

    def unsupported(self) -> list[Message]:
        """The evidence that is absent, or that does not belong with the rest."""
        lacks = []
        if self.audit is None:
            lacks.append(message("No audit: add one from audit_model()."))
        elif not self.audit.is_of(self.model):
            lacks.append(message("The audit is of another model: run it again on this one."))
        elif self._audited_on_training_rows(self.audit):
            lacks.append(message("The audit uses training rows: run it on held-out ones."))
        if self.explanation is None:
            lacks.append(message("No explanation: add one from TreeExplainer."))
        elif not explains(self.explanation[:200], self.model):
            lacks.append(
                message(
                    "The explanation does not match this model's features and scores: make it "
                    "again, and leave it ungrouped."
                )
            )
        elif self.log is not None and "scale" in self.log:
            logged, used = str(self.log["scale"]).casefold(), self.explanation.scale
            if logged in TO_PROBABILITY and logged != used:
                lacks.append(_departure("scale", used, logged))
        if self.log is None:
            lacks.append(message("No decision log: add a DecisionLog."))
        elif self.log.missing():
            lacks.append(message("The log has no entry on: {topics}.", topics=self.log.missing()))
        elif self.audit is not None:
            lacks += departures(self.audit, self.log).values()
        return lacks

    def _audited_on_training_rows(self, audit: Audit) -> bool:
        # By content, as an index may have been reset.
        def hashes(X: Any) -> pd.Series:
            return pd.util.hash_pandas_object(pd.DataFrame(X), index=False)

        # With few features, a new client has a twin in training about as often as an old one has.
        training = hashes(self.X_train)
        by_chance = training.duplicated(keep=False).mean()
        return bool(hashes(audit.X).isin(training).mean() > by_chance + 0.25)

    @property
    def title(self) -> str:
        return _("Model card: {name}", name=self.name)

    def context(self) -> dict[str, Any]:
        from coursekit.governance import figures  # matplotlib is slow to load

        return {"sections": SECTION_LABELS, "figures": figures}


def explains(explanation: Explanation, model: Any) -> bool:
    """Whether the shares add up to the model's own risk, within float32 rounding."""
    explained = explained_risk(explanation)
    rows = explanation.data
    return rows is not None and scores_match(model, rows, explained, tolerance=1e-4)


def departures(audit: Audit, log: DecisionLog) -> dict[str, Message]:
    """How the audit strays from the log: by "criterion", by "threshold", or in its "order"."""
    logged = {"criterion": criterion_key(log["criterion"]), "threshold": log["threshold"]}
    found = {}
    for topic, choice in logged.items():
        if choice != (used := getattr(audit, topic)):
            found[topic] = _departure(topic, used, choice)
        elif log.latest(topic).at > audit.at:
            found["order"] = message(
                '"{topic}" was logged after the audit ran: log first, then audit.', topic=topic
            )
    return found


def _departure(topic: str, used: Any, logged: Any) -> Message:
    return message(
        'For "{topic}" you used {used}, but the log says {logged}.',
        topic=topic,
        used=repr(used),
        logged=repr(logged),
    )
