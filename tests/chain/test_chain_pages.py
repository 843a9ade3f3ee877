import numpy as np
import pytest
from PySide6.QtCore import Qt

from hmmgui.core import HMM
from hmmgui.figures.drawing import Text
from hmmgui.figures.palette import DARK
from hmmgui.scenario import Cell
from hmmgui.scenario.edits.values import set_entries
from hmmgui.scenario.examples import example


def opened(open_window, page, what=None):
    window = open_window(what or example("fast-food-chain").path)
    window.stage.open(page)
    return window, window.stage.view


def test_the_fast_food_chain_gives_its_fractions_all_three_ways(open_window, qtbot):
    window, view = opened(open_window, "stationary")
    assert view.run.after(0).tolist() == [1, 0, 0], "its own start is stationary, and would show nothing"
    qtbot.keyClick(window, Qt.Key.Key_End)
    qtbot.waitUntil(lambda: window.stage.current, timeout=60_000)
    _names, walked, iterated, solved, fractions = zip(*view.tables()[0], strict=True)
    exact = [25 / 71, 15 / 71, 31 / 71]
    assert walked == pytest.approx(exact, abs=0.002)
    assert iterated == pytest.approx(exact) and solved == pytest.approx(exact)
    assert fractions == ("25/71", "15/71", "31/71")
    (figure,) = view.figures().values()
    assert "25/71 = 0.3521" in [shape.content for shape in figure(DARK).shapes if isinstance(shape, Text)]


def test_one_click_makes_a_hidden_chains_eigenvector_the_start_as_fractions(window, qtbot):
    window.stage.open("stationary")
    before = window.scenario
    qtbot.mouseClick(window.stage.view.adopt, Qt.MouseButton.LeftButton)
    assert [window.scenario.start.text(state, 0) for state in range(3)] == ["1/3", "17/48", "5/16"]
    window.session.undo_stack.undo()
    assert window.scenario == before


def test_n_step_transitions_follow_the_number(open_window, qtbot):
    _window, view = opened(open_window, "structure")
    assert view.powers.table.row(0)[1:] == pytest.approx([0.32, 0.12, 0.56])
    view.steps.selectAll()
    qtbot.keyClicks(view.steps, "100")
    assert view.powers.table.row(1)[1:] == pytest.approx([25 / 71, 15 / 71, 31 / 71])
    assert "irreducible" in view.summary.text() and len(view.tables()) == 3


@pytest.mark.parametrize("page", ["stationary", "structure"])
def test_many_states_are_worked_out_off_the_main_thread(open_window, qtbot, page):
    ring = np.roll(np.eye(200), 1, axis=1)
    window, view = opened(open_window, page, HMM(np.eye(200)[0], (ring + np.eye(200)) / 2))
    assert view.waiting
    qtbot.waitUntil(lambda: window.stage.current, timeout=30_000)
    assert pytest.approx(1 / 200) in view.tables()[0].row(199)


def test_another_walk_is_another_and_the_eigenvector_stays(open_window, qtbot):
    _window, view = opened(open_window, "stationary")
    run, states = view.run, view.walk.states.tolist()
    qtbot.mouseClick(view.again, Qt.MouseButton.LeftButton)
    assert view.run is run and view.walk.states.tolist() != states


@pytest.mark.parametrize("chosen", [False, True])
def test_begin_from_leaves_a_state_that_has_become_absorbing(open_window, chosen):
    window, view = opened(open_window, "stationary")
    if chosen:
        view.origin.activated.emit(1)
    assert view.origin.currentText() == "burger"
    row = {Cell("transition", 0, target): value for target, value in enumerate([1, 0, 0])}
    window.session.edit("", lambda scenario: set_entries(scenario, row))
    assert view.origin.currentText() == "the start distribution" and view.run.after(0)[0] < 1
    view.origin.setCurrentIndex(1)
    view.origin.activated.emit(1)
    assert view.run.after(0).tolist() == [1, 0, 0], "it can still be chosen on purpose"
