"""Text that stays text in Markdown, whatever it holds."""

import re

# Characters that act anywhere, an underscore that is not inside a word, and what opens a block.
ACTIVE = re.compile(r"[\\`*\[\]<>&|#~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
SPACE = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")
LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def text(value: object) -> str:
    """`value` with its line breaks, and nothing that Markdown, HTML or MathJax would act on."""
    lines = filter(None, (SPACE.sub(" ", line).strip() for line in str(value).splitlines()))
    return "<br>".join(LIST_NUMBER.sub(r"\1\\\2", ACTIVE.sub(r"\\\g<0>", line)) for line in lines)


def paragraphs(prose: object) -> list[str]:
    """An empty line starts a new paragraph."""
    return re.split(r"\n\s*\n", str(prose).strip())
