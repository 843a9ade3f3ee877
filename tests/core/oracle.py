"""Two references that share no code with the core: all paths in exact fractions, and the textbook in logs."""

import itertools
import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from hmmgui.core import HMM, Categorical, Gaussian, Poisson

WEIGHTS = [0, 0, 1, 1, 1, 2, 3, 0.1, 1e-8, 1e-25, 1e-70, 1e-150, 1e-199, 1e-250, 1e-300]


def exact_log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator) if fraction else -math.inf


def joint(model, observations, *, stop=True):
    """P(path, observations) for every path."""
    emit = np.eye(model.n_states) if model.emission is None else model.emission.probabilities
    probabilities = {}
    for path in itertools.product(range(model.n_states), repeat=len(observations)):
        factors = [model.start[path[0]], *(model.transition[move] for move in itertools.pairwise(path))]
        factors += [emit[state, symbol] for state, symbol in zip(path, observations, strict=True) if symbol is not None]
        if stop and model.end is not None:
            factors.append(model.end[path[-1]])
        probabilities[path] = math.prod(map(Fraction, factors)) if all(factors) else Fraction(0)
    return probabilities


def walks(model, observations):
    """P(path, the observations that it emits) for every possible path that has begun, silent states included."""
    found = {}

    def extend(path, seen, probability):
        for state, move in enumerate(model.transition[path[-1]] if path else model.start):
            emits = state not in model.silent
            if emits and seen == len(observations):
                continue
            symbol = observations[seen] if emits else None
            factor = Fraction(move) * Fraction(1 if symbol is None else model.emission.probabilities[state, symbol])
            if factor:
                found[*path, state] = probability * factor
                extend((*path, state), seen + emits, probability * factor)

    extend((), 0, Fraction(1))
    return found


def cells(model, path):
    """(observations so far, state) for each state of the path."""
    return list(zip(itertools.accumulate(int(state not in model.silent) for state in path), path, strict=True))


def joint_with_silent(model, observations):
    """P(path, observations) for every possible whole path."""
    end = [int(state not in model.silent) for state in range(model.n_states)] if model.end is None else model.end
    return {
        path: probability * Fraction(end[path[-1]])
        for path, probability in walks(model, observations).items()
        if cells(model, path)[-1][0] == len(observations) and end[path[-1]]
    }


def by_state(probabilities, time, n_states, combine=sum):
    return [combine(p for path, p in probabilities.items() if path[time] == state) for state in range(n_states)]


@st.composite
def rows(draw, n_rows, n_columns):
    row = st.lists(st.sampled_from(WEIGHTS), min_size=n_columns, max_size=n_columns)
    table = np.array([draw(row) for _index in range(n_rows)], float)
    table[~table.any(axis=1), -1] = 1
    return table / table.sum(axis=1, keepdims=True)


@st.composite
def small_cases(draw):
    n, stops, visible = draw(st.integers(1, 3)), draw(st.booleans()), draw(st.integers(0, 7)) == 7
    moves = draw(rows(n, n + stops))
    emission = None if visible else Categorical(draw(rows(n, 2)))
    model = HMM(draw(rows(1, n))[0], moves[:, :n], emission, moves[:, n] if stops else None)
    symbols = [*range(n if visible else 2)] * 2 + [None]
    return model, draw(st.lists(st.sampled_from(symbols), min_size=1, max_size=5))


@st.composite
def silent_cases(draw):
    n, stops = draw(st.integers(2, 4)), draw(st.booleans())
    order = draw(st.permutations(range(n)))
    silent = order[: draw(st.integers(1, min(n - 1, 3)))]
    moves = draw(rows(n, n + stops))
    for place, state in enumerate(silent):
        moves[state, silent[: place + 1]] = 0
        moves[state, order[-1]] += not moves[state].any()
    moves /= moves.sum(axis=1, keepdims=True)
    end = moves[:, n] if stops else None
    model = HMM(draw(rows(1, n))[0], moves[:, :n], Categorical(draw(rows(n, 2))), end, silent=silent)
    return model, draw(st.lists(st.sampled_from([0, 1, 0, 1, None]), min_size=1, max_size=2 + (n < 4)))


def extreme_case(seed, n, length):
    """A model with zeros and tiny probabilities, and observations that take no notice of it."""
    random = np.random.default_rng(seed)
    zeros, tiny = random.choice([0, 0.3, 0.8]), random.choice([0, 0.2, 0.7])

    def table(n_rows, n_columns, zeros):
        values = random.random((n_rows, n_columns))
        values *= np.where(random.random(values.shape) < tiny, 10 ** -random.uniform(0, 300, values.shape), 1)
        values *= random.random(values.shape) >= zeros
        values[np.arange(n_rows), np.arange(n_rows) % n_columns] += 1e-3
        return values / values.sum(axis=1, keepdims=True)

    stops = int(random.random() < 0.3)
    moves = table(n, n + stops, zeros)
    if seed % 3 == 0:
        emission, values = Categorical(table(n, 4, zeros / 8)), random.integers(0, 4, length)
    elif seed % 3 == 1:
        emission, values = Gaussian(random.normal(0, 20, n), random.uniform(0.5, 3, n)), random.normal(0, 20, length)
    else:
        emission, values = Poisson(random.uniform(0, 900, n) * (np.arange(n) != 1)), random.integers(0, 600, length)
    values = np.where(random.random(length) < 0.1, np.nan, values)
    return HMM(table(1, n, zeros)[0], moves[:, :n], emission, moves[:, n] if stops else None), values


def log_density(emission, value):
    if np.isnan(value):
        return np.zeros(emission.n_states)
    if isinstance(emission, Categorical):
        return np.log(emission.probabilities[:, int(value)])
    if isinstance(emission, Gaussian):
        return -0.5 * (np.log(2 * np.pi * emission.variances) + (value - emission.means) ** 2 / emission.variances)
    return (value * np.log(emission.rates) if value else 0) - emission.rates - math.lgamma(value + 1)


class Textbook:
    @np.errstate(all="ignore")
    def __init__(self, model, values, logs=None):
        a = np.log(model.transition)
        b = np.array([log_density(model.emission, value) for value in values]) if logs is None else logs
        end = np.zeros(model.n_states) if model.end is None else np.log(model.end)
        alpha, beta, delta = (np.empty(b.shape) for _table in range(3))
        alpha[0] = delta[0] = np.log(model.start) + b[0]
        beta[-1] = end
        for t in range(1, len(b)):
            alpha[t] = np.logaddexp.reduce(alpha[t - 1] + a.T, axis=1) + b[t]
            delta[t] = (delta[t - 1] + a.T).max(axis=1) + b[t]
            beta[-t - 1] = np.logaddexp.reduce(a + b[-t] + beta[-t], axis=1)
        self.alpha, self.beta, self.delta = alpha, beta, delta
        self.total, self.best = np.logaddexp.reduce(alpha[-1] + end), (delta[-1] + end).max()
        self.gamma = np.exp(alpha + beta - self.total)
        self.moves = np.exp(alpha[:-1, :, None] + a + (b + beta)[1:, None, :] - self.total).sum(axis=0)
