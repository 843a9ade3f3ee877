"""An analysis of real data in a small window."""

import math
import threading
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

import hmmgui
from hmmgui import HMM, Gaussian, Independent, StudentT
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Plot
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.text.intervals import interval_text
from tests.gui.settling import settle
from tests.gui.test_check import LEVELS, opened


def sampled(emission, length=200, **fields):
    count = emission.n_states
    model = HMM(np.full(count, 1 / count), np.full((count, count), 1 / count), emission)
    return replace(Scenario.of(model), sequences=(Series(hmmgui.sample(model, length, 0).observations),), **fields)


@pytest.fixture
def small(open_window, qtbot):
    def opening(scenario, page="data"):
        window = open_window(scenario)
        window.resize(960, 600)
        opened(qtbot, window, page)
        settle(qtbot, window)
        return window

    return opening


@pytest.mark.parametrize("at_launch", [False, True])
@pytest.mark.parametrize(
    ("length", "description", "page"), [(200, "", "data"), (33, "", "forward"), (200, "Press →.", "forward")]
)
def test_saved_data_reopens_on_its_results(open_window, qtbot, tmp_path, at_launch, length, description, page):
    hmmgui.save(sampled(LEVELS.emission, length, description=description), path := tmp_path / "saved.json")
    window = open_window(path if at_launch else None)
    if not at_launch:
        window.documents.open(path)
    settle(qtbot, window)
    assert (window.session.path, window.stage.page.key) == (path, page)


def test_figures_of_a_lone_sequence_take_the_documents_title(small):
    figures = small(sampled(LEVELS.emission, title="DAX")).stage.view.figures()
    assert {figure(LIGHT).title for figure in figures.values()} == {"DAX"}


def test_all_of_a_students_parameters_are_in_view_and_gaussian_tails_are_infinite_degrees(small):
    window = small(sampled(StudentT([-0.00089391, 0.00052561], [0.0151234, 0.0051234], [16.42, 1e8])))
    view = window.workspace.tables.variables.table(0).view
    assert view.horizontalScrollBar().maximum() == 0
    assert [view.matrix.label(Cell("emission", state, 2)) for state in (0, 1)] == ["16.42", "≈ ∞"]
    assert interval_text(6.38, math.inf) == "6–∞"


def test_the_emissions_of_many_variables_have_one_vertical_scroll_bar(small):
    window = small(sampled(hmmgui.MultivariateGaussian(np.eye(6, 13), np.tile(np.eye(13), (6, 1, 1)))))
    stack = window.workspace.tables.variables
    assert stack.table(0).view.verticalScrollBar().maximum() > 0
    assert stack.verticalScrollBar().maximum() == 0


def test_the_forecasts_chart_follows_the_steps_variable(small, qtbot):
    window = small(sampled(Independent([Gaussian([0, k], [1, 1]) for k in range(1, 5)])), "forecast")
    view, firsts = window.stage.view, []
    for _step in range(10):
        qtbot.keyClick(window, Qt.Key.Key_Right)
        firsts.append(view.chart.first_plot)
    assert firsts == [0, 0, 0, 1, 2, 3, 3, 3, 0, 1]


def test_a_vanishing_posterior_is_about_0_on_screen_alone(small, qtbot):
    scenario = replace(Scenario.of(LEVELS), sequences=(Series(np.array([1e-7, 6])),))
    lists = small(scenario).stage.view.lists
    qtbot.mouseClick(lists.tabs.button(1), Qt.MouseButton.LeftButton)
    assert [lists.table.model().index(0, k).data() for k in (1, 3, 4)] == ["1 × 10⁻⁷", "≈ 1", "≈ 0"]
    assert 0 < lists.table.table.row(0)[4] < 1e-4


def test_the_winner_is_in_view_among_many_models(small, qtbot):
    first, *rivals = (replace(Scenario.of(HMM([1], [[1]], Gaussian([k], [1]))), title=f"m{k}") for k in range(10))
    sequences = tuple(Series(np.full(3, value)) for value in (8.0, 4.0))
    window = small(replace(first, models=tuple(rivals), sequences=sequences), "compare")
    table = window.stage.view.models
    for sequence, winner in ((1, 4), (0, 8)):
        window.session.choose_sequence(sequence)
        settle(qtbot, window)
        assert table.viewport().rect().contains(table.visualRect(table.model().index(winner, 0)))


def test_a_job_and_a_message_share_one_line_of_the_status_bar(small, qtbot):
    window = small(sampled(Independent([LEVELS.emission] * 13)))
    status, session, ending = window.workspace.status, window.session, threading.Event()
    height = status.height()
    session.notify("Started a new model from 11,757 observations.")
    session.jobs.run("wait", lambda _progress: ending.wait(20), lambda _result: None, label="Fitting…")
    qtbot.waitUntil(status.cancel.isVisible)
    line = max(height, status.cancel.sizeHint().height())
    qtbot.waitUntil(
        lambda: status.counts.isHidden() and max(status.heightForWidth(status.width()), status.height()) <= line
    )
    ending.set()
    qtbot.waitUntil(status.cancel.isHidden)
    assert status.score.isVisible()


def test_long_times_do_not_overlap_on_an_axis(window, qtbot):
    times = [f"{day} 06:00:00.000" for day in np.datetime64("2001-04-01") + np.arange(218)]
    qtbot.addWidget(canvas := PlotCanvas(window.session, ""))
    canvas.show_plot(Plot("", "", "", [], (0, 217), (0, 1), x_names=times))
    canvas.resize(560, 200)
    canvas.grab()
    image = QImage(10, 10, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        boxes = [box for box, _flags, text in canvas.item.getAxis("bottom").generateDrawSpecs(painter)[2] if text]
    assert len(boxes) > 1
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


def test_over_time_leaves_room_for_rows_of_its_table(small):
    table = small(sampled(Independent([LEVELS.emission] * 2))).stage.view.lists.table
    assert table.viewport().height() >= 3 * table.rowHeight(0)
