"""How long a thread will wait for a kernel's compiled code."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Literal

from hmmgui.context import set_to

Wait = Literal["nothing", "cache", "compiler"]
waits_for: ContextVar[Wait] = ContextVar("waits_for", default="compiler")


class NotCompiled(Exception):
    """The code is not to be had without a longer wait than this thread allows."""


def without_waiting() -> AbstractContextManager[None]:
    """Inside, this thread runs compiled code where that is already in memory, and otherwise plain Python."""
    return set_to(waits_for, "nothing")


def from_cache() -> AbstractContextManager[None]:
    """Inside, this thread loads compiled code however small the job, and raises NotCompiled if the cache lacks it."""
    return set_to(waits_for, "cache")
