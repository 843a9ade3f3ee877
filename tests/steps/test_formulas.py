"""Every formula, evaluated as it is displayed, gives the core's value."""

import itertools
import math
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmgui import core
from hmmgui.core.arrays import log, log_sum
from hmmgui.learning.training import locks_of
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import TRACES, build_trace
from tests.steps.displayed import chains

BASES = {"ln": 1, "log2": math.log(2), "log10": math.log(10)}
OPTIONS = Options(ahead=2, continuation="1, 0", draws=4)


def random_scenario(random, family, n, length, *, end=False, gaps=False, zeros=False, before=False, locks=False):
    def rows(count, width):
        values = random.random((count, width)) + 0.05
        if zeros:
            values *= random.choice([0, 1e-170, 1, 1, 1], values.shape)
            values[np.arange(count), random.integers(width if count == 1 else min(width, n), size=count)] += 0.5
        return values / values.sum(axis=1, keepdims=True)

    moves = rows(n, n + end)
    emission = {
        None: lambda: None,
        "categorical": lambda: core.Categorical(rows(n, 3)),
        "gaussian": lambda: core.Gaussian(random.normal(0, 2, n), random.random(n) + 0.3),
        "poisson": lambda: core.Poisson(random.random(n) * 5 + 0.1),
    }[family]()
    model = core.HMM(rows(1, n)[0], moves[:, :n], emission, moves[:, n] if end else None)

    def series(count):
        values = random.integers(n if family is None else 3, size=count)
        values = random.normal(0, 2, count).round(2) if family == "gaussian" else values
        numeric = family in ("gaussian", "poisson")
        missing = random.random(count) < 0.3 * gaps
        return Series(np.where(missing, np.nan if numeric else core.MISSING, values))

    scenario = Scenario.of(model, tuple("01abcdefg"[:n]) if family is None else ())
    if locks:
        grids = {
            name: replace(grid, locked=frozenset({(0, 0), (n - 1, grid.values.shape[1] - 1)}))
            for name, grid in scenario.grids.items()
        }
        scenario = replace(scenario, **grids)
    others = [series(3) for _index in range(random.choice([0, 1, 5]))]
    return replace(scenario, sequences=(series(length), *others), start_before=before and not end)


def normalised(logs):
    totals = np.array([log_sum(row) for row in logs])
    return logs - np.where(np.isfinite(totals), totals, 0)[:, None]


def expected(key, scenario, mode):
    """What the core gives for each step in turn: a natural log, a plain number in a list, or None for no number."""
    model, seen = scenario.model, scenario.sequences[0].observations
    n, length = model.n_states, len(seen)
    going_on = core.HMM(model.start, model.transition, model.emission, partial=True)
    alpha, beta, total = core.log_alpha(model, seen), core.log_beta(model, seen), core.log_likelihood(model, seen)
    start = list(log(model.start)) * scenario.start_before

    def cells(logs):
        return list((normalised(logs) if mode == "scaled" else logs).ravel())

    if key == "forward":
        return [*start, *cells(alpha), total]
    if key == "backward":
        return [*cells(beta[::-1]), *start, total]
    if key == "viterbi":
        best = core.viterbi(model, seen).log_probability
        return [*start, *cells(core.viterbi_table(model, seen).log_delta), best, *[None] * (length - 1)]
    if key == "posterior":
        return [*(alpha + beta - total).ravel(), None]
    if key == "filtering":
        filtered = normalised(alpha)
        predicted = [
            log(model.start),
            *([log_sum(row + log(column)) for column in model.transition.T] for row in filtered[:-1]),
        ]
        return [*start, *np.hstack([predicted, filtered]).ravel()]
    if key == "paths":
        if n**length > 5000:
            return [*(best.log_probability for best in core.best_paths(model, seen, 10)), total]
        paths = itertools.product(range(n), repeat=length)
        return [*(core.path_log_probability(model, seen, path) for path in paths), total]
    if key == "forecast":
        ahead, values = core.forecast(model, seen, OPTIONS.ahead), [None]
        for time, states in enumerate(ahead.states):
            values += [("about", p) for p in states]
            if scenario.numeric:
                values.append([states @ model.emission.table[:, 0]])
            elif ahead.symbols is not None:
                values += [("about", p) for p in ahead.symbols[time]]
        return values
    if key == "continuation":
        both = core.log_alpha(going_on, [*seen, 1, 0])
        gain = core.log_likelihood(going_on, [*seen, 1, 0]) - core.log_likelihood(going_on, seen)
        return [0 if mode == "scaled" else log_sum(alpha[-1]), *cells(both[length:]), gain]
    data = [series.observations for series in scenario.sequences]
    counts, after = core.expected_counts(model, data), core.baum_welch(model, data, 1, 0, locks=locks_of(scenario))
    new, stops = after.model, model.end is not None
    pairs = [core.log_pair_posterior(model, seen, alpha, beta, time).ravel() for time in range(length - 1)]
    emitted = counts.emission
    if isinstance(model.emission, core.Gaussian):
        weight, centre, squares = emitted.T
        emitted = np.column_stack([weight, weight * centre, squares + weight * (centre - new.emission.means) ** 2])
    plain = [
        counts.start,
        np.column_stack([counts.transition, counts.end]) if stops else counts.transition,
        emitted,
        new.start,
        np.column_stack([new.transition, new.end]) if stops else new.transition,
        np.empty(0) if new.emission is None else new.emission.table,
        np.array(after.log_likelihoods[:1]),
    ]
    return [
        *expected("forward", scenario, mode),
        *cells(beta[::-1]),
        *(alpha + beta - total).ravel(),
        *itertools.chain(*pairs),
        *([value] for table in plain for value in table.ravel()),
    ]


