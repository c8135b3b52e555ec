"""Fills a document's template, which is Markdown, and shows or saves the result."""

import os
import re
from pathlib import Path
from typing import Any, ClassVar

import jinja2
from markdown_it import MarkdownIt

from coursekit.files import write_whole
from coursekit.governance import markup
from coursekit.governance.wording import percent
from coursekit.messages import _
from coursekit.templates import environment


class _Made(str):
    """Markdown that a template's macro made, in which the text is escaped already."""


_HTML = environment(jinja2.PackageLoader(__package__), trim_blocks=True, keep_trailing_newline=True)
_HTML.globals.update(percent=percent)
_HTML.filters.update(paragraphs=markup.paragraphs, made=_Made)
# Whatever a Markdown template shows is escaped, unless it is marked `made`.
_MARKDOWN = _HTML.overlay(
    autoescape=False,
    finalize=lambda value: value if isinstance(value, _Made) else markup.text(value),
)


class Document:
    """It has a `title`, and its template knows it as `this`."""

    template: ClassVar[str]
    title: Any

    def context(self) -> dict[str, Any]:
        """What else the template needs."""
        return {}

    def to_markdown(self) -> str:
        filled = _MARKDOWN.get_template(self.template).render(this=self, **self.context())
        return re.sub(r"\n{3,}", "\n\n", filled).strip() + "\n"

    def to_html(self) -> str:
        """A whole page, which loads nothing and runs nothing."""
        return _HTML.get_template("page.html").render(title=self.title, body=self._body())

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write Markdown or HTML, as the name's ending says, over any file of that name."""
        path = Path(path).expanduser()
        writer = {".md": self.to_markdown, ".html": self.to_html}.get(path.suffix.lower())
        if writer is None:
            raise ValueError(
                _("{name} must end in .md or .html, to say which to write.", name=repr(path.name))
            )
        write_whole(path, writer())
        return path

    def _body(self) -> str:
        return MarkdownIt("commonmark").enable("table").render(self.to_markdown())

    def _repr_html_(self) -> str:
        # The classes stop JupyterLab from reading two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._body()}</div>'
