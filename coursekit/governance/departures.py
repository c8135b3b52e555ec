"""What the log says, held against what the audit and the explanation really used.

A choice is free text. It is compared where it can be read with certainty, and else left alone.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from coursekit.explain import Explanation
from coursekit.explain.scales import LABELS, TO_PROBABILITY
from coursekit.governance.audit import Audit
from coursekit.governance.log import DecisionLog, as_text
from coursekit.governance.settings import criterion_key, is_share
from coursekit.messages import Message, counted, message
from coursekit.spelling import meant

NOTHING = re.compile(
    r"^\W*(none|no|without|aucune?|sans)\b|^\D*\b(cover|couverture)\b", re.IGNORECASE
)
SHARE = re.compile(r"(\d*\.?\d+)\s*(%|points?|percentage points?)?")
ROW_COUNT = re.compile(
    r"\b(\d{1,3}(?:[,\s]\d{3})+|\d+)\s+(?:[a-z]+\s+){0,2}(?:rows|clients|lignes)\b", re.IGNORECASE
)
METHODS = {
    "TreeSHAP": re.compile(r"tree[\s_-]*(shap|explainer)", re.IGNORECASE),
    "KernelSHAP": re.compile(r"kernel[\s_-]*(shap|explainer)", re.IGNORECASE),
    "LinearSHAP": re.compile(r"linear[\s_-]*(shap|explainer)", re.IGNORECASE),
}


class Match(NamedTuple):
    topic: str
    logged: Any
    used: Any
    agrees: bool

    @property
    def departure(self) -> Message:
        values = ["none" if value is None else value for value in (self.used, self.logged)]
        shown = list(map(as_text, values))
        used, logged = shown if shown[0] != shown[1] else map(repr, values)
        return message(
            'For "{topic}" you used {used}, but the log says {logged}.',
            topic=self.topic,
            used=used,
            logged=logged,
        )


def audit_matches(audit: Audit, log: DecisionLog) -> Iterator[Match]:
    def match(topic: str, read: Any) -> Match:
        used = getattr(audit, topic)
        are_shares = is_share(read) and is_share(used)
        agrees = math.isclose(read, used, rel_tol=1e-6) if are_shares else read == used
        return Match(topic, log[topic], used, agrees)

    if "criterion" in log:
        yield match("criterion", criterion_key(log["criterion"]))
    if "threshold" in log:
        yield match("threshold", _share(log["threshold"]))
    for topic in ("margin", "confidence"):
        if topic in log and (_share(log[topic]) or NOTHING.search(str(log[topic]))):
            yield match(topic, _share(log[topic]))
    if "reference" in log:
        groups = {str(group).casefold(): group for group in audit.groups.categories}
        if (logged := str(log["reference"]).casefold()) in groups:
            yield match("reference", groups[logged])


def logged_afterwards(audit: Audit, log: DecisionLog) -> Iterator[Message]:
    agreed = [match.topic for match in audit_matches(audit, log) if match.agrees]
    if late := [topic for topic in agreed if log.latest(topic).at > audit.at]:
        yield message("Logged after the audit ran: {topics}. Log first, then audit.", topics=late)


def explanation_matches(explanation: Explanation, log: DecisionLog) -> Iterator[Match]:
    if "scale" in log and scale_key(log["scale"]) in TO_PROBABILITY:
        agrees = scale_key(log["scale"]) == scale_key(explanation.scale)
        yield Match("scale", log["scale"], explanation.scale, agrees)
    if explanation.method not in METHODS:  # made by hand, so nothing says how
        return
    if "explainer" in log:
        named = [name for name, words in METHODS.items() if words.search(str(log["explainer"]))]
        if named:
            agrees = explanation.method in named
            yield Match("explainer", log["explainer"], explanation.method, agrees)
    if "background" in log:
        logged, rows = str(log["background"]), explanation.background_size
        agrees = bool(NOTHING.search(logged)) == (not rows)
        counts = [logged] if logged.isdecimal() else ROW_COUNT.findall(logged)
        # With a second number, as in "100 of the 750 rows", we cannot tell which is meant.
        if (
            agrees
            and rows
            and len(counts) == 1
            and not re.search(r"\d", logged.replace(counts[0], "", 1))
        ):
            agrees = int(re.sub(r"\D", "", counts[0])) == rows
        used = counted("{n:,} row", "{n:,} rows", rows) if rows else None
        yield Match("background", logged, used, agrees)


def scale_key(scale: Any) -> str:
    return meant(scale, LABELS) or str(scale)


def _share(choice: Any) -> float | None:
    """0.02, whether it was logged as that, as "2%" or as "2 points". None for anything else."""
    if found := SHARE.fullmatch(str(choice)):
        choice = float(found[1]) / (100 if found[2] else 1)
    return choice if is_share(choice) else None
