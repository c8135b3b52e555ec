"""The computed half of a model card: the rows of its tables, and its plots."""

import base64
import io
import math
import sys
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
    wilson,
)
from coursekit.governance.audit import Audit
from coursekit.governance.wording import percent_beside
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


def details(model: Any, X: Any) -> Rows:
    library, inputs = type(model).__module__.partition(".")[0], pd.DataFrame(X).columns
    version = getattr(sys.modules[library], "__version__", "")
    rows = [(_("kind"), type(model).__name__), (_("library"), f"{library} {version}")]
    if hasattr(model, "get_params"):
        settings = [
            f"{name}={value}"
            for name, value in model.get_params(deep=False).items()
            if isinstance(value, str | int | float) and not pd.isna(value)
        ]
        rows.append((_("settings"), ", ".join(settings)))
    return [*rows, (_("inputs ({n})", n=len(inputs)), ", ".join(map(str, inputs)))]


def sample(defaulted: Any) -> str:
    return _(
        "{clients:,} clients, of whom {defaults:,} defaulted ({share:.1%}).",
        clients=len(defaulted),
        defaults=np.count_nonzero(defaulted),
        share=np.mean(defaulted),
    )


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
    everyone = audit.rates.groupby(level="rate", sort=False)[["k", "n"]].sum()
    return [
        (_("refused when the risk is at least"), percent_beside(audit.threshold, audit.threshold)),
        (_("fairness criterion"), CRITERION_LABELS[audit.criterion]),
        (_("largest harmless gap"), margin),
        (_("AUC"), _("{value:.3f} [{low:.3f}, {high:.3f}]", **audit.auc._asdict())),
        *((RATE_LABELS[rate], _rate(k, n)) for rate, k, n in everyone.itertuples()),
    ]


def rates(audit: Audit) -> Table:
    cells = {key: _rate(k, n) for key, k, n in audit.rates[["k", "n"]].itertuples()}
    rows = [
        (group_label(group), *(cells[group, rate] for rate in RATES))
        for group in audit.rates.index.unique("group")
    ]
    return Table([_("group"), *(RATE_LABELS[rate] for rate in RATES)], rows)


def gaps(audit: Audit) -> Table:
    gap_to = _("gap to {group}, in points", group=group_label(audit.gaps.attrs["reference"]))
    rows = [
        (group_label(group), RATE_LABELS[rate], _gap(*ends), VERDICT_LABELS[verdict])
        for (group, rate), *ends, verdict in audit.gaps.itertuples()
        if rate in CRITERIA[audit.criterion]
    ]
    return Table([_("group"), _("rate"), gap_to, _("verdict")], rows)


def gap_picture(audit: Audit) -> Picture:
    chosen, height = CRITERIA[audit.criterion], 1.4 + 0.27 * len(gaps(audit).rows)
    return _picture(height, gap_intervals, audit.gaps, chosen, audit.margin)


def calibration_picture(audit: Audit) -> Picture:
    return _picture(4.2, calibration_curves, audit.calibration)


def share_picture(explanation: Explanation) -> Picture:
    return _picture(4.4, mean_abs_bars, explanation)


def _rate(k: int, n: int) -> str:
    if not n:
        return _("undefined")
    low, high = wilson(k, n)
    # A narrow column keeps the interval whole.
    return _("{value:.1%} [{low:.1%},\u00a0{high:.1%}]", value=k / n, low=low, high=high)


def _gap(gap: float, low: float, high: float) -> str:
    if math.isnan(gap):
        return _("undefined")
    return _("{gap:+.1f} [{low:+.1f}, {high:+.1f}]", gap=100 * gap, low=100 * low, high=100 * high)


# A group called "$10k to $20k" is text, not a formula.
@rc_context({"text.parse_math": False})
def _picture(height: float, plot: Callable[..., Any], *data: Any) -> Picture:
    # Without pyplot, so that a notebook does not show the plot a second time.
    figure, png = Figure(figsize=(7.4, height), layout="constrained"), io.BytesIO()
    title = plot(*data, ax=figure.subplots()).get_title()
    figure.savefig(png, format="png", dpi=100)
    return Picture(title, base64.b64encode(png.getvalue()).decode("ascii"))
