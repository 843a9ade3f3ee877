"""How long a thread will wait for a kernel's compiled code."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal

Wait = Literal["nothing", "cache", "compiler"]
waits_for: ContextVar[Wait] = ContextVar("waits_for", default="compiler")


class NotCompiled(Exception):
    """The code is not to be had without a longer wait than this thread allows."""


@contextmanager
def _waiting_for(wait: Wait) -> Iterator[None]:
    token = waits_for.set(wait)
    try:
        yield
    finally:
        waits_for.reset(token)


def without_waiting() -> AbstractContextManager[None]:
    """Inside, this thread runs compiled code where that is already in memory, and otherwise plain Python."""
    return _waiting_for("nothing")


def from_cache() -> AbstractContextManager[None]:
    """Inside, this thread loads compiled code however small the job, and raises NotCompiled if the cache lacks it."""
    return _waiting_for("cache")
