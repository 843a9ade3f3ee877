import numpy as np
import pytest

from hmmgui import core
from hmmgui.core.topology import Topology, count_moves

LEFT_RIGHT = Topology.of(np.array([1.0, 0]), np.array([[0.5, 0.5], [0, 0.9]]), np.array([0, 0.1]))


def test_the_zeros_and_the_end_survive_a_guess_and_training():
    guess = LEFT_RIGHT.with_guess(np.array([0.5, 0.5]), np.array([[0.8, 0.2], [0.5, 0.5]]), 0.2)
    assert guess.start.tolist() == [1, 0]
    assert guess.moves == pytest.approx(np.array([[0.8, 0.2, 0], [0, 2 / 3, 1 / 3]]))
    model = core.HMM.on(guess, core.Categorical([[0.6, 0.4], [0.3, 0.7]]))
    trained = core.baum_welch(model, [[0, 0, 1, 1, 1], [0, 1, 1]], 5, pseudocount=0.1).model
    assert (trained.topology.arrows == LEFT_RIGHT.arrows).all()


@pytest.mark.parametrize(
    ("locks", "row"),
    [(core.Locks(end=[True, False]), [0, 0.8, 0.2]), (core.Locks(transition=[[True, False]] * 2), [0.4, 0.3, 0.3])],
)
def test_the_transitions_or_the_end_can_be_locked_alone(locks, row):
    model = core.HMM([1, 0], [[0.4, 0.4], [0.4, 0.4]], end=[0.2, 0.2])
    assert core.baum_welch(model, [[0, 1], [0]], 1, locks=locks).model.topology.moves[0] == pytest.approx(row)


def test_a_guess_gains_no_end_that_the_topology_lacks():
    guess = Topology(np.ones(2) / 2, np.ones((2, 2)) / 2).with_guess(np.array([0.25, 0.75]), np.eye(2), 1)
    assert (guess.start.tolist(), guess.moves.tolist(), guess.end) == ([0.25, 0.75], [[1, 0], [0, 1]], None)


def test_the_end_stays_last_when_states_are_reordered():
    swapped = LEFT_RIGHT.reordered(np.array([1, 0]))
    assert (swapped.start.tolist(), swapped.moves.tolist()) == ([0, 1], [[0.9, 0, 0.1], [0.5, 0.5, 0]])


def test_no_move_is_counted_between_paths_or_beside_an_unknown_state():
    states, bounds = np.array([0, 1, 1, 0, -1, 1, 0, -1, 0, 0, -1]), np.array([0, 3, 7, 11])
    assert [each.tolist() for each in count_moves(states, bounds, 2)] == [[2, 0], [[1, 1], [1, 1]], [1, 1]]
