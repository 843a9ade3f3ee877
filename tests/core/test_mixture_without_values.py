import numpy as np

from hmmgui import Gaussian, Mixture


def test_a_first_guess_from_values_that_are_all_missing_keeps_the_numbers_finite():
    mixture = Mixture([[0.5, 0.5]], [Gaussian([0.0], [1.0]), Gaussian([3.0], [1.0])])
    guess = mixture.fitted(np.full(4, np.nan), np.zeros(4, np.intp), np.full(1, 1e-6))
    assert guess.table.shape == mixture.table.shape and np.isfinite(guess.table).all()
