"""Intervals against the textbook's standard errors."""

from dataclasses import replace

import numpy as np
import pytest

import hmmgui
from hmmgui import HMM, Gaussian, VonMises
from hmmgui.learning.checking import bootstrap
from hmmgui.progress import Cancelled, Progress
from hmmgui.scenario import Cell
from hmmgui.scenario.grid import Grid

CLEAR = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], Gaussian([0, 20], [1, 4]))


def fitted(length=600, **options):
    return hmmgui.fit(hmmgui.sample(CLEAR, length, 0).observations, 2, restarts=2, **options)


def test_with_states_in_plain_view_they_are_the_usual_intervals():
    found = fitted()
    intervals, visits = hmmgui.intervals(found), hmmgui.posterior(found.model, found.scenario.sequences[0]).sum(axis=0)
    widths = np.diff(intervals.bounds["emission"])[:, 0, 0]
    assert widths == pytest.approx(2 * 1.96 * np.sqrt(found.model.emission.variances / visits), rel=0.2)
    leaving = found.model.transition[0, 1]
    usual = 2 * 1.96 * np.sqrt(leaving * (1 - leaving) / visits[0])
    assert np.diff(intervals.of(Cell("transition", 0, 1))) == pytest.approx(usual, rel=0.25)
    assert np.diff(intervals.bounds["start"]).min() > 0.8  # One sequence says next to nothing.
    assert len(list(intervals.table())) == 10


def test_missing_values_widen_them_and_a_seed_repeats_them():
    data = hmmgui.sample(CLEAR, 800, 0).observations
    gappy = np.where(np.arange(800) % 4, np.nan, data)
    full, again, fewer = (hmmgui.intervals(CLEAR, each, samples=100).bounds["emission"] for each in (data, data, gappy))
    assert (full == again).all()
    assert (np.diff(fewer) / np.diff(full)).mean() == pytest.approx(2, rel=0.2)


def test_long_data_is_imitated_by_shorter_samples(monkeypatch):
    data = hmmgui.sample(CLEAR, 20_000, 0).observations
    monkeypatch.setattr(bootstrap, "_MOST_STEPS", 2000)
    assert np.diff(hmmgui.intervals(CLEAR, data).of(Cell("emission", 0, 0))) == pytest.approx(0.0392, rel=0.2)


def test_what_is_locked_or_tied_stays_so():
    scenario = fitted().scenario
    locked = replace(scenario, emission=Grid(scenario.emission.values, {}, frozenset({(0, 0)})))
    assert hmmgui.intervals(locked, samples=40).of(Cell("emission", 0, 0)) == (scenario.emission.values[0, 0],) * 2
    tied = hmmgui.intervals(fitted(shared_variance=True, start="stationary").scenario, samples=40)
    assert tied.of(Cell("emission", 0, 1)) == tied.of(Cell("emission", 1, 1))
    assert np.diff(tied.bounds["start"]).max() < 0.4


def test_a_state_that_is_never_seen_has_no_interval_for_its_emission():
    model = HMM([1, 0], [[1, 0], [0.5, 0.5]], CLEAR.emission)
    found = hmmgui.intervals(model, hmmgui.sample(model, 100, 0).observations, samples=40)
    assert np.isnan(found.bounds["emission"]).all(axis=(1, 2)).tolist() == [False, True]
    assert found.tree()["emission"]["means"][1] is None


def test_routes_that_the_data_cannot_tell_apart_have_no_interval():
    """0 reaches 1 directly or through the silent 2. Any shares with the same sum give the same data."""
    emission = Gaussian([0, 20, 0], [1, 4, 1])
    model = HMM([0.5, 0, 0.5], [[0.8, 0.01, 0.19], [0.1, 0.9, 0], [0, 1, 0]], emission, silent=[2])
    found = hmmgui.intervals(model, hmmgui.sample(model, 500, 0).observations, samples=40)
    assert np.isnan(found.bounds["transition"][0]).all()
    assert np.isnan(found.bounds["start"][[0, 2]]).all()
    assert found.of(Cell("transition", 2, 1)) == (1, 1)
    low, high = found.of(Cell("transition", 1, 0))
    assert 0.05 < low < 0.1 < high < 0.2
    assert "silent route" in found.title


def test_an_angle_near_a_half_turn_has_a_narrow_interval():
    model = HMM([1], [[1]], VonMises([3.14], [5]))
    low, high = hmmgui.intervals(model, hmmgui.sample(model, 200, 0).observations).of(Cell("emission", 0, 0))
    assert 3 < low < 3.14 < high < 3.3


def test_cancelling_keeps_the_samples_so_far_if_they_are_enough():
    class Impatient(Progress):
        def check(self):
            self.cancelled = self.fraction > 0.05
            super().check()

    found = fitted(100)
    assert 50 < hmmgui.intervals(found, samples=1000, progress=Impatient()).samples < 1000
    with pytest.raises(Cancelled):
        hmmgui.intervals(found, progress=Progress(cancelled=True))
