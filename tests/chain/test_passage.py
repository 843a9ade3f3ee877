import json

import numpy as np
import pytest

from hmmgui.core import HMM, analyse_chain
from hmmgui.core.passage import first_passage_times, fundamental_matrix
from hmmgui.scenario.file.writing import save


def times_by_definition(matrix):
    """For each target: who is sure to reach it, and then one linear system among those."""
    n = len(matrix)
    times = np.where(np.eye(n), 0, np.inf)
    for target in range(n):
        stopped = matrix.copy()
        stopped[target] = np.eye(n)[target]
        reached = np.linalg.matrix_power(stopped, 2**18)[:, target]
        sure = [state for state in range(n) if state != target and reached[state] > 1 - 1e-9]
        times[sure, target] = np.linalg.solve(np.eye(len(sure)) - matrix[np.ix_(sure, sure)], np.ones(len(sure)))
    return times


@pytest.mark.parametrize("seed", range(60))
def test_any_chain_agrees_with_the_definitions(seed):
    random = np.random.default_rng(seed)
    n = random.integers(1, 9)
    matrix = random.integers(1, 4, (n, n)) * (random.random((n, n)) < random.choice([0.15, 0.3, 0.7]))
    matrix = matrix / np.maximum(1, matrix.sum(axis=1) + (random.random(n) < 0.1))[:, None]
    analysis = analyse_chain(matrix)
    assert first_passage_times(matrix, analysis) == pytest.approx(times_by_definition(matrix))
    q = matrix[np.ix_(analysis.transient, analysis.transient)]
    assert fundamental_matrix(matrix, analysis) == pytest.approx(np.linalg.inv(np.eye(len(q)) - q))


def test_a_long_walk_between_two_walls():
    n = 150
    matrix = (np.eye(n, k=1) + np.eye(n, k=-1)) / 2
    matrix[0, 1], matrix[-1] = 1, np.eye(n)[-1]
    analysis, places = analyse_chain(matrix), np.arange(n)
    assert first_passage_times(matrix, analysis)[0] == pytest.approx(places**2)
    assert fundamental_matrix(matrix, analysis).sum(axis=1) == pytest.approx((n - 1) ** 2 - places[:-1] ** 2)


def test_a_tiny_chance_keeps_its_digits():
    matrix = np.array([[1, 1e-30], [1e-20, 1]])
    assert first_passage_times(matrix, analyse_chain(matrix)).ravel() == pytest.approx([0, 1e30, 1e20, 0], rel=1e-12)


def test_the_command_gives_the_drunkards_walk(run, tmp_path):
    """Grinstead and Snell, Introduction to Probability, section 11.2."""
    matrix = (np.eye(5, k=1) + np.eye(5, k=-1)) / 2
    matrix[[0, 4]] = np.eye(5)[[0, 4]]
    save(HMM(np.eye(5)[2], matrix), tmp_path / "walk.json")
    found = json.loads(run("chain", tmp_path / "walk.json", "--json").stdout)
    assert np.ravel(found["fundamental"]) == pytest.approx([1.5, 1, 0.5, 1, 2, 1, 0.5, 1, 1.5])
    assert found["first_passage"][1] == [None, 0, None, None, None]
    assert "I − Q\nFrom  S2    S3    S4\nS2    1     −0.5  0" in run("chain", tmp_path / "walk.json").stdout
