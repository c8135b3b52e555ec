"""What a page or a plot calls each key of the results. Programs compare the keys, never these."""

from collections.abc import Hashable

from coursekit.fairness.groups import MISSING
from coursekit.messages import _, message

RATE_LABELS = {
    "base_rate": message("base rate"),
    "refusal_rate": message("refusal rate"),
    "tpr": message("TPR"),
    "fpr": message("FPR"),
    "ppv": message("PPV"),
}
CRITERION_LABELS = {
    "demographic parity": message("demographic parity"),
    "equal opportunity": message("equal opportunity"),
    "equalized odds": message("equalized odds"),
    "predictive parity": message("predictive parity"),
    "calibration": message("calibration"),
}
# Of a gap, of a criterion and of the proxy test.
VERDICT_LABELS = {
    "higher": message("higher"),
    "lower": message("lower"),
    "equivalent": message("equivalent"),
    "inconclusive": message("inconclusive"),
    "undefined": message("undefined"),
    "violated": message("violated"),
    "met": message("met"),
    "leak": message("leak"),
}


def group_label(group: Hashable) -> str:
    """A group's own name, alone or crossed, in which only the key for no group is ours."""
    return str(group).replace(MISSING, _("(missing)"))
