"""Fills the HTML templates. Everything put into them is escaped, and they load nothing."""

from typing import Any

import jinja2
import markupsafe

from coursekit.checking.card import as_html

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["card"] = lambda verdict: markupsafe.Markup(as_html(verdict))
_TEMPLATES.filters["points"] = lambda points: f"{round(points, 2):g}"


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
