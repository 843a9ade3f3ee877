"""Far outliers, odd units, gaps, limits and spikes."""

import json
import math
from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import optimize, stats

import hmmgui
from hmmgui import HMM, InputError, core
from hmmgui.core import Gaussian, Mixture, MultivariateGaussian, NegativeBinomial, Poisson, StudentT, VonMises

PAIR = MultivariateGaussian([[0, 1], [3, -1]], [[[1, 0.8], [0.8, 2]], [[2, -0.5], [-0.5, 0.5]]])
TWO_PEAKS = Mixture([[0.5, 0.5], [0.3, 0.7]], [Gaussian([-4, 1], [1, 1]), Gaussian([-1, 6], [0.5, 2])])
HEAVY = StudentT([0, 4], [1, 2], [3, 8])


def model_of(emission):
    return HMM([1], [[1]], emission) if emission.n_states == 1 else HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], emission)


def trained(emission, values, iterations=200, tolerance=1e-9, locked=None):
    run = core.baum_welch(model_of(emission), [values], iterations, tolerance, locks=core.Locks(emission=locked))
    curve = np.array(run.log_likelihoods)
    assert (np.diff(curve) > -1e-11 * np.abs(curve[:-1])).all()
    return run


def in_unit(emission, unit, origin):
    locations, scales = emission.location_scale()
    return emission.placed((locations + origin) * unit, scales * unit)


def test_densities_keep_their_digits_at_the_extremes():
    with localcontext(prec=60):
        size, mean, count = Decimal(10) ** 12, Decimal("3.5"), 40
        ways = math.prod((size + k) / (k + 1) for k in range(count))
        exact = ways.ln() + size * (size / (size + mean)).ln() + count * (mean / (size + mean)).ln()
    pairs = [
        (NegativeBinomial([3.5], [1e12]), 40, float(exact)),
        (NegativeBinomial([3.5], [1e300]), 7, stats.poisson.logpmf(7, 3.5)),
        (NegativeBinomial([2], [1]), 10**15, math.log(1 / 3) + 1e15 * math.log(2 / 3)),
        (NegativeBinomial([1e14], [1]), 10**14, -math.log(1e14) - 1),
        (NegativeBinomial([0], [2]), 0, 0),
        (NegativeBinomial([0], [2]), 1, -np.inf),
        (StudentT([0], [1], [1e18]), 3, stats.norm.logpdf(3)),
        (StudentT([0], [1e-100], [1]), 1e150, -math.log(math.pi) - 400 * math.log(10)),
        (VonMises([0], [1e12]), 1e-6, stats.norm.logpdf(1e-6, 0, 1e-6)),
        (VonMises([2], [0]), -1, -math.log(math.tau)),
        (Mixture([[0.5, 0.5]], [Gaussian([0], [1]), Gaussian([1], [4])]), 1e9, stats.norm.logpdf(1e9, 1, 2)),
        (MultivariateGaussian([[1e12, 0]], [np.diag([1, 1e-200])]), [1e12 + 1, 0], -0.5 - math.log(math.tau * 1e-100)),
    ]
    for emission, value, expected in pairs:
        assert emission.log_likelihoods([value])[0, 0] == pytest.approx(expected, rel=1e-12), emission


def test_upper_tails_keep_their_digits():
    for emission, reference in [
        (Gaussian([0], [1]), stats.norm()),
        (Poisson([2]), stats.poisson(2)),
        (NegativeBinomial([2], [18]), stats.nbinom(18, 0.9)),
        (StudentT([0], [1], [50]), stats.t(50)),
        (core.Gamma([1], [0.25]), stats.gamma(4, scale=0.25)),
    ]:
        assert emission.cdf(np.array([30.0]), above=True)[0, 0] == pytest.approx(reference.sf(30), rel=1e-9, abs=0)


@pytest.mark.parametrize("emission", [PAIR, TWO_PEAKS, HEAVY])
@pytest.mark.parametrize(("unit", "origin"), [(1e-60, 0), (1e60, 0), (1, 1e7)])
def test_training_does_not_depend_on_the_unit(emission, unit, origin):
    values = core.sample(model_of(emission), 200, seed=0).observations
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    units = unit ** np.array([1.0, -1.0][: emission.form.width])
    plain = trained(emission, values, 8, 0).log_likelihoods
    moved = trained(in_unit(emission, units, origin), (values + origin) * units, 8, 0).log_likelihoods
    assert moved + np.sum(~np.isnan(values) * np.log(units)) == pytest.approx(plain, abs=1e-4)


