"""Running a kernel as plain Python for small jobs, and compiled by Numba for large ones.

A kernel is a loop over arrays that it is given, singly or in tuples: it allocates nothing and checks nothing. A named
tuple is passed as `named[:]`, because Numba would spend a microsecond of each call on reading the names.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial
from threading import get_ident
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from hmmgui.context import set_to
from hmmgui.core.arrays import Array, quiet
from hmmgui.core.kernels.rows import LANES
from hmmgui.core.kernels.waiting import NotCompiled, waits_for
from hmmgui.progress import check_cancelled

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Seconds of interpreted work after which compiling pays: summed over all kernels before Numba is loaded, and for
# each kernel by itself.
_WORTH_LOADING = 0.6
_WORTH_COMPILING = 0.02
_SMALL = 0.005
# Small enough that a chunk's tables stay in the processor's cache, and that cancelling between chunks is prompt.
CHUNK_CELLS = 1 << 15
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_sharers = ContextVar("sharers", default=1)
_running: list[int] = []  # The threads at work, and a second number for each that has taken another.

HELPERS: list[Callable[..., Any]] = []
# True inside `compiled`, False inside `interpreted`.
_forced: ContextVar[bool | None] = ContextVar("compiled", default=None)


def interpreted() -> AbstractContextManager[None]:
    """Inside, this thread runs plain Python: it neither imports Numba nor waits for a compilation."""
    return set_to(_forced, False)


def compiled() -> AbstractContextManager[None]:
    """Inside, this thread runs compiled code however small the job."""
    return set_to(_forced, True)


def cores() -> int:
    """Those that this job may use."""
    return max(_CORES // _sharers.get(), 1)


def sharing_cores(jobs: int) -> AbstractContextManager[None]:
    """Inside, this thread has one of so many jobs, of which the others may be in other processes."""
    return set_to(_sharers, _sharers.get() * max(jobs, 1))


def has_spare_core() -> bool:
    """Whether a job could have two threads, beside the jobs that are running: a search may have one on each core."""
    return len({*_running, get_ident()}) < cores()


@contextmanager
def at_work(n_threads: int = 1) -> Iterator[None]:
    """Meanwhile other jobs leave a core to this thread, or two."""
    taken = [get_ident(), ~get_ident()][:n_threads]
    _running.extend(taken)
    try:
        yield
    finally:
        for thread in taken:
            _running.remove(thread)


@cache
def _helpers() -> "ThreadPoolExecutor":
    """They are kept, since starting a thread takes as long as thousands of steps."""
    from concurrent.futures import ThreadPoolExecutor

    if hasattr(os, "register_at_fork"):  # A forked process has none of the threads.
        os.register_at_fork(after_in_child=_helpers.cache_clear)
    return ThreadPoolExecutor(_CORES, "hmmgui-half")


def run_in_threads(work: Callable[..., object], parts: Sequence[tuple[Any, ...]]) -> None:
    """Of two parts, the second runs on another thread, in a copy of this one's context, if a core is spare."""
    if len(parts) == 1:
        work(*parts[0])
    elif has_spare_core():
        with at_work(2):
            second = _helpers().submit(copy_context().run, work, *parts[1])
            try:
                work(*parts[0])
            finally:
                second.exception()  # It waits.
            second.result()
    else:
        with at_work():
            for part in parts:
                work(*part)


def chunk_steps(n_states: int) -> int:
    return max(CHUNK_CELLS // n_states, 1)


def chunks(first: int, last: int, n_states: int) -> Iterator[tuple[int, int]]:
    """The steps first…last in pieces, with a chance to cancel before each."""
    size = CHUNK_CELLS // n_states or 1
    for start in range(first, last, size):
        check_cancelled()
        yield start, min(start + size, last)


def recursion_seconds(n_states: int, n_steps: int) -> float:
    """About how long one pass over a trellis takes as plain Python."""
    return n_steps * (10 + 0.003 * n_states**2) * 1e-6


def table_seconds(values: Array, n_states: int) -> float:
    """About how long an operation of `tables.py` takes as plain Python, on T × D values."""
    return float(values.shape[1] * 2e-5 + values.size * (4 + n_states) * 1e-8)


def is_small(n_states: int, n_observations: int) -> bool:
    """Whether a pass over this trellis takes no more than a few milliseconds without compilation."""
    return recursion_seconds(n_states, n_observations) <= _SMALL


def helper(function: F) -> F:
    """Mark a function that kernels call. Compiled, it is inlined, and returns the type that it is annotated with."""
    HELPERS.append(function)
    return function


class Kernel(Generic[P, R]):
    """A decorator for the functions that are compiled when that pays."""

    _spent_by_all = 0.0

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._plain = quiet(function)
        self._compiled: dict[bool, Callable[P, R]] = {}
        self._spent = 0.0

    def for_job(self, seconds: float, n_states: int = 0) -> Callable[P, R]:
        """The version to call for a job that would take `seconds` as plain Python.

        A kernel built from `rows` must be told the number of states: up to LANES, it has a version of its own.
        """
        forced = _forced.get()
        if forced is False:
            return self._plain
        narrow = 0 < n_states <= LANES
        if not forced and waits_for.get() != "compiler":
            return partial(self._run_if_ready, narrow)
        if narrow not in self._compiled:
            self._spent += seconds
            Kernel._spent_by_all += seconds
            if not forced and (Kernel._spent_by_all < _WORTH_LOADING or self._spent < _WORTH_COMPILING):
                return self._plain
            from hmmgui.core.kernels.compiler import compile_kernel

            self._compiled[narrow], self._spent = compile_kernel(self._function, HELPERS, narrow), 0.0
        return self._compiled[narrow]

    def _run_if_ready(self, narrow: bool, /, *arguments: P.args, **options: P.kwargs) -> R:
        if waits_for.get() == "cache":
            from hmmgui.core.kernels.compiler import compile_kernel

            loaded = compile_kernel(self._function, HELPERS, narrow)
            result: R = loaded(*arguments)
            self._compiled[narrow] = loaded
            return result
        if narrow in self._compiled:
            with suppress(NotCompiled):
                return self._compiled[narrow](*arguments, **options)
        return self._plain(*arguments, **options)
