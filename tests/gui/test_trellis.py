from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtWidgets import QApplication

from hmmgui import core
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.shell.numbers_menu import NumbersButton
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Cell, Scenario, Series, Variable
from hmmgui.scenario.file.reading import load
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.step import Step

LEFT = Qt.MouseButton.LeftButton


def open_page(window, key, step=None):
    window.stage.open(key)
    if step is not None:
        window.stage.view.player.go(step)
    QApplication.processEvents()
    return window.stage.view


def explanation(window):
    return " ".join(window.stage.explanation.toPlainText().split())


def centre(canvas, time, state):
    layout = canvas.arrangement()
    return QPoint(round(layout.x(time)), round(layout.y(state)))


def number(window, text):
    panel = window.stage.explanation
    points = (QPoint(x, y) for y in range(0, panel.height(), 6) for x in range(0, panel.width(), 8))
    return next(point for point in points if (found := panel.number_at(point)) and found.text == text)


def wheel(canvas, notches, modifiers=Qt.KeyboardModifier.NoModifier):
    at, no_button, phase = QPointF(canvas.rect().center()), Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        canvas, QWheelEvent(at, at, QPoint(), QPoint(0, 120 * notches), no_button, modifiers, phase, False)
    )


def choose(window, text):
    menu = window.findChild(NumbersButton).menu()
    menu.aboutToShow.emit()
    actions = [each for action in menu.actions() for each in (action.menu().actions() if action.menu() else [action])]
    next(action for action in actions if action.text().startswith(text)).trigger()


def with_rolls(scenario, count):
    return replace(scenario, sequences=(Series(np.random.default_rng(0).integers(2, size=count)),))


def test_keys_step_through_viterbi_and_its_backtracking(qtbot, window):
    open_page(window, "viterbi")
    for _press in range(7):
        qtbot.keyClick(window, Qt.Key.Key_Right)
    assert "ψ3(Disneyland) = Disneyland" in explanation(window)
    assert Cell("transition", 1, 1) in window.session.highlight.parameters
    qtbot.keyClick(window, Qt.Key.Key_End)
    assert "The Bund → Disneyland → Disneyland" in explanation(window)
    window.session.configure(stride="phase")
    qtbot.keyClick(window, Qt.Key.Key_Left)
    assert window.session.step.phase == "termination"


def test_a_click_on_a_cell_goes_to_it(qtbot, window):
    view = open_page(window, "backward")
    assert view.panel.canvas.accessibleName() == "Trellis"
    qtbot.mouseClick(view.panel.canvas, LEFT, pos=centre(view.panel.canvas, 0, 2))
    assert "What follows The Bund at t = 1" in explanation(window)


def test_numbers_light_their_sources_and_lead_there(qtbot, window):
    view, panel = open_page(window, "viterbi", 7), window.stage.explanation.viewport()
    qtbot.mouseMove(panel, number(window, "0.05"))
    assert window.session.pointed_cell == Cell("transition", 0, 1)
    with qtbot.waitSignal(window.session.revealed) as revealed:
        qtbot.mouseClick(panel, LEFT, pos=number(window, "0.05"))
    assert revealed.args == [Cell("transition", 0, 1)]
    qtbot.mouseMove(panel, number(window, "0.07467"))
    assert view.panel.canvas.scene.pointed == Place(1, 1, "delta")
    assert "0.0746666666667" in window.stage.explanation.number_at(number(window, "0.07467")).tip
    qtbot.mouseClick(panel, LEFT, pos=number(window, "0.07467"))
    assert view.player.index == 4


def test_a_number_from_another_algorithm_opens_its_page(qtbot, window):
    open_page(window, "posterior", 4)
    qtbot.mouseClick(window.stage.explanation.viewport(), LEFT, pos=number(window, "0.58"))
    assert window.stage.page.key == "backward"
    assert window.session.step.answer.text == "0.58"


