"""The compiled densities and sums, at sizes on either side of a vector's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from hmmgui import InputError, core
from hmmgui.core.emissions import evidence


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


def mixture_far_from_zero(kind, n, count, width, random):
    """With its means and covariances, N × K first. The values lie near 1e8, and vary by as little as 1e-4."""
    units = 10 ** random.uniform(-4, 0, width)
    means, factors = 1e8 + units * random.normal(size=(n, count, width)), random.normal(size=(n, count, width, 99))
    covariances = factors @ factors.mT / 99 * np.outer(units, units) * (1 if kind == "full" else np.eye(width))

    def component(k):
        if kind == "full":
            return core.MultivariateGaussian(means[:, k], covariances[:, k])
        parts = [core.Gaussian(means[:, k, d], covariances[:, k, d, d]) for d in range(width)]
        return core.Independent(parts) if width > 1 else parts[0]

    weights = random.dirichlet(np.ones(count), n) * (1 - 1e-6)
    return core.Mixture(weights, map(component, range(count))), means, covariances


def component_logs(values, means, covariances):
    """T × N × K. Numbers so near one another are subtracted exactly."""
    logs = np.zeros((len(values), *means.shape[:2]))
    for t, j, k in np.ndindex(logs.shape):
        if (seen := ~np.isnan(values[t])).any():
            gaps, matrix = (values[t] - means[j, k])[seen], covariances[j, k][seen][:, seen]
            scales = np.sqrt(matrix.diagonal())
            z, correlations = gaps / scales, matrix / np.outer(scales, scales)
            squares = z @ np.linalg.solve(correlations, z) + np.linalg.slogdet(2 * np.pi * correlations)[1]
            logs[t, j, k] = -squares / 2 - np.log(scales).sum()
    return logs


@pytest.mark.parametrize("kind", ["independent", "full"])
@pytest.mark.parametrize(
    ("n", "count", "width", "length"), [(1, 1, 1, 1), (2, 3, 1, 64), (5, 3, 2, 33), (9, 2, 8, 31), (3, 5, 17, 105)]
)
def test_mixtures_keep_their_digits_with_an_offset_gaps_and_an_outlier(kind, n, count, width, length, either_way):
    random = np.random.default_rng(width)
    mixture, means, covariances = mixture_far_from_zero(kind, n, count, width, random)
    values = mixture.draw(random.integers(n, size=length), random).reshape(length, width)
    values[20:21], values[7:8, 0], values[9:10], values[30:31, -1] = 1e8 + 1e3, np.nan, np.nan, np.nan
    given, present = values[:, 0] if width == 1 else values, ~np.isnan(values).all(axis=1)
    terms = component_logs(values, means, covariances) + np.log(mixture.weights)
    logs = special.logsumexp(terms, axis=2) * present[:, None]
    assert_allclose(mixture.log_likelihoods(given), logs, rtol=1e-12, atol=1e-12)
    for way in (1, -1):
        found = mixture.evidence(given[::way])
        assert_allclose((found.logs + found.shifts[:, None])[found.rows], logs[::way], rtol=1e-12, atol=1e-12)
        assert_allclose(found.scaled, np.exp(found.logs), rtol=1e-15, atol=1e-280)
        assert not found.logs.max(axis=1).any()
    assert not mixture.log_likelihoods(given)[~present].any()

    whole = ~np.isnan(values).any(axis=1) & (np.arange(length) != 20)
    weights = random.random((length, n)) * whole[:, None]
    mixture.accumulate(statistics := mixture.empty_statistics(), given, weights)
    shares = special.softmax(terms, axis=2) * weights[:, :, None]
    assert_allclose(statistics[:, :count], shares.sum(axis=0), rtol=1e-11, atol=1e-280)
    fitted = mixture.refit(statistics, np.full(width, 1e-30), 0, None)
    for j, k in np.argwhere(shares.sum(axis=0) > 2):
        offsets, own = values[whole] - 1e8, shares[whole, j, k]
        centre, variances = (moment[j] for moment in fitted.components[k].moments())
        assert_allclose(centre, 1e8 + np.average(offsets, axis=0, weights=own), rtol=1e-14)
        assert_allclose(variances, np.atleast_2d(np.cov(offsets.T, aweights=own, ddof=0)).diagonal(), rtol=1e-5)


def test_components_share_a_value_by_their_weights_however_far_off_it_is(either_way):
    mixture = core.Mixture([[0.5, 0.5, 0]], [core.Gaussian([0], [1])] * 3)
    mixture.accumulate(statistics := mixture.empty_statistics(), np.array([1e100]), np.ones((1, 1)))
    assert statistics[0, :3].tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize(("n", "count", "width"), [(1, 1, 1), (1, 2, 9), (7, 1, 8), (9, 3, 2), (33, 1, 1), (2, 9, 25)])
def test_compiled_densities_stay_within_their_memory(n, count, width, monkeypatch):
    margins = []

    def between_margins(make):
        def made(*sizes):
            array = make(*sizes)
            size = (array if array.base is None else array.base).size
            memory = np.full(size + 2000, 7.0)
            margins.extend([memory[:1000], memory[-1000:]])
            return memory[1000 : 1000 + array.size].reshape(array.shape)

        return made

    for name in ("new_table", "room_for"):
        monkeypatch.setattr(evidence, name, between_margins(getattr(evidence, name)))
    random = np.random.default_rng(0)
    with core.compiled():
        for kind in ("independent", "full"):
            mixture = mixture_far_from_zero(kind, n, count, width, random)[0]
            for length in (1, 8, 9, 31, 32, 33, 41):
                values = mixture.draw(np.zeros(length, int), random)
                mixture.evidence(values)
                mixture.accumulate(mixture.empty_statistics(), values, np.ones((length, n)))
    assert (np.concatenate(margins) == 7).all()


def test_one_step_of_a_wider_array(either_way):
    emission = core.Independent([core.Gaussian([0, 1], [1, 1])] * 2)
    step = np.lib.stride_tricks.as_strided(np.array([0.5, 2]), (1, 2), (1 << 40, 8))
    assert_allclose(emission.log_likelihoods(step), [stats.norm.logpdf(step.T, [0, 1]).sum(axis=0)], rtol=1e-14)


@pytest.mark.parametrize("arrange", [np.array, np.asfortranarray, np.float32, lambda x: x.repeat(2, axis=0)[::2]])
@pytest.mark.parametrize(("step", "variable", "value"), [(0, 0, np.inf), (3, 1, -np.inf), (8, 2, np.inf)])
def test_a_value_out_of_range_is_named_in_any_layout(arrange, step, variable, value, either_way):
    emission, values = core.Independent([core.Gaussian([0], [1])] * 3), np.ones((9, 3))
    values[1] = np.nan
    assert np.isfinite(emission.log_likelihoods(arrange(values))).all()
    values[step, variable] = value
    with pytest.raises(InputError, match=f"Variable {variable + 1}: Step {step + 1} "):
        emission.log_likelihoods(arrange(values))
