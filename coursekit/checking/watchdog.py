"""Stops a call that does not end, in the student's own process, where a signal may not exist.

A second thread counts the processor time of each call. A sleeping answer, a busy machine and a
suspended one use none, and a slow machine is given more.
"""

import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Iterator
from types import CodeType, FrameType

SECONDS = 10.0  # of processor time for one call, on a machine that is not slow
MOST_BYTES = 2**30  # that one call may take: an endless loop often fills a list
POLL = 0.05
STEPS, USUAL_SECONDS = 1_000_000, 0.015  # an empty loop, and its time on such a machine


class Endless(BaseException):
    """Not an `Exception`, so that the student's `except Exception` lets it through."""


@contextlib.contextmanager
def watching(caller: CodeType, at_least: float) -> Iterator[None]:
    """Raise `Endless` in any call of `caller` that this thread makes and that goes on too long."""
    done = threading.Event()
    arguments = threading.get_ident(), caller, at_least, done
    watcher = threading.Thread(target=_watch, args=arguments, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _watch(thread: int, caller: CodeType, at_least: float, done: threading.Event) -> None:
    call, allowed = None, 0.0
    while not done.wait(POLL):
        if (now := _frame_of(caller, thread)) is None:
            continue
        if now is not call:
            call, used, memory, before = now, 0.0, None, _clocks()
            continue
        after = _clocks()
        # Several threads at work count as one.
        used += min(after[0] - before[0], after[1] - before[1])
        before, memory = after, memory or _memory()
        if used > SECONDS and not allowed:
            allowed = max(SECONDS, SECONDS * _slowness(), at_least)
        is_over = used > allowed > 0 or _memory() > memory + MOST_BYTES
        if is_over and _frame_of(caller, thread) is call:
            stop = ctypes.py_object(Endless)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), stop)


def _frame_of(code: CodeType, thread: int) -> FrameType | None:
    frame = sys._current_frames().get(thread)
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return frame


def _clocks() -> tuple[float, float]:
    return time.process_time(), time.monotonic()


def _memory() -> int:
    import psutil  # here, since only a long call needs it

    return psutil.Process().memory_info().rss


def _slowness() -> float:
    start = time.thread_time()
    for _ in range(STEPS):
        pass
    return (time.thread_time() - start) / USUAL_SECONDS
