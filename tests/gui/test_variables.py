"""Several variables a step, by pointing and typing."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

import hmmgui
from hmmgui.core import HMM, Gaussian, Independent
from hmmgui.gui.panels.observations.bar import ObservationBar
from hmmgui.gui.panels.variable_menu import fill_variable_menu
from hmmgui.scenario import Cell, Scenario, Series, templates
from hmmgui.scenario.edits import forms, values
from hmmgui.scenario.edits.families import set_family
from hmmgui.scenario.examples import example
from hmmgui.scenario.labels import brief_heading
from tests.gui.test_tables_panel import LEFT, PLAIN, choose, click, drag, enter, heading_point, paste, press

Key = Qt.Key


@pytest.fixture
def students(window):
    window.session.open(example("sleepy-students").load())
    QApplication.processEvents()
    return window


@pytest.fixture
def answers(monkeypatch):
    """The questions asked, each answered with Yes."""
    asked = []
    monkeypatch.setattr("hmmgui.gui.panels.model_actions.ask", lambda _parent, text, *_: asked.append(text) or 0)
    return asked


def table(window, number):
    QApplication.processEvents()
    return window.workspace.tables.variables.table(number)


def pick(menu, *path):
    for text in path:
        menu.aboutToShow.emit()
        chosen = next(action for action in menu.actions() if action.text().startswith(text))
        menu = chosen.menu()
    chosen.trigger()


def type_line(text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    press(Key.Key_Return)


def gaussians(count, states=2):
    emissions = [Gaussian(np.arange(states) * 10.0, np.full(states, 4.0)) for _ in range(count)]
    even = np.full(states, 1 / states)
    return Scenario.of(HMM(even, np.tile(even, (states, 1)), Independent(emissions) if count > 1 else emissions[0]))


def test_two_sensors_are_typed_as_the_book_gives_them(window):
    window.session.open(replace(templates.fully_connected(2, 2), start_before=True))
    click(window.workspace.tables.transitions, 0, 0)
    enter(".7", ".8", ".2", ".3", ".3", ".7", ".2", ".8", ".7", ".3")
    pick(table(window, 0).menu, "Add variable", "Categorical")
    type_line("in class")
    QTest.mouseClick(table(window, 1).add_symbol, LEFT)
    type_line("asleep, awake")
    enter(".1", ".9", ".3", ".7")
    window.findChild(ObservationBar).field.setFocus()
    type_line("(v2, awake), (v1, awake), (v1, asleep)")
    scenario = window.scenario
    assert scenario.variable_names == ("", "in class")
    assert scenario.model == example("sleepy-students").load().model
    smoothed = hmmgui.posterior(scenario.model, scenario.sequences[0].observations)
    assert smoothed[:, 0] == pytest.approx([0.7277, 0.2757, 0.1045], abs=5e-5)


def test_a_sum_is_shown_and_mended_in_its_own_table(students):
    first, second = table(students, 0), table(students, 1)
    click(first.view, 0, 0)
    enter(".4")
    click(second.view, 1, 0)
    enter(".5")
    assert (first.heading.text.text(), second.heading.text.text()) == (
        "enough sleep sums to 1.2.",
        "too little sums to 1.2.",
    )
    QTest.mouseClick(first.heading.normalise, LEFT)
    assert students.scenario.emission.values == pytest.approx(
        np.array([[1 / 3, 2 / 3, 0.1, 0.9], [0.7, 0.3, 0.5, 0.7]])
    )
    QTest.mouseClick(second.heading.fill, LEFT)
    assert students.scenario.emission.values[1, 2:].tolist() == [0.5, 0.5] and first.heading.text.text() == "eyes"


def test_a_table_is_pasted_and_copied_by_itself(students):
    view = table(students, 1).view
    click(view, 0, 0)
    paste("0.1 0.2 0.7\n0.3 0.3 0.4\n0 0 1")
    scenario = students.scenario
    assert scenario.variables[1].symbols == ("asleep", "awake", "v3") and len(scenario.states) == 3
    assert scenario.emission.values.tolist()[1:] == [[0.7, 0.3, 0.3, 0.3, 0.4], [0.5, 0.5, 0, 0, 1]]
    QApplication.processEvents()
    choose(view, 0, 0, "Copy table with headings")
    assert QGuiApplication.clipboard().text().splitlines()[:2] == [
        "state\tasleep\tawake\tv3",
        "enough sleep\t0.1\t0.2\t0.7",
    ]


def test_a_symbol_is_renamed_and_removed_in_its_own_variable(students, answers):
    view, field = table(students, 1).view, students.findChild(ObservationBar).field
    QTest.mouseClick(view.columns.viewport(), LEFT, PLAIN, heading_point(view.columns, 1))
    QTest.mouseDClick(view.columns.viewport(), LEFT, PLAIN, heading_point(view.columns, 1))
    type_line("alert")
    assert field.text() == "(clear, alert), (red, alert), (red, asleep)"
    choose(view, 0, 0, "“asleep”", "Remove symbol")
    assert field.text() == "(clear, alert), (red, alert), (red, ?)" and "“asleep” is used in" in answers[0]


def test_variables_are_moved_changed_and_removed_with_a_question_and_undo(students, answers):
    before, field = students.scenario, students.findChild(ObservationBar).field
    pick(table(students, 1).menu, "Move up")
    assert field.text().startswith("(awake, clear)") and not answers
    pick(table(students, 1).menu, "Poisson")
    assert field.text().startswith("(awake, ?)") and "will become missing" in answers.pop()
    pick(table(students, 1).menu, "Remove variable")
    assert field.text() == "awake, awake, asleep" and not answers
    for _ in range(3):
        students.session.undo_stack.undo()
    assert students.scenario == before
    pick(table(students, 0).menu, "Remove variable")
    assert answers == ["The observations of “eyes” in “Three days” will be removed.\n\nUndo brings them back."]


def test_a_step_lights_one_cell_in_each_table(students):
    view = students.workspace.stage.view
    view.player.go(next(k for k, step in enumerate(view.trace) if Cell("emission", 0, 1) in step.highlight.parameters))
    for number in (0, 1):
        view = table(students, number).view
        box = view.visualRect(view.model().index(0, 1))
        assert view.viewport().grab().toImage().pixelColor(box.center().x(), box.top() + 1) == QColor("#d55e00")


def test_unknown_symbols_are_added_to_their_own_variables(students):
    bar = students.findChild(ObservationBar)
    bar.field.setFocus()
    bar.field.selectAll()
    QTest.keyClicks(bar.field, "(red, aw")
    assert not bar.editor.stuck
    QTest.keyClicks(bar.field, "ay), (shut, awake)")
    assert bar.add.text() == "Add 2 symbols"
    QTest.mouseClick(bar.add, LEFT)
    scenario = students.scenario
    assert [each.symbols[2:] for each in scenario.variables] == [("shut",), ("away",)]
    assert scenario.observed(scenario.sequences[0]) == [["red", "away"], ["shut", "awake"]]


@pytest.mark.parametrize("copies", [1, 2000])
def test_rows_from_a_spreadsheet_are_placed_by_their_headings(students, qtbot, copies):
    field = students.findChild(ObservationBar).field
    field.setFocus()
    field.selectAll()
    paste("In class\tEyes\r\n" + "awake\tred\r\n\tclear\r\n\t\r\nasleep\t\r\n" * copies)
    qtbot.waitUntil(lambda: not students.session.typing_problem)
    expected = [["red", "awake"], ["clear", None], [None, None], [None, "asleep"]]
    assert students.scenario.observed(students.session.series) == expected * copies


def test_the_keypad_appends_a_whole_step(students):
    bar = students.findChild(ObservationBar)
    pad = bar.keypad.menu()
    pad.aboutToShow.emit()
    keys = {key.text(): key for key in pad.findChildren(type(bar.keypad))}
    for text in ("←", "clear, asleep", "?"):
        keys[text].click()
    assert bar.keypad.isVisible() and bar.field.text() == "(clear, awake), (red, awake), (clear, asleep), (?, ?)"


def handle_point(plot, state, side):
    assert plot.drawing
    spot = next(spot for handle, spot in plot.densities.handles().items() if handle[:2] == (state, side))
    return QPoint(*map(round, spot))


def test_dragging_a_curve_moves_its_mean_or_its_spread_in_one_undo_step(window):
    window.session.open(gaussians(2))
    plot = table(window, 1).plots[0]
    start = handle_point(plot, 0, 0)
    pixel = 1 / (plot.densities.x(1) - plot.densities.x(0))
    drag(plot, start, 5, 10, 20)
    assert window.scenario.emission.values == pytest.approx(np.array([[0, 4, 20 * pixel, 4], [10, 4, 10, 4]]), abs=0.06)
    drag(plot, handle_point(plot, 1, 1), 4, 10)
    assert window.scenario.emission.values[1, :3].tolist() == [10, 4, 10] and window.scenario.emission.values[1, 3] > 9
    assert window.session.undo_stack.count() == 2


def test_a_lock_or_escape_keeps_a_curve_where_it_was(window):
    window.session.open(before := values.set_locked(gaussians(1), [Cell("emission", 0, 0)], True))
    plot = table(window, 0).plots[0]
    drag(plot, handle_point(plot, 0, 0), 20)
    assert window.scenario == before and "locked" in window.session.last_complaint
    start = handle_point(plot, 0, 1)
    QTest.mousePress(plot, LEFT, PLAIN, start)
    QTest.mouseMove(plot, start + QPoint(15, 0))
    assert window.scenario != before
    QTest.keyClick(plot, Key.Key_Escape)
    QTest.mouseRelease(plot, LEFT, PLAIN, start)
    assert window.scenario == before


@pytest.mark.parametrize("page", ["forward", "sampling"])
def test_the_curves_mark_the_observation_that_the_step_uses(window, page):
    window.session.open(example("animal-track").load())
    window.session.page_requested.emit(page)
    view = window.workspace.stage.view
    view.player.go(1)
    plot = table(window, 1).plots[0]
    mark = next(shape for shape in plot.drawing.shapes if getattr(shape, "dashed", False))
    assert mark.points[0][0] == pytest.approx(plot.densities.x(view.trace.solution.observations[0, 1]))


@pytest.mark.parametrize("name", ["shanghai-trip", "old-faithful", "animal-track"])
def test_every_entry_of_a_variables_menu_leaves_a_window_that_draws_and_undoes(window, answers, name):
    def paths(menu):
        menu.aboutToShow.emit()
        for action in menu.actions():
            if action.menu():
                yield from ([action.text(), *rest] for rest in paths(action.menu()))
            elif action.text() and action.isEnabled():
                yield [action.text()]

    window.session.open(before := example(name).load())
    for path in list(paths(table(window, 0).menu)):
        pick(table(window, 0).menu, *path)
        for graph in ("emissions", "unrolled"):
            window.session.configure(graph=graph)
            window.grab()
        assert window.scenario != before or path[0].startswith(("Rename", before.variables[0].form.family.title))
        window.session.undo_stack.undo()
        assert window.scenario == before


def test_hundreds_of_variables_make_few_tables_and_each_can_be_reached(window):
    window.session.open(gaussians(400, 3))
    stack = window.workspace.tables.variables
    window.session.revealed.emit(Cell("emission", 2, 2 * 300 + 1))
    enter("7", "8")
    assert window.scenario.emission.values[2, 601] == 7 and window.scenario.emission.values[0, 602] == 8
    assert len(stack.tables) < 8 and stack.viewport().rect().contains(table(window, 301).geometry())
    window.session.open(forms.add_variable(example().load(), "gaussian"))
    assert [each.number for each in stack.tables] == [0, 1]


def test_a_mixtures_components_take_another_family_from_the_menu(window):
    session, menu = window.session, QMenu(window)
    session.open(set_family(example("earthquakes").load(), "mixture"))
    before = session.scenario.model.emission

    def choose(family):
        fill_variable_menu(menu, session, window, 0)
        kinds = next(each for each in menu.actions() if each.text() == "Family of the components").menu()
        next(each for each in kinds.actions() if each.text().startswith(family)).trigger()
        return session.scenario.model.emission

    for family in ("Gamma", "Student t", "Poisson"):
        after = choose(family)
        assert [each.title for each in after.components] == [family] * 2 and (after.weights == before.weights).all()
        for old, new in zip(before.components, after.components, strict=True):
            assert new.moments()[0] == pytest.approx(old.moments()[0])
    choose("Gaussian")
    assert [brief_heading(session.scenario, column) for column in range(4)] == ["w₁", "w₂", "μ₁", "σ₁²"]
    session.edit("Edit", lambda now: replace(now, sequences=(Series(np.array([1.0, 2.5])),)))
    assert choose("Poisson").components[0].title == "Gaussian" and "Step 2 is 2.5" in session.last_complaint
