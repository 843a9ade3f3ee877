"""Every family against SciPy's densities and the sum over all paths."""

import itertools
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

import hmmgui
from hmmgui import core
from hmmgui.core.emissions.coordinates import emission_at, points_of
from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Series
from hmmgui.scenario.edits import structure, values
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.scenario.labels import parameter_name
from hmmgui.scenario.typed.observations import parse_series, series_text
from tests.families.samples import SAMPLES


def test_every_family_has_a_sample():
    assert set(core.FAMILIES) <= set(SAMPLES)


def test_likelihood_best_path_and_posterior_are_those_of_all_paths(sample):
    scenario, table = sample.scenario(), sample.log_table()
    model, seen = scenario.model, scenario.sequences[0].observations
    assert model.log_emissions(seen) == pytest.approx(table, rel=1e-11)
    paths = np.array(list(itertools.product((0, 1), repeat=len(seen))))
    logs = np.log(model.start[paths[:, 0]] * model.transition[paths[:, :-1], paths[:, 1:]].prod(axis=1))
    logs += table[np.arange(len(seen)), paths].sum(axis=1)
    for mode in (core.compiled, core.interpreted):
        with mode():
            assert core.log_likelihood(model, seen) == pytest.approx(logsumexp(logs), rel=1e-11)
            assert core.viterbi(model, seen).path.tolist() == paths[logs.argmax()].tolist()
            assert core.posterior(model, seen)[:, 1] == pytest.approx(np.exp(logs - logsumexp(logs)) @ paths)


def test_draws_have_the_moments(sample):
    emission = sample.scenario().model.emission
    means, variances = emission.moments()
    assert means == pytest.approx(np.array(sample.means), nan_ok=True)
    for state in (0, 1):
        drawn = emission.draw(np.full(200_000, state), np.random.default_rng(state)).reshape(200_000, -1)
        known = np.isfinite(variances[state])
        assert drawn.mean(axis=0)[known] == pytest.approx(means[state, known], abs=0.03)
        assert drawn.var(axis=0)[known] == pytest.approx(variances[state, known], rel=0.05)


def test_each_variable_has_its_distribution_function(sample):
    emission, points = sample.scenario().model.emission, np.array([-40, -2.5, -1, 0, 0.3, 1, 2.9, 7, 25])
    expected = np.array([sample.cdf(x) for x in points])
    for variable in range(emission.form.width):
        below, above = (emission.cdf(points, variable, above=side) for side in (False, True))
        assert below == pytest.approx(expected[:, :, variable], rel=1e-9, abs=1e-13, nan_ok=True)
        assert 1 - above == pytest.approx(below, abs=1e-13, nan_ok=True)


def test_an_iteration_gives_the_weighted_maximum(sample):
    scenario = sample.scenario()
    model, seen = scenario.model, scenario.sequences[0].observations
    weights, after = core.posterior(model, seen), core.baum_welch(model, [seen], 1, 0).model.emission

    def score(emission):
        return (weights * emission.log_likelihoods(seen)).sum()

    assert score(after) > score(model.emission)
    units, random = np.ones(scenario.form.width), np.random.default_rng(0)
    for _trial in range(50 * sample.exact):
        points = points_of(after, units)
        assert score(emission_at(points + random.normal(0, 1e-3, points.shape), after.form, units)) < score(after)


def test_training_never_falls_and_leaves_each_locked_parameter_alone(sample):
    model = sample.scenario().model
    seen, table = [core.sample(model, 120, seed=1).observations], model.emission.table
    for column in range(table.shape[1]):
        locked = np.zeros(table.shape, bool)
        locked[0, column] = True
        run = core.baum_welch(model, seen, 6, 0, locks=core.Locks(emission=locked))
        assert (np.diff(run.log_likelihoods) > -1e-9).all()
        assert run.model.emission.table[0, column] == table[0, column]
        block = model.emission.form.block_at(column)
        pair = block.parameter.shape == "distribution" and len(block.columns) == 2  # One settles the other.
        assert (~np.isclose(run.model.emission.table[0], table[0], 1e-12, 0)).sum() == table.shape[1] - 1 - pair


def test_a_fit_is_as_likely_as_the_truth(sample):
    scenario = sample.scenario()
    drawn = hmmgui.Scenario.of(scenario.model)
    seen = core.sample(scenario.model, 600, seed=2).observations
    found = hmmgui.fit(replace(drawn, sequences=(Series(seen),)), 2, restarts=6)
    assert found.model.emission.form == scenario.form
    assert found.log_likelihood >= core.log_likelihood(scenario.model, seen)
    assert found.log_likelihood == pytest.approx(core.log_likelihood(found.model, seen))
    assert not [each.text for each in found.diagnoses if each.kind == "collapsed"]


def test_it_is_saved_typed_and_pickled_whole(sample):
    scenario = sample.scenario()
    assert json.loads(to_json(scenario))["emission"] == sample.emission
    assert from_json(to_json(scenario)) == scenario
    series = scenario.sequences[0]
    assert parse_series(series_text(series, scenario), scenario) == series
    assert pickle.loads(pickle.dumps(scenario.model)) == scenario.model


def test_states_can_be_added_moved_and_removed(sample):
    scenario = sample.scenario()
    before = core.log_likelihood(scenario.model, scenario.sequences[0].observations)
    edited = structure.move_state(structure.add_state(scenario), 0, 2)
    for each in (edited, structure.remove_states(edited, [1])):
        assert core.log_likelihood(each.model, each.sequences[0].observations) == pytest.approx(before)
    rebuilt = structure.add_state(structure.remove_states(scenario, [0, 1]))
    assert not rebuilt.review.problems


def test_each_parameter_has_a_name_of_its_own_and_a_range(sample):
    scenario = sample.scenario()
    cells = [Cell("emission", 1, column) for column in range(scenario.form.n_columns)]
    assert len({parameter_name(scenario, cell) for cell in cells}) == len(cells)
    for cell in cells:
        moved = values.drag_value(scenario, cell, scenario.value(cell) * 0.9)
        assert moved.model.emission.table[1, cell.column] == pytest.approx(scenario.value(cell) * 0.9)
        if scenario.form.block_at(cell.column).parameter.constraint.least >= 0:
            with pytest.raises(InputError, match=r"[-−]1"):
                values.set_entries(scenario, {cell: -1})
