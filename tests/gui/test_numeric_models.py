"""Models of numbers in the window: how they are fitted and how they are written."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import hmmgui
from hmmgui import core
from hmmgui.core.emissions import family_named
from hmmgui.figures.palette import LIGHT
from hmmgui.gui.panels.observations.rounded import Rounded
from hmmgui.gui.panels.tables.panel import TablesPanel
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.examples import example
from hmmgui.steps.formula.tree import Span, times
from hmmgui.steps.rendering import formula_html, step_text
from tests.gui.fresh_results import wait
from tests.gui.test_lost_work import asked, run  # noqa: F401
from tests.gui.test_teaching import speak

STICKY = [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]]


def with_data(emission, data):
    return replace(Scenario.of(core.HMM(*STICKY, emission)), sequences=(Series(data),))


@pytest.mark.parametrize("width", [1, 3])
def test_computed_observations_are_shown_short_and_survive_edits_to_others(open_window, qtbot, width):
    data = np.random.default_rng(0).normal(size=(20, width)).squeeze()
    data[7] = data[3] + 1e-9
    data[9] = np.nan
    one = core.Gaussian([0, 1], [1, 1])
    window = open_window(with_data(one if width == 1 else core.Independent([one] * width), data))
    field = window.stage.observations.field
    assert field.text().lstrip("(").startswith("0.12573, -0.132105")
    field.setFocus()
    field.setCursorPosition(field.text().index(","))
    qtbot.keyClicks(field, "9")
    expected = data.copy()
    expected.flat[0] = 0.125739
    np.testing.assert_array_equal(window.session.series.observations, expected)
    field.home(False)
    qtbot.keyClicks(field, "2, " if width == 1 else "(2, 2, 2), ")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    np.testing.assert_array_equal(window.session.series.observations[1:], expected)


def test_rounded_observations_stay_distinct_and_typed_ones_stay_whole():
    series = Series(np.array([1 / 3, 0.333333, np.nextafter(1 / 3, 1), 1e9 + 1 / 7, 0.123456789, 2 + 1e-14]))
    rounded = Rounded(series)
    assert len(set(rounded.shown.observations)) == 6 and rounded.shown.observations[4] == 0.123456789
    assert rounded.restored(rounded.shown) == series


def test_the_fit_page_chooses_a_mixtures_number_of_components(open_window, qtbot):
    data = np.tile([0.0, 10, 20], 30) + np.random.default_rng(0).normal(size=90)
    window = open_window(with_data(core.Gaussian([0, 1], [1, 1]), data))
    window.stage.open("fit")
    view = window.stage.view
    assert not view.family.count.isVisible()
    qtbot.keyClicks(view.family.boxes[0], "Mix")
    qtbot.keyClick(view.family.count, Qt.Key.Key_Up)
    view.states.setValue(1)
    view.go.click()
    wait(window.session)
    assert view.family.count.isVisible() and view.result.scenario.form.size == 3


def test_the_emissions_note_names_each_factors_variable(open_window):
    window = open_window(example("animal-track").load())
    window.stage.view.player.jump(4)
    first, second = window.scenario.variable_names
    assert f"= p({first} | j) × p({second} | j) =" in step_text(window.session.step)


def test_learn_from_can_be_reached_when_another_sequence_is_impossible(open_window, qtbot):
    model = core.HMM(*STICKY, core.Categorical([[0.5, 0.5, 0], [0.2, 0.8, 0]]))
    sequences = tuple(Series(np.array(codes, np.int32)) for codes in ([0, 1, 1], [0, 2]))
    window = open_window(replace(Scenario.of(model), sequences=sequences))
    window.stage.open("em")
    wait(window.session)
    view = window.stage.view
    box = view.learn_from.box
    assert view.problem.isVisible() and window.childAt(box.mapTo(window, box.rect().center())) is box
    qtbot.keyClick(box, Qt.Key.Key_Down)
    wait(window.session)
    assert view.history and view.curve.isVisible() and not view.problem.isVisible()


@pytest.mark.parametrize("page", ["fit", "lab"])
def test_a_result_that_an_edit_hides_is_still_asked_about(window, asked, page):  # noqa: F811
    view = run(window, page)
    wait(window.session)
    window.session.edit(
        "Edit", lambda now: drag_value(replace(now, sequences=now.sequences[:1]), Cell("start", 0), 0.1)
    )
    assert view.result is None
    asked.answers = ["Cancel"]
    assert not window.close() and "Undo brings it back" in asked[0]
    window.session.undo_stack.undo()
    assert view.result is not None


def test_the_fit_page_does_not_take_given_likelihoods_for_measurements(open_window):
    window = open_window(with_data(family_named("likelihoods")(2), np.random.default_rng(0).random((30, 2))))
    view = run(window, "fit")
    wait(window.session)
    assert view.result is None and "Train the transitions instead" in view.hint.text()


@pytest.mark.parametrize("finished", [True, False])
def test_intervals_survive_a_change_of_language(open_window, qtbot, finished):
    data = np.repeat([0.0, 6, 0, 6], 25) + np.random.default_rng(0).normal(size=100)
    window = open_window(hmmgui.fit(data, 2).scenario)
    window.stage.open("check")
    wait(window.session)
    window.stage.view.bootstrap.click()
    if finished:
        wait(window.session)
    window.stage.open("forward")
    speak(window, qtbot, "zh")
    wait(window.session)
    assert window.workspace.findChild(TablesPanel).transitions.matrix.interval(Cell("transition", 0, 0))


def test_a_long_product_wraps_at_an_operator_and_a_short_one_does_not():
    short, long = (times(*[Span("0.1234", tip="x")] * count) for count in (3, 9))
    assert " ×" not in formula_html(short, LIGHT) and formula_html(long, LIGHT).count(" ×&nbsp;") == 7  # Not the last.


@pytest.mark.parametrize("size", [(1366, 768), (960, 600)])
def test_a_fitted_models_columns_come_before_its_digits_and_its_plot(open_window, qtbot, size):
    moves = [[0.8158, 0.01664, 0.16756], [1.665e-9, 0.961 - 1.665e-9, 0.039], [0.187, 0.0276, 0.7854]]
    emission = core.StudentT([-0.0008939, 0.0005256, 0.001695], [0.01432, 0.005262, 0.008712], [16.42, 4.339, 7.402e12])
    wide = size[0] > 1000
    scenario = Scenario.of(core.HMM([0, 0.25, 0.75], moves, emission), ("turbulent", "calm", "rising") if wide else ())
    window = open_window(scenario)
    window.resize(*size)
    panel = window.findChild(TablesPanel)
    views = [panel.transitions, *[panel.variables.tables[0].view] * wide]
    qtbot.waitUntil(lambda: window.width() == size[0] and not any(v.horizontalScrollBar().maximum() for v in views))


@pytest.mark.parametrize(("variance", "said"), [(1e-4, True), (1, False)])
def test_a_likelihood_above_one_is_called_a_density(open_window, qtbot, variance, said):
    score = open_window(with_data(core.Gaussian([0, 1], [variance] * 2), np.zeros(5))).workspace.status.score
    qtbot.waitUntil(lambda: bool(score.text()))
    assert ("a density" in score.text()) == said
