"""The Check page, intervals in the tables, and the forecast's fan."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import hmmgui
from hmmgui import HMM, Gaussian
from hmmgui.gui.panels.tables.panel import TablesPanel
from hmmgui.scenario import Cell, Series
from hmmgui.scenario.edits.structure import rename_state
from hmmgui.scenario.edits.values import drag_value
from hmmgui.text.intervals import interval_text

LEVELS = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], Gaussian([0, 6], [1, 1]))


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)


def opened(qtbot, window, page):
    window.stage.open(page)
    settle(qtbot, window)
    return window.stage.view


def click(qtbot, window, widget):
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
    settle(qtbot, window)


def fitted(spike=None):
    data = hmmgui.sample(LEVELS, 200, 0).observations
    data[50] = spike or data[50]
    return hmmgui.fit(data, 2, "gaussian", restarts=4).scenario


def test_a_remedy_is_one_click_and_one_undo(open_window, qtbot):
    window = open_window(spiked := fitted(90))
    view = opened(qtbot, window, "check")
    assert "does not describe" in view.verdict.text()
    assert [each.text() for each in view.findings.buttons][:2] == ["Mark it missing", "Use Student t"]
    click(qtbot, window, view.findings.buttons[0])
    assert np.isnan(window.scenario.sequences[0].observations[50])
    assert view.verdict.text() == "No fault was found in 199 observations."
    qtbot.keyClick(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot, window)
    assert window.scenario == spiked
    assert view.findings.findings[0].kind == "spike"


def test_a_kept_fit_leads_to_its_check(open_window, qtbot):
    window = open_window(fitted().as_first_guess())
    view = opened(qtbot, window, "fit")
    view.states.setValue(2)
    click(qtbot, window, view.go)
    click(qtbot, window, view.check)
    assert window.stage.view.verdict.text() == "No fault was found in 200 observations."


def test_an_edit_drops_a_running_remedy(open_window, qtbot):
    window = open_window(fitted(90))
    view = opened(qtbot, window, "check")
    qtbot.mouseClick(view.findings.buttons[0], Qt.MouseButton.LeftButton)
    window.session.edit("edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.85))
    settle(qtbot, window)
    assert window.scenario.sequences[0].observations[50] == 90
    assert view.findings.isEnabled()


def test_intervals_show_in_the_tables_while_their_model_does(open_window, qtbot):
    window = open_window(fitted())
    view, matrix, cell = (
        opened(qtbot, window, "check"),
        window.findChild(TablesPanel).transitions.matrix,
        Cell("transition", 0, 0),
    )
    assert not matrix.interval(cell)
    click(qtbot, window, view.bootstrap)
    low, high = map(float, matrix.interval(cell).split("–"))
    assert 0.7 < low < window.scenario.value(cell) < high < 1
    assert view.tables()[-1].length == 10
    window.session.edit("edit", lambda now: drag_value(now, cell, 0.85))
    assert not matrix.interval(cell)
    window.session.undo_stack.undo()
    window.session.edit("rename", lambda now: rename_state(now, 0, "calm").with_variable_names(["level"]))
    settle(qtbot, window)
    assert matrix.interval(cell) and view.tables()[-1].row(0)[0] == "P(start at calm)"
    click(qtbot, window, view.bootstrap)
    assert not matrix.interval(cell)


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (0.116, 0.748, "0.1–0.8"),
        (0.00916, 0.0856, "0.009–0.09"),
        (0.9144, 0.9908, "0.91–0.991"),
        (2e-19, 0.00974, "0–0.01"),
        (0.62, 1 - 1e-12, "0.6–1"),
        (6.37, 2.95e13, "6 … 3 × 10¹³"),
        (-0.42, -0.013, "−0.5 … −0.01"),
    ],
)
def test_an_interval_is_rounded_outwards_but_not_onto_zero_or_one(low, high, text):
    assert " ".join(interval_text(low, high).split()) == text


def test_symbols_have_no_residuals_but_are_checked(window, qtbot):
    view = opened(qtbot, window, "check")
    assert "so few observations" in view.verdict.text()
    assert [plot.title for plot in view.plots.grid.plots] == ["Distribution", "Autocorrelation", "Lengths of stays"]


def test_the_forecast_of_data_opens_as_a_fan_on_its_own_times(open_window, qtbot):
    scenario = fitted()
    window = open_window(
        replace(scenario, sequences=(Series(scenario.sequences[0].observations, times=np.arange(1807.0, 2007)),))
    )
    view = opened(qtbot, window, "forecast")
    (plot,) = view.chart.grid.plots
    mean = next(line for line in plot.items if line.label == "mean")
    assert view.chart.isVisible()
    assert plot.title.startswith("2007: mean")
    assert list(mean.x) == [2007, 2008, 2009]
    assert mean.y == pytest.approx(hmmgui.forecast(scenario, scenario.sequences[0], 3).means)
    click(qtbot, window, view.as_chart)
    assert view.panel.canvas.isVisible()
