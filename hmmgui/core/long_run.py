"""Where a Markov chain goes from a given first distribution: in the limit, after n steps, and on one walk."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.chain import ChainAnalysis, power_of, with_leak_state
from hmmgui.core.checks import SUM_TOLERANCE
from hmmgui.core.model import HMM
from hmmgui.core.sampling import sample

_MOST_EXACT_STATES = 30
_LARGEST_DENOMINATOR = 100_000
_SPARSE, _SINGLE_STEPS = 200, 20_000
_LEAST_NORMAL = np.finfo(np.float64).tiny


def as_chain(model: HMM) -> HMM:
    """A partial model's row may pass 1 by its rounding. Its powers would grow without end, so it is scaled."""
    totals = model.topology.moves.sum(axis=1, keepdims=True)
    if totals.max() <= 1 + SUM_TOLERANCE:
        return model
    moves = model.topology.moves / np.maximum(totals, 1)
    return HMM.on(model.topology._replace(moves=moves), model.emission, partial=True)


def limit_from(first: Floats, analysis: ChainAnalysis) -> Floats | None:
    """The mixture of the stationary distributions that `first` leads to; None if there are none."""
    if not analysis.closed:
        return None
    weights = np.array([first[list(states)].sum() for states in analysis.closed])
    weights += first[list(analysis.transient)] @ analysis.absorption
    return np.asarray(weights / weights.sum() @ analysis.stationary if weights.any() else analysis.stationary[0])


def distributions_after(first: Floats, transition: Floats, leaks: Floats, times: Iterable[int]) -> dict[int, Floats]:
    """πAⁿ for each n, by way of A, A¹⁰, A¹⁰⁰ and so on."""
    ordered, powers, n = sorted(times), [with_leak_state(transition, leaks)], len(transition)
    # A large, sparse chain that leaks has often emptied in less time than one power takes, so it begins step by step.
    sparse = np.count_nonzero(transition) * _SPARSE < n * n and leaks.any()
    origins, targets = np.nonzero((transition > 0) & sparse)
    found, now, vector, weights = {}, 0, first, transition[origins, targets]
    for time in ordered:
        while sparse and now < min(time, _SINGLE_STEPS) and vector.any():
            now, vector = now + 1, np.asarray(np.bincount(targets, vector[origins] * weights, n), np.float64)
            vector[vector < _LEAST_NORMAL] = 0  # Else rounding keeps 5e-324 for ever.
        while vector.any() and 10 ** len(powers) < min(ordered[-1], time - now + 1):
            powers.append(power_of(powers[-1], 10))
        for decade in reversed(range(len(powers))):
            while now + 10**decade <= time and vector.any():
                now, vector = now + 10**decade, vector @ powers[decade][:n, :n]
        found[time] = vector
    return found


def random_walk(first: Floats, transition: Floats, leaks: Floats, steps: int, seed: int) -> Indices:
    """The first state and those after each step; fewer if the walk leaves by a row that sums to less than 1."""
    first = first if first.any() else np.ones_like(first)
    return sample(HMM(first / first.sum(), transition, end=leaks if leaks.any() else None), steps + 1, seed).states


def exact_fractions(stationary: Floats, transition: Floats) -> tuple[Fraction, ...] | None:
    """The nearest simple fractions, if in exact arithmetic they satisfy π = πA."""
    support = np.flatnonzero(stationary)
    if len(support) > _MOST_EXACT_STATES:
        return None
    values = np.vstack([stationary[support], transition[np.ix_(support, support)]])
    simple = np.array([[Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) for x in row] for row in values.tolist()])
    shares, matrix = simple[0], simple[1:]
    if not np.allclose(simple.astype(float), values, rtol=1e-12, atol=0):
        return None
    if shares.sum() != 1 or (shares @ matrix != shares).any():
        return None
    found = dict(zip(support.tolist(), shares, strict=True))
    return tuple(found.get(state, Fraction(0)) for state in range(len(stationary)))
