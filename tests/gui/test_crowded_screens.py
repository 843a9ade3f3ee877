"""Names, legends and marks where room is short."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pyqtgraph import InfLineLabel, PlotCurveItem
from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QColor, QTextDocument

import hmmgui
from hmmgui.figures.drawing import Box, Curve, Text, text_width
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.graph.marks import Arrow, State
from hmmgui.figures.graph.wording import fitted_name
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.series.keys import Keys
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.panels.tables.view import MatrixView
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.paths import RESOURCES
from hmmgui.scenario import Cell, Series, templates
from hmmgui.steps.highlight import Highlight
from tests.gui.settling import settle
from tests.gui.test_any_screen import SMALL, resize
from tests.gui.test_nearly_certain import sticky


@pytest.mark.parametrize("state", range(20))
def test_a_name_beside_its_state_keeps_clear_of_the_loop_and_its_number(state):
    cell = Cell("transition", state, state)
    lit = Highlight(frozenset({cell}), states=frozenset({state}))
    shapes = graph_drawing(sticky(20, 0.7), LIGHT, 261, 230, highlight=lit).shapes
    name = next(s for s in shapes if isinstance(s, Text) and s.target == State(state))
    loop = next(s for s in shapes if isinstance(s, Curve) and s.target == Arrow(cell))
    letters = Box(name.bounds.left + 2, name.y - 0.4 * name.size, name.bounds.width - 4, 0.8 * name.size)
    assert not any(letters.contains(loop.at(share)) for share in np.linspace(0, 1, 30))
    for number in (s for s in shapes if isinstance(s, Text) and s.target == cell):
        assert (
            abs(number.y - name.y) >= name.size
            or abs(number.x - name.x) >= (letters.width + number.bounds.width) / 2 - 2
        )


@pytest.mark.parametrize(
    "lines", [("Disneyland",), ("Hospitalised",), ("state_12",), ("CpG-", "island"), ("Recovering", "patient")]
)
def test_a_name_is_broken_only_where_its_writer_left_a_place(lines):
    name = " ".join(lines).replace("- ", "-")
    assert fitted_name(name, 24, 12)[0] == lines and fitted_name(name, 70, 12)[0] == (name,)


def test_under_a_lesson_a_name_is_whole_and_no_rim_crosses_it(qtbot, open_window):
    window = open_window(RESOURCES.parent / "scenarios" / "course" / "3-evaluation.json")
    resize(qtbot, window, SMALL)
    for stop in (0, 2):
        window.workspace.lesson.go(stop)
        settle(qtbot, window)
        shapes = window.findChild(GraphCanvas).drawing.shapes
        circle = next(shape for shape in shapes if shape.target == State(1))
        (name,) = [s for s in shapes if isinstance(s, Text) and circle.contains((s.x, s.y))]
        beneath = [s for s in shapes if isinstance(s, Box) and s.contains((name.x, name.y))][-1]
        assert name.content == "Disneyland"
        assert text_width(name.content, name.size, name.bold) < beneath.width - beneath.weight


@pytest.mark.parametrize("name", ["ice-cream", "dishonest-casino", "umbrella-world"])
def test_a_threshold_is_labelled_clear_of_the_curves_and_of_other_labels(qtbot, open_window, name):
    window = open_window(RESOURCES.parent / "scenarios" / f"{name}.json")
    window.stage.open("sensitivity")
    resize(qtbot, window, SMALL)
    settle(qtbot, window)
    canvas = window.stage.view.findChild(PlotCanvas)
    canvas.grab()  # Labels take their places when they are painted.
    items = canvas.graphics.scene().items()
    labels = [each.sceneBoundingRect().adjusted(4, 4, -4, -4) for each in items if isinstance(each, InfLineLabel)]
    assert labels or name == "dishonest-casino"
    assert not any(one.intersects(other) for one, other in combinations(labels, 2))
    for curve in (each for each in items if isinstance(each, PlotCurveItem)):
        points = [curve.mapToScene(QPointF(x, y)) for x, y in zip(*curve.getData(), strict=True)]
        assert not any(label.contains(point) for label in labels for point in points)


@pytest.mark.parametrize("dated", [False, True])
def test_the_segments_do_not_scroll_sideways(qtbot, open_window, dated):
    window = open_window(RESOURCES.parent / "scenarios" / "nile.json")
    if dated:
        series = replace(window.session.series, times=np.datetime64("2020-01-01") + np.arange(100))
        window.session.open(replace(window.session.scenario, sequences=(series,)))
    window.stage.open("data")
    table = window.stage.view.lists.table
    for size, hidden in ((SMALL, True), (QSize(1600, 900), False)):
        resize(qtbot, window, size)
        settle(qtbot, window)
        assert not table.horizontalScrollBar().maximum() and table.isColumnHidden(1) == hidden
    resize(qtbot, window, SMALL)
    window.stage.view.lists.tabs.button(1).click()
    assert not any(map(table.isColumnHidden, range(len(table.table.header))))


def test_a_mark_of_change_keeps_clear_of_the_digits(qtbot, window):
    resize(qtbot, window, SMALL)
    window.stage.open("em")
    settle(qtbot, window)
    window.stage.view.player.go(2)
    settle(qtbot, window)
    view, palette, marked = window.workspace.tables.transitions, window.session.palette, 0
    for row, column in np.ndindex(3, 4):
        image = view.viewport().grab(view.visualRect(view.matrix.index(row, column))).toImage()
        pixels = [(x, image.pixelColor(x, y)) for x, y in np.ndindex(image.width(), image.height())]
        mark = [x for x, colour in pixels if colour in (QColor(palette.good), QColor(palette.bad))]
        digits = [x for x, colour in pixels if colour.value() < 110]
        if mark and digits:
            marked += 1
            assert min(mark) - max(digits) > 2
    assert marked >= 6


def test_no_two_states_of_a_picture_share_a_colour():
    weights = np.ones(60)
    weights[[1, 25, 49]] = 5, 9, 7
    keys = Keys(templates.random(60, seed=1), weights)
    assert len(set(keys.colours(LIGHT))) == len(keys.drawn) + 1
    assert keys.colour(25, LIGHT) == LIGHT.state(25) and keys.colour(0, LIGHT) == LIGHT.state(0)


def test_a_legend_counts_the_states_that_it_leaves_to_its_tip(qtbot, window):
    window.session.open(replace(templates.random(30, seed=1), sequences=(Series(np.arange(300, dtype=np.int32) % 2),)))
    window.stage.open("data")
    resize(qtbot, window, SMALL)
    legend, text = window.stage.view.legend, QTextDocument()
    text.setHtml(legend.text())
    assert text.toRawText().endswith("\xa0+22") and " " not in text.toRawText().rsplit("●")[-1]
    assert legend.toolTip().count("●") == 21 and "the others" in legend.toolTip()


def test_a_plot_never_hides_a_column_of_its_table(qtbot, window):
    resize(qtbot, window, SMALL)
    gaussian = hmmgui.Gaussian([5.471, 6.361], [0.04123, 0.05888])
    for emission in (gaussian, hmmgui.StudentT([5.471, 6.361], [0.1146, 0.2088], [2.345, 5.678]), gaussian):
        scenario = hmmgui.Scenario.of(hmmgui.HMM([0, 1], [[0.8941, 0.1059], [0.0754, 0.9246]], emission))
        window.session.open(replace(scenario, sequences=(Series(np.array([5.5, 6.5, 6.1])),)))
        for page in ("forward", "em", "data"):
            window.stage.open(page)
            settle(qtbot, window)
            view = [each for each in window.findChildren(MatrixView) if each.isVisible()][-1]
            assert not view.horizontalScrollBar().maximum(), page


def test_the_sum_of_a_row_that_passes_one_is_not_cut_off(qtbot, window):
    resize(qtbot, window, SMALL)
    view, heading = window.workspace.tables.transitions, window.workspace.tables.heading
    view.matrix.setData(view.matrix.index_of(Cell("transition", 0, 1)), "0.1")
    view.setCurrentIndex(view.matrix.index_of(Cell("transition", 0, 2)))
    settle(qtbot, window)
    assert "1.05" in heading.text.shown
