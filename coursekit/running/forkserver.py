"""Imports a lesson's libraries once, then forks a fresh process for each submission (Linux).

Imports are most of a notebook's running time. This process never reads a submission: it hands each
child two pipes, unread. In the sandbox it is process 1, which no child can kill, and it ends every
other process there before the next submission starts.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import resource
import signal
import socket
import sys

from coursekit.running import shell

PR_SET_DUMPABLE = 4
MAX_FILE = 500_000_000  # bytes in a file that a notebook writes


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    ipython = shell.new_shell()
    # A child may neither trace this process nor interrupt it.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    shell.silence()
    tried: set[str] = set()
    while True:
        modules, pipes, _, _ = socket.recv_fds(control, 2**20, 2)
        if not pipes:
            return
        _preload([name for name in json.loads(modules) if name not in tried])
        tried.update(json.loads(modules))
        child = os.fork()
        if child == 0:
            try:
                control.close()
                os.setsid()
                with contextlib.suppress(ValueError):  # the machine's own limit is lower
                    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE, MAX_FILE))
                shell.serve(ipython, os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        control.recv(1)  # the grader asks for the end, or has died
        _end(child)
        with contextlib.suppress(OSError):
            control.send(b".")


def _preload(modules: list[str]) -> None:
    had_numba = "numba" in sys.modules
    for name in modules:
        with contextlib.suppress(Exception):  # such as a module that lies beside the master
            importlib.import_module(name)
    if "numba" in sys.modules and not had_numba:
        sys.modules["numba"].njit(lambda: 0)()  # numba sets itself up at its first call
    gc.freeze()  # a collection in the child would copy every page


def _end(child: int) -> None:
    # As process 1 of the sandbox, -1 is all that the student started, and nothing outside it.
    for target in [-1] if os.getpid() == 1 else [child, -child]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(target, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
