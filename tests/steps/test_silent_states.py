"""With silent states too, every formula as displayed gives the core's value, and every picture can be made."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.core.arrays import log_sum
from hmmgui.core.inference.backward import log_beta_rows
from hmmgui.core.inference.viterbi import connected
from hmmgui.errors import InputError
from hmmgui.figures.drawing import Curve
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import Layout, Viewport, trellis_drawing
from hmmgui.figures.why.contrast import why_drawing, why_scene
from hmmgui.scenario import Cell, Grid, Scenario, Series
from hmmgui.scenario.edits.values import drag_value
from hmmgui.steps.algorithms.ranking import Ranking
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.formula.tree import Place, spans
from hmmgui.steps.practice.mistakes import Mistake
from hmmgui.steps.practice.slips import trace_slips
from hmmgui.steps.solution import Solution
from hmmgui.steps.traces import TRACES, build_trace
from hmmgui.steps.why import rivals
from hmmgui.steps.why.sensitivity import sensitivity
from hmmgui.steps.why.words import path_text
from tests.core.oracle import joint_with_silent
from tests.core.test_silent import HUB
from tests.steps.displayed import chains
from tests.steps.test_formulas import BASES, OPTIONS, check_sides, close, random_scenario

HUB_SCENARIO = replace(Scenario.of(HUB, ["out", "A", "hub", "B"], "xy"), sequences=(Series(np.array([0, 1, 1, 0])),))


@pytest.fixture(autouse=True)
def _interpreted():
    with core.interpreted():
        yield


def silent_scenario(seed, family=None):
    random = np.random.default_rng(seed)
    n, length = [(2, 1), (3, 3), (4, 2), (3, 8), (9, 2), (4, 1), (5, 3)][seed % 7]
    end, early, gaps, zeros = seed % 2, seed % 3, *(random.random(2) < 0.3)
    family = family or ["categorical", "categorical", "gaussian", "poisson"][random.integers(4)]
    scenario = random_scenario(random, family, n, length, end=end, gaps=gaps, zeros=zeros, locks=seed % 5 == 0)
    order = random.permutation(n)
    silent, start, moves = (
        order[: random.integers(1, n // 2 + 2) % n or 1],
        scenario.start.values,
        scenario.moves.values,
    )
    start, moves = start.copy(), moves.copy()
    for place, state in enumerate(silent):
        moves[state, silent[: place + 1]], start[state] = 0, start[state] * bool(early)
    moves[:, order[-1]] += 0.1
    start[order[-1]] += 0.1
    moves /= moves.sum(axis=1, keepdims=True)
    return replace(
        scenario,
        silent=frozenset(scenario.states[state] for state in silent),
        start=Grid(start / start.sum()),
        transition=replace(scenario.transition, values=moves[:, :n]),
        end=Grid.of(moves[:, n]) if end else None,
    )


def shown_log(step, mode):
    value = chains(step)[0][0]
    return float(value) * BASES[mode] if mode in BASES else float(value.ln())


def core_tables(solution, mode):
    """Each with the column before the first observation as its last row."""
    model, seen = solution.model, solution.observations
    alpha = np.vstack([core.log_alpha(model, seen), model.dynamics.log_before])
    beta = np.roll(log_beta_rows(model, seen), -1, axis=0)
    sums = np.array([*(log_sum(row[model.emits]) for row in alpha[:-1]), 0])[:, None]
    tables = {"gamma": alpha + beta - solution.log_total, "filtered": alpha - sums, "forecast": alpha - sums}
    if mode == "scaled":
        return tables | {"alpha": alpha - sums}
    return tables | {"alpha": alpha, "beta": beta}


@pytest.mark.parametrize("key", TRACES)
@pytest.mark.parametrize("seed", range(15))
def test_displayed_formulas_give_the_cores_values(key, seed):
    scenario, mode = silent_scenario(seed), list(NUMBER_MODES)[(seed + seed // 5) % 5]
    notation = Notation(mode, 14, list(BOOKS)[seed % len(BOOKS)], seed % 4 > 0)
    data = [series.observations for series in scenario.sequences][: None if key == "baum-welch" else 1]
    if key in ("posterior", "forecast", "continuation", "baum-welch") and any(
        core.impossible_at(scenario.model, each) is not None for each in data
    ):
        with pytest.raises(InputError, match="impossible"):
            build_trace(key, scenario, 0, notation, OPTIONS).solution.require_possible(1)
        return
    trace = build_trace(key, scenario, 0, notation, OPTIONS)
    possible = trace.solution.impossible_at is None
    tables = core_tables(trace.solution, mode) if possible else {}
    for index, step in enumerate(trace):
        check_sides(step, mode)
        assert step.title and step.sentence and step.phase
        board, cell, phase = trace.board(index), step.marks.cell, trace.phase(index)
        trace_slips(trace, index)
        if index % 7 == seed % 7 or index == len(trace) - 1:
            assert trellis_drawing(trace, index, LIGHT).shapes
        if step.answer and step.answer.log is not None and phase.name not in ("expected counts", "new parameters"):
            assert close(shown_log(step, mode), step.answer.log, 1e-9), step.title
        if cell and phase.tasks and not cell.layer and board.filled(*cell[:2]):
            assert trace.step_of(cell, index) == index
            if board.layer.key in tables:
                assert close(step.answer.log, tables[board.layer.key][cell[:2]], 1e-9), step.title
            for span in (span for line in step.lines for span in spans(line.right)):
                if isinstance(span.source, Place) and span.source.layer == board.layer.key and span.source.state >= 0:
                    assert board.has_cell(*span.source[:2]) and board.filled(*span.source[:2]), step.title
    for table in trace.tables():
        assert all(len(table.row(number)) == len(table.header) for number in range(table.length))
    assert possible or trace[-1].phase == "impossible"
    assert trellis_drawing(trace, -1, LIGHT, 500, 300, viewport=Viewport(count=99)).shapes


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 9])
def test_all_paths_lists_those_that_are_possible(seed):
    scenario = silent_scenario(seed, "categorical")
    trace = build_trace("paths", scenario)
    seen = [None if symbol < 0 else symbol for symbol in trace.solution.observations]
    listed = {tuple(trace.board(index).path): math.exp(trace[index].answer.log) for index in range(len(trace) - 1)}
    assert listed == pytest.approx({path: float(p) for path, p in joint_with_silent(scenario.model, seen).items()})


def test_a_silent_move_is_drawn_within_its_column():
    trace = build_trace("forward", HUB_SCENARIO)
    assert [step.marks.cell[:2] for step in list(trace)[:6]] == [(-1, 0), (-1, 2), (0, 1), (0, 3), (0, 0), (0, 2)]
    index = trace.step_of(Place(1, 2))
    layout = Layout(trace.board(index), Viewport(), 900, 400)
    shapes = trellis_drawing(trace, index, LIGHT, 900, 400).shapes
    used = [shape for shape in shapes if isinstance(shape, Curve) and shape.stroke == LIGHT.accent]
    assert len(used) == 2
    assert all(abs(x - layout.x(1)) < layout.pitch / 2 for curve in used for x, _y in curve.points)
    assert Mistake.SILENT_FROM_WRONG_COLUMN in [slip.mistake for slip in trace_slips(trace, index)]
    assert "hub → A → out → hub → B → B → out → hub → A" in build_trace("viterbi", HUB_SCENARIO)[-1].sentence


@pytest.mark.parametrize("seed", range(14))
def test_rivals_are_as_likely_as_the_core_says(seed):
    solution, notation = Solution(silent_scenario(seed), 0), Notation(digits=14)
    if solution.impossible_at is not None:
        return
    ranking, emitting = Ranking(solution, 4), solution.scenario.emitting_states
    comparisons = [
        *(rivals.own_rival(solution, contrast.rival) for contrast in ranking.contrasts),
        rivals.not_switching(solution, 0, notation),
        rivals.posterior_rival(solution, 0, notation),
        rivals.own_rival(solution, connected(solution.model, np.full(solution.length, emitting[0]))),
        rivals.pinned_rival(solution, {0: emitting[-1]}, 0, notation),
    ]
    for comparison in comparisons:
        contrast = comparison.contrast
        wanted = core.path_log_probability(solution.model, solution.observations, contrast.rival)
        assert close(contrast.log_probability, wanted, 1e-9)
        step, table = comparison.step(notation), contrast.table("rival", notation)
        if solution.length <= 2 and len(solution.scenario.silent) < 3:
            check_sides(step, "probability")
        assert len(table.row(solution.length - 1)) == len(table.header)
        scene = why_scene(comparison, notation, LIGHT, {})
        for count in (None, 99):
            assert why_drawing(comparison, scene, Layout(scene.board, Viewport(count=count), 700, 300), LIGHT).shapes


@pytest.mark.parametrize("cell", [Cell("transition", 3, 0), Cell("transition", 0, 1), Cell("emission", 1, 0)])
def test_what_if_finds_the_best_path_at_every_value(cell):
    found = sensitivity(HUB_SCENARIO, 0, cell)
    assert found.changes
    for value in np.linspace(0.011, 0.991, 40):
        path = core.viterbi(drag_value(HUB_SCENARIO, cell, value).model, [0, 1, 1, 0]).path
        assert found.spans[found.span_at(value)].path == path_text(HUB_SCENARIO, path)
    with pytest.raises(InputError, match="“hub” is silent"):
        sensitivity(HUB_SCENARIO, 0, Cell("emission", 2, 0))
