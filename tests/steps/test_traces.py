import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Cell, Scenario, Series, Variable
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Place, spans
from hmmgui.steps.rendering import step_html, step_text
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import TRACES, build_trace


def with_sequence(model, observations, states=(), symbols=()):
    return replace(Scenario.of(model, states, symbols), sequences=(Series(np.array(observations)),))


def leaves(step):
    return [span for line in step.lines for span in spans(line.right)]


@pytest.fixture
def dead_end():
    model = core.HMM([1, 0], [[1, 0], [0.5, 0.5]], core.Categorical([[1, 0], [0.5, 0.5]]))
    return with_sequence(model, [0, 1, 0], ("A", "B"), ("x", "y"))


def test_viterbi_works_out_the_trip_and_names_its_path(trip):
    trace = build_trace("viterbi", trip)
    assert [step.phase for step in trace] == (
        ["initialisation"] * 3 + ["recursion"] * 6 + ["termination"] + ["backtracking"] * 2
    )
    step = trace[7]
    assert "max [ 0.024 × 0.05,  0.07467 × 0.6,  0.035 × 0.4 ] × 0.8" in step_text(step)
    assert step.highlight.parameters == {Cell("transition", 1, 1), Cell("emission", 1, 0)}
    assert step.highlight.rivals == {Cell("transition", 0, 1), Cell("transition", 2, 1)}
    assert "The Bund → Disneyland → Disneyland, with probability 0.03584" in trace[-1].sentence


def test_typed_fractions_stay_and_rounded_rows_show_what_is_used(trip):
    assert "1/3 × 0.9" in step_text(build_trace("forward", trip)[0])
    rounded = replace(trip, start=trip.start.with_entries({(row, 0): "33%" for row in range(3)}))
    assert "0.3333 × 0.9" in step_text(build_trace("forward", rounded)[0])


@pytest.mark.parametrize("key", TRACES)
def test_a_numbers_source_is_the_step_or_the_parameter_that_has_that_number(trip, key):
    trace, followed = build_trace(key, trip), 0
    for step in trace:
        for leaf in leaves(step):
            if isinstance(leaf.source, Cell):
                assert leaf.text == trip.grids[leaf.source.table].label(*leaf.source[1:])
                followed += 1
            elif leaf.source and leaf.tip and (index := trace.step_of(leaf.source)) is not None:
                assert leaf.text in [span.text for span in leaves(trace[index])], (step.title, leaf)
                followed += 1
    assert followed or key == "posterior"


def test_eisners_first_reestimation(example):
    """The emissions after one iteration of the spreadsheet in Eisner (2002)."""
    trace = build_trace("baum-welch", example("ice-cream"))
    answers = {step.title: float(step.answer.text) for step in trace if step.phase == "new parameters"}
    emissions = [answers[f"The new P({cones} | {day})"] for day in ("Cold", "Hot") for cones in "123"]
    assert emissions == pytest.approx([0.6765, 0.2188, 0.1047, 0.0584, 0.4251, 0.5165], abs=5e-5)
    assert trace.phase(-1).preview.value(Cell("emission", 0, 0)) == pytest.approx(0.6765, abs=5e-5)


def test_a_tie_is_called_a_tie(example):
    assert any(
        "tie" in step.sentence for step in build_trace("viterbi", example("ice-cream")) if step.phase == "backtracking"
    )


def test_strides_land_on_the_last_step_of_a_column_or_a_phase(trip):
    trace = build_trace("viterbi", trip)

    def walk(index, direction, stride):
        following = trace.neighbour(index, direction, stride)
        return [] if following == index else [following, *walk(following, direction, stride)]

    assert walk(0, 1, "column") == [2, 5, 8, 9, 10, 11]
    assert walk(11, -1, "column") == [10, 9, 8, 5, 2, 0]
    assert walk(0, 1, "phase") == [2, 8, 9, 11]
    assert walk(11, -1, "phase") == [9, 8, 2, 0]


def test_a_probability_below_the_smallest_float_is_written_out():
    scenario = with_sequence(core.HMM([1], [[1]], core.Categorical([[0.1, 0.9]])), [0] * 456)
    trace = build_trace("forward", scenario)
    assert trace[-1].answer.text == trace.table().row(455)[2] == "1 × 10⁻⁴⁵⁶"
    assert trace.restyled(Notation("ln"))[-1].answer.text == "−1049.98"


@pytest.mark.parametrize("key", ["forward", "backward", "viterbi", "filtering", "paths"])
def test_an_impossible_sequence_ends_on_the_zeros_that_kill_it(dead_end, key):
    step = build_trace(key, dead_end)[-1]
    assert step.title == "Every path dies at t = 2"
    assert step.highlight.parameters == {Cell("emission", 0, 1), Cell("transition", 0, 1)}


@pytest.mark.parametrize("key", ["posterior", "forecast", "continuation", "baum-welch"])
def test_nothing_is_conditioned_on_an_impossible_sequence(dead_end, key):
    with pytest.raises(InputError, match="“y” at t = 2"):
        build_trace(key, dead_end)


