"""Keeps edited code from repeating the student's side effects. It guards against accidents only."""

import os
import sys
import time
from types import FrameType
from typing import Any

from coursekit.checking.search.program import FILE

ACTIONS = ("os.", "shutil.", "subprocess.", "socket.", "sqlite3.", "webbrowser.", "_winapi.Create")
HARMLESS = {"os.listdir", "os.scandir", "os.putenv", "os.unsetenv", "os.add_dll_directory"}
HARMLESS |= {"socket.gethostname"}
LOADERS = ("importlib", "_frozen_importlib", "threadpoolctl")  # they read the libraries' own files


def confine() -> list[str]:
    """From now on this process writes no file, starts no program and opens no connection, and the
    student's code reads no file. Returns a list of what that code has been refused."""
    refused: list[str] = []

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or (event.startswith(ACTIONS) and event not in HARMLESS):
            is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_students := _is_students(sys._getframe(1)):
                refused.append(event)
            if is_students or not is_reading:
                raise PermissionError(f"The search allows no {event}.")

    sys.dont_write_bytecode = True
    time.sleep = lambda _seconds: None  # type: ignore[assignment]
    sys.addaudithook(audit)
    return refused


def _is_students(frame: FrameType | None) -> bool:
    """Whether the student's code is running, other than to set up a library."""
    while frame and frame.f_code.co_filename != FILE:
        if frame.f_globals.get("__name__", "").startswith(LOADERS):
            return False
        frame = frame.f_back
    return frame is not None
