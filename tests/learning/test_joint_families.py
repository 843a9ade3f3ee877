"""Fits of families that observe several columns together."""

from dataclasses import replace

import numpy as np

import hmmgui
from hmmgui import core
from hmmgui.learning.diagnosis import spike_value
from hmmgui.learning.search.optimum import pass_cost
from hmmgui.scenario import Scenario, Series

STICKY = [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]]


def joint(width):
    return core.MultivariateGaussian([[0] * width, [1] * width], [np.eye(width)] * 2)


def test_neighbouring_multivariate_variables_stay_apart_in_a_fresh_fit():
    drawn = Scenario.of(core.HMM(*STICKY, core.Independent([joint(2), joint(3)])))
    drawn = replace(drawn, sequences=(Series(np.random.default_rng(0).normal(size=(80, 5))),))
    for family in (None, ["multivariate-gaussian"] * 5):
        assert hmmgui.fit(drawn, 1, family).scenario.form == drawn.form


def test_a_collapse_onto_a_line_is_not_said_to_be_on_a_value():
    x = np.random.default_rng(0).normal(size=60)

    def said(other):
        return " ".join(each.text for each in hmmgui.fit(np.c_[x, other], 1, "multivariate-gaussian").diagnoses)

    assert "onto a line" in said(2 * x + 1) and "on the value" not in said(2 * x + 1)
    assert "on the value 7" in said(np.full(60, 7.0))


def test_a_mixtures_component_on_a_line_has_no_value_either():
    flat = core.MultivariateGaussian([[0, 0], [1, 1]], [[[1, 1 - 1e-9], [1 - 1e-9, 1]], np.eye(2)])
    model = core.HMM(*STICKY, core.Mixture([[0.5, 0.5]] * 2, [joint(2), flat]))
    data, occupancy = core.prepare(model, [np.random.default_rng(0).normal(size=(80, 2))]), np.array([40.0, 40])
    assert model.emitter.collapsed(occupancy, data.floors)[0].any() and spike_value(model, data, occupancy, 0) == ""


def test_a_pass_over_many_variables_is_expected_to_cost_more():
    narrow, wide = (core.HMM(*STICKY, joint(width)) for width in (2, 20))
    costs = [pass_cost(m, core.prepare(m, [np.zeros((20_000, m.emitter.form.width))])) for m in (narrow, wide)]
    assert costs[1] > 10 * costs[0]
