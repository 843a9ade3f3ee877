"""Silent states: every algorithm against all paths, and long sequences against the textbook in logs."""

import itertools
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from hmmgui import core
from hmmgui.core import HMM, Categorical
from hmmgui.core.inference.backward import log_beta_rows
from hmmgui.core.inference.viterbi import connected
from hmmgui.errors import InputError
from tests.core.oracle import cells, extreme_case, joint_with_silent, log_density, silent_cases, walks
from tests.core.test_enumeration import assert_logs, assert_shares, ways

often = settings(max_examples=80)
HUB = HMM(
    [0, 0, 1, 0],
    [[0, 0.1, 0.9, 0], [0.25, 0.75, 0, 0], [0, 0.7, 0, 0.3], [0.45, 0, 0.05, 0.5]],
    Categorical([[0.9, 0.1], [0.2, 0.8]]),
    silent=[2, 0],
)


def table(model, length, pairs, combine=np.add):
    """Row 0 is the column before the first observation."""
    found = np.full((length + 1, model.n_states), Fraction(0))
    for cell, probability in pairs:
        found[cell] = combine(found[cell], probability)
    return found


@ways
@often
@given(silent_cases())
def test_likelihood_and_tables(way, case):
    model, observations = case
    length, paths = len(observations), joint_with_silent(*case)
    ends = [(cells(model, path)[-1], p) for path, p in walks(*case).items()]
    alpha = table(model, length, ends)
    through = table(model, length, [(cell, p) for path, p in paths.items() for cell in cells(model, path)])
    with way():
        assert_logs(core.log_likelihood(*case), sum(paths.values(), Fraction(0)))
        found = np.vstack([model.dynamics.log_before, core.log_alpha(*case)])
        assert_logs(found, alpha)
        assert_logs(found + log_beta_rows(*case), through)
        assert_logs(found[1:] + core.log_beta(*case), through[1:])
        assert_logs(core.viterbi_table(*case).log_delta, table(model, length, ends, max)[1:])
        dead = [t for t, possible in enumerate([*alpha[1:].any(axis=1), paths]) if not possible]
        assert core.impossible_at(*case) == (dead[0] if dead else None)
        if not paths:
            for refusing in (core.posterior, core.viterbi, core.filtered):
                with pytest.raises(core.ImpossibleSequence) as refusal:
                    refusing(*case)
                assert refusal.value.time == dead[0]
            return
        assert_shares(core.posterior(*case), through[1:] * model.emits, sum(paths.values()))
        for row, masses in zip(core.filtered(*case), alpha[1:] * model.emits, strict=True):
            assert_shares(row, masses, sum(masses))


@ways
@often
@given(silent_cases().filter(lambda case: joint_with_silent(*case)))
def test_counts_and_paths(way, case):
    model, observations = case
    n, paths = model.n_states, joint_with_silent(*case)
    total, ranked = sum(paths.values()), sorted(paths.values(), reverse=True)
    moves, symbols = np.full((n + 1, n + 1), Fraction(0)), np.full((n, 2), Fraction(0))
    for path, probability in paths.items():
        for move in itertools.pairwise([n, *path, n]):
            moves[move] += probability
        for state, symbol in zip(model.emitting(np.array(path)), observations, strict=True):
            if symbol is not None:
                symbols[state, symbol] += probability
    with way():
        counts = core.expected_counts(model, [observations, observations])
        for found, expected in zip(counts[1:], (moves[n, :n], moves[:n, :n], moves[:n, n], symbols), strict=True):
            assert_shares(found / 2, expected, total)
        listed = core.best_paths(*case, 12)
        assert_logs([result.log_probability for result in listed], ranked[:12])
        assert len({tuple(result.path) for result in listed}) == len(listed)
        for result in [*core.viterbi_many(model, [observations] * 2), *listed]:
            assert_logs(result.log_probability, paths[tuple(result.path)])
            assert_logs(core.path_log_probability(*case, result.path), paths[tuple(result.path)])
        gap = 1 - ranked[1] / ranked[0] if len(ranked) > 1 else 1
        if gap < 1e-16 or gap > 1e-10:
            assert core.viterbi_tied(*case) == (gap < 1e-16)
        state = model.emitting(listed[-1].path)[0]
        through = max(p for path, p in paths.items() if (1, state) in cells(model, path))
        assert_logs(core.viterbi(*case, pins={0: state}).log_probability, through)
        assert_logs(core.path_log_probability(*case, connected(model, model.emitting(listed[0].path))), ranked[0])


@often
@given(silent_cases())
def test_forecast(case):
    model, observations = case[0], case[1][:1]
    ends = [(cells(model, path)[-1], p) for path, p in walks(model, [*observations, None]).items()]
    masses = table(model, 2, ends)[2] * model.emits
    if masses.any():
        assert_shares(core.forecast(model, observations, 1).states[0], masses, sum(masses))
    else:
        with pytest.raises(InputError, match=r"impossible|always stopped"):
            core.forecast(model, observations, 1)