@pytest.mark.parametrize("emission", [PAIR, TWO_PEAKS, HEAVY, NegativeBinomial([2, 9], [1, 5])])
@pytest.mark.parametrize("outlier", [1e4, 1e14])
def test_training_survives_an_outlier(emission, outlier):
    values = core.sample(model_of(emission), 200, seed=0).observations.astype(float)
    values[77] = outlier
    assert np.isfinite(trained(emission, values, 30, 0).model.emission.table).all()


@pytest.mark.parametrize(("apart", "narrowing"), [(3, 1), (1e7, 1), (3, 1e-7)])
def test_many_independent_gaussians_are_as_exact_as_each_alone(apart, narrowing):
    random, states = np.random.default_rng(0), np.arange(400) % 2
    parts = [Gaussian([1e5 * k, 1e5 * k + apart], [1, 2]) for k in range(4)]
    values = np.column_stack([part.means[states] + narrowing * random.normal(size=400) for part in parts])
    values[150, 2] = np.nan
    whole = core.Independent(parts)
    statistics = whole.empty_statistics()
    for steps in np.split(np.arange(400), 4):
        alone = sum(part.log_likelihoods(column) for part, column in zip(parts, values[steps].T, strict=True))
        assert whole.log_likelihoods(values[steps]) == pytest.approx(alone, rel=1e-12)
        whole.accumulate(statistics, values[steps], np.eye(2)[states[steps]])
    means, variances = whole.refit(statistics, np.zeros(4), 0, None).moments()
    assert means[1] == pytest.approx(np.nanmean(values[1::2], axis=0), rel=1e-12)
    assert variances[0] == pytest.approx(np.nanvar(values[::2], axis=0), rel=1e-9 / narrowing * 100, abs=0)


def test_the_likeliest_parameters_are_scipys():
    random = np.random.default_rng(0)
    values = 3 + 2 * random.standard_t(2.5, 2000)
    degrees, location, scale = stats.t.fit(values)
    found = trained(StudentT([-20], [50], [300]), values).model.emission.table[0]
    assert found == pytest.approx([location, scale, degrees], rel=1e-3)
    counts = random.negative_binomial(0.7, 0.01, 2000)
    best = optimize.minimize_scalar(
        lambda r: -stats.nbinom.logpmf(counts, r, r / (r + counts.mean())).sum(), bounds=(0.1, 9)
    )
    found = trained(NegativeBinomial([1], [1e4]), counts).model.emission.table[0]
    assert found == pytest.approx([counts.mean(), best.x], rel=1e-4)
    for concentration in (0.05, 2, 300, 3e4):
        angles = random.vonmises(3.1, concentration, 500)
        found = trained(VonMises([0], [1]), angles, 1).model.emission.table[0]
        assert found == pytest.approx(stats.vonmises.fit(angles, fscale=1)[1::-1], rel=1e-8)


def test_em_soon_reaches_the_poisson_and_gaussian_limits():
    random = np.random.default_rng(0)
    counts, values = random.binomial(40, 0.2, 1000), random.uniform(size=1000)
    for emission, seen, limit in [
        (NegativeBinomial([5], [1]), counts, stats.poisson.logpmf(counts, counts.mean())),
        (StudentT([0], [1], [2]), values, stats.norm.logpdf(values, values.mean(), values.std())),
    ]:
        run = trained(emission, seen, 40, 1e-6)
        assert (run.stop_reason, run.log_likelihoods[-1]) == ("converged", pytest.approx(limit.sum(), abs=1e-4))


@pytest.mark.parametrize("held", [[], [0], [2], [3], [1, 2, 4], [2, 3, 4]])
def test_a_multivariate_gaussian_with_gaps_and_locks_reaches_the_maximum(held):
    start = PAIR.of_states([1])
    values = PAIR.draw(np.zeros(150, int), np.random.default_rng(0))
    values[values[:, 0] > 0.7, 1] = values[::7, 0] = np.nan
    both, free = ~np.isnan(values).any(axis=1), ~np.isin(range(5), held)

    def cost(point):
        (row := start.table[0].copy())[free] = point
        if min(row[2], row[2] * row[4] - row[3] ** 2) < 1e-6:
            return 1e9
        alone = np.nansum(stats.norm.logpdf(values[~both], row[:2], np.sqrt(row[[2, 4]])))
        return -alone - stats.multivariate_normal.logpdf(values[both], row[:2], [row[2:4], row[3:]]).sum()

    run = trained(start, values, 500, locked=~free[None])
    found = run.model.emission.table[0]
    assert found[held].tolist() == start.table[0, held].tolist()
    assert optimize.minimize(cost, found[free]).fun == pytest.approx(-run.log_likelihoods[-1], abs=1e-5)