def test_each_page_keeps_its_step_through_edits_until_another_document_opens(window):
    session, view = window.session, open_page(window, "forward", 9)
    open_page(window, "viterbi", 4)
    assert open_page(window, "forward").player.index == 9
    session.edit("", lambda old: replace(old, start=old.start.with_entries({(0, 0): 1, (1, 0): 0, (2, 0): 0})))
    assert view.player.index == 9
    assert "0.09944" not in explanation(window)
    session.undo_stack.undo()
    assert "0.09944" in explanation(window)
    session.open(session.scenario)
    assert view.player.index == open_page(window, "viterbi").player.index == 0


def test_the_numbers_menu(window):
    view = open_page(window, "forward", 9)
    choose(window, "Natural")
    choose(window, "Durbin")
    choose(window, "6 significant")
    choose(window, "Count time from 0")
    assert "ln P(x)" in explanation(window)
    assert "fk(2)" in explanation(window)
    assert "−2.30818" in explanation(window)
    choose(window, "Start before")
    assert view.player.count == 13
    window.session.undo_stack.undo()
    assert view.player.count == 10


def test_the_trellis_is_a_table_to_copy(qtbot, window):
    view = open_page(window, "viterbi")
    qtbot.mouseClick(view.as_table, LEFT)
    qtbot.mouseClick(view.copy, LEFT)
    last = QGuiApplication.clipboard().text().splitlines()[-1].split("\t")
    assert last[:2] == ["3", "shopping"]
    assert float(last[3]) == pytest.approx(0.03584)
    assert last[6] == "Disneyland"


def test_a_listed_path_is_drawn_and_a_click_on_a_cell_names_a_path_through_it(qtbot, window):
    view = open_page(window, "paths")
    row = view.path_list.visualRect(view.path_list.model().index(4, 0))
    qtbot.mouseClick(view.path_list.viewport(), LEFT, pos=row.center())
    assert view.panel.canvas.scene.board.path.tolist() == [0, 1, 1]
    qtbot.mouseClick(view.panel.canvas, LEFT, pos=centre(view.panel.canvas, 0, 2))
    assert view.path_bar.field.text() == "The Bund, Disneyland, Disneyland"


def test_a_continuation_is_typed_and_a_slip_is_named(qtbot, window):
    view = open_page(window, "continuation")
    qtbot.keyClicks(view.controls.continuation, "swimming")
    assert view.problem.isVisible()
    assert "swimming" in view.problem.text()
    view.controls.continuation.selectAll()
    qtbot.keyClicks(view.controls.continuation, "shopping * 10")
    qtbot.mouseClick(window.stage.transport.last, LEFT)
    assert "These 10 observations follow" in explanation(window)


def test_a_forecast_beyond_the_end_leaves_its_control_usable(window):
    model = core.HMM([1, 0], [[0, 1], [0, 0]], end=[0, 1])
    window.session.open(replace(Scenario.of(model), sequences=(Series(np.array([0])),)))
    view = open_page(window, "forecast")
    assert "always stopped" in view.problem.text()
    assert window.stage.overlay.isHidden()
    view.controls.ahead.setValue(1)
    assert view.player.count == 3
    assert not view.problem.isVisible()


def test_zooming_out_to_the_heat_map_and_back(qtbot, window):
    window.session.open(load(SCENARIOS / "dishonest-casino.json"))
    view = open_page(window, "viterbi", 300)
    canvas, modes = view.panel.canvas, []
    qtbot.waitUntil(lambda: window.stage.current)
    for _notch in range(12):
        modes.append(canvas.arrangement().mode)
        wheel(canvas, -1, Qt.KeyboardModifier.ControlModifier)
    assert list(dict.fromkeys(modes)) == ["numbers", "dots", "heat"]
    assert canvas.arrangement().times == range(300)
    qtbot.mouseClick(canvas, LEFT, pos=centre(canvas, 250, 1))
    assert "Loaded at t = 251" in explanation(window)
    while canvas.arrangement().mode != "numbers":
        qtbot.mouseClick(view.panel.zoom_in, LEFT)
    assert 250 in canvas.arrangement().times
    qtbot.mouseClick(view.panel.overview, LEFT, pos=QPoint(2, 10))
    assert canvas.arrangement().times.start == 0
    wheel(canvas, -2)
    assert canvas.arrangement().times.start == 2