def close(left, right, slack):
    left, right = Decimal(left), Decimal(right)
    return left == right or abs(left - right) <= Decimal("1e-8") * min(abs(left), abs(right)) + Decimal(slack)


def check_sides(step, mode):
    signed = mode in BASES or step.phase in ("expected counts", "new parameters", "result", "forecast")
    for values in chains(step):
        assert all(close(value, values[-1], 1e-10 * signed) for value in values), (step.title, values)


def check(key, scenario, notation):
    trace, mode = build_trace(key, scenario, 0, notation, OPTIONS), notation.numbers
    for index, step in enumerate(trace):
        check_sides(step, mode)
        assert trace.board(index) and step.title and step.sentence and step.phase
    if key == "sampling":
        return
    if trace.solution.impossible_at is not None:
        assert trace[-1].phase == "impossible" and trace[-1].marks.dead
        assert trace.solution.impossible_at == core.impossible_at(trace.solution.model, trace.solution.observations)
        assert all(values[0] == (-math.inf if mode in BASES else 0) for values in chains(trace[-1]))
        return
    for step, wanted in zip(trace, expected(key, scenario, mode), strict=True):
        if wanted is None:
            continue
        value = chains(step)[0][0]
        if isinstance(wanted, tuple):
            assert close(math.exp(float(value) * BASES[mode]) if mode in BASES else value, wanted[1], 1e-300), (
                step.title
            )
        elif isinstance(wanted, list):
            base = BASES.get(mode, 1) if step.title == "What the iteration gained" else 1
            assert close(value, wanted[0] / base, 1e-10), step.title
        else:
            assert close(float(value) * BASES[mode] if mode in BASES else value.ln(), wanted, 1e-9), step.title


@pytest.mark.parametrize("family", [None, "categorical", "gaussian", "poisson"])
@pytest.mark.parametrize("key", TRACES)
@settings(max_examples=2)
@given(seed=st.integers(0, 10_000))
def test_displayed_formulas_give_the_cores_values(key, family, seed):
    random = np.random.default_rng([seed, len(key), len(family or "")])
    cases = itertools.cycle(random.permutation(list(itertools.product([False, True], repeat=2))).tolist())
    for mode, (end, gaps) in zip(NUMBER_MODES, cases, strict=False):
        n, length = [(2, 1), (2, 3), (3, 2), (2, 8), (8, 2), (1 + (family is None), 2)][random.integers(6)]
        if key == "paths" and length == 8:
            n, length = [(2, 6), (4, 7)][random.integers(2)]
        zeros, before, locks = (random.random(3) < 0.3).tolist()
        scenario = random_scenario(
            random, family, n, length, end=end, gaps=gaps, zeros=zeros, before=before, locks=locks
        )
        notation = Notation(
            mode, 14, str(random.choice([key for key in BOOKS if not BOOKS[key].last_move])), int(random.integers(2))
        )
        data = [series.observations for series in scenario.sequences][: None if key == "baum-welch" else 1]
        if key in ("posterior", "forecast", "continuation", "baum-welch") and any(
            core.impossible_at(scenario.model, each) is not None for each in data
        ):
            continue
        with core.interpreted():
            check(key, scenario, notation)