@np.errstate(all="ignore")
def textbook(model, values, combine):
    a, column = np.log(np.vstack([model.transition, model.start])), np.append(np.full(model.n_states, -np.inf), 0)
    for value in [None, *values]:
        if value is not None:
            arrived = combine.reduce(column[:, None] + a) + log_density(model.emission, value)
            column = np.append(np.where(model.emits, arrived, -np.inf), -np.inf)
        for state in model.silent:
            column[state] = combine.reduce(column + a[:, state])
    return combine.reduce(column[:-1] + np.log(1.0 * model.emits if model.end is None else model.end))


@pytest.mark.parametrize("seed", range(24))
def test_extreme_models_over_several_chunks(seed):
    plain, values = extreme_case(seed, 40, 1000)
    moves, silent = plain.topology.moves.copy(), np.arange(1, 40, 3)
    moves[np.ix_(silent, silent)] = np.triu(moves[np.ix_(silent, silent)], 1)
    moves[:, 0] += 1e-3
    topology = core.Topology(plain.start, moves / moves.sum(axis=1, keepdims=True), tuple(silent))
    model, sequences = HMM.on(topology, plain.emission), [values[:7], values[7:]]
    with core.compiled():
        totals = core.log_likelihoods(model, sequences)
        assert_allclose(totals, [textbook(model, each, np.logaddexp) for each in sequences], rtol=1e-11)
        if np.isfinite(totals).all():
            for (path, log), each in zip(core.viterbi_many(model, sequences), sequences, strict=True):
                assert_allclose([textbook(model, each, np.maximum), core.path_log_probability(model, each, path)], log)
            gamma = np.exp(core.log_alpha(model, each) + core.log_beta(model, each) - totals[1])
            assert_allclose(core.posterior(model, each), gamma * model.emits, atol=1e-7)


def test_a_run_of_silent_states_below_the_range_of_floats(either_way):
    moves = np.eye(8, 9, 1) * 1e-100
    moves[:, 8] += 1
    model = HMM(np.eye(8)[0], moves[:, :8], Categorical([[1.0]]), moves[:, 8], silent=range(7))
    assert core.log_likelihood(model, [0]) == pytest.approx(-700 * np.log(10), rel=1e-14)
    assert_allclose(core.expected_counts(model, [[0]]).occupancy, 1)
    with pytest.raises(InputError, match="stops before"):
        core.sample(model, 5)


def test_samples_follow_the_model_and_are_never_empty(either_way):
    model = HMM([0.6, 0.4], [[0, 0.5], [0.3, 0.2]], Categorical([[1.0]]), [0.5, 0.5], silent=[0])
    drawn = core.sample_many(model, 50, 4000, seed=1, silent=True)
    found = Counter(tuple(each.states) for each in drawn)
    assert len(drawn) == 4000
    assert all(len(model.emitting(each.states)) == len(each.observations) > 0 for each in drawn)
    for path, probability in joint_with_silent(model, [0]).items():
        assert found[path] / 4000 == pytest.approx(float(probability) / 0.7, abs=0.02)
    states, observations = core.sample(HUB, 30, seed=1)
    assert len(states) == len(observations) == 30
    assert set(states) == {1, 3}


def test_training_and_counting_keep_the_silent_states():
    drawn = core.sample_many(HUB, 200, 40, seed=0, silent=True)
    paths, sequences = zip(*drawn, strict=True)
    assert_allclose(core.count_model(HUB, sequences, paths).transition, HUB.transition, atol=0.03)
    for hard in (False, True):
        trained = core.baum_welch(HUB, sequences[:2], 4, hard=hard)
        assert trained.model.silent == (0, 2)
        assert hard or np.diff(trained.log_likelihoods).min() > 0
    assert pickle.loads(pickle.dumps(HUB)) == HUB


@pytest.mark.parametrize(
    ("silent", "words"),
    [
        ([0, 1], "loop"),
        ([0, 1, 2], "At least one"),
        ([3], "0 to 2"),
        ([True], "indices"),
        (1, "list"),
        (["a"], "whole"),
    ],
)
def test_refusals(silent, words):
    with pytest.raises(InputError, match=words):
        HMM([1, 0, 0], [[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]], Categorical(np.eye(3)), silent=silent)


def test_a_named_path_must_fit():
    with pytest.raises(InputError, match="1 states that emit"):
        core.path_log_probability(HUB, [0, 1], [2, 1])
    with pytest.raises(InputError, match="stops at the state"):
        core.path_log_probability(HUB, [0], [2, 1, 0])
