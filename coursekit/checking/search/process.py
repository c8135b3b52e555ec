"""Runs the search in a process and a folder of its own, and ends it if it takes too much."""

import contextlib
import os
import subprocess
import sys
import tempfile

import psutil

MOST_SECONDS = 4.3  # of processor time; the search stops by itself well before
MOST_BYTES = 600 * 2**20
POLL = 0.05
MOST_IDLE_POLLS = 100  # in a row, in which it uses no processor time: it waits for something
THREADS = ["OMP", "OPENBLAS", "MKL", "NUMBA"]


def run_worker(job: bytes) -> list[bytes]:
    """The whole lines that it wrote before it ended or was ended."""
    environment = {
        **os.environ,
        **{f"{library}_NUM_THREADS": "1" for library in THREADS},
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONHASHSEED": "0",  # so that the search takes the same course each time
    }
    with (
        tempfile.TemporaryDirectory(prefix="coursekit-", ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as orders,
        tempfile.TemporaryFile() as results,
    ):
        orders.write(job)
        orders.seek(0)
        worker = psutil.Popen(
            [sys.executable, "-m", f"{__package__}.worker"],
            stdin=orders,
            stdout=results,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=environment,
        )
        try:
            _supervise(worker)
        finally:
            with contextlib.suppress(psutil.Error):
                worker.kill()
            worker.wait()
        results.seek(0)
        return results.read().split(b"\n")[:-1]


def _supervise(worker: psutil.Popen) -> None:
    before, idle = 0.0, 0
    while worker.poll() is None:
        with contextlib.suppress(psutil.Error):  # such as the wait's timeout
            # In a virtual environment on Windows, python.exe only starts the real one.
            family = [worker, *worker.children()]
            used = sum(sum(one.cpu_times()[:2]) for one in family)
            memory = sum(one.memory_info().rss for one in family)
            before, idle = used, idle + 1 if used == before else 0
            if used > MOST_SECONDS or memory > MOST_BYTES or idle > MOST_IDLE_POLLS:
                return
            worker.wait(POLL)
