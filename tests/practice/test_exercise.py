from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

from hmmgui.errors import InputError
from hmmgui.steps.practice.exercise import make_exercise


def test_a_seed_gives_one_exercise_and_another_seed_another():
    assert make_exercise(7) == make_exercise(7)
    assert len({make_exercise(seed).transition.values.tobytes() for seed in range(10)}) > 5


@pytest.mark.parametrize("shape", [(2, 2, 2), (2, 3, 3), (3, 2, 4), (4, 4, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_numbers_are_tenths_and_no_best_way_into_a_cell_is_tied(seed, shape):
    exercise = make_exercise(seed, *shape)
    assert not exercise.review.problems and not exercise.review.notices
    start, moves, emits = (
        [[Fraction(str(value)) for value in row] for row in grid.values.tolist()] for grid in exercise.grids.values()
    )
    assert all(value > 0 and 10 % value.denominator == 0 for row in start + moves + emits for value in row)
    observed = exercise.sequences[0].observations
    assert (len(exercise.states), len(exercise.symbols), len(observed)) == shape
    for length in range(2, len(observed) + 1):
        joint = {
            path: start[path[0]][0]
            * prod(moves[path[t - 1]][path[t]] for t in range(1, length))
            * prod(emits[path[t]][observed[t]] for t in range(length))
            for path in product(range(shape[0]), repeat=length)
        }
        for state in range(shape[0]):
            ranked = sorted(value for path, value in joint.items() if path[-1] == state)
            assert ranked[-1] > ranked[-2]
    assert np.diff(sorted(joint.values())[-2:]) > 0


def test_the_largest_exercise_is_found_and_a_larger_one_refused():
    assert len(make_exercise(1, 4, 4, 8).sequences[0]) == 8
    with pytest.raises(InputError, match="from 2 to 4 states"):
        make_exercise(1, n_states=9)
