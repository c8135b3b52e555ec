"""Answers that never end, that exit, or that are only slow."""

import _thread
import itertools
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from coursekit import check
from coursekit.checking import judge, watchdog
from coursekit.checking.text import as_text
from tests.checking.corpus.plain_exercises import PLAIN

GCD = PLAIN["plain.gcd"]


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS", 0.2)


def chatters(a, b):
    while a != -1:
        print("a is", a)


def stubborn(a, b):
    while True:
        try:
            a += 1
        except Exception:
            continue


def never_runs_out(a, b):
    return (a for _ in itertools.count())


def spend(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def test_an_endless_answer_stops_and_says_where_it_was_and_what_it_printed():
    with ThreadPoolExecutor() as pool:  # where no signal could reach it
        verdict = pool.submit(judge, GCD, chatters).result()
    assert (verdict.state, verdict.raised.cause) == ("wrong", "limit")
    assert verdict.raised.source in ("while a != -1:", 'print("a is", a)')
    assert verdict.case.printed == ("a is 12\n" * 99)[:500]
    assert "never to end" in as_text(verdict) and "in chatters" in as_text(verdict)


@pytest.mark.parametrize("answer", [stubborn, never_runs_out])
def test_other_ways_never_to_end(answer):
    assert judge(GCD, answer).raised.cause == "limit"


def test_a_loop_that_fills_the_memory_is_stopped_sooner(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS", 3600)
    monkeypatch.setattr(watchdog, "MOST_BYTES", 20 * 2**20)

    def hoards(a, b):
        kept = []
        while len(kept) < 2000:
            spend(0.001)
            kept.append(b"x" * 2**18)

    assert judge(GCD, hoards).raised.cause == "limit"


def test_waiting_is_not_counted_and_each_case_has_its_own_time():
    def slow(a, b):
        time.sleep(0.6 * (a == 12 and b == 18))
        spend(0.07)
        return GCD.reference(a, b)

    assert judge(GCD, slow).state == "right"


def test_a_slow_machine_is_given_more_time(monkeypatch):
    def slow(a, b):
        spend(0.8 * (a == 12 and b == 18))
        return GCD.reference(a, b)

    monkeypatch.setattr(watchdog, "USUAL_SECONDS", 100)
    assert judge(GCD, slow).state == "wrong"
    monkeypatch.setattr(watchdog, "USUAL_SECONDS", 1e-5)
    assert judge(GCD, slow).state == "right"


def test_the_stop_button_shows_the_students_line_and_no_traceback():
    def interrupted(a, b):
        print("so far")
        _thread.interrupt_main()
        spend(5)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt) as raised:
        check(GCD, interrupted)
    shown = raised.value._render_traceback_()
    assert "in interrupted" in shown[1] and shown[2:] == ["It printed:", "  so far"]
    assert threading.active_count() == threads


def test_exit_ends_neither_python_nor_its_input():
    program = (
        "from coursekit.checking import judge\n"
        "from tests.checking.corpus.plain_exercises import PLAIN\n"
        "print(judge(PLAIN['plain.gcd'], lambda a, b: exit()).raised.name, input())"
    )
    said = subprocess.check_output([sys.executable, "-c", program], input="alive", text=True)
    assert said == "SystemExit alive\n"
