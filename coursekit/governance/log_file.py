"""A decision log as a file that can be opened again: JSON, with its format's name and version."""

import codecs
import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from coursekit.files import write_whole
from coursekit.messages import _

VERSION = 1


@dataclass(frozen=True)
class Decision:
    topic: str
    choice: bool | int | float | str
    why: str
    alternatives: tuple[str, ...]
    at: Annotated[datetime, msgspec.Meta(tz=True)] = field(compare=False)


class Header(msgspec.Struct):
    format: Literal["coursekit decision log"]
    version: int


class Saved(Header):
    name: str
    entries: tuple[Decision, ...]


def write(path: Path, name: str, entries: tuple[Decision, ...]) -> None:
    """A log is only ever added to, on disk too: a file with other entries is not replaced."""
    earlier = read(path).entries if path.exists() else ()
    if [(e, e.at) for e in earlier] != [(e, e.at) for e in entries[: len(earlier)]]:
        raise FileExistsError(
            _(
                "{path} holds entries, or dates, that this log lacks. Open it with "
                "DecisionLog.load and add to it, or save under another name.",
                path=str(path),
            )
        )
    saved = Saved("coursekit decision log", VERSION, name, entries)
    write_whole(path, msgspec.json.format(msgspec.json.encode(saved)) + b"\n")


def read(path: str | os.PathLike[str]) -> Saved:
    content = Path(path).expanduser().read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        version = msgspec.json.decode(content, type=Header).version
        if version == VERSION:
            return msgspec.json.decode(content, type=Saved)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(
            _(
                '{path} is not a decision log, or is damaged ({error}). Only what log.save("name'
                '.json") wrote can be opened again.',
                path=str(path),
                error=str(error),
            )
        ) from None
    raise ValueError(
        _(
            "{path} is in version {version} of the format, and this coursekit reads version "
            "{ours}. Update coursekit.",
            path=str(path),
            version=version,
            ours=VERSION,
        )
    )
