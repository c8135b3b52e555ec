"""What a lender writes down about a model: a decision log, a model card, a letter to a client."""

from coursekit.governance.audit import Audit, audit_model, audit_scores
from coursekit.governance.card import ModelCard
from coursekit.governance.comparison import Comparison, compare_audits
from coursekit.governance.letter import Letter, refusal_letter
from coursekit.governance.log import REQUIRED_TOPICS, DecisionLog
from coursekit.governance.plan import PaymentPlan, payment_plan
from coursekit.governance.risk import explained_risk
from coursekit.governance.scenario import WhatIf, what_if
from coursekit.governance.sections import QUESTIONS, SECTIONS
from coursekit.governance.table import OwnTable
from coursekit.models import default_risk

__all__ = [
    "QUESTIONS",
    "REQUIRED_TOPICS",
    "SECTIONS",
    "Audit",
    "Comparison",
    "DecisionLog",
    "Letter",
    "ModelCard",
    "OwnTable",
    "PaymentPlan",
    "WhatIf",
    "audit_model",
    "audit_scores",
    "compare_audits",
    "default_risk",
    "explained_risk",
    "payment_plan",
    "refusal_letter",
    "what_if",
]
