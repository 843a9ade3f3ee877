"""Independent jobs on all cores, where they are mostly Python and threads would wait for each other.

This process works through the jobs itself, and starts others only once it is clear that they will pay. They are fresh
interpreters that run this module, so a caller's script needs no main guard and is never run again. A job that fails
there is done again here, where its error belongs.
"""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from contextvars import copy_context
from typing import Generic, TypeVar, cast

from hmmgui.core import cancellable
from hmmgui.core.kernels.jit import cores, sharing_cores
from hmmgui.i18n import keeping_sources
from hmmgui.interpreter import start_module
from hmmgui.learning.workers import workers
from hmmgui.progress import Cancelled, Progress

T = TypeVar("T")
R = TypeVar("R")

_START_SECONDS = 0.7  # About how long a process takes to be of use.
_POLL_SECONDS = 0.02
_BUSY = ...  # In place of an answer, while a job is running.
_BUSY_SECONDS = 0.5


def in_processes(
    work: Callable[[T, Progress], R], items: Sequence[T], progress: Progress, report: Callable[[float], object]
) -> dict[int, R]:
    """Each item's result by its index, in order; after a cancel, of those that have one.

    `report` gets how many are done. `work`, the items and the results must pickle.
    """
    if not items:
        return {}
    jobs, most = _Jobs(work, items), min(cores(), len(items))
    with workers(most) as pool, sharing_cores(most), ExitStack() as children:
        children.callback(jobs.stop)
        running, began = [pool.submit(copy_context().run, jobs.work_here)], time.monotonic()
        while len(jobs.results) < len(items) and not progress.cancelled:
            if wait(running[:1], _POLL_SECONDS).done:
                running[0].result()
            report(done := len(jobs.results) + jobs.own.fraction)
            with suppress(Cancelled):
                progress.check()
            spent = time.monotonic() - began
            left = spent * len(jobs.waiting) / (done + 1)
            if len(running) < most and spent > _START_SECONDS / 4 and left > 2 * _START_SECONDS * len(running):
                try:
                    child = children.enter_context(_start())
                except OSError:
                    most = 0
                    continue
                running.append(pool.submit(jobs.work_in, child))
                children.callback(wait, running[-1:])
                children.callback(child.kill)
    with suppress(Cancelled):
        running[0].result()
    return dict(sorted(jobs.results.items()))


class _Jobs(Generic[T, R]):
    def __init__(self, work: Callable[[T, Progress], R], items: Sequence[T]) -> None:
        self._work, self._items = work, items
        self.waiting = deque(range(len(items)))
        self.results: dict[int, R] = {}
        self.own = Progress()  # Of the job that this process is doing.

    def stop(self) -> None:
        self.own.cancelled = True

    def _next(self) -> int | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None

    def work_here(self) -> None:
        while len(self.results) < len(self._items) and not self.own.cancelled:
            if (index := self._next()) is None:
                time.sleep(_POLL_SECONDS)  # Another process may hand its job back.
                continue
            with cancellable(self.own):
                result = self._work(self._items[index], self.own)
            self.own.fraction, self.results[index] = 0, result

    def work_in(self, child: subprocess.Popen[bytes]) -> None:
        questions, answers = child.stdin, child.stdout
        assert questions and answers

        def ask(message: object) -> R:
            pickle.dump(message, questions)
            questions.flush()
            while (answer := pickle.load(answers)) is _BUSY:
                pass
            return cast(R, answer)

        index = None
        try:
            ask((self._work, min(cores(), len(self._items))))
            while (index := self._next()) is not None:
                self.results[index] = ask(self._items[index])
        except (OSError, EOFError, pickle.UnpicklingError):  # It has failed, or been ended.
            pass
        finally:
            self.waiting.extendleft([] if index is None else [index])
            with suppress(OSError):
                questions.close()


def _start() -> subprocess.Popen[bytes]:
    return start_module(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _serve() -> None:
    """Until the input ends, or nobody reads the output: so a job does not outlive a process that was killed."""
    questions, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    work, sharers = pickle.load(questions)

    def tell(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    with workers(1) as pool, sharing_cores(sharers), keeping_sources():
        try:
            tell(None)
            while True:
                job = pool.submit(copy_context().run, work, pickle.load(questions), Progress())
                while wait([job], _BUSY_SECONDS).not_done:
                    tell(_BUSY)
                tell(job.result())
        finally:
            os._exit(0)  # Without waiting for the job.


if __name__ == "__main__":
    _serve()
