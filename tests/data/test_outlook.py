"""Forecasts of numbers, and the times that they are for."""

import numpy as np
import pytest
from scipy import stats

import hmmgui
from hmmgui import HMM, Categorical, Gamma, Gaussian, Independent, Poisson, StudentT, VonMises
from hmmgui.data import read_dataset
from hmmgui.data.later_times import later_times
from hmmgui.data.outlook import Outlook

LEVELS = [0.05, 0.5, 0.95]


def test_the_earthquakes_of_2007(shared):
    """Zucchini, MacDonald and Langrock (2016), section 5.3."""
    found = hmmgui.fit(read_dataset(shared / "data/earthquakes_1900_2006.csv"), 3, "poisson", start="stationary")
    forecast = hmmgui.forecast(found.model, found.scenario.sequences[0], 2)
    row = Outlook(found.scenario, 0, forecast).table().row(0)
    assert (row[0], round(row[4], 2), row[5], row[7]) == (2007, 13.68, 8, 21)


def test_each_variable_has_its_mean_and_quantiles():
    parts = [Gaussian([0], [4e-20]), Poisson([3]), Gamma([2], [2], [0.1]), StudentT([1], [2], [1]), VonMises([3], [4])]
    model = HMM([1], [[1]], Independent([*parts, Categorical([[0.5, 0.5]])]))
    forecast = hmmgui.forecast(model, np.array([[0, 1, 1, 0, 0, 0]]), 2)
    expected = [
        stats.norm.ppf(LEVELS, 0, 2e-10),
        stats.poisson.ppf(LEVELS, 3),
        [0, *stats.gamma.ppf([0.4 / 0.9, 0.85 / 0.9], 2)],
        stats.cauchy.ppf(LEVELS, 1, 2),
        stats.vonmises.ppf(LEVELS, 4) + 3,
        [np.nan] * 3,
    ]
    np.testing.assert_allclose(forecast.quantiles[1], expected, rtol=1e-6)
    np.testing.assert_allclose(forecast.means[1], [0, 3, 1.8, np.nan, 3, np.nan], rtol=1e-6)


def test_quantiles_are_those_of_the_mixture():
    forecast = hmmgui.forecast(
        HMM([0.5, 0.5], [[0.7, 0.2], [0.3, 0.5]], Gaussian([0, 9], [1, 4]), [0.1, 0.2]), [1.0], 3
    )
    for states, quantiles in zip(forecast.states, forecast.quantiles, strict=True):
        assert stats.norm.cdf(quantiles[:, None], [0, 9], [1, 2]) @ states == pytest.approx(LEVELS)


@pytest.mark.parametrize(
    ("times", "later"),
    [
        ([2004, 2005, 2006], [2007, 2008]),
        ([0.1, 0.2, 0.3], [0.4, 0.5]),
        ([0, 10, 20, 70], [80, 90]),
        ([3, 1], ["+1", "+2"]),
        ([5], ["+1", "+2"]),
        (["2024-02-27", "2024-02-28"], ["2024-02-29", "2024-03-01"]),
        (["2010-04-01", "2010-07-01", "2010-10-01"], ["2011-01-01", "2011-04-01"]),
        (["2023-07-01", "2023-08-01", "2023-09-01"], ["2023-10-01", "2023-11-01"]),
        (["2022-01-01", "2023-01-01", "2024-01-01"], ["2025-01-01", "2026-01-01"]),
        (["2023-11-30", "2023-12-31", "2024-01-31"], ["2024-02-29", "2024-03-31"]),
        (["2024-01-05", "2024-02-02", "2024-03-01"], ["2024-03-29", "2024-04-26"]),
        (["2023年10月", "2023年11月", "2023年12月"], ["2024-01", "2024-02"]),
        (["2023Q2", "2023Q3", "2023Q4"], ["2024-Q1", "2024-Q2"]),
        (["27/12/2023", "28/12/2023", "29/12/2023"], ["2023-12-30", "2023-12-31"]),
        ([f"2024-01-{day:02}" for day in (4, 5, 8, 9, 10, 11)], ["2024-01-12", "2024-01-15"]),
        (["2024-01-31 23:00", "2024-01-31 23:30"], ["2024-02-01 00:00", "2024-02-01 00:30"]),
        (["09:59:50", "09:59:55"], ["10:00:00", "10:00:05"]),
        (["Week 8", "Week 9"], ["Week 10", "Week 11"]),
        (["dawn", "noon"], ["+1", "+2"]),
    ],
)
def test_later_times(times, later):
    assert later_times(np.array(times, object if isinstance(times[0], str) else float), 2) == later
