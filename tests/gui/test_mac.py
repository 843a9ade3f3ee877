"""What a Mac sends and shows, imitated with Qt's own events."""

import gc
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMenu

from hmmgui.figures.drawing import Text
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.widgets.trellis.canvas import TrellisCanvas
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Cell


@pytest.fixture
def mac_window(open_window, monkeypatch):
    for module in ("shell.actions", "widgets.key_names"):
        monkeypatch.setattr(f"hmmgui.gui.{module}.sys", type("sys", (), {"platform": "darwin"}))
    return open_window()


def item(window, text):
    return next(a for menu in window.menuBar().findChildren(QMenu) for a in menu.actions() if a.text() == text)


def label_centre(canvas):
    box = next(s for s in canvas.drawing.shapes if isinstance(s, Text) and s.target == Cell("transition", 0, 1)).bounds
    return QPointF(box.left + box.width / 2, box.top + box.height / 2)


def distance(canvas):
    centres = canvas.picture.geometry.centres
    return abs(centres[0] - centres[1])


def pinch(canvas, value, times):
    at, device = QPointF(canvas.rect().center()), QPointingDevice.primaryPointingDevice()
    for _time in range(times):
        event = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, value, QPointF())
        QApplication.sendEvent(canvas, event)


@pytest.mark.parametrize(("phase", "turn"), [(Qt.ScrollPhase.ScrollUpdate, 120), (Qt.ScrollPhase.NoScrollPhase, 50)])
def test_a_trackpad_over_a_label_zooms_and_changes_nothing(window, phase, turn):
    canvas, before = window.findChild(GraphCanvas), window.scenario
    at, apart = label_centre(canvas), distance(canvas)
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, phase, False
    for _time in range(4):
        QApplication.sendEvent(canvas, QWheelEvent(at, at, QPoint(), QPoint(0, turn), *rest))
    assert window.scenario is before
    assert distance(canvas) > apart


def test_a_pinch_zooms_the_graph(window):
    canvas = window.findChild(GraphCanvas)
    apart = distance(canvas)
    pinch(canvas, 0.05, 4)
    assert distance(canvas) == pytest.approx(apart * 1.05**4, rel=0.02)


def test_small_pinches_add_up_to_zoom_the_trellis(qtbot, open_window):
    window = open_window(SCENARIOS / "dishonest-casino.json")
    canvas = window.stage.view.findChild(TrellisCanvas)
    qtbot.waitUntil(lambda: canvas.arrangement() is not None)
    before = len(canvas.arrangement().times)
    pinch(canvas, -0.05, 20)
    assert len(canvas.arrangement().times) > before


def test_the_help_names_the_command_key(mac_window):
    item(mac_window, "Keys and Gestures").trigger()
    dialog = mac_window.findChild(QDialog)
    texts = [each.text() for each in dialog.findChildren(QLabel)]
    dialog.accept()
    assert "⌘C   ⌘V" in texts
    assert not [text for text in texts if "Ctrl" in text]


def test_the_list_of_keys_leaves_the_menus_whole(window):
    menus = len(window.menuBar().findChildren(QMenu))
    item(window, "Keys and Gestures").trigger()
    dialog = window.findChild(QDialog)
    assert "File → New → Blank" in [each.text() for each in dialog.findChildren(QLabel)]
    dialog.accept()
    gc.collect()
    assert len(window.menuBar().findChildren(QMenu)) == menus


def test_the_edit_menu_works_on_the_field_in_focus(mac_window):
    field = mac_window.stage.observations.field
    field.setFocus()
    text = field.text()
    item(mac_window, "Select All").trigger()
    item(mac_window, "Cut").trigger()
    assert (field.text(), QGuiApplication.clipboard().text()) == ("", text)
    item(mac_window, "Paste").trigger()
    assert field.text() == text != ""


def test_paste_with_no_field_in_focus_takes_data(qtbot, mac_window, monkeypatch):
    taken = []
    monkeypatch.setattr(mac_window.documents, "take", lambda content: taken.append(content.text()))
    QGuiApplication.clipboard().setText("a b a")
    qtbot.keyClick(mac_window.stage, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert taken == ["a b a"]


def test_the_description_can_be_hidden_without_the_menu_bars_corner(window):
    shown = window.stage.description.isVisible()
    item(window, "Hide or Show the Description").trigger()
    assert window.stage.description.isVisible() != shown


def test_files_from_the_finder_are_passed_on_but_not_the_command_lines(tmp_path):
    script = (
        "import sys; from PySide6.QtGui import QFileOpenEvent; from hmmgui.gui.shell.mac import MacApplication\n"
        "app = MacApplication(['hmmgui']); app.file_opened.connect(lambda path: print(path.name))\n"
        "for name in ('given.json', 'dropped.json'): app.sendEvent(app, QFileOpenEvent(name))"
    )
    done = subprocess.run([sys.executable, "-c", script, "given.json"], capture_output=True, text=True)
    assert done.stdout.split() == ["dropped.json"], done.stderr
