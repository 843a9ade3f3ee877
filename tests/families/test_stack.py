import numpy as np
import pytest

from hmmgui import core
from hmmgui.core import HMM, Categorical, Gaussian, Locks, stack
from hmmgui.core.counts import reestimate
from hmmgui.core.stack import Stack, stack_counts
from tests.families.samples import SAMPLES


def rivals(model, count):
    random = np.random.default_rng(0)
    n, targets = model.topology.moves.shape
    topologies = (
        model.topology._replace(start=random.dirichlet(np.ones(n)), moves=random.dirichlet(np.ones(targets), n))
        for _model in range(count)
    )
    return [HMM.on(topology, model.emission.of_states(random.permutation(n))) for topology in topologies]


def assert_as_one_by_one(models, sequences):
    data, stacked = core.prepare(models[0], sequences), Stack.of(models)
    with core.compiled():
        counts = stack_counts(stacked, data)
        updated = stacked.reestimated(counts, data, 0.5, Locks())
        for index, model in enumerate(models):
            own = core.expected_counts(model, data)
            for joint, single in zip(counts.of(index)[:4], own[:4], strict=True):
                assert joint == pytest.approx(single, rel=1e-9)
            new, expected = updated.model(index), reestimate(model, own, data, 0.5, Locks())
            assert new.topology.moves == pytest.approx(expected.topology.moves, rel=1e-9)
            assert new.emission.table == pytest.approx(expected.emission.table, rel=1e-6)


@pytest.fixture
def never_alone(monkeypatch):
    monkeypatch.setattr(stack, "expected_counts", lambda *_details: pytest.fail("A model was done by itself."))


@pytest.mark.parametrize("name", SAMPLES)
def test_every_family_trains_in_a_stack_as_it_does_alone(name, never_alone):
    scenario = SAMPLES[name].scenario()
    assert_as_one_by_one(rivals(scenario.model, 11), [series.observations for series in scenario.sequences])


@pytest.mark.parametrize("cells", [1, 100, 1000])
@pytest.mark.parametrize("end", [None, [0.1, 0.1, 0.1]])
def test_chunks_and_an_end_state_change_nothing(cells, end, monkeypatch, never_alone):
    monkeypatch.setattr(stack, "CHUNK_CELLS", cells)
    model = HMM([1, 0, 0], np.full((3, 3), 0.3 if end else 1 / 3), Gaussian([0, 1, 5], [1, 2, 1]), end)
    random = np.random.default_rng(1)
    assert_as_one_by_one(rivals(model, 9), [random.normal(1, 3, length) for length in (1, 300, 2, 3, 41, 1)])


def test_a_state_that_underflows_and_later_wins_is_not_lost():
    apart = HMM([0.5, 0.5], np.eye(2), Categorical([[0.99, 0.01], [0.01, 0.99]]))
    assert_as_one_by_one([apart, *rivals(apart, 2)], [[0] * 400 + [1] * 900])


def test_a_model_far_worse_than_its_neighbours_is_still_exact():
    wide, narrow = (HMM([0.5, 0.5], np.full((2, 2), 0.5), Gaussian([0, 1], [v, v])) for v in (1e4, 1e-2))
    assert_as_one_by_one([wide, narrow], [[0.1, 300.0, 0.9]])


def test_an_impossible_model_spoils_no_other():
    sound, blind = (HMM([0.5, 0.5], np.full((2, 2), 0.5), Categorical([row, row])) for row in ([0.5, 0.5], [1, 0]))
    with core.compiled():
        counts = stack_counts(Stack.of([sound, blind]), core.prepare(sound, [[0, 1, 0]]))
    assert counts.log_likelihoods.tolist() == pytest.approx([3 * np.log(0.5), -np.inf])
    assert counts.of(0).emission == pytest.approx(np.array([[1, 0.5], [1, 0.5]]))


def test_a_faint_move_after_an_unlikely_step_is_not_lost():
    faint = HMM([1, 0], [[1, 1e-160], [1, 0]], Categorical([[1e-170, 1e-170, 1], [0, 1, 0]]))
    even = HMM([0.5, 0.5], np.full((2, 2), 0.5), Categorical(np.full((2, 3), 1 / 3)))
    assert_as_one_by_one([faint, even], [[0, 1]])