@pytest.mark.parametrize("unit", [1e-40, 1, 1e40])
def test_a_state_on_a_line_and_a_component_on_a_value_have_collapsed(unit):
    random = np.random.default_rng(0)
    points = random.normal(size=(200, 2))
    points[:40] = 5 + points[:40, :1] * [1, -2]
    numbers = np.where(np.arange(200) % 10, points[:, 0], 2.5)
    for emission, values in [(PAIR, points), (TWO_PEAKS.placed(np.array([[0], [4]]), np.ones((2, 1))), numbers)]:
        run = trained(in_unit(emission, unit, 0), values * unit)
        data = core.prepare(run.model, [values * unit])
        occupancy = core.expected_counts(run.model, data).occupancy
        assert run.model.emission.collapsed(occupancy, data.floors).any(axis=1).sum() == 1
        assert not in_unit(emission, unit, 0).collapsed(occupancy, data.floors).any()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MultivariateGaussian([[0, 0]] * 2, [np.eye(2), [[0.1, 0.3], [0.3, 0.9]]]), "Matrix 2.*definite"),
        (lambda: MultivariateGaussian([[0, 0]], [[[1, 0.5], [0.2, 1]]]), "symmetric"),
        (lambda: MultivariateGaussian([[0, 0]], [np.eye(3)]), "2 × 2"),
        (lambda: core.Form(MultivariateGaussian, 500).neutral(100), "Too many covariances"),
        (lambda: Mixture([[0.5, 0.5]], [Poisson([1])]), "2 emissions"),
        (lambda: Mixture([[0.5, 0.5]], [Poisson([1]), Gaussian([0], [1])]), "one family"),
        (lambda: Mixture([[1]], [hmmgui.Categorical([[1]])]), "numbers"),
        (lambda: Mixture([[1], [1]], [TWO_PEAKS]), "mixture itself"),
        (lambda: Mixture(np.ones((1, 101)) / 101, [Poisson([1])] * 101), "Too many components"),
        (lambda: core.sample(model_of(PAIR), 30_000_000), "Too many observations"),
        (lambda: PAIR.log_likelihoods([[0, 0], [1, np.inf]]), "Variable 2: Step 2"),
    ],
)
def test_what_is_wrong_is_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_fit_takes_a_number_of_components():
    counts = core.sample(model_of(Mixture([[0.3, 0.7]], [Poisson([2]), Poisson([20])])), 300, seed=0).observations
    found = hmmgui.fit(counts, 1, "poisson", components=2)
    assert found.model.emission.table[0] == pytest.approx([0.3, 0.7, 2, 20], rel=0.2)
    assert hmmgui.fit(found.scenario, 1).log_likelihood == pytest.approx(found.log_likelihood)
    assert hmmgui.fit(counts, 1, components=3).model.emission.form.children == (core.Form(Gaussian),) * 3
    with pytest.raises(InputError, match="must emit numbers"):
        hmmgui.fit(list("abba"), 1, "categorical", components=2)


def test_spikes_are_told_from_what_is_merely_unseen():
    def collapsed(*arguments, **options):
        return any(each.kind == "collapsed" for each in hmmgui.fit(*arguments, restarts=2, **options).diagnoses)

    assert collapsed([1.5, 2.5], 2, components=3)
    unseen = np.column_stack([np.random.default_rng(0).normal(size=(100, 2)), np.full(100, np.nan)])
    assert not collapsed(unseen, 1, "multivariate-gaussian")


@pytest.mark.parametrize(("family", "component"), [("mixture", "gaussian"), ("multivariate-gaussian",) * 2])
def test_the_command_fits_a_mixture_over_several_columns(family, component, tmp_path, run):
    values = core.sample(model_of(PAIR), 150, seed=0).observations
    np.savetxt(file := tmp_path / "pairs.csv", values, delimiter=",", header="x,y", comments="")
    options = ["--column", "x", "--column", "y", "--states", 1, "--family", family, "--components", 3, "--json"]
    emission = json.loads(run("fit", file, *options).stdout)["model"]["emission"]
    assert (emission["family"], emission["variables"], len(emission["weights"][0])) == ("mixture", ["x", "y"], 3)
    assert np.ravel(emission["components"])[0]["family"] == component


@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
def test_a_fit_takes_the_highest_count(family):
    counts = np.random.default_rng(0).poisson(np.repeat([2, 20], 60))
    counts[[5, 70, 71, 119]] = 10**15
    model = hmmgui.fit(counts, 3, family).model
    assert model.emission.table[:, 0].max() == pytest.approx(1e15)
