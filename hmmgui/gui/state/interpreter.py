"""Keeping the main thread safe and quick while workers share Python with it."""

import gc
import sys
from collections.abc import Callable

# Each Qt or NumPy call that releases the GIL waits this long to get it back from a busy worker.
_SWITCH_SECONDS = 0.0001
_MANY_MODULES = 100


def run_event_loop(execute: Callable[[], object]) -> None:
    """So that a fault in an event handler is reported, and does not crash.

    Python 3.11 makes an exception object for an error from C code only when it is caught, or while another is being
    handled. PySide 6.12 reads that object without making it.
    """
    try:
        raise RuntimeError("No fault: the event loop runs inside this handler.")
    except RuntimeError:
        execute()


class SharedInterpreter:
    """Disables automatic garbage collection and shortens the switch interval while any window has a job running."""

    def __init__(self) -> None:
        self._sharers: set[object] = set()
        self._collecting, self._switch_interval = gc.isenabled(), sys.getswitchinterval()
        self._modules = 0

    def share(self, sharer: object) -> None:
        if not self._sharers:
            self._collecting, self._switch_interval = gc.isenabled(), sys.getswitchinterval()
            # A collection on a worker could free a Qt object there, so `tidy` collects instead.
            gc.disable()
            sys.setswitchinterval(_SWITCH_SECONDS)
        self._sharers.add(sharer)

    def tidy(self) -> None:
        """Call often, on the main thread."""
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(0)

    def freeze_imports(self) -> None:
        """A large import leaves objects that live for ever, and walking through them stalls each full collection.

        Call it only when no large result is held, since whatever is in a cycle now will never be freed.
        """
        if len(sys.modules) > self._modules + _MANY_MODULES:
            self._modules = len(sys.modules)
            gc.freeze()

    def release(self, sharer: object) -> None:
        if self._sharers == {sharer}:
            sys.setswitchinterval(self._switch_interval)
            if self._collecting:
                gc.enable()
        self._sharers.discard(sharer)
