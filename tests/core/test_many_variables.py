"""The compiled densities and sums, at sizes on either side of a vector's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from hmmgui import core


@pytest.mark.parametrize("lacking", [0, 0.2])
@pytest.mark.parametrize(("n", "width"), [(1, 1), (2, 5), (9, 6), (3, 8), (2, 9), (2, 19)])
def test_jointly_normal_variables(n, width, lacking, either_way):
    random = np.random.default_rng(width)
    means, factors = random.normal(size=(n, width)), random.normal(size=(n, width, 2 * width))
    emission = core.MultivariateGaussian(means, factors @ factors.mT)
    values, weights = random.normal(size=(67, width)), random.random((67, n))
    values[random.random(values.shape) < lacking] = np.nan
    logs, first, second = np.zeros((67, n)), np.zeros((n, width)), np.zeros((n, width, width))
    present = ~np.isnan(values).all(axis=1)
    for t, j in np.ndindex(logs.shape):
        if present[t]:
            seen, matrix = ~np.isnan(values[t]), emission.covariances[j]
            logs[t, j] = stats.multivariate_normal.logpdf(values[t, seen], means[j, seen], matrix[seen][:, seen])
            slopes = np.linalg.solve(matrix[seen][:, seen], matrix[seen]).T
            expected = means[j] + slopes @ (values[t] - means[j])[seen]
            first[j] += weights[t, j] * expected
            second[j] += weights[t, j] * (np.outer(expected, expected) + matrix - slopes @ matrix[seen])
    assert_allclose(emission.log_likelihoods(values), logs, rtol=1e-11)
    emission.accumulate(statistics := emission.empty_statistics(), values[:, 0] if width == 1 else values, weights)
    fitted, total = emission.refit(statistics, np.zeros(width), 0, None), (present @ weights)[:, None]
    centres = first / total
    assert_allclose(fitted.means, centres, atol=1e-12)
    assert_allclose(fitted.covariances, second / total[:, None] - centres[:, None] * centres[:, :, None], atol=1e-11)


@pytest.mark.parametrize("n", [1, 8, 9, 17])
def test_a_mixture_of_independent_gammas(n, either_way):
    random = np.random.default_rng(n)
    shapes, scales = random.uniform(0.5, 9, (2, 3, 2, n))
    components = [
        core.Independent(map(core.Gamma, k * scale, k * scale**2)) for k, scale in zip(shapes, scales, strict=True)
    ]
    weights, values = random.dirichlet(np.ones(3), n), random.gamma(2, 4, (150, 2))
    values[0] = 5e-324, 1e100
    values[1] = 1e-300, 1
    x = values[:, None, :, None]
    each = ((shapes - 1) * np.log(x) - x / scales + stats.gamma.logpdf(1, shapes, scale=scales) + 1 / scales).sum(
        axis=2
    )
    expected = np.logaddexp.reduce(each + np.log(weights.T), axis=1)
    assert_allclose(core.Mixture(weights, components).log_likelihoods(values), expected, rtol=1e-12)
