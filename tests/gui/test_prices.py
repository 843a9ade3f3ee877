"""The regimes of returns, drawn on the prices."""

from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.data.segments import decode
from hmmgui.data.transforms import accumulated
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.series.stack import Overview, Stretch
from hmmgui.scenario import Series
from hmmgui.scenario.document import Transform
from tests.gui.layout_faults import layout_faults
from tests.gui.settling import settle
from tests.gui.test_any_screen import SMALL, resize

PRICES = np.array([50, 50.5, 50.4, 50.9, 44, 53, 41, 41.2])


@pytest.mark.parametrize(
    ("name", "changes", "shown", "axis"),
    [
        ("log-returns", np.diff(np.log(PRICES)), 2 * PRICES[1:], "(from 100)"),
        ("difference", np.diff(PRICES), PRICES[1:] - 50, "(from 0)"),
    ],
)
def test_each_level_has_the_colour_of_the_change_that_led_to_it(qtbot, window, name, changes, shown, axis):
    variances = np.array([0.0001, 0.04]) * (2500 if name == "difference" else 1)
    model = hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], hmmgui.Gaussian([0, 0], variances))
    window.session.open(replace(hmmgui.Scenario.of(model), sequences=(Series(changes),), transform=Transform(name)))
    window.stage.open("data")
    resize(qtbot, window, SMALL)
    view = window.stage.view
    assert view.buttons["cumulative"].isVisible()
    view.buttons["cumulative"].click()
    settle(qtbot, window)
    plot = view.figures()["Decoded sequence"](LIGHT)
    bands, whole, calm, wild = plot.items[:4]
    assert bands.cells[0, 70::160].tolist() == [0, 0, 0, 1, 1, 1, 0]
    assert whole.y == pytest.approx(shown) and plot.y_label.endswith(axis)
    assert np.flatnonzero(np.isnan(wild.y)).tolist() == np.flatnonzero(~np.isnan(calm.y)).tolist() == [0, 1, 2, 6]
    assert view.series.isVisible() and not list(layout_faults(window))
    assert Stretch(view.series.stretch.overview, 0, 3).rows(LIGHT).plots[0].y_range[0] == pytest.approx(shown[1])
    view.buttons["time"].click()
    settle(qtbot, window)
    assert view.figures()["Decoded sequence"](LIGHT).items[0].y == pytest.approx(changes)


def test_a_missing_change_leaves_a_gap():
    assert accumulated(np.array([1, np.nan, 2]), "difference") == pytest.approx([1, np.nan, 3], nan_ok=True)


def test_only_a_variable_with_gaps_is_said_to_have_them():
    emission = hmmgui.Independent([hmmgui.Gaussian([0], [1])] * 2)
    changes = Series(np.array([[1, 1], [2, np.nan], [3, 1]]))
    scenario = replace(hmmgui.Scenario.of(hmmgui.HMM([1], [[1]], emission)), sequences=(changes,))
    overview = Overview(decode(scenario)[0], undone="difference")
    assert ["gaps" in overview.axis_name(variable) for variable in (0, 1)] == [False, True]
    assert overview.values[-1].tolist() == [6, 2]


def test_data_with_no_transform_has_no_such_view(qtbot, window):
    window.stage.open("data")
    settle(qtbot, window)
    assert not window.stage.view.buttons["cumulative"].isVisible()
