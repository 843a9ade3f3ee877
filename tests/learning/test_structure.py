"""Fits with a stationary start, a shared variance, or a drawn structure, against direct maximisation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from hmmgui import core
from hmmgui.data import Dataset, read_dataset
from hmmgui.errors import InputError
from hmmgui.learning import fit
from hmmgui.learning.keeping import lost_to_fit, with_fit
from hmmgui.scenario import Scenario, Series
from tests.families.samples import SAMPLES

TWO = core.HMM([0.9, 0.1], [[0.8, 0.2], [0.1, 0.9]], core.Gaussian([0, 3], [1, 2]))
LEFT_TO_RIGHT = core.HMM(
    [1, 0, 0, 0],
    [[0.9, 0.1, 0, 0], [0, 0.8, 0.2, 0], [0, 0, 0.9, 0.1], [0, 0, 0, 0.85]],
    core.Gaussian([5, 0, 8, 2], [1, 1, 1, 1]),
    end=[0, 0, 0, 0.15],
)


def sampled(model, length, count):
    return [sample.observations for sample in core.sample_many(model, length, count, 1)]


def locked(scenario, **cells):
    grids = {table: replace(scenario.grids[table], locked=frozenset(own)) for table, own in cells.items()}
    return replace(scenario, **grids)


def stationary_pair(a, b, emission):
    return core.HMM(np.array([b, a]) / (a + b), [[1 - a, a], [b, 1 - b]], emission)


@pytest.mark.parametrize(("length", "count"), [(150, 1), (3, 200)])
@pytest.mark.parametrize("shared_variance", [False, True])
def test_a_stationary_fit_is_the_maximum(length, count, shared_variance):
    data = core.prepare(TWO, sampled(TWO, length, count))

    def loss(x):
        emission = core.Gaussian(x[2:4], np.exp(x[[4, 4 if shared_variance else 5]]))
        return -core.log_likelihoods(stationary_pair(*expit(x[:2]), emission), data).sum()

    found = fit(list(data), 2, start="stationary", shared_variance=shared_variance, restarts=6)
    assert found.log_likelihood == pytest.approx(-minimize(loss, [-1, -1, 0, 3, 0, 0]).fun, abs=1e-4)
    assert found.model.start @ found.model.transition == pytest.approx(found.model.start)
    assert found.candidates[0].parameters == 6 - shared_variance
    assert all(np.diff(restart.curve).min() > -1e-7 for restart in found.search.restarts)


@pytest.mark.parametrize(
    ("name", "states", "shared_variance", "best"),
    [("earthquakes_1900_2006.csv", 3, False, -329.4603), ("fedfunds.csv", 2, True, -508.6359)],
)
def test_published_stationary_fits(shared, name, states, shared_variance, best):
    found = fit(read_dataset(shared / "data" / name), states, start="stationary", shared_variance=shared_variance)
    assert found.log_likelihood == pytest.approx(best, abs=1e-4)


def test_a_shared_variance_weighs_only_what_was_observed():
    values = np.array([[0, 1], [2, 3], [np.nan, 1], [np.nan, 2], [10, 30], [14, 33], [12, 31.0]])
    labelled = Dataset.joined(
        [Dataset((Series(x, states=np.array([0, 0, 0, 0, 1, 1, 1])),), states=("a", "b")) for x in values.T]
    )
    found = fit(labelled, family=["gaussian", "poisson"], shared_variance=True)
    assert found.model.emission.parts[0].variances == pytest.approx([2, 2])


@pytest.mark.parametrize("settings", [{}, {"viterbi": True}, {"pseudocount": 0.1}])
def test_a_drawn_structure_is_kept_whole(settings):
    data = sampled(LEFT_TO_RIGHT, 1000, 20)
    drawn = Scenario.of(replace(LEFT_TO_RIGHT, emission=core.Gaussian([0, 0, 0, 0], [1, 1.5, 1, 1])), "abcd")
    drawn = locked(drawn, transition={(0, 0)}, emission={(1, 1)})
    drawn = replace(drawn, sequences=tuple(map(Series, data)))
    found = fit(drawn, like=drawn, restarts=6, **settings)
    assert found.model.emission.means == pytest.approx([5, 0, 8, 2], abs=0.3)
    assert (found.model.transition[0, 0], found.model.emission.variances[1]) == (0.9, 1.5)
    assert (found.model.topology.arrows == LEFT_TO_RIGHT.topology.arrows).all()
    assert found.candidates[0].parameters == 3 + 7
    assert lost_to_fit(drawn, found.scenario) == []
    assert with_fit(drawn, found.scenario).states == tuple("abcd")
    assert found.other(found.search, 3).scenario.emission.locked == {(1, 1)}


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_drawn_names_go_to_the_states_that_emit_like_them(order):
    drawn = Scenario.of(replace(TWO, emission=core.Gaussian(np.array([1, 2])[order], [4, 4])), ["x", "y"])
    found = fit(sampled(TWO, 300, 1), like=drawn, restarts=8)
    assert found.model.emission.means == pytest.approx(np.array([0, 3])[order], abs=0.5)


def test_drawn_symbols_and_their_zeros_stay():
    model = replace(TWO, emission=core.Categorical([[0.5, 0.5, 0, 0], [0.2, 0.2, 0.3, 0.3]]))
    found = fit(list("zzyzxxyxzzyxx"), like=Scenario.of(model, symbols="zyxw"), pseudocount=1, restarts=4)
    assert found.scenario.symbols == tuple("zyxw")
    assert ((found.model.emission.table == 0) == (model.emission.table == 0)).all()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_family_keeps_its_locks_and_does_no_worse_than_as_drawn(name):
    drawn = SAMPLES[name].scenario(start=[1, 0])
    drawn = replace(drawn, sequences=tuple(map(Series, sampled(drawn.model, 60, 2))))
    drawn = locked(drawn, emission={(0, 0), (1, drawn.form.n_columns - 1)})
    found = fit(drawn, like=drawn, restarts=4)
    assert found.model.emitter.table[[0, 1], [0, -1]].tolist() == drawn.model.emitter.table[[0, 1], [0, -1]].tolist()
    assert found.log_likelihood >= core.log_likelihoods(drawn.model, [s.observations for s in drawn.sequences]).sum()


def test_true_states_are_counted_within_a_structure():
    drawn = Scenario.of(core.HMM([1, 0], [[0.5, 0.5], [0, 0.5]], TWO.emission, end=[0, 0.5]), "ab")
    series = Series(np.array([1, 2, 3, 7, 9.0]), states=np.array([1, 1, 1, 0, 0]))
    model = fit(Dataset((series,), states=("b", "a")), like=drawn).model
    assert model.topology.moves == pytest.approx(np.array([[2 / 3, 1 / 3, 0], [0, 1 / 2, 1 / 2]]))
    assert model.emission.means == pytest.approx([2, 8])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"like": LEFT_TO_RIGHT}, "Sequence 1 is impossible"),
        ({"like": LEFT_TO_RIGHT, "start": "stationary"}, "reaches every other"),
        ({"like": TWO, "states": 3}, "number of states"),
        ({"like": locked(Scenario.of(TWO), start={(0, 0)}), "start": "stationary"}, "cannot be locked"),
        ({"like": locked(Scenario.of(TWO), emission={(0, 1)}), "shared_variance": True}, "cannot be locked"),
        ({"family": "poisson", "shared_variance": True}, "Only Gaussian"),
        ({"start": "steady"}, "stationary"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(InputError, match=words):
        fit([1, 2, 9], **settings)
