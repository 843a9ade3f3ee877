from dataclasses import replace

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical, log_likelihood, posterior
from hmmgui.data import attach
from hmmgui.data.segments import decode, segments_table, steps_table
from hmmgui.errors import InputError
from hmmgui.export.tables import to_csv
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.series.histogram import Histograms
from hmmgui.figures.series.stack import Overview
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.examples import example


def test_the_nile_changes_in_1899():
    scenario = example("nile").load()
    assert log_likelihood(scenario.model, scenario.sequences[0]) == pytest.approx(-629.804, abs=1e-3)
    high, low = segments_table(decode(scenario))
    assert high[:7] == ["High flow", 1, 28, 1871, 1898, 28, 1097.75]
    assert low[:6] == ["Low flow", 29, 100, 1899, 1970, 72]


def test_the_earthquakes_have_their_published_likelihood():
    scenario = example("earthquakes").load()
    assert log_likelihood(scenario.model, scenario.sequences[0]) == pytest.approx(-341.879, abs=1e-3)


def test_steps_of_several_sequences_read_back(read, model_of, observed, labelled):
    scenario = attach(model_of(), read("sequence,x,state\n=a,0.5,hot\n=a,,\nb,9,cold\nb,11,hot\n"))
    table = steps_table(decode(scenario), first_time=0)
    assert list(table.header) == ["sequence", "t", "x", "state", "true state", "P(hot)", "P(cold)"]
    assert [row[:5] for row in table][1:3] == [["=a", 1, None, "hot", None], ["b", 0, 9, "cold", "cold"]]
    assert table.row(3)[5:] == pytest.approx(posterior(scenario.model, [9, 11])[1])
    again = read(to_csv(table))
    assert (observed(again), labelled(again)) == ([[0.5, None], [9, 11]], [["hot", None], ["cold", "hot"]])


def test_an_impossible_sequence_is_refused_by_name():
    scenario = Scenario.of(HMM([1], [[1]], Categorical([[1, 0]])), symbols=("a", "b"))
    scenario = replace(scenario, sequences=(scenario.series(["a"]), scenario.series(["a", "b"], name="Second")))
    with pytest.raises(InputError, match=r"Second .*“b” at t = 2"):
        decode(scenario, [1])


def test_a_reduced_plot_keeps_a_lone_spike_in_its_state(model_of):
    values = np.zeros(5000)
    values[3333] = 12
    plot = Overview(decode(replace(model_of(), sequences=(Series(values),)))[0]).whole.plot(LIGHT)
    (cold,) = [line for line in plot.items if line.colour == LIGHT.state(1) and not line.label]
    assert len(cold.x) < len(values) and np.nanmax(cold.y) == 12
    assert cold.x[np.nanargmax(cold.y)] == pytest.approx(3334, abs=5)


@pytest.mark.parametrize("name", ["nile", "earthquakes"])
def test_the_densities_have_the_area_of_the_histogram(name):
    (decoded,) = decode(example(name).load())
    bars, *curves = Histograms([decoded]).grid(LIGHT).plots[0].items
    assert bars.heights.sum() == len(decoded.path)
    area = sum(np.trapezoid(curve.y, curve.x) for curve in curves) / (bars.x[1] - bars.x[0])
    assert area == pytest.approx(len(decoded.path), rel=0.02)
