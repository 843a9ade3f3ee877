"""Starting the window, or saying why it cannot start."""

import atexit
import ctypes
import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from hmmgui.errors import InputError, missing_library
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

if TYPE_CHECKING:
    from PySide6.QtCore import QCoreApplication

    from hmmgui.gui.shell.window import MainWindow

_OURS = "hmmgui"  # Names an application that no caller is going to run.
_open_windows: set["MainWindow"] = set()  # A caller need not keep its window alive.


def open_window(scenario: Scenario | None, path: Path | None) -> "MainWindow":
    """A path with no scenario is a data file to import. Runs Qt's loop unless the caller has an application."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise missing_library(error) from error
    application = QApplication.instance() or _start_application()

    with _without_collecting():
        from hmmgui.gui.shell.window import MainWindow

        window = MainWindow(scenario, path if scenario else None)
        window.stage.show_saved_data()
        if application.objectName() == _OURS and not _open_windows:
            gc.freeze()  # No large result has been made yet.
    _open_windows.difference_update([each for each in _open_windows if each.closed])
    _open_windows.add(window)
    atexit.unregister(_delete_windows)
    atexit.register(_delete_windows)  # After PySide's own, so that it runs first.
    window.show()
    if path and not scenario:
        window.documents.open(path)
    if application.objectName() == _OURS:
        window.warm_up.start()
        _run_loop(window)
    return window


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Launching makes much that lasts and little garbage."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _delete_windows() -> None:
    """Qt sends events to the plots as it deletes them, which crashes once Python has cleared its modules."""
    from PySide6.QtCore import QCoreApplication, QEvent
    from shiboken6 import isValid

    for window in filter(isValid, _open_windows):
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _start_application() -> "QCoreApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from hmmgui.gui.shell.mac import MacApplication

    def explain_fatal(kind: QtMsgType, _context: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(_why_no_screen(), file=sys.stderr, flush=True)
            os._exit(2)  # Qt would abort on return.

    if _no_display():
        raise InputError(_why_no_screen())
    previous = qInstallMessageHandler(explain_fatal)
    application = (MacApplication if sys.platform == "darwin" else QApplication)(["hmmgui"])
    if isinstance(application, MacApplication):
        application.file_opened.connect(_open_from_finder)
    qInstallMessageHandler(previous)
    application.setObjectName(_OURS)
    application.setStyle("Fusion")
    return application


def _open_from_finder(path: Path) -> None:
    from PySide6.QtWidgets import QApplication

    window = next((each for each in _open_windows if not each.closed), None)
    if window and QApplication.activeModalWidget() is None:  # As with a drop, a dialog must be answered first.
        window.documents.open(path)


def _run_loop(window: "MainWindow") -> None:
    from PySide6.QtWidgets import QApplication

    from hmmgui.gui.state.interpreter import run_event_loop
    from hmmgui.gui.widgets.controls import tell

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        traceback.print_exception(kind, error, trace)
        if QApplication.activeModalWidget() is None:
            text = _("hmmgui has hit a fault of its own: {fault}. Your work is still here; save it.")
            tell(window, text.format(fault=repr(error)))

    # Qt would print an exception in a slot and carry on as if all were well.
    hook, sys.excepthook = sys.excepthook, report
    try:
        run_event_loop(QApplication.exec)
    finally:
        sys.excepthook = hook


def _no_display() -> bool:
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _why_no_screen() -> str:
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    if plugin.exists() and not _no_display():
        try:
            ctypes.CDLL(str(plugin))
        except OSError as error:
            return str(missing_library(error))
    return _(
        "There is no display to open the window on. Run hmmgui on a desktop, or over ssh -X. "
        "The commands listed by “hmmgui --help” need no display."
    )
