"""The pictures of a check and of a forecast say what the numbers say."""

from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui.figures.learning.checks import CheckFigures
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Series
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import build_trace

MODEL = hmmgui.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], hmmgui.Gaussian([0, 5], [1, 1]))


def residual_plot(data):
    check = hmmgui.check(MODEL, data)
    return check.residuals[0], CheckFigures(check, 0).chart(LIGHT).plots[0]


def test_each_residual_of_a_short_series_is_a_dot():
    residuals, plot = residual_plot(hmmgui.sample(MODEL, 3000, 0).observations)
    assert plot.items[0].y == pytest.approx(residuals)


def test_a_long_series_shows_where_its_residuals_lie_and_says_how():
    data = hmmgui.sample(MODEL, 100_001, 0).observations
    data[5000:9000], data[70_000] = np.nan, 30
    residuals, plot = residual_plot(data)
    band, median, least, greatest = plot.items[:4]
    assert np.abs(band.y) == pytest.approx(1.96, abs=0.4)
    assert np.nanmax(np.abs(median.y)) < 0.25
    assert (np.nanmin(least.y), np.nanmax(greatest.y)) == (np.nanmin(residuals), np.nanmax(residuals))
    assert "95%" in plot.note


def test_a_forecasts_trellis_has_the_datas_own_times():
    scenario = hmmgui.check(MODEL, [0.1, 5.2, 4.9]).scenario
    scenario = replace(scenario, sequences=(Series(np.array([0.1, 5.2, 4.9]), times=np.array([2004, 2005, 2006])),))
    trace = build_trace("forecast", scenario, options=Options(ahead=2))
    assert trace[1].title.endswith("t = 4 (2007)")
    assert [row[-1] for row in trace.table()] == ["2004", "2005", "2006", "2007", "2008"]
