from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.errors import InputError
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import trellis_drawing
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.rendering import step_text
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import build_trace
from tests.steps.test_formulas import check_sides, random_scenario
from tests.steps.test_silent_states import silent_scenario

EVEN = Scenario.of(core.HMM([0.5, 0.5], np.full((2, 2), 0.5), core.Categorical(np.full((2, 2), 0.5))), "AB", "xy")


def counted(scenario, pseudocount=0.0, digits=4):
    return build_trace(
        "baum-welch", scenario, 0, Notation(digits=digits), Options(labelled=True, pseudocount=pseudocount)
    )


def test_each_parameter_is_its_share_of_the_counts():
    series = Series(np.array([0, 0, 1, 1, 0]), states=np.array([0, 0, 0, 1, -1]))
    trace = counted(replace(EVEN, sequences=(series,)))
    assert "C(A → A) = 1 + 1 = 2\nC(A, y) = 0 + 1 = 1" in step_text(trace[2])
    assert not trace[4].lines and "= 2 / 3" in step_text(trace[7])
    assert trace.solution.after.model.emission.table == pytest.approx(np.array([[2 / 3, 1 / 3], [0, 1]]))
    assert "nothing to count" in trace[9].sentence
    assert "(2 + 1) / (3 + 2 × 1)" in step_text(counted(trace.solution.scenario, 1)[7]).replace("( ", "(").replace(
        " )", ")"
    )


def test_without_true_states_it_says_where_to_give_them():
    with pytest.raises(InputError, match="Name a path"):
        counted(replace(EVEN, sequences=(Series(np.array([0])),)))


@pytest.mark.parametrize("seed", range(16))
def test_every_formula_gives_the_counted_model(seed):
    random, family = np.random.default_rng(seed), [None, "categorical", "gaussian", "poisson"][seed % 4]
    scenario = random_scenario(random, family, 3, 6, end=seed % 3 == 0, gaps=seed > 3, zeros=seed % 2, locks=seed > 4)
    scenario = silent_scenario(seed) if seed > 9 else scenario
    labelled = (replace(s, states=random.choice(scenario.emitting_states, len(s))) for s in scenario.sequences)
    scenario = replace(scenario, sequences=tuple(labelled))
    trace = counted(scenario, seed // 2 % 2 * 0.5, 14)
    for index, step in enumerate(trace):
        check_sides(step, "probability")
        assert trellis_drawing(trace, index, LIGHT).shapes
    assert list(trace.table())
