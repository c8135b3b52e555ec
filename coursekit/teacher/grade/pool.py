"""Sends jobs to this machine's cores or to a Dask cluster. Both do the same work."""

import contextlib
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from coursekit.messages import _
from coursekit.running import sandbox
from coursekit.running.job import Conditions, Job, LessonSetup, Run
from coursekit.running.machine import Machine

WAIT_FOR_WORKERS = 60  # seconds

# On a Dask worker: the machine of each run in progress.
_machines: dict[str, Machine] = {}
_machines_lock = threading.Lock()


@dataclass(frozen=True)
class Pool:
    submit: Callable[[LessonSetup, Job], Future[Run]]
    size: int  # how many jobs run at once
    obstacle: str  # why some of them would have no sandbox, or ""


@contextlib.contextmanager
def local_pool(conditions: Conditions, jobs: int | None) -> Iterator[Pool]:
    """Threads are enough: each only waits for a student's process."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = jobs or cores or 1
    obstacle = _accepted(conditions, sandbox.obstacle())
    machine, threads = Machine(conditions), ThreadPoolExecutor(size)
    try:
        yield Pool(lambda setup, job: threads.submit(machine.run, setup, job), size, obstacle)
    finally:
        machine.close()
        threads.shutdown(cancel_futures=True)


@contextlib.contextmanager
def cluster_pool(conditions: Conditions, address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(_("--scheduler needs Dask: pip install distributed.")) from None

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS)
        obstacle = _accepted(conditions, max(client.run(_obstacle).values()))
        executor, token = client.get_executor(pure=False), uuid.uuid4().hex
        setups: dict[str, Any] = {}

        def submit(setup: LessonSetup, job: Job) -> Future[Run]:
            # As a task, unlike scattered data, the setup outlives the worker that held it.
            if setup.lesson not in setups:
                setups[setup.lesson] = client.submit(
                    lambda: setup, key=f"setup-{token}-{setup.lesson}"
                )
            return executor.submit(_run, token, conditions, setups[setup.lesson], job)

        try:
            yield Pool(submit, sum(client.nthreads().values()), obstacle)
        finally:
            with contextlib.suppress(OSError):
                client.run(_finish, token, on_error="ignore")


def _accepted(conditions: Conditions, obstacle: str) -> str:
    if conditions.sandbox == "require" and obstacle:
        raise ValueError(
            _("Nothing was graded: --sandbox require was given, but {obstacle}.", obstacle=obstacle)
        )
    return _("--sandbox off was given") if conditions.sandbox == "off" else obstacle


def _obstacle() -> str:
    return sandbox.obstacle()


def _run(token: str, conditions: Conditions, setup: LessonSetup, job: Job) -> Run:
    with _machines_lock:
        if token not in _machines:
            _machines[token] = Machine(conditions)
    return _machines[token].run(setup, job)


def _finish(token: str) -> None:
    if machine := _machines.pop(token, None):
        machine.close()
