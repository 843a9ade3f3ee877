"""Every algorithm against the sum, or the maximum, over all paths."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from hmmgui import core
from tests.core.oracle import by_state, exact_log, joint, small_cases

ways = pytest.mark.parametrize("way", [core.interpreted, core.compiled])
often = settings(max_examples=120)


def assert_logs(found, fractions):
    assert_allclose(found, np.vectorize(exact_log, otypes=[float])(fractions), rtol=1e-12, atol=1e-11)


def assert_shares(found, fractions, total):
    assert_allclose(found, (np.array(fractions) / total).astype(float), rtol=1e-10, atol=1e-20)


@ways
@often
@given(small_cases())
def test_likelihood_and_tables(way, case):
    model, observations = case
    n, paths = model.n_states, joint(model, observations)
    prefixes = [joint(model, observations[: t + 1], stop=False) for t in range(len(observations))]
    with way():
        assert_logs(core.log_likelihood(model, observations), sum(paths.values()))
        alpha, beta = core.log_alpha(model, observations), core.log_beta(model, observations)
        assert_logs(alpha, [by_state(prefix, -1, n) for prefix in prefixes])
        assert_logs(alpha + beta, [by_state(paths, t, n) for t in range(len(observations))])
        assert_logs(core.viterbi_table(model, observations).log_delta, [by_state(p, -1, n, max) for p in prefixes])
        dead = [t for t, possible in enumerate([*prefixes, paths]) if not any(possible.values())]
        assert core.impossible_at(model, observations) == (dead[0] if dead else None)


@ways
@often
@given(small_cases())
def test_posteriors_and_counts(way, case):
    model, observations = case
    n, paths, times = model.n_states, joint(model, observations), range(len(observations))
    total = sum(paths.values())
    with way():
        if not total:
            for refusing in (core.posterior, core.viterbi, core.filtered, core.posterior_path, core.viterbi_tied):
                with pytest.raises(core.ImpossibleSequence) as refusal:
                    refusing(model, observations)
                assert refusal.value.time == core.impossible_at(model, observations)
            return
        gamma = np.array([by_state(paths, t, n) for t in times])
        assert_shares(core.posterior(model, observations), gamma, total)
        for t, row in enumerate(core.filtered(model, observations)):
            alpha = by_state(joint(model, observations[: t + 1], stop=False), t, n)
            assert_shares(row, alpha, sum(alpha))
        xi = np.full((len(times) - 1, n, n), Fraction(0))
        for path, probability in paths.items():
            for t, (i, j) in enumerate(itertools.pairwise(path)):
                xi[t, i, j] += probability
        tables = core.log_alpha(model, observations), core.log_beta(model, observations)
        for t in times[:-1]:
            assert_logs(core.log_pair_posterior(model, observations, *tables, t), xi[t] / total)
        counts = core.expected_counts(model, [observations, observations])
    assert_shares(counts.start / 2, gamma[0], total)
    assert_shares(counts.end / 2, gamma[-1], total)
    assert_shares(counts.transition / 2, xi.sum(axis=0), total)
    assert_shares(counts.occupancy / 2, gamma.sum(axis=0), total)
    for symbol, column in enumerate(counts.emission.T):
        assert_shares(column / 2, gamma[[seen == symbol for seen in observations]].sum(axis=0), total)


@ways
@often
@given(small_cases().filter(lambda case: any(joint(*case).values())))
def test_paths(way, case):
    model, observations = case
    paths = joint(model, observations)
    ranked = sorted(filter(None, paths.values()), reverse=True)
    with way():
        best, listed = core.viterbi(model, observations), core.best_paths(model, observations, 12)
        assert_logs([result.log_probability for result in listed], ranked[:12])
        assert len({tuple(result.path) for result in listed}) == len(listed)
        for result in [best, *listed]:
            assert_logs(result.log_probability, paths[tuple(result.path)])
            assert_logs(core.path_log_probability(model, observations, result.path), paths[tuple(result.path)])
        assert list(best.path) == list(listed[0].path)
        pointers = core.viterbi_table(model, observations).backpointers
        assert [pointers[t, best.path[t]] for t in range(1, len(pointers))] == list(best.path[:-1])
        gap = 1 - ranked[1] / ranked[0] if len(ranked) > 1 else 1
        if gap < 1e-16 or gap > 1e-10:
            assert core.viterbi_tied(model, observations) == (gap < 1e-16)
        time = len(observations) // 2
        for state, through in enumerate(by_state(paths, time, model.n_states, max)):
            if through:
                pinned = core.viterbi(model, observations, pins={time: state})
                assert pinned.path[time] == state
                assert_logs(pinned.log_probability, through)
            else:
                with pytest.raises(core.ImpossibleSequence, match="pinned"):
                    core.viterbi(model, observations, pins={time: state})


@given(small_cases())
def test_forecast_is_conditional_on_going_on(case):
    model, observations = case
    observations = observations[:3]
    ahead = [by_state(joint(model, observations + [None] * k, stop=False), -1, model.n_states) for k in (1, 2)]
    if not any(ahead[1]):
        with pytest.raises(ValueError, match=r"impossible|always stopped"):
            core.forecast(model, observations, 2)
        return
    forecast = core.forecast(model, observations, 2)
    for found, masses in zip(forecast.states, ahead, strict=True):
        assert_shares(found, masses, sum(masses))
    if model.emission is not None:
        assert_allclose(forecast.symbols, forecast.states @ model.emission.probabilities)
