"""Writes a passage's translation into its cell, as prose, a comment or a literal."""

import re
import textwrap

from coursekit.notebooks.passages import Passage

WIDTH = 100


def rewritten(source: str, passage: Passage, text: str) -> str:
    """The cell with `text` in the passage's place. The passages above it keep their places."""
    before = source[: passage.start].rpartition("\n")[2]
    indent = before[: len(before) - len(before.lstrip())]
    if passage.kind == "comment":
        lines = [" ".join(text.splitlines())] if before.strip() else _lines(text, len(indent) + 2)
        text = f"\n{indent}".join(f"# {line}".rstrip() for line in lines)
    elif passage.kind == "docstring":
        text = re.sub(r'"(?="|$)', r'\\"', text.replace("\\", "\\\\"))
        lines = _lines(text, len(indent) + 6)
        body = textwrap.indent("\n".join(lines), indent).lstrip()
        text = f'"""{body}\n{indent}"""' if len(lines) > 1 else f'"""{body}"""'
    elif passage.kind != "text":
        indent += "    " if before.strip() else ""
        literals = _literals(text, passage, WIDTH - len(before), WIDTH - len(indent))
        text = f"\n{indent}".join(literals)
        text = text if passage.in_brackets or len(literals) == 1 else f"({text})"
    return source[: passage.start] + text + source[passage.end :]


def _lines(text: str, taken: int) -> list[str]:
    """The translator's line breaks, and more where a line is too long."""
    wrapper = textwrap.TextWrapper(WIDTH - taken, break_long_words=False, break_on_hyphens=False)
    return [part for line in text.splitlines() for part in wrapper.wrap(line) or [""]]


def _literals(text: str, passage: Passage, first_width: int, width: int) -> list[str]:
    """Adjacent literals, which Python joins. No line ends inside a field."""
    unbroken = "|".join([*map(re.escape, passage.fields), "[^ ]"])
    lines = [""]
    for word in re.findall(f"(?:{unbroken})+ *| +", text):
        if lines[-1] and len(lines[-1] + word) + 5 > (width if len(lines) > 1 else first_width):
            lines.append("")
        lines[-1] += word
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
    prefix = "f" if passage.kind == "f-string" else ""
    return [f'{prefix}"{line.translate(escapes)}"' for line in lines]
