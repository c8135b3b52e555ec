"""Takes all that a cell prints and shows, within limits."""

import io
import tempfile
from typing import IO, Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

MAX_TEXT = 20_000  # characters of output for one cell
MAX_SHOWN = 1_000_000  # characters of HTML and of pictures for one cell


class Captured(io.TextIOBase):
    """stderr comes here too, so a warning costs no points."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self.clear()

    def clear(self) -> None:
        self.printed, self.value, self.cut = "", "", False
        self.shown: list[dict[str, str]] = []

    def write(self, text: str) -> int:
        room = MAX_TEXT - len(self.printed)
        self.printed += text[:room]
        self.cut |= len(text) > room
        return len(text)

    def fileno(self) -> int:
        """For a subprocess that is given `sys.stdout`."""
        self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        return self._file.fileno()

    def show(self, data: dict[str, Any]) -> bool:
        """Returns whether it is more than text."""
        kind = next((k for k in ("image/png", "text/html") if isinstance(data.get(k), str)), "")
        if kind and sum(len(*one.values()) for one in self.shown) + len(data[kind]) > MAX_SHOWN:
            self.cut = True
        elif kind:
            self.shown.append({kind: data[kind]})
        return bool(kind)

    def read_out(self) -> tuple[str, str, tuple[dict[str, str], ...], bool]:
        if self._file:
            self._file.seek(0)
            self.write(self._file.read(MAX_TEXT + 1).decode(errors="replace"))
            self._file.truncate(self._file.seek(0))
        return self.printed, self.value, tuple(self.shown), self.cut


CAPTURED = Captured()


class Values(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        text = format_dict.get("text/plain", "")
        CAPTURED.show(format_dict)
        CAPTURED.value = text[:MAX_TEXT]
        CAPTURED.cut |= len(text) > MAX_TEXT


class Displays(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        if not CAPTURED.show(data):
            CAPTURED.write(f"{data.get('text/plain', '')}\n")
