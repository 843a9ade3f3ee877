import json
from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import trellis_drawing
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.file.writing import save
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.traces import TRACES, build_trace
from tests.steps.test_formulas import check_sides, random_scenario

MACHINE = core.HMM([1, 0], [[0.7, 0.3], [0.5, 0.5]], core.Categorical([[0.6, 0.1, 0.3], [0.1, 0.7, 0.2]]))
DRINKS = replace(Scenario.of(MACHINE, ["CP", "IP"], ["cola", "ice_t", "lem"]), sequences=(Series(np.array([2, 1, 0])),))


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        ("forward", [[1, 0.21, 0.0462, 0.021294], [0, 0.09, 0.0378, 0.010206]]),
        ("backward", [[0.0315, 0.045, 0.6, 1], [0.029, 0.245, 0.1, 1]]),
        ("posterior", [[1, 0.3, 0.88, 0.676], [0, 0.7, 0.12, 0.324]]),
        ("viterbi", [[1, 0.21, 0.0315, 0.01323], [0, 0.09, 0.0315, 0.00567]]),
    ],
)
def test_the_soft_drink_machine_is_as_in_the_book(key, rows):
    layer = build_trace(key, DRINKS, 0, Notation(book="manning")).board().layer
    assert pytest.approx(np.array(rows)) == np.exp([layer.column(time) for time in range(4)]).T


@pytest.mark.parametrize("key", TRACES)
@pytest.mark.parametrize("seed", range(5))
def test_every_formula_gives_its_result(key, seed):
    random, mode = np.random.default_rng(seed), list(NUMBER_MODES)[seed]
    family = ["categorical", "gaussian", None][seed % 3]
    scenario = random_scenario(random, family, 2, 3, end=seed == 4, gaps=seed % 2, before=seed == 1)
    trace = build_trace(key, scenario, 0, Notation(mode, 14, "manning"))
    for index, step in enumerate(trace):
        check_sides(step, mode)
        assert step.title and trellis_drawing(trace, index, LIGHT).shapes
    assert all(list(table) for table in trace.tables())
    if key in ("forward", "backward"):
        assert trace[-1].answer.log == pytest.approx(core.log_likelihood(scenario.model, scenario.sequences[0]))
        check_sides(trace[-1], mode)


def test_commands_use_the_notation_that_a_file_remembers(run, tmp_path):
    save(replace(DRINKS, notation="manning"), file := tmp_path / "drinks.json")
    assert json.loads(run("explain", "forward", file, "--json").stdout)["count"] == 9
    assert json.loads(run("explain", "forward", file, "--json", "--book", "li").stdout)["count"] == 7
    assert "P(O, I | λ)" in run("explain", "paths", file, "--book", "li").stdout
