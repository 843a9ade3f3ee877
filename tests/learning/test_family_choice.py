import numpy as np
import pytest

from hmmgui.data import Dataset, ReadOptions, read_dataset
from hmmgui.learning import fit
from hmmgui.learning.family_choice import with_families
from hmmgui.scenario import Series


def regimes(*levels, length=400):
    return np.array(levels)[np.arange(length) // 25 % len(levels)]


def numbers(*columns):
    return Dataset.joined([Dataset((Series(np.array(column, dtype=float)),)) for column in columns])


def families(dataset, given=None):
    return [part.family.family for part in with_families(dataset, given)[1].parts]


KINDS = {
    "binary": (lambda r: r.integers(0, 2, 100), "categorical"),
    "a die": (lambda r: r.integers(1, 7, 100), "categorical"),
    "a few rolls": (lambda r: r.integers(1, 7, 25), "categorical"),
    "two dice": (lambda r: np.where(r.random(400) < regimes(0, 0.4), 6, r.integers(1, 7, 400)), "categorical"),
    "a die of twenty faces": (lambda r: r.integers(1, 21, 2000), "categorical"),
    "bases": (lambda r: r.integers(0, 4, 200), "categorical"),
    "ratings": (lambda r: r.choice(5, 100, p=[0.05, 0.2, 0.45, 0.25, 0.05]) + 1, "categorical"),
    "signs": (lambda r: r.integers(-1, 2, 200), "categorical"),
    "status codes": (lambda r: r.choice([200, 301, 404, 500], 200, p=[0.7, 0.1, 0.15, 0.05]), "categorical"),
    "page codes": (lambda r: r.permutation(40)[r.zipf(1.5, 1000) % 40], "categorical"),
    "rare events": (lambda r: r.poisson(0.5, 300), "poisson"),
    "small counts": (lambda r: r.poisson(1.2, 300), "poisson"),
    "two rates": (lambda r: r.poisson(regimes(2, 9)), "poisson"),
    "on and off": (lambda r: r.poisson(regimes(0, 12)), "poisson"),
    "large counts": (lambda r: r.poisson(regimes(5000, 6000)), "poisson"),
    "six rates": (lambda r: r.poisson(regimes(1, 10, 30, 60, 100, 160, length=900)), "poisson"),
    "long counts": (lambda r: r.poisson(regimes(3, 8, length=300_000)), "poisson"),
    "spread counts": (lambda r: r.negative_binomial(2, regimes(0.4, 0.03)), "negative-binomial"),
    "large spread counts": (lambda r: r.negative_binomial(1.5, regimes(1e-3, 1e-4)), "negative-binomial"),
    "temperatures": (lambda r: r.normal(regimes(22, 26), 1).round(), "gaussian"),
    "with a wild reading": (lambda r: np.append(r.normal(regimes(22, 26), 1).round(), 999), "gaussian"),
    "heights": (lambda r: r.normal(170, 3, 100).round(), "gaussian"),
    "flows": (lambda r: r.normal(900, 150, 100).round(), "gaussian"),
    "to the nearest ten": (lambda r: r.normal(regimes(100, 160), 12).round(-1), "gaussian"),
    "below zero": (lambda r: r.normal(regimes(-5, 4), 3).round(), "gaussian"),
    "past any count": (lambda r: r.normal(1e20, 1e18, 50), "gaussian"),
    "fractions": (lambda r: r.normal(3, 1, 100), "gaussian"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_family_that_made_the_data_is_chosen(kind):
    draw, family = KINDS[kind]
    assert families(numbers(np.append(draw(np.random.default_rng(0)), np.nan))) == [family]


@pytest.mark.parametrize(
    ("name", "column", "family"),
    [("msnbc323.txt", None, "categorical"), ("old_faithful_geyser_299.csv", "waiting", "gaussian")],
)
def test_published_data(shared, name, column, family):
    assert families(read_dataset(shared / "data" / name, ReadOptions(column))) == [family]


def test_a_full_covariance_is_for_correlation_within_a_state():
    x, y = np.random.default_rng(0).normal(size=(2, 400))
    level = regimes(0, 6)
    assert families(numbers(x + level, y + level)) == ["gaussian"] * 2
    assert families(numbers(x + level, x + y)) == ["multivariate-gaussian"]
    assert families(numbers(x, 2 * x)) == ["gaussian"] * 2
    assert families(numbers(x, x + y, level)) == ["multivariate-gaussian", "categorical"]
    assert families(numbers(x, x + y), ["gaussian", None]) == ["gaussian"] * 2


def test_a_fit_says_why_only_if_it_chose():
    values = np.random.default_rng(0).poisson(regimes(2, 9))
    assert dict(fit(values, 1).diagnoses)["family"].startswith("Poisson, because")
    assert "family" not in dict(fit(values, 1, "poisson").diagnoses)


def test_states_can_share_a_covariance():
    x, y = np.random.default_rng(0).normal(size=(2, 400))
    values = np.column_stack([x + regimes(0, 30), (x + y) * regimes(1, 2)])
    found = fit(numbers(*values.T), 2, shared_variance=True, restarts=4)
    within = np.mean([np.cov(values[regimes(0, 1) == state].T, bias=True) for state in (0, 1)], axis=0)
    assert found.model.emission.covariances == pytest.approx(np.array([within] * 2))
    assert found.candidates[0].parameters == 3 + 4 + 3
