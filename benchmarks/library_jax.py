"""Each family's likelihoods and M-step in JAX, to go into one compiled program with dynamax's recursions.

dynamax's own classes add priors, or take gradient steps, so their answers could not be compared.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy import linalg, special

from hmmgui import core

# The parameters; (parameters, x) → T × N logs; (parameters, x, γ) → the next parameters.
Family = tuple[Any, Callable[[Any, Any], Any], Callable[[Any, Any, Any], Any]]


def jax_family(emission: core.Emission) -> Family:
    if isinstance(emission, core.Categorical):
        return emission.table, lambda p, x: jnp.log(p).T[x], _refit_categorical
    if isinstance(emission, core.Poisson):
        return emission.rates, _poisson, lambda p, x, gamma: x @ gamma / gamma.sum(0)
    if isinstance(emission, core.Gamma):
        return (emission.means**2 / emission.variances, emission.means / emission.variances), _gamma, _refit_gamma
    if isinstance(emission, core.Gaussian):
        return (emission.means, emission.variances), _gaussian, _refit_gaussian
    if isinstance(emission, core.MultivariateGaussian):
        return (emission.means, emission.covariances), _full, _refit_full
    return (
        _mixture(emission) if isinstance(emission, core.Mixture) else (emission.moments(), _diagonal, _refit_diagonal)
    )


def _refit_categorical(p: Any, x: Any, gamma: Any) -> Any:
    return (jax.ops.segment_sum(gamma, x, p.shape[1]) / gamma.sum(0)).T


def _poisson(rates: Any, x: Any) -> Any:
    return x[:, None] * jnp.log(rates) - rates - special.gammaln(x + 1.0)[:, None]


def _gamma(p: Any, x: Any) -> Any:
    shapes, rates = p
    return shapes * jnp.log(rates) - special.gammaln(shapes) + (shapes - 1) * jnp.log(x)[:, None] - rates * x[:, None]


def _refit_gamma(p: Any, x: Any, gamma: Any) -> Any:
    means = x @ gamma / gamma.sum(0)
    gaps = jnp.log(means) - jnp.log(x) @ gamma / gamma.sum(0)
    k = (3 - gaps + jnp.sqrt((gaps - 3) ** 2 + 24 * gaps)) / (12 * gaps)
    for _step in range(4):
        k -= (jnp.log(k) - special.digamma(k) - gaps) / (1 / k - special.polygamma(1, k))
    return k, k / means


def _gaussian(p: Any, x: Any) -> Any:
    return -0.5 * (jnp.log(2 * jnp.pi * p[1]) + (x[:, None] - p[0]) ** 2 / p[1])


def _refit_gaussian(p: Any, x: Any, gamma: Any) -> Any:
    means = x @ gamma / gamma.sum(0)
    return means, (gamma * (x[:, None] - means) ** 2).sum(0) / gamma.sum(0)


def _diagonal(p: Any, x: Any) -> Any:
    means, variances = p
    constants = (jnp.log(2 * jnp.pi * variances) + means**2 / variances).sum(1)
    return x @ (means / variances).T - 0.5 * (x**2 @ (1 / variances).T + constants)


def _refit_diagonal(p: Any, x: Any, gamma: Any) -> Any:
    weights = gamma.sum(0)[:, None]
    means = gamma.T @ x / weights
    return means, gamma.T @ x**2 / weights - means**2


def _full(p: Any, x: Any) -> Any:
    means, factors = p[0], jnp.linalg.cholesky(p[1])
    white = jax.vmap(lambda factor: linalg.solve_triangular(factor, jnp.eye(len(factor)), lower=True))(factors)
    z = jnp.einsum("td,ned->tne", x, white) - jnp.einsum("nd,ned->ne", means, white)
    return -0.5 * (z**2).sum(2) - jnp.log(jnp.sqrt(2 * jnp.pi) * jnp.diagonal(factors, 0, 1, 2)).sum(1)


def _refit_full(p: Any, x: Any, gamma: Any) -> Any:
    shares = gamma / gamma.sum(0)
    means = shares.T @ x
    return means, jnp.einsum("tn,td,te->nde", shares, x, x) - means[:, None] * means[:, :, None]


def _mixture(emission: core.Mixture) -> Family:
    """Every component of every state is taken as a state of one emission."""
    tables, (log_b, *_), (refit, *_) = zip(*map(jax_family, emission.components), strict=True)

    def terms(p: Any, x: Any) -> Any:
        return log_b(p[1], x).reshape(len(x), *p[0].shape) + jnp.log(p[0])

    def refit_all(p: Any, x: Any, gamma: Any) -> Any:
        shares = jax.nn.softmax(terms(p, x), axis=1) * gamma[:, None]
        return shares.sum(0) / gamma.sum(0), refit(p[1], x, shares.reshape(len(x), -1))

    joined = jax.tree.map(lambda *arrays: np.concatenate(arrays), *tables)
    return (emission.weights.T, joined), lambda p, x: special.logsumexp(terms(p, x), axis=1), refit_all
