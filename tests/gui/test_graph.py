"""Modelling on the graph, with real mouse and key events."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QInputMethodEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

import hmmgui
from hmmgui.figures.drawing import Box, Curve, Text
from hmmgui.figures.graph.marks import Arrow, End, State, Symbol, WrongSum
from hmmgui.gui.panels.graph.panel import GraphPanel
from hmmgui.gui.panels.observations.bar import ObservationBar
from hmmgui.gui.panels.tables.panel import TablesPanel
from hmmgui.scenario import Cell, templates
from hmmgui.scenario.edits import structure, values
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.step import Step

Key, Modifier, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
STAY = Cell("transition", 0, 0)


class Hand:
    """Does what a person would, and counts it: a click, a drag, a key, or one entry typed with its Enter."""

    def __init__(self, window):
        self.window, self.session, self.panel = window, window.session, window.findChild(GraphPanel)
        self.canvas = self.panel.canvas
        self.actions = 0

    def shape(self, target, kind=Box | Text):
        return next((s for s in self.canvas.drawing.shapes if isinstance(s, kind) and s.target == target), None)

    def at(self, target):
        if isinstance(target, QPoint):
            return target
        shape = self.shape(target)
        box = shape.bounds if isinstance(shape, Text) else shape
        return QPoint(round(box.left + box.width / 2), round(box.top + box.height / 2))

    def rim(self, state):
        return self.at(State(state)) + QPoint(0, round(self.shape(State(state)).radius) + 2)

    def click(self, target, modifier=Modifier.NoModifier):
        self.actions += 1
        QTest.mouseClick(self.canvas, LEFT, modifier, self.at(target))

    def double_click(self, target):
        point = self.at(target)
        self.click(point)
        QTest.mouseDClick(self.canvas, LEFT, pos=point)

    def drag(self, *targets, release=True):
        self.actions += 1
        points = [self.at(target) for target in targets]
        QTest.mousePress(self.canvas, LEFT, pos=points[0])
        for start, end in pairwise(points):
            for share in (0.3, 0.6, 1):
                QTest.mouseMove(self.canvas, start + (end - start) * share)
        if release:
            QTest.mouseRelease(self.canvas, LEFT, pos=points[-1])

    def wheel(self, target, notches):
        point = QPointF(self.at(target))
        for _notch in range(abs(notches)):
            turn = QPoint(0, 120 if notches > 0 else -120)
            rest = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(self.canvas, QWheelEvent(point, point, QPoint(), turn, *rest))

    def press(self, *keys, modifier=Modifier.NoModifier):
        for key in keys:
            self.actions += 1
            QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def type(self, text, last=Key.Key_Return):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        self.press(last)

    def push(self, widget, point=None):
        self.actions += 1
        QApplication.processEvents()
        QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())

    def choose(self, target, text):
        point = self.at(target)
        QApplication.sendEvent(self.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
        menu = QApplication.activePopupWidget()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry(menu, text)).center())

    def row(self, index):
        return self.window.scenario.transition.values[index].tolist()


def entry(menu, text):
    return next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))


def answer(text, said):
    def click():
        box = QApplication.activeModalWidget()
        said.append(box.text())
        next(button for button in box.findChildren(QPushButton) if button.text() == text).click()

    QTimer.singleShot(0, click)


@pytest.fixture
def hand(window):
    return Hand(window)


def test_weather_and_mood_is_built_from_an_empty_window(hand):
    window = hand.window
    hand.press(Key.Key_N, modifier=Modifier.ControlModifier)
    assert any("Double-click" in shape.content for shape in hand.canvas.drawing.shapes if isinstance(shape, Text))
    for name, point in [("rainy", QPoint(90, 90)), ("cloudy", QPoint(290, 90)), ("sunny", QPoint(190, 230))]:
        hand.double_click(point)
        hand.type(name)
        assert hand.at(State(len(window.scenario.states) - 1)) == point
    for source, target, text in [(0, 1, ".3"), (0, 2, ".2"), (1, 0, ".4"), (1, 2, ".4"), (2, 1, ".3")]:
        hand.drag(State(source), State(target))
        hand.type(text)
    assert window.scenario.transition.values.tolist() == [[0.5, 0.3, 0.2], [0.4, 0.2, 0.4], [0, 0.3, 0.7]]

    tables = window.findChild(TablesPanel)
    QApplication.processEvents()
    starts = tables.transitions
    hand.push(starts.viewport(), starts.visualRect(starts.model().index(0, 0)).center())
    for text in ("12/55", "15/55", "28/55"):
        hand.type(text, Key.Key_Down)
    hand.push(tables.variables.table(0).add_symbol)
    hand.type("sad, happy")
    for text in (".9", ".1", ".6", ".4", ".2", ".8"):
        hand.type(text, Key.Key_Tab)
    hand.push(window.findChild(ObservationBar).field)
    hand.type("happy happy sad")

    scenario = window.scenario
    best = hmmgui.viterbi(scenario.model, scenario.sequences[0].observations)
    assert [scenario.states[state] for state in best.path] == ["sunny", "sunny", "cloudy"]
    assert np.exp(best.log_probability) == pytest.approx(0.04105309090909)
    assert hand.actions == 31


def test_a_chain_is_built_by_keys_alone(hand):
    hand.press(Key.Key_N, modifier=Modifier.ControlModifier)
    for name in ("on", "off"):
        hand.press(Key.Key_N)
        hand.type(name)
    hand.press(Key.Key_A, Key.Key_Return)
    hand.type("1/3")
    hand.press(Key.Key_Up, Key.Key_A, Key.Key_Return, Key.Key_Return)
    assert (hand.window.scenario.states, hand.row(0), hand.row(1)) == (("on", "off"), [0.5, 0.5], [1 / 3, 2 / 3])
    assert hand.session.undo_stack.count() == 4
    hand.press(Key.Key_Up, Key.Key_Up, modifier=Modifier.ControlModifier)
    assert (hand.row(0), hand.session.undo_stack.count()) == ([0.48, 0.52], 5)
    hand.press(Key.Key_Down, Key.Key_T, Key.Key_Delete)
    assert hand.row(1) == [0, 1]
    hand.press(Key.Key_Down, Key.Key_F2)
    hand.type("lit")
    before = hand.at(State(0))
    hand.press(Key.Key_Down, Key.Key_Down, modifier=Modifier.ControlModifier)
    assert hand.at(State(0)) == before + QPoint(0, 20)
    hand.press(Key.Key_Down, Key.Key_Delete)
    assert hand.window.scenario.states == ("lit",)


def test_a_name_comes_through_an_input_method_and_a_taken_one_stays_to_be_corrected(hand):
    hand.double_click(State(2))
    hand.type("Disneyland")
    editor = QApplication.focusWidget()
    assert (editor.text(), hand.window.scenario.states[2]) == ("Disneyland", "The Bund")
    editor.selectAll()
    composed = QInputMethodEvent()
    composed.setCommitString("外滩")
    QApplication.sendEvent(editor, composed)
    hand.type(" - 1")
    assert hand.window.scenario.states[2] == "外滩 - 1"


def test_moving_a_state_is_one_step_that_moves_no_other_and_recomputes_nothing(hand):
    places, revision = [hand.at(State(state)) for state in range(3)], hand.session.revision
    hand.drag(State(0), places[0] + QPoint(110, 10))
    for state, goal in enumerate([places[0] + QPoint(110, 10), *places[1:]]):
        assert (hand.at(State(state)) - goal).manhattanLength() <= 2
    assert (hand.session.undo_stack.count(), hand.session.revision) == (1, revision)
    assert set(hand.window.scenario.positions) == set(hand.window.scenario.states)


def test_escape_gives_up_a_drag(hand):
    home = hand.at(State(0))
    hand.drag(State(0), home + QPoint(110, 0), release=False)
    assert hand.at(State(0)) != home
    hand.press(Key.Key_Escape)
    QTest.mouseRelease(hand.canvas, LEFT, pos=home + QPoint(110, 0))
    assert (hand.at(State(0)), hand.session.undo_stack.count()) == (home, 0)


@pytest.mark.parametrize("by_rim", [True, False])
def test_dragging_out_and_back_draws_a_loop(hand, by_rim):
    hand.click(STAY)
    hand.press(Key.Key_Escape, Key.Key_Delete)
    assert hand.row(0) == [0, 0.25, 0.75]
    hand.drag(hand.rim(0) if by_rim else State(0), hand.at(State(0)) + QPoint(120, 0), State(0))
    hand.press(Key.Key_Return)
    assert hand.row(0)[0] == 0.33
    assert not hand.window.scenario.review.problems
    assert not hand.window.scenario.positions


def test_a_typed_value_stands_and_its_row_offers_to_be_scaled(hand):
    hand.click(STAY)
    hand.type("30%")
    assert hand.row(0) == [0.3, 0.05, 0.15]
    assert hand.shape(WrongSum("transition", 0), Text).content == "sum 0.5"
    hand.click(WrongSum("transition", 0))
    assert hand.row(0) == [0.6, 0.1, 0.3]


def test_dragging_a_label_is_live_and_one_step_and_the_label_stays_put(hand):
    start = hand.at(STAY)
    hand.drag(start, start + QPoint(100, 0), start - QPoint(50, 0), release=False)
    assert hand.row(0) == [0.6, 0.1, 0.3]
    assert hand.at(STAY) == start
    QTest.mouseRelease(hand.canvas, LEFT, pos=start - QPoint(50, 0))
    assert hand.session.undo_stack.count() == 1


def test_a_run_of_wheel_notches_is_one_step_even_through_zero(hand):
    point = hand.at(Cell("transition", 0, 1))
    hand.wheel(point, -8)
    assert hand.row(0)[1] == 0
    hand.wheel(point, 1)
    assert (hand.row(0)[1], hand.session.undo_stack.count()) == (0.01, 1)
    hand.session.undo_stack.undo()
    assert hand.row(0) == [0.8, 0.05, 0.15]


def test_the_wheel_elsewhere_zooms_and_fit_returns(hand):
    before = [hand.at(State(state)) for state in range(3)]
    hand.wheel(State(1), 2)
    assert (hand.at(State(1)) - before[1]).manhattanLength() <= 2
    assert hand.at(State(2)).x() > before[2].x() + 50
    hand.push(hand.panel.fit_button)
    assert ([hand.at(State(state)) for state in range(3)], hand.session.undo_stack.count()) == (before, 0)


def test_several_states_are_selected_and_removed_together(hand):
    hand.drag(QPoint(3, hand.at(State(1)).y() - 60), QPoint(hand.canvas.width() - 3, hand.canvas.height() - 3))
    hand.click(State(0), Modifier.ShiftModifier)
    hand.click(State(1), Modifier.ShiftModifier)
    hand.press(Key.Key_Delete)
    assert (hand.window.scenario.states, hand.session.undo_stack.count()) == (("Disneyland",), 1)


def test_removing_a_symbol_in_use_says_so_first(hand):
    entry(hand.panel.mode_button.menu(), "States and emissions").trigger()
    said = []
    for reply, symbols in [("Cancel", ("shopping", "no shopping")), ("Remove", ("no shopping",))]:
        answer(reply, said)
        hand.choose(Symbol(0), "Remove symbol")
        assert hand.window.scenario.symbols == symbols
    assert "“shopping” is used in “Three days”" in said[0]


def test_the_model_menu_changes_the_family_after_saying_what_is_lost(hand, qtbot):
    said = []
    answer("Change", said)
    menus = {menu.title(): menu for menu in hand.window.menuBar().findChildren(QMenu)}
    model, emissions = menus["&Model"], menus["Emissions"]
    emissions.aboutToShow.emit()
    entry(emissions, "Gaussian").trigger()
    assert "“Three days”" in said[0]
    hand.window.activateWindow()
    qtbot.waitUntil(hand.window.isActiveWindow)
    entry(model, "End State").trigger()
    hand.session.configure(graph="emissions")
    hand.click(Cell("emission", 1, 0))
    hand.type("-2.5")
    assert hand.window.scenario.model.emission.table[1].tolist() == [-2.5, 1]
    hand.choose(End(), "Remove the end state")
    assert hand.window.scenario.end is None


def test_a_layout_is_saved_and_can_be_undone(hand):
    before = hand.at(State(0))
    entry(hand.panel.layout_button.menu(), "Left to right").trigger()
    assert len({hand.at(State(state)).y() for state in range(3)}) == 1
    assert len(hand.window.scenario.positions) == 3
    hand.session.undo_stack.undo()
    assert hand.at(State(0)) == before


def test_a_step_recolours_without_moving_anything(hand):
    geometry, place = hand.canvas.picture.geometry, hand.at(STAY)
    hand.session.explain(Step("", highlight=Highlight(frozenset({STAY}))))
    assert hand.shape(Arrow(STAY), Curve).stroke == hand.session.palette.accent
    assert (hand.canvas.picture.geometry, hand.at(STAY)) == (geometry, place)


def test_a_preview_shows_what_changed_and_cannot_be_edited(hand):
    trip = hand.window.scenario
    hand.session.show_preview(values.drag_value(trip, STAY, 0.6), trip)
    assert [hand.shape(Cell("transition", row, 0)).content for row in range(2)] == ["0.6▼", "0.1"]
    hand.wheel(STAY, 3)
    hand.drag(State(0), State(1))
    hand.double_click(QPoint(20, 20))
    hand.click(State(0))
    hand.press(Key.Key_Delete)
    assert hand.window.scenario is trip
    hand.session.show_preview(structure.add_state(trip), trip)
    assert hand.shape(State(3))
    hand.wheel(Cell("transition", 3, 3), 3)  # A cell that the document does not have.
    assert hand.window.scenario is trip


@pytest.mark.parametrize("n", [20, 100])
def test_in_a_large_model_faint_arrows_give_way_and_a_selected_states_stand_out(hand, qtbot, n):
    hand.session.open(templates.random(n, seed=1))
    assert len([shape for shape in hand.canvas.drawing.shapes if isinstance(shape, Curve)]) <= 4 * n
    qtbot.waitUntil(lambda: not hand.session.jobs.busy("graph places"))
    hand.click(State(5))
    likeliest = Cell("transition", 5, int(np.argmax(hand.row(5))))
    assert hand.shape(Arrow(likeliest), Curve).stroke == hand.session.palette.state(5)
    assert hand.session.palette.faint in {
        shape.stroke for shape in hand.canvas.drawing.shapes if isinstance(shape, Curve)
    }


def test_the_figure_is_the_graph_as_it_is_shown(hand):
    hand.session.configure(graph="emissions")
    figure = hand.panel.figures()["State graph"](hand.session.palette)
    assert Symbol(1) in [shape.target for shape in figure.shapes]
    assert hand.canvas.accessibleName() == "State graph"


def test_keys_choose_among_the_states_of_a_smaller_preview(hand):
    hand.session.show_preview(templates.fully_connected(1, 2))
    canvas = hand.panel.canvas
    for key, modifier in ((Qt.Key.Key_Up, Modifier.NoModifier), (Qt.Key.Key_A, Modifier.ControlModifier)):
        QTest.keyClick(canvas, key, modifier)
        assert set(canvas.picture.selected) == {0}
