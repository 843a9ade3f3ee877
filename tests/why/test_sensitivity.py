from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical, Gaussian, Poisson, log_likelihood, path_log_probability, sample, viterbi
from hmmgui.errors import InputError
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.scenario.edits.values import drag_value, set_locked
from hmmgui.scenario.examples import example
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.why.sensitivity import sensitivity
from hmmgui.steps.why.words import path_text


def observing(model, observations, **more):
    return replace(Scenario.of(model), sequences=(Series(np.array(observations)),), **more)


def test_the_change_is_where_two_paths_are_equal():
    scenario = observing(HMM([0.5, 0.5], np.eye(2), Categorical([[0.9, 0.1], [0.3, 0.7]])), [0])
    result = sensitivity(scenario, 0, Cell("start", 0))
    assert result.changes == pytest.approx([0.25], abs=1e-7)  # 0.9 p = 0.3 (1 − p)
    assert np.exp(result.log_likelihoods) == pytest.approx(0.3 + 0.6 * result.values)
    assert "between 0.25 and 1" in result.summary(Notation())


def test_a_path_that_is_best_on_a_sliver_is_found():
    # S1 S1 has p (1 − p), which only just rises above S2 S2's constant.
    level = 0.25 - 1e-6
    model = HMM([0.5, 0.5], np.eye(2), Categorical([[0.123, 0.877, 0], [0.5, 2 * level, 0.5 - 2 * level]]))
    result = sensitivity(observing(model, [0, 1]), 0, Cell("emission", 0, 0))
    assert result.changes == pytest.approx([0.499, 0.501], abs=1e-5)


@pytest.mark.parametrize(("family", "variant"), list(product(range(3), ["plain", "end", "before", "partial"])))
def test_between_changes_the_named_path_is_the_best(family, variant):
    random = np.random.default_rng([family, len(variant)])
    emission = [
        Categorical(random.dirichlet(np.ones(3), 2)),
        Gaussian([0, 2], [1, 2]),
        Poisson([2, 5]),
    ][family]
    moves = random.dirichlet(np.ones(2) * 3, 2)
    observed = sample(HMM([0.4, 0.6], moves, emission), 7, random).observations
    observed = np.where(np.arange(7) == 3, np.nan if family else -1, observed)
    leak = {"end": {"end": [0.2, 0.2]}, "partial": {"partial": True}}.get(variant, {})
    model = HMM([0.4, 0.6], moves * (0.8 if leak else 1), emission, **leak)
    scenario = observing(model, observed, start_before=variant == "before")
    for cell in (Cell("end" if variant == "end" else "transition", 0), Cell("emission", 1, int(family == 1))):
        result = sensitivity(scenario, 0, cell)
        assert all(a.high == b.low and a.path != b.path for a, b in pairwise(result.spans))
        for span, share in product(result.spans, (0.001, 0.3, 0.7, 0.999)):
            moved = drag_value(scenario, cell, span.low + share * (span.high - span.low)).model
            named = scenario.state_alphabet.encode(span.path.split(" → "))
            best = viterbi(moved, observed).log_probability
            assert path_log_probability(moved, observed, named) == pytest.approx(best, abs=1e-9)
        now = np.interp(result.now, result.values, result.log_likelihoods)
        assert now == pytest.approx(log_likelihood(scenario.model, observed))


def test_locks_narrow_the_range_and_a_locked_value_is_refused():
    scenario = set_locked(example().load(), [Cell("transition", 0, 0)], True)
    assert sensitivity(scenario, 0, Cell("transition", 0, 1)).spans[-1].high == pytest.approx(0.2)
    with pytest.raises(InputError, match="locked"):
        sensitivity(scenario, 0, Cell("transition", 0, 0))


def test_a_zero_that_makes_the_sequence_impossible_can_be_moved():
    scenario = observing(HMM([1, 0], np.eye(2)), [0, 1])
    result = sensitivity(scenario, 0, Cell("transition", 0, 1))
    assert np.exp(result.log_likelihoods) == pytest.approx(result.values)
    with pytest.raises(InputError, match="impossible"):
        sensitivity(scenario, 0, Cell("transition", 1, 0))


def test_a_present_value_at_a_change_or_at_zero_keeps_the_present_path():
    tied = observing(HMM([0.25, 0.75], np.eye(2), Categorical([[0.9, 0.1], [0.3, 0.7]])), [0])
    forced = observing(HMM([1, 0], np.eye(2), Gaussian([0, 20], [1, 1])), [0.0, 20.0])
    for scenario, cell in ((tied, Cell("start", 0)), (forced, Cell("transition", 0, 1))):
        result = sensitivity(scenario, 0, cell)
        best = viterbi(scenario.model, scenario.sequences[0].observations).path
        assert result.changes == pytest.approx([scenario.value(cell)], abs=2e-6)
        assert result.spans[result.present].path == path_text(scenario, best)
