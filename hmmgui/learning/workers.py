"""Threads for fitting."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

_lock, _limits, _users = threading.Lock(), ExitStack(), 0


@contextmanager
def workers(count: int | None) -> Iterator[ThreadPoolExecutor]:
    """Meanwhile BLAS has one thread: on matrices this small, its own mostly wait for each other and for ours.

    That limit is the whole process's, so it lasts until the last of any overlapping pools has ended.
    """
    from threadpoolctl import threadpool_limits

    global _users
    with _lock:
        if not _users:
            _limits.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        with ThreadPoolExecutor(count, "hmmgui") as pool:
            yield pool
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
