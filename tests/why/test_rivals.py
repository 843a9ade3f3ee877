import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hmmgui.core import HMM, Categorical, Gaussian, Poisson, path_log_probability, sample
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.examples import example
from hmmgui.steps.algorithms.ranking import Ranking
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.rendering import step_text
from hmmgui.steps.solution import Solution
from hmmgui.steps.why.contrast import Contrast
from hmmgui.steps.why.rivals import not_switching, own_rival, pinned_rival, posterior_rival

PLAIN = Notation()


def solved(model, observations, **more):
    return Solution(replace(Scenario.of(model), sequences=(Series(np.array(observations)),), **more), 0)


def told(comparison, notation=PLAIN):
    return step_text(comparison.step(notation))


@pytest.mark.parametrize("emission", [Categorical([[0.3, 0.7], [0.6, 0.4]]), Gaussian([0, 1], [1, 2]), Poisson([1, 3])])
@pytest.mark.parametrize("length", [1, 3, 40])
@pytest.mark.parametrize("variant", ["plain", "end", "before"])
def test_any_rival_has_the_cores_probability_and_can_be_explained(emission, length, variant):
    moves, random = np.array([[0.7, 0.3], [0.2, 0.8]]), np.random.default_rng(length)
    observed = sample(HMM([0.4, 0.6], moves, emission), length, random).observations
    observed = np.where(np.arange(length) == 1, -1 if emission.family == "categorical" else np.nan, observed)
    model = HMM([0.4, 0.6], moves * [[0.9], [0.5]], emission, [0.1, 0.5]) if variant == "end" else None
    solution = solved(model or HMM([0.4, 0.6], moves, emission), observed, start_before=variant == "before")
    for path in (1 - solution.best.path, random.integers(2, size=length)):
        expected = path_log_probability(solution.model, observed, path)
        comparison = own_rival(solution, path)
        assert comparison.contrast.log_probability == pytest.approx(expected)
        rows = list(comparison.contrast.table("mine", Notation("ln")))
        assert sum(row[6] + row[7] for row in rows) == pytest.approx(expected)
        assert rows[-1][-1] == pytest.approx(expected - solution.best.log_probability)
        if comparison.focus:
            ratio = Notation("ln").text(expected - solution.best.log_probability)
            assert f"= {ratio}\n" in told(comparison, Notation("ln"))


def test_the_casinos_first_switch_is_paid_for_by_its_sixes():
    comparison = not_switching(Solution(example("dishonest-casino").load(), 0), 0, PLAIN)
    assert (comparison.count, comparison.focus) == (8, (48, 65))
    assert math.exp(-comparison.contrast.lead) == pytest.approx(0.95**19 / 6**18 / (0.005 * 0.9**17 * 0.5**12 * 0.1**6))
    text = told(comparison)
    assert "0.95¹⁹ × (1/6)¹⁸" in text and "“6”, seen 12 times" in text and "one step earlier" in text


def test_in_a_left_to_right_model_not_switching_means_switching_later():
    moves = [[0.5, 0.5, 0], [0, 0, 1], [0, 0, 1]]
    solution = solved(HMM([1, 0, 0], moves, Categorical([[0.9, 0.1], [0.1, 0.9], [0.5, 0.5]])), [0, 1, 1, 1])
    assert solution.best.path.tolist() == [0, 1, 2, 2]
    assert not_switching(solution, 0, PLAIN).contrast.rival.tolist() == [0, 0, 1, 2]


def test_the_ranking_is_that_of_enumeration_and_ties_share_a_rank():
    solution = Solution(example().load(), 0)
    logs = [path_log_probability(solution.model, solution.observations, path) for path in product(range(3), repeat=3)]
    logs = np.sort(logs)[::-1]
    ranking = Ranking(solution, 50)
    assert [contrast.log_probability for contrast in ranking.contrasts] == pytest.approx(logs)
    assert ranking.ranks == [1 + (logs > log + 1e-9).sum() for log in logs]
    assert Ranking(solution, 10).table(PLAIN).row(9)[0] == "10 (tie)", "its partner lies past the cut"
    assert "No further path" in ranking.remark(26, PLAIN)


def test_a_tie_with_the_best_is_called_one():
    solution = solved(HMM([0.1, 0.9], np.eye(2), Categorical([[0.9, 0.1], [0.1, 0.9]])), [0])
    ranking = Ranking(solution, 5)
    assert ranking.title(1).startswith("Tied for rank 1")
    assert "It is a tie" in told(own_rival(solution, ranking.contrasts[1].rival))


def test_an_impossible_posterior_path_is_noticed_with_its_zero():
    model = HMM([0.4, 0.3, 0.3], [[1, 0, 0], [0, 1, 0], [0, 1, 0]], Categorical([[1], [1], [1]]))
    text = told(posterior_rival(solved(model, [0, 0]), 0, PLAIN))
    assert "at t = 2 it goes from S1 to S2" in text and "as a whole it is impossible" in text


@pytest.mark.parametrize(
    ("path", "words"),
    [([1, 1], "never starts at S2"), ([0, 0], "S1 cannot give the “1” at t = 2"), ([0, 2], "never stops")],
)
def test_an_impossible_path_names_its_zero(path, words):
    moves = [[0.3, 0.3, 0.3], [0, 0.5, 0], [0, 0, 1]]
    solution = solved(HMM([1, 0, 0], moves, Categorical([[1, 0], [0.5, 0.5], [0, 1]]), [0.1, 0.5, 0]), [0, 1])
    assert Contrast(solution, np.array(path)).log_probability == -math.inf
    assert words in told(own_rival(solution, np.array(path)))


def test_pins_that_no_path_can_keep_say_so():
    solution = solved(HMM([0.5, 0.5], np.eye(2), Categorical([[1], [1]])), [0, 0, 0])
    comparison = pinned_rival(solution, {0: 0, 2: 1}, 0, PLAIN)
    assert "No possible path" in comparison.title and "t = 3" in comparison.remark
