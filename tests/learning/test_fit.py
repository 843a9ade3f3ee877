import numpy as np
import pytest

from hmmgui import core
from hmmgui.data import Dataset, ReadOptions, read_dataset
from hmmgui.errors import InputError
from hmmgui.learning import fit, starting_scenario
from hmmgui.progress import Cancelled, Progress
from hmmgui.scenario import Series

THREE = core.HMM(
    [0.5, 0.3, 0.2], [[0.9, 0.05, 0.05], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]], core.Gaussian([0, 4, 9], [1, 1, 2])
)


def kinds(found):
    return {diagnosis.kind for diagnosis in found.diagnoses}


def drawn(model=THREE, length=400):
    return core.sample(model, length, 1).observations


@pytest.mark.parametrize(
    ("name", "states", "best"),
    [
        ("earthquakes_1900_2006.csv", 2, -341.8787),
        ("earthquakes_1900_2006.csv", 3, -328.5275),
        ("nile.csv", 2, -629.8045),
    ],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_reaches_the_published_optimum(shared, name, states, best, seed):
    found = fit(read_dataset(shared / "data" / name), states, seed=seed)
    assert found.log_likelihood == pytest.approx(best, abs=1e-4)
    assert "converged" in kinds(found)


def test_finds_the_long_segments_of_a_genome(shared):
    found = fit(read_dataset(shared / "data" / "lambda_phage_NC_001416.1.fa"), 2, restarts=8)
    path = core.viterbi(found.model, found.scenario.sequences[0].observations).path
    assert found.log_likelihood == pytest.approx(-66678.07, abs=0.005)
    assert np.count_nonzero(np.diff(path)) + 1 == 7


@pytest.mark.parametrize(("states", "seed"), [(4, 4), (6, 0)])
def test_a_collapsed_fit_does_not_win_by_its_likelihood(shared, states, seed):
    durations = read_dataset(shared / "data" / "old_faithful_geyser_299.csv", ReadOptions(column="duration"))
    found = fit(durations, states, seed=seed)
    assert found.log_likelihood > -195.2  # The best with three states.
    assert found.model.emission.variances.min() > 1e-3
    assert max(restart.log_likelihood for restart in found.search.restarts) > found.log_likelihood + 10
    assert "set-aside" in kinds(found)


def test_a_value_that_is_a_state_of_its_own_is_found_and_reported():
    on = np.arange(300) // 25 % 2
    found = fit(on * np.random.default_rng(0).normal(10, 1, 300), 2)
    assert (core.viterbi(found.model, found.scenario.sequences[0].observations).path == on).all()
    assert {"collapsed", "no-sound-fit"} <= kinds(found)


@pytest.mark.parametrize(
    "emission",
    [
        core.Categorical([[0.7, 0.1, 0.1, 0.1], [0.1, 0.6, 0.2, 0.1], [0.2, 0.1, 0.1, 0.6]]),
        core.Poisson([1, 6, 15]),
        THREE.emission,
    ],
    ids=lambda emission: emission.family,
)
def test_does_as_well_as_the_model_that_made_the_data(emission):
    true = core.HMM(THREE.start, THREE.transition, emission)
    sequences = [sample.observations for sample in core.sample_many(true, 150, 4, 2)]
    found = fit(sequences, 3, emission.family, restarts=12)
    assert found.log_likelihood == pytest.approx(core.log_likelihoods(found.model, sequences).sum())
    assert found.log_likelihood >= core.log_likelihoods(true, sequences).sum()
    assert all(np.diff(restart.curve).min() > -1e-7 for restart in found.search.restarts)


def test_the_criteria_find_the_number_of_states():
    found = fit(drawn(), restarts=8)
    assert found.model.n_states == 3
    assert [candidate.n_states for candidate in found.candidates] == [1, 2, 3, 4, 5]
    one, two, three = found.candidates[:3]
    assert three.bic == pytest.approx(14 * np.log(400) - 2 * found.log_likelihood)
    assert three.aic == pytest.approx(28 - 2 * found.log_likelihood)
    assert one.held_out < two.held_out < three.held_out


def test_one_wild_value_does_not_hide_the_other_states():
    values = drawn().copy()
    values[100] = 5000
    found = fit(values, restarts=12)
    assert found.model.emission.means == pytest.approx([0, 4, 9, 5000], abs=0.4)
    assert "collapsed" in kinds(found)


def test_a_seed_gives_one_result_on_any_number_of_cores(monkeypatch):
    values, fits = drawn(length=20_000), []
    for cores in (1, 5):
        monkeypatch.setattr("hmmgui.core.kernels.jit._CORES", cores)
        fits.append(fit(values, seed=5, most_states=4, restarts=12))
    first, second = ([(each.search.winner.model, each.held_out) for each in found.candidates] for found in fits)
    assert first == second


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_measurement_changes_nothing(unit):
    plain, scaled = (fit(drawn() * scale, 3, "gaussian", restarts=6).model for scale in (1, unit))
    assert scaled.emission.means / unit == pytest.approx(plain.emission.means, abs=1e-3)
    assert scaled.transition == pytest.approx(plain.transition, abs=1e-3)


class CancelsSoon(Progress):
    def check(self):
        self.cancelled = self.cancelled or self.partial is not None
        super().check()


def test_cancelling_keeps_the_best_so_far():
    found = fit(drawn(), 3, progress=CancelsSoon())
    assert found.log_likelihood == pytest.approx(max(restart.log_likelihood for restart in found.search.restarts))
    assert max(len(restart.curve) for restart in found.search.restarts) == 13  # Only the first round has run.
    assert "cancelled" in kinds(found)
    with pytest.raises(Cancelled):
        fit(drawn(), 3, progress=Progress(cancelled=True))


def test_with_a_pseudocount_the_fit_is_where_em_stands_still():
    values = drawn(core.HMM(THREE.start, THREE.transition, core.Categorical(np.eye(3) * 0.7 + 0.1)))
    model = fit(values, 3, "categorical", pseudocount=2.0).model
    further = core.baum_welch(model, [values], 200, 0, pseudocount=2.0).model
    assert further.transition == pytest.approx(model.transition, abs=1e-4)
    assert further.emission.table == pytest.approx(model.emission.table, abs=1e-4)


@pytest.mark.parametrize("settings", [{"viterbi": True}, {"pseudocount": 1.0}])
def test_other_ways_of_training_find_the_states_too(settings):
    found = fit(drawn(), 3, restarts=8, **settings)
    assert found.model.emission.means == pytest.approx([0, 4, 9], abs=0.4)


@pytest.mark.parametrize(
    "data",
    [
        [3.5],
        [2.5] * 20,
        [0] * 20,
        ["a"],
        list("abab"),
        "abracadabra",
        [1.5, None, 2.5, np.nan, 7.0],
        [[1.5], [2.5, 8.0]],
    ],
    ids=str,
)
@pytest.mark.parametrize("states", [None, 4])
def test_scanty_data_gives_a_finite_fit(data, states):
    found = fit(data, states, restarts=5)
    assert np.isfinite(found.log_likelihood)
    assert not found.scenario.review.problems


def test_plain_arrays_of_each_shape():
    values = drawn(length=60)
    assert fit(values[:, None], 1).model == fit(values, 1).model
    assert len(fit(list(values.reshape(3, 20)), 1).scenario.sequences) == 3
    assert fit([0, 2, 2, None], 1, "categorical").model.emission.table[0] == pytest.approx([1 / 3, 0, 2 / 3])
    assert fit(["晴", "雨", None, "雨"], 1).scenario.symbols == ("晴", "雨")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([],), "no observations"),
        (([None, None],), "no observations"),
        (([1.5, 2.5], 0), "states"),
        (([1.5, 2.5], 5000), "Too many states"),
        (([1.5, 2.5], 2, "poisson"), "Step 1 is 1.5, but a count"),
        (([1.5, 2.5], 2, "beta"), "beta"),
        (([1.5, np.inf], 2), "finite"),
    ],
)
def test_refusals(arguments, words):
    with pytest.raises(InputError, match=words):
        fit(*arguments)


