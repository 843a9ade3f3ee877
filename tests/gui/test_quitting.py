"""The process ends cleanly."""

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


def test_quitting_after_a_grid_of_plots_was_shown_does_not_crash(tmp_path):
    own = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", _VISIT_AND_QUIT], env=os.environ | own, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "2") and "Traceback" not in done.stderr
