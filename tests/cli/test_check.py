"""Checks, intervals and forecasts of numbers on the command line."""

import json

import numpy as np
import pytest

import hmmgui


def test_check_gives_the_verdict_and_the_options_that_mend_it(run, tmp_path):
    prices = 100 * np.exp(np.random.default_rng(0).normal(0, 0.04, 400).cumsum())
    (data := tmp_path / "prices.txt").write_text("\n".join(map(str, prices)))
    assert "The series trends" in run("fit", data, "--states", 2, "--output", tmp_path / "bands.json").stdout
    assert "(fit --transform log-returns)" in run("check", tmp_path / "bands.json").stdout
    found = json.loads(run("check", tmp_path / "bands.json", "--json").stdout)
    assert (found["passed"], len(found["sequences"][0]["residuals"])) == (False, 400)
    run("fit", data, *found["findings"][0]["remedies"][0]["options"].split(), "--output", tmp_path / "returns.json")
    assert run("check", tmp_path / "returns.json", "--data", data).stdout.endswith("in 399 observations.\n")


def test_intervals_are_laid_out_as_the_model(run):
    found = json.loads(run("fit", "scenarios/earthquakes.json", "--states", 2, "--intervals", "--json").stdout)
    model, intervals = found["model"], found["intervals"]
    assert (intervals.keys(), intervals["states"]) == (model.keys(), model["states"])
    for values, pairs in [(model[key], intervals[key]) for key in ("start", "transition")] + [
        (model["emission"]["rates"], intervals["emission"]["rates"])
    ]:
        low, high = np.moveaxis(np.array(pairs), -1, 0)
        assert ((low <= values) & (values <= high) & (low < high)).all()


def test_a_forecast_is_for_the_datas_own_times(run):
    scenario = hmmgui.load(file := "scenarios/earthquakes.json")
    expected = hmmgui.forecast(scenario, scenario.sequences[0], 2)
    (found,) = json.loads(run("forecast", file, "--steps", 2, "--json").stdout)["sequences"]
    assert (found["times"], found["quantiles"]) == ([2007, 2008], expected.quantiles.tolist())
    assert found["means"] == pytest.approx(expected.means)
    assert run("forecast", file).stdout.splitlines()[2].startswith("2007")
    low, median, high = expected.quantiles[0].astype(int)
    text = " ".join(run("explain", "forecast", file, "--ahead", 1).stdout.split())
    assert "The expected observation at t = 108 (2007)" in text
    assert f"The median is {median}, and 90% of the probability lies from {low} to {high}." in text
