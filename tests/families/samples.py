"""A small model of each family, with a reference for its distribution that shares no code with ours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import integrate, stats

from hmmgui.scenario.file.reading import from_tree


class Sample(NamedTuple):
    emission: dict | list  # As in a file, for two states.
    observations: list
    log_density: Callable  # Of one observation, as in a file and not wholly missing, in both states.
    means: list  # By state and variable; NaN where there is none.
    cdf: Callable  # Of a number: by state and variable, NaN where there is no order.
    exact: bool = True  # Whether one iteration gives the weighted maximum.

    def scenario(self, **keys):
        sequences = [{"observations": self.observations}, {"observations": self.observations[::-2]}]
        model = {"states": ["calm", "wild"], "start": [0.6, 0.4], "transition": [[0.8, 0.2], [0.3, 0.7]]}
        return from_tree(model | {"emission": self.emission, "sequences": sequences} | keys)

    def log_table(self):
        return np.array([np.zeros(2) if each is None else self.log_density(each) for each in self.observations])


def together(**samples):
    """Independent variables, each missing at a step of its own."""
    parts = list(samples.values())
    steps = [list(step) for step in zip(*(part.observations for part in parts), strict=True)]
    for index in range(len(parts)):
        steps[-1 - index][index] = None
    return Sample(
        [{"variable": name, **part.emission} for name, part in samples.items()],
        [step if any(value is not None for value in step) else None for step in steps],
        lambda step: sum(part.log_density(x) for part, x in zip(parts, step, strict=True) if x is not None),
        np.hstack([part.means for part in parts]),
        lambda x: np.hstack([part.cdf(x) for part in parts]),
        all(part.exact for part in parts),
    )


def _gamma(x, zeros=(0, 0)):
    return np.log(zeros) if x == 0 else stats.gamma.logpdf(x, [2, 4], scale=[0.5, 1.25]) + np.log1p(-np.array(zeros))


def correlated(means, covariances, observations):
    def log_density(step):
        seen = [k for k, x in enumerate(step) if x is not None]
        return np.array(
            [
                stats.multivariate_normal.logpdf([step[k] for k in seen], mean[seen], matrix[np.ix_(seen, seen)])
                for mean, matrix in zip(np.array(means), np.array(covariances), strict=True)
            ]
        )

    names = list("xyz"[: len(means[0])])
    return Sample(
        {"family": "multivariate-gaussian", "variables": names, "means": means, "covariances": covariances},
        observations,
        log_density,
        means,
        stats.norm(means, np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))).cdf,
        exact=False,  # Where variables are missing.
    )


def mixed(weights, *components):
    """The first component's observations serve."""
    weighed = list(zip(np.transpose(weights), components, strict=True))
    parts = [[each.emission] if isinstance(each.emission, dict) else each.emission for each in components]
    names = [name for part in parts[0] for name in part.get("variables", [part.get("variable")]) if name]
    bare = [[{key: v for key, v in part.items() if not key.startswith("variable")} for part in own] for own in parts]
    emission = {"family": "mixture", "weights": weights, "components": [own if own[1:] else own[0] for own in bare]}
    return Sample(
        emission | ({"variables": names} if names else {}),
        components[0].observations,
        lambda x: np.logaddexp.reduce([np.log(shares) + each.log_density(x) for shares, each in weighed]),
        sum(shares[:, None] * each.means for shares, each in weighed),
        lambda x: sum(shares[:, None] * each.cdf(x) for shares, each in weighed),
        exact=False,
    )


def swapped(sample):
    """With its two states exchanged."""
    return Sample(
        {key: value if key == "family" else value[::-1] for key, value in sample.emission.items()},
        sample.observations,
        lambda x: sample.log_density(x)[::-1],
        sample.means[::-1],
        lambda x: sample.cdf(x)[::-1],
    )


def _cdf(distribution):
    return lambda x: distribution.cdf(x)[:, None]


