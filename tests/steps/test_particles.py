import json
from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.core.inference.particles import ParticleFilter
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import trellis_drawing
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.file.writing import save
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.practice.slips import trace_slips
from hmmgui.steps.rendering import step_text
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import build_trace
from tests.steps.test_formulas import check_sides
from tests.steps.test_silent_states import silent_scenario

MODEL = core.HMM([0.5, 0.5], [[0.6, 0.4], [0.3, 0.7]], core.Categorical([[0.9, 0.1], [0.2, 0.8]]))
SCENARIO = replace(Scenario.of(MODEL, "AB", "xy"), sequences=(Series(np.array([0, 1])),))


@pytest.fixture
def file(tmp_path):
    save(SCENARIO, tmp_path / "model.json")
    return tmp_path / "model.json"


def test_given_numbers_are_used_in_turn(run, file):
    # A has 9/11 of the first weight, and 0.6 is not exceeded by A's 0.6.
    printed = run("particles", file, "--initial", "A,B", "--randoms", "0.81,0.82,0.6,0.29,0.2,0.1", "--json").stdout
    steps = json.loads(printed)["sequences"][0]["steps"]
    assert [step["moved"] + step["resampled"] for step in steps] == [list("ABAB"), list("BABA")]
    assert steps[1]["weights"] == pytest.approx([0.8, 0.1])


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--count", 2, "--randoms", "0.5"], "8 random numbers are needed"),
        (["--randoms", "0.5, 1"], "Random number 2 is 1"),
        (["--initial", "A,C"], "“C”"),
        (["--initial", "A", "--count", 2], "--count is 2"),
        (["--count", 10**9], "the limit is 100,000"),
    ],
)
def test_bad_options_are_refused(run, file, words, problem):
    result = run("particles", file, *words)
    assert result.exit_code == 2 and problem in result.stderr


def test_rounding_does_not_move_a_boundary():
    model = core.HMM([0.1, 0.2, 0.7], np.eye(3), core.Categorical(np.ones((3, 1))))
    assert ParticleFilter(model, np.array([0]), 1, np.array([0.3, 0])).moved.tolist() == [[2]]


def test_particles_begin_again_when_every_weight_is_zero():
    model = core.HMM([0.5, 0.5], np.eye(2), core.Categorical(np.eye(2)))
    scenario = replace(Scenario.of(model, "AB"), sequences=(Series(np.array([1])),))
    trace = build_trace("filtering", scenario, options=Options(particles=2, initial="A A", randoms="0.4 0.6"))
    assert trace.solution.run.resampled.tolist() == [[0, 1]]
    assert "Every weight was 0 at t = 1" in trace[-1].sentence


@pytest.mark.parametrize("given", range(1, 8))
def test_the_steps_go_as_far_as_the_numbers(given):
    trace = build_trace("filtering", SCENARIO, options=Options(particles=2, randoms="0.5 " * given))
    assert sum("u = 0.5" in step_text(step) for step in trace) == given
    assert trace[-1].title == "The random numbers have run out"
    assert list(trace.side_table(len(trace) - 1)) and list(trace.table()) and trellis_drawing(trace, -1, LIGHT).shapes


@pytest.mark.parametrize("seed", range(14))
def test_many_particles_close_the_gap_with_silent_and_end_states(seed):
    scenario = silent_scenario(seed, "categorical")
    many = build_trace("filtering", scenario, options=Options(particles=50_000))
    assert many.solution.gaps.max(initial=0) < 0.03
    for trace in (many, build_trace("filtering", scenario, 0, Notation("ln", 14), Options(particles=3))):
        for index, step in enumerate(trace):
            if step.answer and trace is not many:
                check_sides(step, "probability")
            assert not trace_slips(trace, index) and trace.side_table(index).row(0)
            assert index % 5 or trellis_drawing(trace, index, LIGHT).shapes
