"""The window keeps its size between runs, and its pages keep theirs under a long message."""

from PySide6.QtWidgets import QApplication

from hmmgui.gui.shell.window import MainWindow


def test_the_window_opens_as_it_was_left(window):
    window.resize(window.minimumSizeHint().width(), 610)
    window.shut_down()
    again = MainWindow()
    try:
        assert (again.height(), again.isMaximized()) == (610, False)
    finally:
        again.shut_down()
        again.deleteLater()


def test_the_counts_give_way_to_a_long_message(window):
    window.resize(960, 600)
    QApplication.processEvents()
    status, height = window.workspace.status, window.stage.height()
    window.session.notify("Rows: 4. Columns: 171. Match columns: 147. States: 442. Alphabet: ACGT.")
    QApplication.processEvents()
    assert window.stage.height() == height
    window.session.notify("Saved.")
    assert status.counts.isVisible()


def test_they_do_so_too_when_the_score_comes_after_the_message(window, qtbot, monkeypatch):
    window.resize(960, 600)
    QApplication.processEvents()
    monkeypatch.setattr("hmmgui.core.is_small", lambda *_sizes: False)
    window.session.revised.emit()
    window.session.notify("Rows: 4. Columns: 171. Match columns: 147. States: 442. Alphabet: ACGT.")
    assert window.workspace.status.counts.isVisible()
    qtbot.waitUntil(window.workspace.status.counts.isHidden)
