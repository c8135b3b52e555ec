"""What a translation must keep of its English: formulas, code names, links, fields and numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from coursekit.messages import Message, message
from coursekit.notebooks.passages import MARKER, Passage

CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
FORMULA = re.compile(r"(?<!\\)\$\$.+?\$\$|(?<!\\)\$[^$]+\$", re.DOTALL)
WORDS_IN_FORMULA = re.compile(r"\\text(?:rm|it|bf)?\{([^{}]*)\}")
LINK = re.compile(r"(?<=\]\()(?:[^\s()]|\([^\s()]*\))+|https?://[^\s<>)]*[^\s<>).,;]")
NAME = re.compile(r"\b[A-Za-z]\w*_\w*[A-Za-z0-9]\b", re.ASCII)
FIELD = re.compile(r"\{[^{}]*\}")
SPACE = "[ \u00a0\u202f\u2009]"
ENGLISH_NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*"
# Either mark is read as a decimal mark, so that 1,000 cannot stand for a thousand.
OTHER_NUMBER = rf"\d{{1,3}}(?:{SPACE}\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:,\d+|(?:\.\d+)*)"
SIGN = r"(?:(?<![^\s(\[|*])[-−])?"


def differences(passage: Passage, text: str) -> Iterator[Message]:
    """Why `text` cannot stand for the passage. The order of things is free."""
    if MARKER.search(text):
        yield message("it has one of nbgrader's markers, which are not part of a translation")
    ours, theirs = _kept(passage, passage.text, True), _kept(passage, text, False)
    if lost := list((ours - theirs).elements()):
        yield message("it lacks {items}", items=lost)
    if added := list((theirs - ours).elements()):
        yield message("it has {items}, which the English has not", items=added)
    if passage.kind == "string" and FIELD.findall(passage.text) != FIELD.findall(text):
        yield message("its fields in braces must be those of the English, in the same order")
    if passage.kind == "f-string":
        bare = re.sub("|".join([*map(re.escape, passage.fields), "{{", "}}"]), "", text)
        if re.search("[{}]", bare):
            yield message("it has a brace that belongs to no field of the English")


def _kept(passage: Passage, text: str, is_english: bool) -> Counter[str]:
    found = Counter[str]()

    def take(pattern: re.Pattern[str]) -> list[str]:
        nonlocal text
        taken, text = pattern.findall(text), pattern.sub(" _ ", text)
        return taken

    if passage.fields:
        found.update(take(re.compile("|".join(map(re.escape, passage.fields)))))
    found.update(" ".join(code.split()) for code in take(CODE))
    for formula in take(FORMULA):
        text += "".join(f" _ {words}" for words in WORDS_IN_FORMULA.findall(formula))
        found[_formula(formula, is_english)] += 1
    found.update(take(LINK))
    if passage.quoted:
        found.update(take(re.compile("|".join(map(re.escape, passage.quoted)))))
    found.update(take(NAME))
    pattern = rf"({SIGN})({ENGLISH_NUMBER if is_english else OTHER_NUMBER})(?:{SPACE}?(%))?"
    for sign, digits, percent in re.findall(pattern, text):
        digits = digits.replace(",", "" if is_english else ".")
        found["-" * bool(sign) + re.sub(SPACE, "", digits) + percent] += 1
    return found


def _formula(formula: str, is_english: bool) -> str:
    """Without its words and its spacing, and with its numbers written in one way."""
    formula = WORDS_IN_FORMULA.sub(r"\\text{}", formula)
    formula = re.sub(r"(?<=\d)\{,\}(?=\d)", "" if is_english else ".", formula)
    formula = re.sub(r"(?<!\\)\\[,;:! ]|\s|~", "", formula)
    # Beside decimal commas, semicolons separate the items of a list.
    return re.sub(r"[.,]?(\$+)$", r"\1", formula.replace(";", ","))
