"""Fills the HTML templates. Everything put into them is escaped, and they load nothing."""

import html
import re
from typing import Any

import jinja2
from markupsafe import Markup

from coursekit.checking import card
from coursekit.messages import Message, _, counted
from coursekit.teacher.report import markdown


def _prose(sentence: Message | str) -> Markup:
    """What stands between backticks is code. Nothing else in a message is Markdown."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(str(sentence))))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(_=_, counted=counted, markdown_style=Markup(markdown.STYLE))
_TEMPLATES.filters.update(
    card=lambda verdict: Markup(card.as_html(verdict)),
    markdown=markdown.as_html,
    prose=_prose,
    points=lambda points: round(points, 2),
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
