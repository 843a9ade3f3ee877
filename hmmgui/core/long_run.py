"""Where a Markov chain goes from a given first distribution: in the limit, after n steps, and on one walk."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.chain import ChainAnalysis, leaks_of, n_step
from hmmgui.core.checks import SUM_TOLERANCE
from hmmgui.core.model import HMM
from hmmgui.core.sampling import sample

_MOST_EXACT_STATES = 30
_LARGEST_DENOMINATOR = 100_000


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


def distributions_after(first: Floats, transition: Floats, times: Iterable[int]) -> dict[int, Floats]:
    """πAⁿ for each n, by way of A, A¹⁰, A¹⁰⁰ and so on."""
    ordered, powers = sorted(times), [transition]
    while 10 ** len(powers) < ordered[-1]:
        powers.append(n_step(powers[-1], 10))
    found, now, vector = {}, 0, first
    for time in ordered:
        for decade in reversed(range(len(powers))):
            while now + 10**decade <= time:
                now, vector = now + 10**decade, vector @ powers[decade]
        found[time] = vector
    return found


def random_walk(first: Floats, transition: Floats, steps: int, seed: int) -> Indices:
    """The first state and those after each step; fewer if the walk leaves by a row that sums to less than 1."""
    first, leaks = first if first.any() else np.ones_like(first), leaks_of(transition)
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
