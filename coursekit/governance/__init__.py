"""What a lender writes down about a model: a decision log, a model card, a letter to a client."""

from coursekit.governance.audit import Audit, audit_model
from coursekit.governance.card import ModelCard
from coursekit.governance.letter import Letter, WhatIf, refusal_letter, what_if
from coursekit.governance.log import REQUIRED_TOPICS, DecisionLog
from coursekit.governance.risk import default_risk, explained_risk
from coursekit.governance.sections import QUESTIONS, SECTIONS

__all__ = [
    "QUESTIONS",
    "REQUIRED_TOPICS",
    "SECTIONS",
    "Audit",
    "DecisionLog",
    "Letter",
    "ModelCard",
    "WhatIf",
    "audit_model",
    "default_risk",
    "explained_risk",
    "refusal_letter",
    "what_if",
]
