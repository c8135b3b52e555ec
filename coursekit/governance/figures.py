"""The computed half of a model card: the rows of its tables, and its plots."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from coursekit.explain import Explanation
from coursekit.fairness import (
    CRITERIA,
    CRITERION_LABELS,
    RATE_LABELS,
    RATES,
    VERDICT_LABELS,
    ProxyTest,
    group_label,
    rate_intervals,
)
from coursekit.fairness.columns import client_weights
from coursekit.fairness.intervals import effective_size
from coursekit.governance.audit import Audit
from coursekit.governance.wording import interval, percent
from coursekit.messages import _
from coursekit.plots.explanations import mean_abs_bars
from coursekit.plots.fairness import calibration_curves, gap_intervals

Rows = Sequence[Sequence[Any]]


class Table(NamedTuple):
    header: Sequence[Any]
    rows: Rows


class Picture(NamedTuple):
    title: str
    png: str  # in base 64, so that the document needs no other file


def sample(defaulted: Any) -> str:
    return _(
        "{clients:,} clients, of whom {defaults:,} defaulted ({share:.1%}).",
        clients=len(defaulted),
        defaults=np.count_nonzero(defaulted),
        share=np.mean(defaulted),
    )


def worth(audit: Audit) -> float:
    return effective_size(client_weights(audit.sample_weight, len(audit.scores)))


def sizes(audit: Audit) -> Rows:
    clients = audit.rates["n"].xs("base_rate", level="rate")
    return [(group_label(group), _("{n:,}", n=n)) for group, n in clients.items()]


def proxy_finding(proxy: ProxyTest) -> str:
    if proxy.verdict == "undefined":
        return _("Proxy test: undefined, for want of two groups that are large enough.")
    return _(
        "Proxy test: AUC {auc:.3f} (0.5 is no leak), verdict: {verdict}. Strongest proxies: "
        "{columns}.",
        auc=proxy.auc,
        verdict=VERDICT_LABELS[proxy.verdict],
        columns=proxy.importance.index[:3],
    )


def metrics(audit: Audit) -> Rows:
    margin = _("not set, so the criterion can be shown violated, but never met")
    if audit.margin:
        margin = _("{points:.4g} points", points=100 * audit.margin)
    everyone = rate_intervals(
        audit.defaulted, audit.refused, np.zeros(len(audit.scores)), **audit.options
    )
    return [
        (_("refused when the risk is at least"), percent(audit.threshold)),
        (_("fairness criterion"), CRITERION_LABELS[audit.criterion]),
        (_("largest harmless gap"), margin),
        (_("AUC"), interval(*audit.auc, 3)),
        *((RATE_LABELS[rate], _rate(row)) for (_all, rate), row in everyone.iterrows()),
    ]


def rates(audit: Audit) -> Table:
    cells = {key: _rate(row) for key, row in audit.rates.iterrows()}
    rows = [
        (group_label(group), *(cells[group, rate] for rate in RATES))
        for group in audit.rates.index.unique("group")
    ]
    return Table([_("group"), *(RATE_LABELS[rate] for rate in RATES)], rows)


def gaps(audit: Audit) -> Table:
    gap_to = _("gap to {group}, in points", group=group_label(audit.gaps.attrs["reference"]))
    rows = [
        (
            group_label(group),
            RATE_LABELS[rate],
            interval(100 * gap, 100 * low, 100 * high, 1, signed=True),
            VERDICT_LABELS[verdict],
        )
        for (group, rate), gap, low, high, verdict in audit.gaps.itertuples()
        if rate in CRITERIA[audit.criterion]
    ]
    return Table([_("group"), _("rate"), gap_to, _("verdict")], rows)


def bands(audit: Audit) -> Table:
    rows = [
        (
            group_label(group),
            _("{n:,}", n=row["n"]),
            _("{score:.1%}", score=row["mean_score"]),
            _rate(row, "default_rate"),
            VERDICT_LABELS[row["verdict"]],
        )
        for (group, _band), row in audit.calibration.query("n > 0").iterrows()
    ]
    header = [
        _("group"),
        _("clients in the band"),
        _("mean score"),
        _("default rate"),
        _("verdict"),
    ]
    return Table(header, rows)


def verdicts(audit: Audit) -> str:
    table = audit.calibration if audit.criterion == "calibration" else audit.gaps
    return _(
        "Verdict on {criterion}, from {level} intervals: {findings}.",
        criterion=CRITERION_LABELS[audit.criterion],
        level=percent(table.attrs["confidence"]),
        findings=[
            _("{verdict} for {group}", verdict=VERDICT_LABELS[verdict], group=group_label(group))
            for group, verdict in audit.verdicts.items()
        ],
    )


def gap_picture(audit: Audit) -> Picture:
    chosen, height = CRITERIA[audit.criterion], 1.4 + 0.27 * len(gaps(audit).rows)
    return _picture(height, gap_intervals, audit.gaps, chosen, audit.margin)


def calibration_picture(audit: Audit) -> Picture:
    return _picture(4.2, calibration_curves, audit.calibration)


def share_picture(explanation: Explanation) -> Picture:
    return _picture(4.4, mean_abs_bars, explanation)


def _rate(row: pd.Series, value: str = "value") -> str:
    if pd.isna(row[value]):
        return _("undefined")
    return _(
        "{rate:.1%} [{low:.1%},\u00a0{high:.1%}]", rate=row[value], low=row["low"], high=row["high"]
    )


# A group called "$10k to $20k" is text, not a formula.
@rc_context({"text.parse_math": False})
def _picture(height: float, plot: Callable[..., Any], *data: Any) -> Picture:
    # Without pyplot, so that a notebook does not show the plot a second time.
    figure, png = Figure(figsize=(7.4, height), layout="constrained"), io.BytesIO()
    title = plot(*data, ax=figure.subplots()).get_title()
    figure.savefig(png, format="png", dpi=100)
    return Picture(title, base64.b64encode(png.getvalue()).decode("ascii"))
