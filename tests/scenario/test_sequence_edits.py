import numpy as np
import pytest

from hmmgui.progress import Progress
from hmmgui.scenario import Series
from hmmgui.scenario.edits import sequences
from hmmgui.scenario.examples import example

OLD = Series(np.array([0, 1, 2, 3]), "old", states=np.array([5, 6, 7, 8]), times=np.array([1900.0, 1901, 1902, 1903]))


@pytest.mark.parametrize(
    ("observations", "states", "times"),
    [
        ([0, 1, 2, 3], [5, 6, 7, 8], [1900, 1901, 1902, 1903]),
        ([0, 9, 2, 3], [5, -1, 7, 8], [1900, 1901, 1902, 1903]),
        ([0, 2, 3], [5, 7, 8], [1900, 1902, 1903]),
        ([0, 1, 2, 3, 9], [5, 6, 7, 8, -1], [1900, 1901, 1902, 1903, 1904]),
        ([0, 1, 9, 2, 3], [5, 6, -1, 7, 8], None),
        ([0, 9, 9, 9], None, None),
        ([], None, None),
    ],
)
def test_true_states_and_times_stay_only_where_they_fit(observations, states, times):
    new = sequences.retyped(OLD, Series(np.array(observations, dtype=int)))
    assert new.name == "old"
    assert [None if part is None else part.tolist() for part in (new.states, new.times)] == [states, times]


def test_samples_are_repeatable_and_have_their_states():
    trip = example().load()
    first, again, other = (sequences.sampled(trip, 20, 2, seed, Progress()) for seed in (7, 7, 8))
    assert first == again
    assert first[0].observations.tolist() != other[0].observations.tolist()
    assert [(series.name, len(series.states)) for series in first] == [("Sample 7.1", 20), ("Sample 7.2", 20)]
