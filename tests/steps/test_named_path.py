import json
import math
from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import trellis_drawing
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.file.writing import save
from hmmgui.scenario.typed.paths import parse_path, typed_path
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.practice.slips import trace_slips
from hmmgui.steps.rendering import step_text
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import build_trace
from tests.steps.test_formulas import check_sides, random_scenario
from tests.steps.test_silent_states import silent_scenario


def named(scenario, text, numbers="probability", digits=4):
    return build_trace("paths", scenario, 0, Notation(numbers, digits), Options(path=text))


def chain(moves, **more):
    return Scenario.of(core.HMM([1, 0], moves, **more), "ab")


def test_the_four_probabilities_of_a_path(trip, run, tmp_path):
    path = "The Bund, Disneyland, Disneyland"
    prior, likelihood = 0.4 * 0.6 / 3, 0.7 * 0.8 * 0.8
    total = math.exp(core.log_likelihood(trip.model, trip.sequences[0]))
    wanted = [prior, likelihood, prior * likelihood, prior * likelihood / total]
    trace = named(trip, path)
    assert [row[1] for row in trace.side_table(0)] == pytest.approx(wanted)
    assert [math.exp(trace[trace.side_step(row)].answer.log) for row in range(4)] == pytest.approx(wanted)
    assert trace[-1].title == "Your path is the best path"
    save(trip, file := tmp_path / "trip.json")
    entry = json.loads(run("score", file, "--path", path, "--json").stdout)["sequences"][0]
    assert [entry[f"path_{key}"] for key in ("prior", "likelihood", "probability", "posterior")] == pytest.approx(
        wanted
    )
    assert "= 0.08 × 0.448" in run("explain", "paths", file, "--path", path).stdout


@pytest.mark.parametrize("seed", range(16))
def test_every_formula_gives_its_result_and_the_paths_shares_add_up(seed):
    random, mode = np.random.default_rng(seed), ["probability", "log2", "scaled"][seed % 3]
    family = ["categorical", "gaussian"][seed // 2 % 2]
    scenario = silent_scenario(seed) if seed < 12 else random_scenario(random, family, 2, 11, end=seed % 2, gaps=True)
    model, seen = scenario.model, scenario.sequences[0].observations
    if core.impossible_at(model, seen) is not None:
        return
    for path, log in core.best_paths(model, seen, 3):
        trace = named(scenario, typed_path(path, scenario), mode, 14)
        for index, step in enumerate(trace):
            if step.answer:
                check_sides(step, mode)
            trace_slips(trace, index)
            assert trellis_drawing(trace, index, LIGHT).shapes
        assert trace[-3].answer.log == pytest.approx(log)
        assert trace[-2].answer.log == pytest.approx(log - core.log_likelihood(model, seen), abs=1e-9)
        assert len(list(trace.table())) == len(path) + model.topology.stops


def test_a_path_includes_its_stop_and_needs_no_observations():
    scenario = chain([[0.5, 0.25], [0.1, 0.5]], end=[0.25, 0.4])
    assert "1 × 0.5 × 0.25 × 0.4\n" in step_text(named(scenario, "a a b")[-1])
    assert named(scenario, "a a b")[-1].answer.text == "0.05"
    assert named(scenario, "a a b", "log2")[2].answer.text == "−3"


def test_a_path_of_another_length_has_only_its_own_probability(trip):
    trace = named(trip, "The Bund, Disneyland")
    assert len(trace) == 2 and "they number 3, and this path would emit 2" in trace[-1].sentence


def test_a_long_path_folds_its_factors_and_never_underflows():
    step = named(chain([[0.1, 0.9], [0.5, 0.5]]), "a" * 1001)[-1]
    assert step.answer.text == "1 × 10⁻¹⁰⁰⁰" and len(step_text(step)) < 400


def test_impossible_observations_give_no_posterior():
    model = core.HMM([1, 0], np.eye(2), core.Categorical(np.eye(2)))
    trace = named(replace(Scenario.of(model), sequences=(Series(np.array([0, 1])),)), "S1 S1")
    assert [row[1] for row in trace.side_table(0)] == [1, 0, 0]


@pytest.mark.parametrize(("text", "words"), [("a ? b", "Position 2"), ("a z", "“z”")])
def test_a_bad_path_is_refused_with_its_place(text, words):
    with pytest.raises(InputError, match=words):
        named(chain(np.eye(2)), text)


@pytest.mark.parametrize("states", ["ab", ["a b", "a"], ["1", "2"], ["x, y", "× 2"]])
def test_a_long_path_is_written_so_that_it_reads_back(states):
    scenario, path = Scenario.of(core.HMM([1, 0], np.eye(2)), states), np.repeat([0, 1, 0, 1], [150, 1, 2, 99])
    assert parse_path(typed_path(path, scenario), scenario).tolist() == path.tolist()
