import json
import math

import pytest
from PySide6.QtCore import QPoint, Qt

from hmmgui.gui.shell.lesson import LessonBar
from hmmgui.gui.shell.numbers_menu import NumbersButton
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from tests.gui.settling import settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(window, qtbot):
    window.stage.open("paths")
    settle(qtbot, window)
    return window.stage.view


def click_cell(qtbot, view, time, state):
    layout = view.panel.canvas.arrangement()
    qtbot.mouseClick(view.panel.canvas, LEFT, pos=QPoint(round(layout.x(time)), round(layout.y(state))))


def test_clicks_name_a_path_that_outlives_an_edit(window, view, qtbot):
    for time, state in [(0, 1), (0, 0)]:
        click_cell(qtbot, view, time, state)
    assert view.path_bar.field.text() == "Happy Valley, Happy Valley, Happy Valley"
    assert window.session.step.title == "The path, given the observations"
    qtbot.keyClick(window, Qt.Key.Key_Right)
    assert "0.00192 / 0.03584" in window.stage.explanation.toPlainText().replace("\xa0", " ")
    window.session.edit("", lambda scenario: drag_value(scenario, Cell("emission", 0, 0), 0.6))
    assert view.path_list.table.row(2)[1] == pytest.approx(0.4 / 3 * 0.48**2)
    qtbot.mouseClick(view.path_bar.clear, LEFT)
    assert window.session.step.title.startswith("Path 1 of 27")


def test_a_typed_path_can_label_the_sequence_and_a_bad_one_leaves_no_result(window, view, qtbot):
    qtbot.keyClicks(view.path_bar.field, "The Bund, Disneyland, The Bund")
    qtbot.mouseClick(view.path_bar.keep, LEFT)
    assert window.session.series.states.tolist() == [2, 1, 2] and view.path_bar.keep.isHidden()
    qtbot.keyClicks(view.path_bar.field, ", taco")
    assert "“taco”" in view.problem.text() and window.session.step is None and not view.tables()


def test_the_arrow_key_goes_down_the_ranking(window, view, qtbot):
    qtbot.keyClick(view.path_bar.listed, Qt.Key.Key_Down)
    for _step in range(2):
        qtbot.keyClick(window, Qt.Key.Key_Right)
    assert window.session.step.title == "Rank 3: The Bund → The Bund → Disneyland"
    assert view.path_list.table.row(2)[1] == pytest.approx(0.0112)


def test_a_format_1_stop_on_the_chains_path_opens_here(window):
    tree = {
        "format": 1,
        "states": ["a", "b"],
        "start": [1, 0],
        "transition": [[0.9, 0.1], [0.5, 0.5]],
        "sequences": [{"observations": ["a", "a", "b", "a"]}],
        "lesson": [{"view": "chain-path", "step": 3}, {"view": "chain-path", "edit": {"sequences": []}}],
    }
    window.session.open(from_json(json.dumps(tree)))
    window.findChild(LessonBar).go(0)
    assert window.stage.page.key == "paths" and window.stage.view.path_bar.field.text() == "a, a, b, a"
    assert window.session.step.answer.log == pytest.approx(math.log(0.09))
    window.findChild(LessonBar).go(1)
    assert window.session.step.title == "The path begins at a"


def test_a_stop_keeps_its_path(window, view, qtbot, monkeypatch):
    monkeypatch.setattr("hmmgui.gui.shell.lesson.reworded", lambda _parent, _caption, stop: stop)
    qtbot.keyClicks(view.path_bar.field, "The Bund")
    window.findChild(LessonBar).add_stop()
    qtbot.mouseClick(view.path_bar.clear, LEFT)
    window.findChild(LessonBar).turn(0)
    assert window.session.step.title == "The path begins at The Bund"


def test_true_states_are_counted_into_a_model(window, view, qtbot):
    qtbot.keyClicks(view.path_bar.field, "The Bund, The Bund, Disneyland")
    qtbot.mouseClick(view.path_bar.keep, LEFT)
    window.stage.open("baum-welch")
    qtbot.mouseClick(view.controls.labelled, LEFT, pos=QPoint(8, view.controls.labelled.height() // 2))
    qtbot.waitUntil(lambda: window.stage.current)
    qtbot.mouseClick(view.controls.keep, LEFT)
    assert window.scenario.model.transition[2].tolist() == [0, 0.5, 0.5]


def test_particles_follow_typed_random_numbers(window, view, qtbot):
    window.stage.open("filtering")
    qtbot.keyClick(view.particle_bar.method, Qt.Key.Key_Down)
    qtbot.keyClicks(view.particle_bar.initial, "Happy Valley, The Bund")
    qtbot.keyClicks(view.particle_bar.randoms, "0.5 0.6")
    qtbot.waitUntil(lambda: window.stage.current)
    qtbot.mouseClick(window.stage.transport.last, LEFT)
    assert window.session.step.title == "The random numbers have run out"
    assert [row[3] for row in view.tables()[0]] == [row[6] for row in view.tables()[0]] == ["Happy Valley", "The Bund"]


def test_a_scenario_remembers_its_notation_and_the_reader_keeps_theirs(window):
    session, plain = window.session, window.scenario
    window.stage.open("forward")
    menu = window.findChild(NumbersButton).menu()
    menu.aboutToShow.emit()
    books = next(each.menu() for each in menu.actions() if each.text() == "Notation")
    next(each for each in books.actions() if "Manning" in each.text()).trigger()
    assert window.stage.view.player.count == 13
    saved = to_json(session.document)
    session.configure(book="durbin")
    session.open(from_json(saved))
    assert session.settings.notation.book == "manning" and window.stage.view.player.count == 13
    session.open(plain)
    assert session.settings.notation.book == "durbin" and window.stage.view.player.count == 10