def test_a_sequence_that_cannot_stop():
    model = core.HMM([1, 0], [[0.5, 0.5], [0, 0.5]], end=[0, 0.5])
    step = build_trace("forward", with_sequence(model, [0, 0]))[-1]
    assert step.title == "No path can stop after t = 2"
    assert step.highlight.parameters == {Cell("end", 0)}


def test_brute_force_counts_its_multiplications_and_knows_when_to_give_up(trip, example):
    assert "5 for each of 27 paths, or 135, against 27" in build_trace("paths", trip)[-1].sentence
    many = build_trace("paths", example("dishonest-casino"))
    assert len(many) == 11
    assert "2.04 × 10⁹⁰ paths" in many[0].sentence


def test_a_typed_continuation(trip):
    step = build_trace("continuation", trip, options=Options(continuation="shopping × 10"))[-1]
    seen = trip.sequences[0].observations
    gain = core.log_likelihood(trip.model, [*seen, *[0] * 10]) - core.log_likelihood(trip.model, seen)
    assert step.answer.log == pytest.approx(gain)


def test_sampling_lights_each_draw_of_the_cores_sample(example):
    scenario = example("ice-cream")
    drawn, trace = (
        core.sample(scenario.model, 500, 3),
        build_trace("sampling", scenario, 0, None, Options(draws=500, seed=3)),
    )
    states, symbols = drawn.states.tolist(), drawn.observations.tolist()
    moves = [Cell("start", states[0]), *map(Cell, ["transition"] * 500, states, states[1:])]
    draws = [
        cell
        for move, state, symbol in zip(moves, states, symbols, strict=True)
        for cell in (move, Cell("emission", state, symbol))
    ]
    assert [step.highlight.parameters for step in trace] == [{cell} for cell in [*draws, Cell("end", states[-1])]]


def test_many_states_fold_to_the_largest_terms():
    random = np.random.default_rng(0)
    model = core.HMM(random.dirichlet(np.ones(40)), random.dirichlet(np.ones(40), 40), core.Poisson(np.arange(1, 41)))
    step = build_trace("forward", with_sequence(model, [7.0, 9.0]))[48]
    terms = core.log_alpha(model, [7])[0] + np.log(model.transition[:, 8])
    assert {arrow.origin for arrow in step.marks.arrows} == set(np.argsort(-terms)[:4].tolist())
    assert "36 more" in step_text(step)


@pytest.mark.parametrize(
    ("notation", "symbol"),
    [
        (Notation(book="durbin"), "vₗ(3) = maxₖ [ vₖ(2) · aₖₗ ] · eₗ(x₃)"),
        (Notation(), "δ₃(Disneyland) = max [ 0.024"),
        (Notation(book="jurafsky"), "bt₃(Disneyland)"),
        (Notation(book="russell"), "m_{1:3}(j)"),
        (Notation(first_time=0), "δ₂(j)"),
        (Notation(numbers="log10", digits=2), "= −1.4"),
    ],
)
def test_notations(trip, notation, symbol):
    assert symbol in step_text(build_trace("viterbi", trip).restyled(notation)[7])


def test_the_start_before_the_first_observation_gets_steps_of_its_own(trip):
    trace = build_trace("forward", replace(trip, start_before=True))
    assert "1/3 × 0.15 + 1/3 × 0.3 + 1/3 × 0.5" in step_text(trace[2])
    assert trace.step_of(Place(0, 2, "start")) == 2
    assert math.exp(trace[2].answer.log) == pytest.approx(0.95 / 3)


@pytest.mark.parametrize("key", TRACES)
def test_names_stay_text(trip, key):
    scenario = replace(
        trip, states=("<s>", "a_{b} $t", "{state} & 外滩"), variables=(Variable.of_symbols(("<b>", "$o")),)
    )
    html = "".join(step_html(step, LIGHT) for step in build_trace(key, scenario, 0, None, Options(draws=30)))
    assert "<s>" not in html
    assert "<b>" not in html
    assert "a_{b} $t" in html
    assert "{state} &amp; 外滩" in html


def test_a_concealed_step_gives_nothing_away(trip):
    step = build_trace("viterbi", trip)[7].concealed(2)
    assert "0.03584" not in step_text(step)
    assert not any(leaf.bold or leaf.accent for leaf in leaves(step) if leaf.text != "?")
    assert {(arrow.kind, arrow.result) for arrow in step.marks.arrows} == {("rival", "")}
    assert not step.marks.lit
    assert not step.highlight.rivals


def test_one_iteration_names_the_impossible_sequence_past_an_empty_one():
    scenario = Scenario.of(core.HMM([1, 0], [[0.5, 0.5], [0, 1]]))
    given = {"fine": ["S1", "S2"], "empty": [], "backwards": ["S1", "S2", "S1"]}
    scenario = replace(scenario, sequences=tuple(scenario.series(seen, name=name) for name, seen in given.items()))
    with pytest.raises(InputError, match="backwards is impossible"):
        build_trace("baum-welch", scenario)


def test_a_continuation_repeats_the_last_observation_that_is_there(trip):
    scenario = replace(trip, sequences=(Series(np.array([0, 1, -1])),))
    assert build_trace("continuation", scenario).solution.observations.tolist() == [0, 1, -1, 1]
