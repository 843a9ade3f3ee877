import math

import pytest
from PySide6.QtCore import QPoint, Qt

from hmmgui.figures.drawing import Text
from hmmgui.figures.palette import DARK
from hmmgui.figures.plot import Rule
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import drag_value, set_locked
from hmmgui.scenario.examples import example

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def why(window, qtbot):
    window.stage.open("why")
    qtbot.wait(1)
    return window.stage.view


def click_cell(qtbot, view, time, state):
    layout = view.panel.canvas.arrangement()
    qtbot.mouseClick(view.panel.canvas, LEFT, pos=QPoint(round(layout.x(time)), round(layout.y(state))))


def test_clicks_draw_a_path_that_outlives_an_edit(window, why, qtbot):
    for time in range(3):
        click_cell(qtbot, why, time, 0)
    assert why.choices["own"].isChecked() and why.comparison.contrast.rival.tolist() == [0, 0, 0]
    assert "0.00192 / 0.03584" in window.stage.explanation.toPlainText().replace("\xa0", " ")
    assert "0.8 × 0.1" in [
        shape.content for shape in why.figures()["Two paths"](DARK).shapes if isinstance(shape, Text)
    ]
    window.session.edit("", lambda scenario: drag_value(scenario, Cell("emission", 0, 0), 0.6))
    assert why.comparison.contrast.log_probability == pytest.approx(math.log(0.4 / 3 * 0.48**2))


def test_a_pin_gives_the_best_path_through_it_and_a_second_click_lets_go(why, qtbot):
    qtbot.mouseClick(why.choices["pins"], LEFT)
    click_cell(qtbot, why, 2, 2)
    assert why.comparison.contrast.rival.tolist() == [2, 1, 2]
    click_cell(qtbot, why, 2, 2)
    assert why.comparison.focus is None


def test_the_arrow_key_goes_down_the_ranking(window, why, qtbot):
    qtbot.mouseClick(why.choices["ranked"], LEFT)
    qtbot.keyClick(window, Qt.Key.Key_Right)
    assert window.session.step.title == "Rank 3: The Bund → The Bund → Disneyland"
    assert why.tables()[0].row(2)[1] == pytest.approx(0.0112)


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
