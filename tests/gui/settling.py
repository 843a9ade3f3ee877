"""Waiting for the window to finish what it has begun, however slow the machine."""

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

_LONGEST_DELAY = 150  # Milliseconds by which a redraw is put off. Slower timers wait for the user.


def settle(qtbot, window):
    """Until no job, delayed redraw or layout is left."""

    def at_rest():
        for _ in range(4):  # A request for a new layout climbs one level at a time.
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return not window.session.jobs.busy() and not any(
            timer.isActive() and timer.isSingleShot() and timer.interval() <= _LONGEST_DELAY
            for timer in window.findChildren(QTimer)
        )

    qtbot.waitUntil(at_rest, timeout=60_000)
