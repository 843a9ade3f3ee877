"""How long jobs report, and how they are stopped."""

from dataclasses import dataclass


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
