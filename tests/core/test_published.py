"""Figures from books."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hmmgui import core
from hmmgui.core import HMM, Categorical

pytestmark = pytest.mark.usefixtures("either_way")


def test_li_hangs_boxes():
    """Li Hang, Statistical Learning Methods, examples 10.2 and 10.3."""
    transition = [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]]
    model = HMM([0.2, 0.4, 0.4], transition, Categorical([[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]]))
    assert_allclose(np.exp(core.log_alpha(model, [0, 1, 0])[2]), [0.04187, 0.03551, 0.05284], atol=5e-6)
    best = core.viterbi(model, [0, 1, 0])
    assert (list(best.path), best.probability) == ([2, 2, 2], pytest.approx(0.0147))


def test_the_umbrella_world():
    """Russell and Norvig, Artificial Intelligence: A Modern Approach."""
    model = HMM([0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]], Categorical([[0.9, 0.1], [0.2, 0.8]]))
    assert_allclose(core.filtered(model, [0, 0, 1, 0, 0])[:, 0], [0.8182, 0.8834, 0.1907, 0.7308, 0.8673], atol=5e-5)
    assert core.posterior(model, [0, 0])[0, 0] == pytest.approx(0.883, abs=5e-4)


def test_stamps_tree_rings():
    """Stamp, A Revealing Introduction to Hidden Markov Models: the two decodings differ."""
    model = HMM([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], Categorical([[0.1, 0.4, 0.5], [0.7, 0.2, 0.1]]))
    assert list(core.viterbi(model, [0, 1, 0, 2]).path) == [1, 1, 1, 0]
    assert list(core.posterior_path(model, [0, 1, 0, 2])) == [1, 0, 1, 0]


def test_eisners_ice_cream():
    """Eisner, An Interactive Spreadsheet for Teaching the Forward-Backward Algorithm (2002)."""
    model = HMM([0.5, 0.5], [[0.8, 0.1], [0.1, 0.8]], Categorical([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]), [0.1, 0.1])
    cones = [int(count) - 1 for count in "233232322313311121113121112332322"]
    result = core.baum_welch(model, [cones], 1, 0)
    assert np.exp(result.log_likelihoods[0]) == pytest.approx(9.13e-19, rel=1e-3, abs=0)
    assert_allclose(result.model.emission.table, [[0.6765, 0.2188, 0.1047], [0.0584, 0.4251, 0.5165]], atol=5e-5)
    assert core.viterbi_tied(model, cones)
