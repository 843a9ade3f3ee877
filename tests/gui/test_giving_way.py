"""Workers pause while the main thread is busy. The clock is simulated."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hmmgui.gui.state import interpreter


class Clock:
    now = worked = 100.0

    def perf_counter(self):
        return self.now

    def thread_time(self):
        return self.worked

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize(
    ("last_gap", "worked", "since", "on_worker", "paused"),
    [
        pytest.param(0.01, 0, 0.005, True, 0, id="on time"),
        pytest.param(0.01, 0, 0.03, True, 0.09, id="late, until it gives up"),
        pytest.param(0.05, 0.04, 0.03, True, 0.09, id="busy twice running"),
        pytest.param(0.1, 0.001, 0.03, True, 0, id="timers slowed by the system"),
        pytest.param(0.01, 0, 0.03, False, 0, id="the main thread itself"),
    ],
)
def test_a_worker_pauses_only_for_a_busy_main_thread(monkeypatch, last_gap, worked, since, on_worker, paused):
    monkeypatch.setattr(interpreter, "time", clock := Clock())
    shared = interpreter.SharedInterpreter()
    shared.poll()
    clock.now, clock.worked = clock.now + last_gap, clock.worked + worked
    shared.poll()
    began = clock.now = clock.now + since
    with ThreadPoolExecutor(1) as pool:
        pool.submit(shared.give_way).result() if on_worker else shared.give_way()
    assert clock.now - began == pytest.approx(paused, abs=0.004)
