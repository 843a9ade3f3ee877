import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from hmmgui.core import HMM, Categorical
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits import structure, values
from tests.gui.settling import settle

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def panel(window):
    return window.workspace.tables


def centre(view, row, column):
    return view.visualRect(view.model().index(row, column)).center()


def click(view, row, column):
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, centre(view, row, column))


def press(key, modifier=PLAIN):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


def enter(*texts, key=Key.Key_Tab):
    for text in texts:
        for character in text:
            press(character)
        press(key)


def drag(widget, start, *offsets):
    QTest.mousePress(widget, LEFT, PLAIN, start)
    for offset in offsets:
        QTest.mouseMove(widget, start + QPoint(offset, 0))
    QTest.mouseRelease(widget, LEFT, PLAIN, start + QPoint(offsets[-1], 0))


def choose(view, row, column, *path):
    point = centre(view, row, column)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.viewport().mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    menu = popup = QApplication.activePopupWidget()
    for text in path:
        chosen = next(action for action in menu.actions() if action.text().split("\t")[0] == text)
        menu = chosen.menu()
    popup.close()
    chosen.trigger()


def heading_point(header, section):
    return QPoint(header.sectionViewportPosition(section) + header.sectionSize(section) // 2, 8)


def paste(text):
    QGuiApplication.clipboard().setText(text)
    press(Key.Key_V, CONTROL)


@pytest.mark.parametrize("key", [Key.Key_Tab, Key.Key_Return])
def test_a_typed_row_ends_as_typed(window, panel, key):
    click(panel.transitions, 0, 1)
    enter("1/8", key=key)
    assert panel.heading.text.text() == "Happy Valley sums to 0.325."
    assert not window.stage.current
    enter("12.5%", "0,75", ".2", ".3", ".5", key=key)
    grid = window.scenario.transition
    assert [[grid.text(i, j) for j in range(3)] for i in range(2)] == [["1/8", "12.5%", "0.75"], ["0.2", "0.3", "0.5"]]
    assert not window.scenario.review.problems
    assert window.session.undo_stack.count() == 6


def test_typing_from_the_start_column_comes_back_to_it(window, panel):
    click(panel.transitions, 0, 0)
    enter("1", "1", "0", "0", "0")
    assert window.scenario.start.values[:, 0].tolist() == [1, 0, 1 / 3]


def test_a_bad_entry_stays_and_says_why(window, panel):
    click(panel.variables.table(0).view, 0, 0)
    enter("25")
    assert QApplication.focusWidget().text() == "25"
    assert "between 0 and 1" in panel.note.text()
    enter("%")
    assert window.scenario.emission.text(0, 0) == "25%"
    assert panel.note.isHidden()


def test_opening_a_cell_loses_no_digits(window, panel):
    window.session.edit("", lambda now: values.drag_value(now, Cell("emission", 0, 0), 0.123456789))
    index, before = panel.variables.table(0).view.model().index(0, 0), window.scenario
    assert (index.data(), "0.123456789" in index.data(Qt.ItemDataRole.ToolTipRole)) == ("0.1235", True)
    click(panel.variables.table(0).view, 0, 0)
    enter("", "", key=Key.Key_Return)
    assert window.scenario is before


def test_saving_takes_in_the_open_entry(window, panel, tmp_path):
    window.session.path = tmp_path / "trip.json"
    click(panel.variables.table(0).view, 0, 0)
    enter("1/10", key=Key.Key_Shift)
    press(Key.Key_S, CONTROL)
    assert json.loads(window.session.path.read_text())["emission"]["probabilities"][0] == ["1/10", 0.9]


def test_escape_drops_the_entry_and_then_leaves_the_table(window, panel):
    click(panel.variables.table(0).view, 0, 0)
    enter("0.7", key=Key.Key_Escape)
    assert window.session.undo_stack.count() == 0 and panel.variables.table(0).view.hasFocus()
    press(Key.Key_Escape)
    assert window.stage.hasFocus()


def test_the_offers_mend_a_row(window, panel):
    heading = panel.heading
    click(panel.transitions, 0, 1)
    enter("0.6")
    assert (heading.fill.text(), heading.transpose.isVisible()) == ("Fill in 0.25", False)
    QTest.mouseClick(heading.fill, LEFT)
    assert window.scenario.transition.values[0].tolist() == [0.6, 0.25, 0.15]
    window.session.undo_stack.undo()
    QTest.mouseClick(heading.normalise, LEFT)
    assert window.scenario.transition.values[0].tolist() == [0.75, 0.0625, 0.1875]
    assert not heading.normalise.isVisible()


def test_rounding_is_noticed(panel):
    click(panel.transitions, 0, 1)
    enter(".33", ".33", ".33")
    assert "rounding" in panel.note.text() and panel.note.isVisible()


def test_a_paste_by_columns_offers_transpose_first(window, panel):
    click(panel.transitions, 0, 0)
    paste("[0.5 0 0.1; 0.25 1 0.2; 0.25 0 0.7]")
    heading = panel.heading
    QApplication.processEvents()
    assert heading.transpose.isVisible() and heading.transpose.x() < heading.normalise.x()
    QTest.mouseClick(heading.transpose, LEFT)
    assert window.scenario.transition.values[0].tolist() == [0.5, 0.25, 0.25]


def test_copy_gives_decimals_that_paste_back(window, panel):
    click(panel.transitions, 1, 1)
    press(Key.Key_A, CONTROL)
    press(Key.Key_C, CONTROL)
    assert QGuiApplication.clipboard().text().splitlines()[0] == "0.3333333333333333\t0.8\t0.05\t0.15"
    before = window.scenario
    press(Key.Key_Delete)
    assert not window.scenario.transition.values.any()
    press(Key.Key_V, CONTROL)
    assert window.scenario.transition == before.transition
    choose(panel.variables.table(0).view, 0, 0, "Copy table with headings")
    assert QGuiApplication.clipboard().text().startswith("state\tshopping\tno shopping\nHappy Valley\t0.1\t0.9\n")


def test_a_drag_is_one_step_and_spares_locked_cells(window, panel):
    view = panel.transitions
    choose(view, 0, 3, "Lock")
    locked = window.scenario
    drag(view.viewport(), centre(view, 0, 1), 3)
    assert window.scenario is locked
    drag(view.viewport(), centre(view, 0, 1), 60, -20, -40)
    assert window.scenario.transition.values[0].tolist() == [0.6, 0.25, 0.15]
    window.session.undo_stack.undo()
    assert window.scenario is locked


def test_tab_leaves_a_table_and_the_arrows_stay_the_windows(window, panel):
    click(panel.transitions, 2, 3)
    press(Key.Key_Left)
    assert panel.transitions.currentIndex().column() == 3
    press(Key.Key_Tab)
    assert panel.variables.table(0).view.hasFocus()
    enter(*["0.5"] * 6)
    assert (window.scenario.emission.values == 0.5).all() and panel.variables.table(0).add_symbol.hasFocus()


def test_minus_begins_a_mean(window, panel):
    window.session.edit("", lambda now: structure.set_family(now, "gaussian"))
    click(panel.variables.table(0).view, 0, 0)
    enter("-2.5", "4")
    assert window.scenario.emission.values[0].tolist() == [-2.5, 4]


def test_symbols_are_added_renamed_and_moved(window, panel):
    QTest.mouseClick(panel.variables.table(0).add_symbol, LEFT)
    enter('eating, <s>, "a, b"', key=Key.Key_Return)
    assert window.scenario.symbols[2:] == ("eating", "<s>", "a, b")
    window.session.undo_stack.undo()
    QApplication.processEvents()
    header = panel.variables.table(0).view.columns
    QTest.mouseDClick(header.viewport(), LEFT, PLAIN, heading_point(header, 0))
    enter("buy", "buy")
    assert QApplication.focusWidget().text() == "buy"
    enter(" not", key=Key.Key_Return)
    assert window.stage.observations.field.text() == "buy not, buy, buy"
    drag(header.viewport(), heading_point(header, 0), 30, 100, 130)
    assert (window.scenario.symbols, header.logicalIndex(0)) == (("buy not", "buy"), 0)


def test_a_state_is_moved_and_removed_from_its_menu(window, panel):
    choose(panel.transitions, 0, 0, "“Happy Valley”", "Move down")
    choose(panel.variables.table(0).view, 2, 0, "“The Bund”", "Remove state")
    assert window.scenario.states == ("Disneyland", "Happy Valley")
    assert (panel.transitions.model().rowCount(), panel.transitions.model().columnCount()) == (2, 3)


def test_a_preview_is_read_only_and_tells_the_old_value(window, panel):
    before = window.scenario
    window.session.show_preview(values.drag_value(before, Cell("emission", 0, 0), 0.4), before)
    index = panel.variables.table(0).view.model().index(0, 0)
    assert index.data() == "0.4" and "It was 0.1." in index.data(Qt.ItemDataRole.ToolTipRole)
    assert panel.tables()[2].row(0)[1] == 0.4
    click(panel.variables.table(0).view, 0, 0)
    enter("1")
    paste("1 0")
    assert window.scenario is before and not panel.variables.table(0).view.findChildren(QLineEdit)


@pytest.fixture
def wide(window):
    model = HMM([1, 0], np.eye(2), Categorical(np.full((2, 5000), 1 / 5000)))
    window.session.open(Scenario.of(model, symbols=tuple(f"word{index}" for index in range(5000))))
    QApplication.processEvents()


@pytest.mark.usefixtures("wide")
def test_a_cell_pointed_at_is_lit_and_in_view(window, panel):
    view = panel.variables.table(0).view
    window.session.point_at(Cell("emission", 1, 4000))
    box = view.visualRect(view.model().index(1, 4000))
    assert view.viewport().rect().contains(box)
    assert view.viewport().grab().toImage().pixelColor(box.center().x(), box.top() + 1) == QColor("#d55e00")


@pytest.mark.usefixtures("wide")
def test_a_wide_table_is_searched(window, panel):
    view = panel.variables.table(0).view
    QTest.keyClicks(panel.variables.table(0).search, "RD432")
    assert (view.model().columnCount(), view.matrix.column_name(0)) == (11, "word432")
    click(view, 0, 1)
    enter("0")
    assert window.scenario.emission.values[0, 4320] == 0
    window.session.revealed.emit(Cell("emission", 1, 77))
    assert (panel.variables.table(0).search.text(), view.currentIndex().column()) == ("", 77)


def test_rows_tighten_before_a_table_scrolls(window, qtbot):
    panel = window.workspace.tables
    for height in range(640, 690, 3):
        for step in (850, height):
            window.resize(1366, step)
            settle(qtbot, window)
        assert not panel.variables.table(0).view.verticalScrollBar().maximum()


def test_a_name_can_be_typed_after_leaving_a_cells_editor(window, panel, qtbot):
    click(panel.transitions, 0, 1)
    press(Key.Key_F2)
    panel.transitions.rows.rename(0)
    settle(qtbot, window)
    enter("Zoo", key=Key.Key_Return)
    assert window.scenario.states[0] == "Zoo"
