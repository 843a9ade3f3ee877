"""Importing, once the window is up, what would otherwise stall the first plot, layout or fit."""

import sys
from collections.abc import Iterator
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets

from hmmgui.gui.pages import view_class
from hmmgui.gui.state.jobs import Jobs

_WITHOUT_QT = ("networkx", "hmmgui.learning", "scipy.special", "scipy.linalg")  # The last for Numba's compiler.
_PAGES = ("data", "fit", "em", "check", "lab")
_USED_BY_PYQTGRAPH = ("multiprocessing", "pydoc", "subprocess", "xml.etree.ElementTree")


class Preload(QtCore.QTimer):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs, self._slices = jobs, _slices(jobs)
        self.timeout.connect(self._go_on)
        self.start(250)  # Not before the first paint.

    def _go_on(self) -> None:
        self.setInterval(50)
        if not self._jobs.busy("preload") and next(self._slices, None) is None:
            self.stop()


def _slices(jobs: Jobs) -> Iterator[object]:
    yield from _plotting_in_slices()
    if wanted := [name for name in _WITHOUT_QT if name not in sys.modules]:
        jobs.run("preload", lambda _progress: list(map(import_module, wanted)), lambda _modules: None)
        yield wanted
    yield from map(view_class, _PAGES)


def _plotting_in_slices() -> Iterator[object]:
    """On the main thread: PySide reads its table of types without a lock, and crashes if a worker is adding to it."""
    if "pyqtgraph" in sys.modules:
        return
    for module in (QtCore, QtGui, QtWidgets):
        # PySide makes each class when it is first asked for, and pyqtgraph asks for them all.
        yield [getattr(module, name) for name in dir(module)]
    yield list(map(import_module, _USED_BY_PYQTGRAPH))
    yield import_module("hmmgui.gui.widgets.plot_canvas")
