"""What a translation must keep of its English: placeholders with their formats, and code."""

import re
import string
from collections.abc import Iterator, Sequence

CODE = re.compile(r"`[^`]+`")
FIELD = re.compile(r"\{\w+(?:[!:](?:[^{}]|\{\w+\})*)?\}")
# Python that stands in a sentence without backticks: X_train, np.unique, experiment(...).
BARE_NAME = re.compile(r"\b\w+_\w+|\b[A-Za-z]{2,}(?:\.[A-Za-z]\w+)+|\b[A-Za-z]\w+(?=\()", re.ASCII)


def disagreements(english: Sequence[str], translated: Sequence[str]) -> list[str]:
    """Each form follows the English plural. All but the last may follow the singular instead."""
    found: list[str] = []
    for place, form in enumerate(translated, start=1):
        models = english[-1:] if place == len(translated) else english
        readings = [list(_differences(model, form)) for model in models]
        found += sorted(readings, key=len)[0]
    return list(dict.fromkeys(found))


def _differences(english: str, translated: str) -> Iterator[str]:
    ours, theirs = _fields(english), _fields(translated)
    if not ours:  # it is shown as it stands, so that a brace is only a brace
        ours, theirs = set(FIELD.findall(english)), set(FIELD.findall(translated))
    if theirs is None:
        yield "has a brace that is no placeholder: double it"
        return
    ours, theirs = ours | set(CODE.findall(english)), theirs | set(CODE.findall(translated))
    names = {name for name in BARE_NAME.findall(FIELD.sub(" ", english)) if name not in translated}
    if lost := sorted(ours - theirs | names):
        yield f"lacks {' '.join(lost)}"
    if added := sorted(theirs - ours):
        yield f"adds {' '.join(added)}"


def _fields(template: str) -> set[str] | None:
    """None if Python could not fill the template."""
    try:
        parsed = [piece[1:] for piece in string.Formatter().parse(template) if piece[1] is not None]
    except ValueError:
        return None
    if not all(name and name.isidentifier() for name, _spec, _conversion in parsed):
        return None
    return {
        f"{{{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}}}"
        for name, spec, conversion in parsed
    }
