"""Running a kernel as plain Python for small jobs, and compiled by Numba for large ones.

A kernel is a loop over arrays that it is given: it allocates nothing and checks nothing.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Generic, ParamSpec, TypeVar

from hmmgui.core.arrays import quiet
from hmmgui.core.kernels.rows import LANES
from hmmgui.progress import Progress

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Seconds of interpreted work, over all calls so far, after which loading Numba is the quicker way on;
# and the same for each further kernel once Numba is there.
_WORTH_LOADING = 0.6
_WORTH_COMPILING = 0.02
_SMALL = 0.005
# A chunk's tables stay in the processor's cache, and it is over soon enough to be cancelled.
CHUNK_CELLS = 1 << 15

HELPERS: list[Callable[..., Any]] = []
KERNELS: list[Callable[..., Any]] = []


class _ThreadSettings(threading.local):
    compiled: bool | None = None
    progress: Progress | None = None


_thread = _ThreadSettings()


@contextmanager
def _setting(name: str, value: object) -> Iterator[None]:
    before = getattr(_thread, name)
    setattr(_thread, name, value)
    try:
        yield
    finally:
        setattr(_thread, name, before)


def interpreted() -> AbstractContextManager[None]:
    """Inside, this thread runs plain Python: it neither imports Numba nor waits for a compilation."""
    return _setting("compiled", False)


def compiled() -> AbstractContextManager[None]:
    """Inside, this thread runs compiled code however small the job."""
    return _setting("compiled", True)


def cancellable(progress: Progress | None) -> AbstractContextManager[None]:
    """Inside, any core call on this thread raises Cancelled soon after `progress` is cancelled."""
    return _setting("progress", progress or _thread.progress)


def check_cancelled() -> None:
    if _thread.progress is not None:
        _thread.progress.check()


def side_by_side(work: Callable[[int, int], object], parts: list[tuple[int, int]]) -> None:
    """The first part on this thread, and each other on its own, under this thread's settings."""
    if len(parts) == 1:
        work(*parts[0])
        return
    from concurrent.futures import ThreadPoolExecutor

    settings = dict(vars(_thread))
    with ThreadPoolExecutor(len(parts) - 1, initializer=lambda: vars(_thread).update(settings)) as pool:
        others = [pool.submit(work, *part) for part in parts[1:]]
        work(*parts[0])
        for other in others:
            other.result()


def chunk_steps(n_states: int) -> int:
    return max(CHUNK_CELLS // n_states, 1)


def chunks(first: int, last: int, n_states: int) -> Iterator[tuple[int, int]]:
    """The steps first…last in pieces, with a chance to cancel before each."""
    size = chunk_steps(n_states)
    for start in range(first, last, size):
        check_cancelled()
        yield start, min(start + size, last)


def recursion_seconds(n_states: int, n_steps: int) -> float:
    """About how long one pass over a trellis takes as plain Python."""
    return n_steps * (10 + 0.003 * n_states**2) * 1e-6


def is_small(n_states: int, n_observations: int) -> bool:
    """Whether a pass over this trellis takes no more than a few milliseconds without compilation."""
    return recursion_seconds(n_states, n_observations) <= _SMALL


def helper(function: F) -> F:
    """Mark a function that kernels call."""
    HELPERS.append(function)
    return function


class Kernel(Generic[P, R]):
    """A decorator for the functions that are compiled when that pays."""

    _spent_by_all = 0.0

    def __init__(self, function: Callable[P, R]) -> None:
        KERNELS.append(function)
        self._function = function
        self._plain = quiet(function)
        self._compiled: dict[bool, Callable[P, R]] = {}
        self._spent = 0.0

    def for_job(self, seconds: float, n_states: int = 0) -> Callable[P, R]:
        """The version to call for a job that would take so long as plain Python.

        A kernel built from `rows` must be told the number of states: up to LANES, it has a version of its own.
        """
        if _thread.compiled is False:
            return self._plain
        narrow = 0 < n_states <= LANES
        if narrow not in self._compiled:
            self._spent += seconds
            Kernel._spent_by_all += seconds
            if not _thread.compiled and (Kernel._spent_by_all < _WORTH_LOADING or self._spent < _WORTH_COMPILING):
                return self._plain
            from hmmgui.core.kernels.compiler import compile_kernel

            self._compiled[narrow], self._spent = compile_kernel(self._function, narrow), 0.0
        return self._compiled[narrow]
