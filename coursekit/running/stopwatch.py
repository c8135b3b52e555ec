"""Counts the time that a student's code takes, and not the time that the machine takes from it."""

import contextlib
import time
from collections.abc import Callable

import psutil

LONGEST_TICK = 1.0  # seconds; a longer gap between two looks means that we were suspended
PATIENCE = 20  # the clock's time counts too, at this fraction, so that every wait ends
HELD_UP = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED}


class Stopwatch:
    """Processor time counts, and so does waiting of the code's own choice, as in `sleep`."""

    def __init__(self, processes: Callable[[], list[psutil.Process]]) -> None:
        self._processes, self.seconds = processes, 0.0
        self._clock, self._worked = time.monotonic(), dict[int, float]()

    def tick(self) -> float:
        """Called several times a second. Returns the seconds so far."""
        before, self._clock = self._clock, time.monotonic()
        passed, worked, held_up = min(self._clock - before, LONGEST_TICK), 0.0, False
        for process in self._processes():
            with contextlib.suppress(psutil.Error):
                total = sum(process.cpu_times()[:4])  # its ended children's too
                worked += total - self._worked.get(process.pid, total)
                self._worked[process.pid] = total
                held_up |= process.status() in HELD_UP
        self.seconds += min(passed, max(worked, passed / PATIENCE)) if held_up else passed
        return self.seconds
