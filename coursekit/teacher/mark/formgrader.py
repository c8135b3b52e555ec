"""Opens nbgrader's formgrader on a results folder, and keeps the outputs in step with the marks."""

import contextlib
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from coursekit.teacher.report import publish
from coursekit.teacher.results.folder import MARKER, Folder
from coursekit.teacher.results.gradebook import open_gradebook
from coursekit.teacher.results.migrations import open_folder

POLL = 2  # seconds between two looks at the gradebook
SERVER = ["-P", "-m", "jupyter_server", "--allow-root", "--ServerApp.answer_yes=True"]
SERVER += ["--ServerApp.open_browser=True", "--ServerApp.default_url=/formgrader/gradebook"]


def mark_by_hand(results: Path, options: Sequence[str] = ()) -> list[str]:
    """Returns when the server stops. `options` go to the Jupyter server."""
    if not (results / MARKER).exists():
        raise ValueError(f"{results} is not a results folder. Name the --out of `coursekit grade`.")
    with open_folder(results) as folder:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # never leave the server behind
        server = subprocess.Popen([sys.executable, *SERVER, *options], cwd=folder.root)
        try:
            with contextlib.suppress(KeyboardInterrupt):
                _follow(server, folder)
        finally:
            server.terminate()
            server.wait()
        return _refresh(folder)


def _follow(server: subprocess.Popen[bytes], folder: Folder) -> None:
    published = None
    while server.poll() is None:
        if (saved := folder.gradebook.stat().st_mtime_ns) != published:
            with contextlib.suppress(PermissionError):  # a spreadsheet has an output open
                _refresh(folder)
                published = saved
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(POLL)


def _refresh(folder: Folder) -> list[str]:
    with open_gradebook(folder) as book:
        return publish(folder, book)[1]