_NONE = [[np.nan], [np.nan]]
_VON_MISES = stats.vonmises([0.8, 4], [-3, 0.25])
_NEGATIVE_BINOMIAL = stats.nbinom([0.5, 9], [0.25, 0.6])
_STUDENT = stats.t([6, 12], [-1, 3], [0.5, 1.5])
_GAMMA_CDF = _cdf(stats.gamma([2, 4], scale=[0.5, 1.25]))
_TABLE = [[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]
_GAMMA = {"family": "gamma", "means": [1, 5], "variances": [0.5, 6.25]}

SAMPLES = {
    "categorical": Sample(
        {"family": "categorical", "symbols": ["a", "b c", "d"], "probabilities": _TABLE},
        ["a", "b c", None, "d", "d", "a", "d", "b c"],
        lambda x: np.log(_TABLE)[:, ["a", "b c", "d"].index(x)],
        _NONE,
        lambda _x: _NONE,
    ),
    "gaussian": Sample(
        {"family": "gaussian", "means": [-1, 2], "variances": [1, 4]},
        [-1.2, 0.3, None, 2.5, 4, -0.4, 1.1, -2],
        lambda x: stats.norm.logpdf(x, [-1, 2], [1, 2]),
        [[-1], [2]],
        _cdf(stats.norm([-1, 2], [1, 2])),
    ),
    "poisson": Sample(
        {"family": "poisson", "rates": [1.5, 6]},
        [0, 2, None, 7, 5, 1, 9, 3],
        lambda x: stats.poisson.logpmf(x, [1.5, 6]),
        [[1.5], [6]],
        _cdf(stats.poisson([1.5, 6])),
    ),
    "gamma": Sample(_GAMMA, [0.4, 1.3, None, 6.5, 3, 0.8, 9.1, 2], _gamma, [[1], [5]], _GAMMA_CDF),
    "gamma with zeros": Sample(
        _GAMMA | {"zeros": [0.2, 0.05]},
        [0.4, 0, None, 6.5, 3, 0, 9.1, 2],
        lambda x: _gamma(x, (0.2, 0.05)),
        [[0.8], [4.75]],
        lambda x: (x >= 0) * ([[0.2], [0.05]] + [[0.8], [0.95]] * _GAMMA_CDF(x)),
    ),
    "von-mises": Sample(
        {"family": "von-mises", "means": [-3, 0.25], "concentrations": [0.8, 4]},
        [3.1, -2.2, None, 0.1, 0.6, 2.4, -0.3, 5.5],
        _VON_MISES.logpdf,
        _NONE,
        lambda x: integrate.quad_vec(_VON_MISES.pdf, -np.pi, np.angle(np.exp(1j * x)))[0][:, None],
    ),
    "negative-binomial": Sample(
        {"family": "negative-binomial", "means": [1.5, 6], "sizes": [0.5, 9]},
        [0, 2, None, 7, 5, 0, 14, 3],
        _NEGATIVE_BINOMIAL.logpmf,
        [[1.5], [6]],
        _cdf(_NEGATIVE_BINOMIAL),
        exact=False,
    ),
    "student-t": Sample(
        {"family": "student-t", "locations": [-1, 3], "scales": [0.5, 1.5], "degrees": [6, 12]},
        [-1.2, 0.3, None, 2.5, 11, -0.4, 3.1, -2],
        _STUDENT.logpdf,
        [[-1], [3]],
        _cdf(_STUDENT),
        exact=False,
    ),
    "multivariate-gaussian": correlated(
        [[-1, 0.5, 1], [2, 1, -0.5]],
        [[[1, 0.6, -0.2], [0.6, 2, 0.3], [-0.2, 0.3, 0.5]], [[2, -0.5, 0.4], [-0.5, 1, 0.1], [0.4, 0.1, 1.5]]],
        [
            [-1.2, 0, 1],
            [0.3, None, 1.4],
            None,
            [2.5, 1, -2],
            [None, None, 0.2],
            [-0.4, 2, 0.6],
            [1, 2.2, 0],
            [3, 0, -1],
        ],
    ),
}
SAMPLES["two sensors"] = together(eyes=SAMPLES["categorical"], ears=SAMPLES["categorical"])
SAMPLES["mixed"] = together(size=SAMPLES["gamma with zeros"], kind=SAMPLES["categorical"], level=SAMPLES["gaussian"])
SAMPLES["mixture"] = mixed(
    [[0.7, 0.3], [0.4, 0.6]],
    SAMPLES["gaussian"],
    Sample(
        {"family": "gaussian", "means": [-4, 5], "variances": [2.25, 0.25]},
        [],
        lambda x: stats.norm.logpdf(x, [-4, 5], [1.5, 0.5]),
        [[-4], [5]],
        _cdf(stats.norm([-4, 5], [1.5, 0.5])),
    ),
)
SAMPLES["multivariate mixture"] = mixed(
    [[0.6, 0.4], [0.25, 0.75]],
    correlated(
        [[-1, 0.5], [2, 1]],
        [[[1, 0.6], [0.6, 2]], [[2, -0.5], [-0.5, 1]]],
        [[-1.2, 0], [0.3, None], None, [2.5, 1], [None, -2], [-0.4, 2], [1, 2.2], [3, 0]],
    ),
    correlated([[0, -3], [3, 4]], [[[2, -0.3], [-0.3, 1]], [[1, 0.2], [0.2, 3]]], []),
)
SAMPLES["independent mixture"] = mixed(
    [[0.8, 0.2], [0.7, 0.3]],
    together(size=SAMPLES["gamma with zeros"], count=SAMPLES["poisson"]),
    together(size=swapped(SAMPLES["gamma with zeros"]), count=SAMPLES["poisson"]),
)
SAMPLES["track"] = together(step=SAMPLES["mixture"], turn=SAMPLES["von-mises"], seen=SAMPLES["negative-binomial"])
