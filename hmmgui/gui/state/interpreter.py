"""Keeping the main thread safe and quick while workers share Python with it."""

import gc
import sys
import threading
import time
from collections.abc import Callable

# Each Qt or NumPy call that releases the GIL waits this long to get it back from a busy worker.
_SWITCH_SECONDS = 0.0001
_MANY_MODULES = 100
# Seconds since the last poll: from when workers pause for the main thread, and until when. It may be waiting for them.
_LATE, _GIVEN_UP = 0.02, 0.12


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
        self._polled_at, self._worked, self._giving_way = 0.0, 0.0, False

    def share(self, sharer: object) -> None:
        if not self._sharers:
            self._collecting, self._switch_interval = gc.isenabled(), sys.getswitchinterval()
            # A collection on a worker could free a Qt object there, so `poll` collects instead.
            gc.disable()
            sys.setswitchinterval(_SWITCH_SECONDS)
        self._sharers.add(sharer)

    def poll(self) -> None:
        """Call every few milliseconds, on the main thread."""
        now, worked = time.perf_counter(), time.thread_time()  # On Windows, `monotonic` moves 16 ms at a time.
        gap = now - self._polled_at
        # A poll that is late though the thread was idle means that the system has slowed a hidden window's timers.
        self._giving_way = gap < _LATE or worked - self._worked > gap / 10
        self._polled_at, self._worked = now, worked
        # The middle generation too, or all that a long job left in it would be walked at once.
        (young, middle, _old), (most_young, most_middle, _most_old) = gc.get_count(), gc.get_threshold()
        if young > most_young:
            gc.collect(int(middle > most_middle))

    def give_way(self) -> None:
        """Pause a worker while the main thread is busy. Beside several workers, drawing takes three times as long."""
        if self._giving_way and threading.current_thread() is not threading.main_thread():
            while _LATE < time.perf_counter() - self._polled_at < _GIVEN_UP:
                time.sleep(0.003)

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
