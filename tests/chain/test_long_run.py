import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from hmmgui.core import HMM, analyse_chain
from hmmgui.core.chain import leaks_of
from hmmgui.core.long_run import distributions_after
from hmmgui.figures.chain.limit import StationaryFigure
from hmmgui.figures.drawing import Text
from hmmgui.figures.palette import LIGHT
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.file.writing import save
from hmmgui.steps.chain.limit import STOPS, LongRun, Walk
from hmmgui.steps.chain.steps import stationary_step
from hmmgui.steps.chain.structure import absorption_table, states_table, structure_summary
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.rendering import step_text

FAST_FOOD = [[0.2, 0.6, 0.2], [0.3, 0, 0.7], [0.5, 0, 0.5]]
RUIN = [[1, 0, 0, 0], [0.6, 0, 0.4, 0], [0, 0.6, 0, 0.4], [0, 0, 0, 1]]
SWING = [[0, 1], [1, 0]]


def chain(transition, start=None, **more):
    n = len(transition)
    return Scenario.of(HMM(start or [1] + [0] * (n - 1), transition, **more), tuple("abcd"[:n]) if n <= 4 else ())


def told(scenario, steps=20):
    run = LongRun(scenario)
    return stationary_step(run, Walk(run, 1, 100), steps, Notation())


def test_simple_numbers_give_exact_fractions_and_others_do_not():
    assert LongRun(chain(FAST_FOOD)).fractions == (Fraction(25, 71), Fraction(15, 71), Fraction(31, 71))
    assert LongRun(chain([[1 / math.pi, 1 - 1 / math.pi], [0.5, 0.5]])).fractions is None


@pytest.mark.parametrize("steps", STOPS)
def test_the_iteration_is_the_start_times_a_power_of_the_matrix(steps):
    slow = np.array([[1 - 1e-6, 1e-6], [3e-6, 1 - 3e-6]])
    assert LongRun(chain(slow)).after(steps) == pytest.approx(np.linalg.matrix_power(slow, steps)[0])


def test_a_longer_walk_begins_as_the_shorter_and_each_step_lights_its_move():
    run = LongRun(chain(FAST_FOOD))
    short, long = Walk(run, 3, 20), Walk(run, 3, 500)
    assert short.states.tolist() == long.states[:21].tolist()
    step = stationary_step(run, short, 7, Notation())
    assert step.highlight.parameters == {Cell("transition", *short.states[6:8])}
    assert f"= {(short.states[1:8] == short.states[7]).sum()} / 7 =" in step_text(step)


def test_several_closed_classes_give_the_mixture_that_the_start_leads_to():
    scenario = chain(RUIN, [0, 1, 0, 0])
    assert LongRun(scenario).fractions == (Fraction(15, 19), 0, 0, Fraction(4, 19))
    assert "not unique" in told(scenario).sentence


def test_a_periodic_chain_says_why_it_never_settles_and_is_drawn_swinging_to_the_end():
    assert "never settles: {a, b} has period 2" in told(chain(SWING)).sentence
    assert "never settles" not in told(chain(SWING, [0.5, 0.5])).sentence
    assert LongRun(chain(SWING)).curves(STOPS[-1])[1][-3:, 0].tolist() == [1, 0, 1]


@pytest.mark.parametrize(("leak", "words"), [({"end": [0.5, 0.5]}, "end state"), ({"partial": True}, "less than 1")])
def test_a_chain_that_leaks_has_no_stationary_distribution(leak, words):
    step = told(chain([[0.25, 0.25], [0.25, 0.25]], **leak), 50)
    assert words in step.sentence and "no stationary distribution" in step.sentence
    assert "left the chain" in step.title


@pytest.mark.parametrize("transition", [FAST_FOOD, RUIN, SWING, [[1]], [[0]], np.full((40, 40), 1 / 40)])
def test_labels_stay_inside_the_picture_and_apart(transition):
    run = LongRun(chain(transition, partial=True))
    walk = Walk(run, 1, 2000)
    for steps in (0, 1, 20, 2000):
        drawing = StationaryFigure(run, walk, steps, 4, LIGHT).draw(900, 260)
        boxes = [shape.bounds for shape in drawing.shapes if isinstance(shape, Text)]
        for index, a in enumerate(boxes):
            assert 0 <= a.left <= 902 - a.width and 0 <= a.top <= 260 - a.height
            for b in boxes[:index]:
                across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
                assert min(across, min(a.top + a.height, b.top + b.height) - max(a.top, b.top)) < 2


def test_structure_of_the_gamblers_ruin():
    scenario = chain(RUIN)
    analysis = analyse_chain(RUIN)
    assert "a, d are absorbing" in structure_summary(scenario, analysis)
    assert [row[2] for row in states_table(scenario, analysis)] == ["absorbing", "transient", "transient", "absorbing"]
    assert absorption_table(scenario, analysis).row(0)[1:] == pytest.approx([35 / 19, 15 / 19, 4 / 19])


def test_a_transient_state_has_a_period_unless_it_is_never_returned_to(run, tmp_path):
    assert [row[3] for row in states_table(chain(RUIN), analyse_chain(RUIN))] == [1, 2, 2, 1]
    save(chain([[0, 1], [0, 1]]), file := tmp_path / "chain.json")
    assert json.loads(run("chain", file, "--json").stdout)["state_periods"] == [None, 1]
    assert "no return" in run("chain", file).stdout


@pytest.mark.parametrize("stay", [0.6, 0.99])
def test_a_long_chain_that_leaks_is_followed_step_by_step(stay):
    """After t steps the place is binomial. With 0.99 some is left when powers take over from single steps."""
    n, times = 410, [0, 7, 1000, 19_999, 20_001, 31_234]
    transition = stay * np.eye(n) + (1 - stay) * np.eye(n, k=1)
    found = distributions_after(np.eye(n)[0], transition, leaks_of(transition), times)
    for time in times:
        np.testing.assert_allclose(found[time], binom.pmf(np.arange(n), time, 1 - stay), rtol=1e-9, atol=1e-290)


def test_an_end_too_small_to_show_in_a_rows_sum_still_drains_the_chain():
    model = HMM([1, 0], np.full((2, 2), (1 - 1e-6) / 2), end=[1e-6, 1e-6])
    run = LongRun(Scenario.of(model))
    assert run.after(1_000_000).sum() == pytest.approx((1 - 1e-6) ** 1e6, rel=1e-8)
    assert any(Walk(run, seed, 1_000_000).length < 1_000_000 for seed in range(10))