def labelled(states):
    series = Series(np.array([0, 0, 1, 1, 1, 0]), states=np.array(states))
    return Dataset.of_symbols((series,), ("x", "y"), ("A", "B"))


def test_known_states_are_counted():
    model = fit(labelled([0, 0, 0, 1, 1, 0])).model
    assert model.start.tolist() == [1, 0]
    assert model.transition == pytest.approx(np.array([[2 / 3, 1 / 3], [1 / 2, 1 / 2]]))
    assert model.emission.table == pytest.approx(np.array([[3 / 4, 1 / 4], [0, 1]]))
    assert fit(labelled([0, 0, 0, 1, 1, 0]), pseudocount=1).model.emission.table[1] == pytest.approx([1 / 4, 3 / 4])


def test_steps_of_unknown_state_are_left_out_but_stay_possible():
    found = fit(labelled([0, 0, -1, 1, 1, -1]))
    assert found.model.transition == pytest.approx(np.eye(2), abs=0.01)
    assert np.isfinite(found.log_likelihood)


def test_a_search_on_labelled_data_names_its_states_after_the_true_ones():
    found = fit(labelled([1, 1, 0, 0, 0, 1]), 2, count=False)
    assert found.scenario.states == ("A", "B")
    assert found.model.emission.table[0, 1] > found.model.emission.table[1, 1]


@pytest.mark.parametrize("family", ["categorical", "gaussian", "poisson"])
def test_the_starting_scenario_holds_the_data_and_is_not_symmetric(family):
    scenario = starting_scenario(Dataset((Series(np.array([0.0, 3, 3, np.nan, 9, 1])),), title="t"), family, 3)
    assert (scenario.model.emission.family, scenario.title, len(scenario.states)) == (family, "t", 3)
    assert np.isfinite(core.log_likelihood(scenario.model, scenario.sequences[0].observations))
    assert len(np.unique(scenario.model.emission.table, axis=0)) == 3
