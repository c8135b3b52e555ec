"""Runs a Jupyter server on a results folder, and keeps the outputs in step with the marks."""

import contextlib
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from coursekit.messages import _
from coursekit.teacher.report import publish
from coursekit.teacher.results.folder import MARKER, Folder
from coursekit.teacher.results.gradebook import open_gradebook
from coursekit.teacher.results.migrations import open_folder

POLL = 2  # seconds between two looks at the gradebook
OPTIONS = ["--allow-root", "--ServerApp.answer_yes=True", "--ServerApp.open_browser=True"]
STATIC = Path(__file__).parent / "static"


def serve(module: str, results: Path, options: Sequence[str]) -> list[str]:
    """Returns when the server stops. `module` starts it, in the results folder.

    It has a process of its own, so that no page waits while the outputs are written.
    """
    if not (results / MARKER).exists():
        raise ValueError(
            _("{path} is not a results folder. Name the --out of `coursekit grade`.", path=results)
        )
    with open_folder(results) as folder:
        with open_gradebook(folder):  # creates what is missing, before two processes both try
            pass
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # never leave the server behind
        command = [sys.executable, "-P", "-m", module, *OPTIONS, *options]
        server, has_failed = subprocess.Popen(command, cwd=folder.root), False
        try:
            with contextlib.suppress(KeyboardInterrupt):
                _follow(server, folder)
                has_failed = server.returncode != 0
        finally:
            server.terminate()
            server.wait()
        lines = _refresh(folder)
    if has_failed:
        raise ValueError(_("The server stopped, for the reason above. Every saved mark is kept."))
    return lines


def _follow(server: subprocess.Popen[bytes], folder: Folder) -> None:
    published = None
    while server.poll() is None:
        if (saved := folder.gradebook.stat().st_mtime_ns) != published:
            with contextlib.suppress(OSError):  # say, a spreadsheet has an output open: try again
                _refresh(folder)
                published = saved
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(POLL)


def _refresh(folder: Folder) -> list[str]:
    with open_gradebook(folder) as book:
        return list(map(str, publish(folder, book)[1]))
