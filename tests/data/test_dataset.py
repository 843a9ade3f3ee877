import numpy as np

from hmmgui.data import Dataset, DataVariable
from hmmgui.scenario import Series


def test_variables_are_joined_and_taken_out_again():
    numbers = Dataset((Series(np.array([1.5, np.nan]), "a"), Series(np.array([3.0]), "b")), (DataVariable("x"),))
    codes = (Series(np.array([0, 1], np.int32), "a"), Series(np.array([-1], np.int32), "b"))
    names = Dataset(codes, (DataVariable("y", ("sun", "rain")),))
    both = Dataset.joined([numbers, names])
    np.testing.assert_array_equal(both.pooled(), [[1.5, 0], [np.nan, 1], [3, np.nan]])
    assert (both.length, both.missing, both.symbols) == (3, 2, None)
    assert (both.variable(0), both.variable(1)) == (numbers, names)
    assert both.sorted().variable(1) == names.sorted() != names
