"""Runs a long computation in pieces: on numba's threads, with progress, and open to Ctrl-C."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from math import ceil, prod

import numba
import numpy as np
import psutil
from tqdm.auto import tqdm

from coursekit.messages import _
from coursekit.validation import Floats

WORKING_BYTES = 96e6  # shared by all the threads
SMALL_JOB = 5e6  # rows x edges: over in a few milliseconds, so not worth threads or a bar
QUIET_SECONDS = 2  # before the progress bar appears


def allocate(shape: tuple[int, ...]) -> Floats:
    """An array for the result, refused at once if filling it would exhaust the memory."""
    needed = 8 * prod(shape)
    if needed > WORKING_BYTES:
        # JupyterHub and Binder state a session's own, smaller allowance in MEM_LIMIT.
        free = min(psutil.virtual_memory().available, float(os.environ.get("MEM_LIMIT") or "inf"))
        if needed > free:
            raise MemoryError(
                _(
                    "The result, of shape {shape}, needs {needed:,.1f} GB of memory, and "
                    "{free:,.1f} GB is free. Explain fewer rows at a time.",
                    shape=str(shape),
                    needed=needed / 1e9,
                    free=free / 1e9,
                )
            )
    return np.empty(shape)


def run(
    task: Callable[[slice], Iterator[int]], rows: int, edges: int, bytes_per_row: int, most: int
) -> None:
    """Call `task` on slices of up to `most` rows. It yields the rows x edges that it has done."""
    small = rows * edges < SMALL_JOB
    threads = 1 if small else numba.get_num_threads()
    most = max(1, min(most, int(WORKING_BYTES / threads / bytes_per_row)))
    # Equal slices, the same number for each thread.
    step = max(1, ceil(rows / (threads * max(1, ceil(rows / most / threads)))))
    slices = [slice(start, start + step) for start in range(0, rows, step)]
    if small:
        for piece in slices:
            list(task(piece))
        return

    stop = threading.Event()
    look = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    bar = tqdm(
        desc="TreeSHAP", total=rows * edges, delay=QUIET_SECONDS, leave=False, bar_format=look
    )

    def work(piece: slice) -> None:
        for done in task(piece):
            bar.update(done)
            if stop.is_set():
                return

    with bar, ThreadPoolExecutor(threads) as pool:
        try:
            for future in [pool.submit(work, piece) for piece in slices]:
                # On Windows, a wait without a timeout does not notice Ctrl-C.
                while not wait([future], timeout=0.2).done:
                    pass
                future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
