"""Loads a set of answers: a folder of TOML files. The README beside this file gives the format."""

import linecache
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

MARK = re.compile(r"\s*#!([\d,]+)\s*$")


@dataclass(frozen=True)
class Answer:
    name: str
    exercise: str
    function: str
    source: str  # without its marks
    slips: tuple[str, ...]
    marks: dict[int, set[str]]  # for each marked line, the numbers of its slips
    endless: bool

    def defined(self):
        """The function, with its source in `linecache`, where a notebook's cell has it."""
        file, names = f"<{self.name}>", {"__name__": "__main__"}
        linecache.cache[file] = len(self.source), None, self.source.splitlines(True), file
        exec(compile(self.source, file, "exec"), names)
        return names[self.function]


def load(folder):
    answers = []
    for path in sorted(Path(folder).glob("*.toml")):
        for number, entry in enumerate(tomllib.loads(path.read_text("utf-8"))["answers"]):
            lines = entry["source"].splitlines()
            marks = {n: MARK.search(line) for n, line in enumerate(lines, start=1)}
            answers.append(
                Answer(
                    f"{path.stem}-{number}",
                    entry["exercise"],
                    entry["function"],
                    "".join(MARK.sub("", line) + "\n" for line in lines),
                    tuple(entry["slips"]),
                    {n: set(mark[1].split(",")) for n, mark in marks.items() if mark},
                    entry.get("endless", False),
                )
            )
    return answers
