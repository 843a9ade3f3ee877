"""Threads for fitting. No result depends on how many there are."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from typing import TypeVar

from hmmgui.core.kernels.jit import at_work, cores
from hmmgui.progress import check_cancelled

T = TypeVar("T")
R = TypeVar("R")

_lock, _limits, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On matrices this small, its own threads mostly wait for each other and for ours.

    The limit is the whole process's, so it lasts until the last of any overlapping users has ended.
    """
    from threadpoolctl import threadpool_limits

    global _users
    with _lock:
        if not _users:
            _limits.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


@contextmanager
def workers(count: int | None) -> Iterator[ThreadPoolExecutor]:
    with one_blas_thread(), ThreadPoolExecutor(count, "hmmgui") as pool:
        yield pool


def in_threads(work: Callable[[T], R], items: Sequence[T], worthwhile: bool = True) -> Iterator[R]:
    """`map`, for work that is mostly kernels. Each item runs in a copy of this thread's context."""

    def checked(item: T) -> R:
        check_cancelled()
        with at_work():
            return work(item)

    if not worthwhile or min(cores(), len(items)) < 2:
        yield from map(checked, items)
        return
    context = copy_context()
    with workers(cores()) as pool:
        futures = [pool.submit(context.copy().run, checked, item) for item in items]
        try:
            yield from map(result_of, futures)
        finally:
            pool.shutdown(cancel_futures=True)


def result_of(future: Future[R]) -> R:
    """On Windows, Ctrl+C does not interrupt a wait that has no timeout."""
    while wait([future], 0.1).not_done:
        pass
    return future.result()
