import pytest
from PySide6.QtCore import QPoint, Qt

from hmmgui.figures.plot import Rule
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import set_locked
from hmmgui.scenario.examples import example
from tests.gui.settling import settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def why(window, qtbot):
    window.stage.open("why")
    settle(qtbot, window)
    return window.stage.view


def click_cell(qtbot, view, time, state):
    layout = view.panel.canvas.arrangement()
    qtbot.mouseClick(view.panel.canvas, LEFT, pos=QPoint(round(layout.x(time)), round(layout.y(state))))


def test_a_pin_gives_the_best_path_through_it_and_a_second_click_lets_go(why, qtbot):
    click_cell(qtbot, why, 2, 2)
    assert why.comparison.contrast.rival.tolist() == [2, 1, 2]
    click_cell(qtbot, why, 2, 2)
    assert why.comparison.focus is None


def test_each_of_the_casinos_switches_comes_into_view(open_window, qtbot):
    window = open_window(example("dishonest-casino").path)
    window.stage.open("why")
    view = window.stage.view
    for time in (49, 67, 79, 113, 180, 193, 271, 290):
        assert f"at t = {time}," in window.session.step.title
        assert set(view.comparison.focus) <= set(view.panel.canvas.arrangement().times)
        qtbot.keyClick(window, Qt.Key.Key_Right)


def test_what_if_marks_the_changes_and_a_refusal_leaves_the_choice_open(window, qtbot):
    window.stage.open("sensitivity")
    view = window.stage.view
    qtbot.keyClick(view.state, Qt.Key.Key_Down)
    qtbot.keyClick(view.column, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: window.stage.current, timeout=20_000)
    # The last step stays with a × 0.8, or goes to The Bund with 0.75 (1 − a) × 0.3.
    assert [item.at for item in view.plot.plot.items if isinstance(item, Rule)][-1] == pytest.approx(9 / 41)
    window.session.edit("", lambda scenario: set_locked(scenario, [Cell("transition", 1, 1)], True))
    qtbot.waitUntil(lambda: window.stage.current)
    assert "locked" in view.summary.text() and not view.figures()


def test_long_paths_begin_in_sight(window, qtbot):
    window.session.open(example("dishonest-casino").load())
    window.stage.open("sensitivity")
    settle(qtbot, window)
    model = window.stage.view.findChild(TableView).model()
    starts, paths = (model.index(0, column).data(Qt.ItemDataRole.TextAlignmentRole) for column in (0, 3))
    assert starts & Qt.AlignmentFlag.AlignHCenter and paths & Qt.AlignmentFlag.AlignLeft