def test_a_step_asked_for_before_a_large_result_arrives(qtbot, window):
    view = open_page(window, "forward")
    window.session.edit("", lambda old: with_rolls(old, 1500))
    view.player.go(4000)
    qtbot.waitUntil(lambda: window.stage.current, timeout=60_000)
    assert view.player.index == 4000
    assert 1333 in view.panel.canvas.arrangement().times


def test_rows_scroll_to_the_step_when_there_are_many(qtbot, window):
    model = core.HMM(np.full(30, 1 / 30), np.full((30, 30), 1 / 30), core.Categorical(np.full((30, 2), 0.5)))
    window.session.open(with_rolls(Scenario.of(model), 3))
    view = open_page(window, "forward", 57)
    assert view.panel.rows.isVisible()
    assert 27 in view.panel.canvas.arrangement().states
    view.panel.rows.setValue(0)
    assert view.panel.canvas.arrangement().states.start == 0


def test_smoothing_an_impossible_sequence_shows_where_it_dies(window):
    model = core.HMM([1, 0], np.eye(2), core.Categorical(np.eye(2)))
    window.session.open(replace(Scenario.of(model), sequences=(Series(np.array([0, 1])),)))
    open_page(window, "posterior")
    assert "Every path dies at t = 2" in explanation(window)


def test_new_parameters_are_previewed_and_never_kept(window):
    before, view = window.session.scenario, open_page(window, "baum-welch", 10**6)
    assert window.session.shown != before
    view.player.go(0)
    assert window.session.shown is window.session.scenario is before


def test_the_panel_takes_any_step_or_none(window):
    window.session.explain(Step("<s>Title", "a & b"))
    assert explanation(window) == "<s>Title a & b"
    window.session.explain(None)
    assert explanation(window) == ""


def test_backtracking_ends_on_the_whole_path_and_show_all_goes_there_and_back(window, qtbot):
    window.session.open(load(SCENARIOS / "dishonest-casino.json"))
    view = open_page(window, "viterbi", 899)
    canvas = view.panel.canvas
    assert len(canvas.arrangement().times) == 300 and "…" not in explanation(window)
    view.player.go(898)
    assert canvas.arrangement().mode == "numbers"
    qtbot.mouseClick(view.panel.show_all, LEFT)
    assert len(canvas.arrangement().times) == 300
    qtbot.mouseClick(view.panel.show_all, LEFT)
    assert canvas.arrangement().mode == "numbers" and 1 in canvas.arrangement().times


def test_the_viterbi_table_is_headed_by_the_books_symbols(window):
    header = open_page(window, "viterbi").tables()[0].header
    assert (header[3], header[6]) == ("δₜ(Disneyland)", "ψₜ(Disneyland)")


def test_stepping_ends_a_selection_in_the_graph(window):
    view, picture = open_page(window, "forward"), window.findChild(Picture)
    picture.select([2])
    window.session.configure(digits=3)
    assert picture.selected == {2}
    view.player.go(1)
    assert not picture.selected


def test_an_unseen_word_is_explained_and_a_sentence_is_tagged_in_full(window):
    model = core.HMM([0.5, 0.5], [[0.5, 0.5], [0.5, 0.5]], core.Categorical([[0.9, 0.1], [0.1, 0.9]]))
    words = Series(np.array([0, 1] * 6), words=np.array(["the", "Zorblax"] * 6, object))
    vocabulary = replace(Variable.of_symbols(("the", "‹Aa…x›")), open_vocabulary=True)
    window.session.open(replace(Scenario.of(model, ("DET", "PROPN")), variables=(vocabulary,), sequences=(words,)))
    view = open_page(window, "viterbi", 3)
    assert "‹Aa…x› stands in for it: a capitalised word that ends in “x”" in explanation(window)
    view.player.go(view.player.count - 1)
    assert explanation(window).count("the/DET Zorblax/PROPN") == 6
