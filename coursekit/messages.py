"""Text for people: a whole sentence as a template, with its arguments kept apart until it is shown.

A sentence is never glued from pieces, nor read back as data: its word order belongs to a language.
"""

import re
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any


@dataclass(frozen=True)
class Message:
    """Plain data, which JSON can hold. A template with no arguments is shown as it stands."""

    template: str
    arguments: "dict[str, Argument]" = field(default_factory=dict)
    plural: str = ""  # the template for a count, the argument `n`, other than one

    def __str__(self) -> str:
        template = self.plural if self.plural and self.arguments["n"] != 1 else self.template
        return _Formatter().vformat(template, (), self.arguments) if self.arguments else template

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __hash__(self) -> int:
        return hash(self.template)


Argument = str | int | float | Message | list[str | int | float | Message]


def message(template: str, /, **arguments: Any) -> Message:
    """To be shown later. A list is joined with commas, and a format applies to each item."""
    return Message(template, {name: _plain(value) for name, value in arguments.items()})


def counted(one: str, many: str, n: float, /, **arguments: Any) -> Message:
    """A message whose wording depends on the count `n`."""
    return Message(one, message(one, n=n, **arguments).arguments, many)


def _(template: str, /, **arguments: Any) -> str:
    """To be shown now: a title, a label, the text of an error. Never at a module's top level."""
    return str(message(template, **arguments))


def as_message(text: str | Message) -> Message:
    return text if isinstance(text, Message) else Message(text)


def _plain(value: Any, is_item: bool = False) -> Any:
    if isinstance(value, Message):
        return value
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Iterable) and not (is_item or isinstance(value, str | Mapping)):
        return [_plain(item, is_item=True) for item in value]
    return str(value)


class _Formatter(string.Formatter):
    """A message may come from a student's process: it can name its arguments, and nothing more."""

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, str]:
        return kwargs[field_name], field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        if re.search(r"\d{3}", format_spec):
            raise ValueError(f"The format {format_spec!r} is too wide.")
        if isinstance(value, list):
            return ", ".join(self.format_field(item, format_spec) for item in value)
        return format(value, format_spec or ("g" if isinstance(value, float) else ""))
