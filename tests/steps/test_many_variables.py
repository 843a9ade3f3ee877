"""Of many variables' factors only the first are written, and the rest stand as one number."""

from dataclasses import replace

import numpy as np
import pytest

from hmmgui import HMM, Categorical, Gaussian, Independent
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.solution import Solution


@pytest.mark.parametrize("missing", [[], [0, 2], [8]])
def test_the_whole_factor_is_the_product_of_all_that_are_seen(missing):
    parts = [*(Gaussian([0, k], [1, 1]) for k in range(8)), Categorical([[0.25, 0.75], [0.5, 0.5]])]
    step = np.append(np.zeros(8), 1)
    factors = np.append(np.full(8, (2 * np.pi) ** -0.5), 0.75)
    step[missing], factors[missing] = np.nan, 1
    scenario = Scenario.of(HMM([0.5, 0.5], np.eye(2), Independent(parts)))
    emitted = Terms(Solution(replace(scenario, sequences=(Series(step[None]),)), 0), Notation()).emitted(0, 0)
    assert float(formula_text(emitted[1][0])) == pytest.approx(factors.prod(), rel=1e-3)
    assert len(emitted[2]) == 17 - sum(1 if k == 8 else 2 for k in missing)


def test_a_long_observation_is_written_in_part():
    scenario = Scenario.of(HMM([1], [[1]], Independent([Gaussian([0], [1])] * 41)))
    solution = Solution(replace(scenario, sequences=(Series(np.arange(41.0)[None]),)), 0)
    assert solution.observation(0) == f"({', '.join(map(str, range(40)))}, …)"
    assert scenario.observation_text(solution.series, 0).endswith(", 39, 40)")
