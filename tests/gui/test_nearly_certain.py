"""A probability that is not 1, or not 0, is never shown as exactly that."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui.figures.drawing import Text
from hmmgui.figures.graph import graph_drawing
from hmmgui.figures.graph.wording import value_label
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Cell, Series, templates
from hmmgui.scenario.examples import example
from hmmgui.scenario.grid import Grid
from hmmgui.steps.rendering import formula_text
from hmmgui.text.numerals import format_log_probability, format_probability, format_share
from tests.gui.settling import settle
from tests.gui.test_any_screen import SMALL, resize


def sticky(n, stay):
    moves = np.full((n, n), (1 - stay) / (n - 1))
    np.fill_diagonal(moves, stay)
    return replace(templates.random(n, seed=1), transition=Grid.of(moves))


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [(0.9982, 2, "0.998"), (0.99996, 4, "0.99996"), (0.96, 1, "0.96"), (1.0004, 3, "1.0004"), (0.9949, 2, "0.99")],
)
def test_digits_are_added_until_it_differs_from_one(value, digits, text):
    assert format_probability(value, digits) == format_log_probability(math.log(value), digits) == text


def test_the_noise_of_a_sum_is_not_shown():
    assert format_probability(1 - 1e-12) == format_log_probability(2e-11) == "1"


def test_a_share_is_all_or_none_only_if_it_is():
    assert [format_share(x, 1) for x in (1, 0.99996, 0.5, 0.0002, 0)] == ["100.0%", "99.996%", "50.0%", "0.02%", "0.0%"]
    assert format_share(0.9997, 3, "f") == "0.9997"


@pytest.mark.parametrize(("stay", "digits", "text"), [(0.9982, 2, "0.998"), (0.9982, 1, "≈ 1"), (1 - 1e-12, 4, "≈ 1")])
def test_a_label_with_no_room_for_the_nines_says_that_it_is_rounded(stay, digits, text):
    assert value_label(sticky(2, stay), Cell("transition", 0, 0), digits, False) == text


def test_a_crowded_graph():
    drawing = graph_drawing(sticky(6, 0.9982), LIGHT, 420, 340)
    loops = [s.content for s in drawing.shapes if isinstance(s, Text) and s.target == Cell("transition", 0, 0)]
    assert loops == ["0.998"]


@pytest.mark.parametrize("count", [70, 200])
def test_a_posterior_in_the_trellis_and_its_working(qtbot, window, count):
    scenario = replace(example("earthquakes").load(), start=Grid.of([0.5, 0.5]))
    window.session.open(replace(scenario, sequences=(Series(np.full(3, float(count))),)))
    window.stage.open("posterior")
    resize(qtbot, window, SMALL)
    results = []
    for step in range(window.stage.view.player.count):
        window.stage.view.player.go(step)
        settle(qtbot, window)
        lines = window.session.step.lines
        if lines and formula_text(lines[0].left).startswith("γ") and "Being at" in window.session.step.title:
            results.append(formula_text(lines[-1].right))
    shown = [s.content for s in window.stage.view.panel.canvas.drawing.shapes if isinstance(s, Text)]
    assert "≈ 1" in shown and "1" not in shown
    assert any(text.endswith(") ≈ 1") for text in results) and not any(text.endswith("= 1") for text in results)


def test_the_table_of_steps(qtbot, window):
    window.session.open(replace(example("earthquakes").load(), sequences=(Series(np.array([20.0, 200.0])),)))
    window.stage.open("data")
    settle(qtbot, window)
    lists = window.stage.view.lists
    lists.tabs.button(1).click()
    cells = [[lists.table.model().index(row, column).data() for column in (3, 4)] for row in (0, 1)]
    assert cells == [["1", "0"], ["≈ 0", "≈ 1"]]
