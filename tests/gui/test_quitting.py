"""The process starts lightly and ends cleanly."""

import os
import subprocess
import sys

_VISIT_AND_QUIT = """
import hmmgui
from PySide6.QtCore import QTimer
from hmmgui.gui.shell.window import MainWindow
from hmmgui.scenario.examples import example

def show(window, show=MainWindow.show):
    def close():
        QTimer.singleShot(20, close) if window.session.jobs.busy() else window.close()

    show(window)
    window.stage.open("data")
    QTimer.singleShot(300, close)

MainWindow.show = show
print(hmmgui.show(example("animal-track").load()).scenario.form.width)
"""


_FAULT_IN_A_HANDLER = """
import hmmgui, numpy
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.shell.window import MainWindow
from hmmgui.gui.widgets import controls

def show(window, show=MainWindow.show):
    show(window)
    key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Up, Qt.KeyboardModifier.NoModifier)
    QCoreApplication.postEvent(window.workspace.graph.canvas, key)

MainWindow.show = show
GraphCanvas.keyPressEvent = lambda *_arguments: numpy.zeros(1)[2]
controls.tell = lambda window, text: (print(text), window.close())
hmmgui.show()
"""


_QUIT_WHILE_COMPILING = """
import hmmgui, sys
from PySide6.QtCore import QTimer
from hmmgui.gui.shell.window import MainWindow

def show(window, show=MainWindow.show):
    def close():
        window.close() if window.warm_up._compiler else QTimer.singleShot(20, close)

    show(window)
    close()

MainWindow.show = show
compiler = hmmgui.show().warm_up._compiler
print(compiler.poll() not in (None, 0), "numba.np.linalg" in sys.modules)
"""


_LAUNCH = """
import hmmgui, os, sys
from hmmgui.gui.shell.window import MainWindow

MainWindow.show = lambda window: (print(*sys.modules, flush=True), os._exit(0))
hmmgui.show()
"""


def ran(script, folder, **environment):
    own = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | own | environment, capture_output=True, text=True, timeout=120)


def test_quitting_after_a_grid_of_plots_was_shown_does_not_crash(tmp_path):
    done = ran(_VISIT_AND_QUIT, tmp_path)
    assert (done.returncode, done.stdout.strip()) == (0, "2") and "Traceback" not in done.stderr


def test_launching_imports_nothing_that_the_first_page_does_without(tmp_path):
    loaded = set(ran(_LAUNCH, tmp_path).stdout.split())
    assert "hmmgui.core" in loaded
    assert not loaded & {"hmmgui.data", "hmmgui.learning", "networkx", "numba", "polars", "pyqtgraph", "scipy"}


def test_another_process_compiles_and_is_ended_with_the_window(tmp_path):
    done = ran(_QUIT_WHILE_COMPILING, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "empty"))
    assert (done.returncode, done.stdout.split()) == (0, ["True", "False"]) and "Traceback" not in done.stderr


def test_a_fault_in_an_event_handler_is_reported_and_does_not_crash(tmp_path):
    done = ran(_FAULT_IN_A_HANDLER, tmp_path)
    assert done.returncode == 0 and "Your work is still here" in done.stdout
