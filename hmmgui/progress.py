"""How long jobs report, and how they are stopped."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass

from hmmgui.context import set_to


class Cancelled(Exception):
    """A job was stopped before it had anything worth returning."""


@dataclass
class Progress:
    """Shared by a job and whoever waits for it. The job writes the report; the waiter polls it and may cancel.

    A job with a best result so far returns that when cancelled; any other calls `check`.
    """

    fraction: float = 0.0
    message: str = ""
    partial: object = None
    cancelled: bool = False

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled


_current: ContextVar[Progress | None] = ContextVar("progress", default=None)


def cancellable(progress: Progress | None) -> AbstractContextManager[None]:
    """Inside, long calls on this thread raise Cancelled soon after `progress` is cancelled."""
    return set_to(_current, progress or _current.get())


def check_cancelled() -> None:
    if (progress := _current.get()) is not None:
        progress.check()
