"""A small model of each family, with a reference for its distribution that shares no code with ours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from hmmgui.scenario.file.reading import from_tree


class Sample(NamedTuple):
    emission: dict | list  # As in a file, for two states.
    observations: list
    log_density: Callable  # Of one observation, as in a file and not wholly missing, in both states.
    means: list  # By state and variable; NaN where there is none.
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
        all(part.exact for part in parts),
    )


def _gamma(x, zeros=(0, 0)):
    return np.log(zeros) if x == 0 else stats.gamma.logpdf(x, [2, 4], scale=[0.5, 1.25]) + np.log1p(-np.array(zeros))


_TABLE = [[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]
_GAMMA = {"family": "gamma", "means": [1, 5], "variances": [0.5, 6.25]}

SAMPLES = {
    "categorical": Sample(
        {"family": "categorical", "symbols": ["a", "b c", "d"], "probabilities": _TABLE},
        ["a", "b c", None, "d", "d", "a", "d", "b c"],
        lambda x: np.log(_TABLE)[:, ["a", "b c", "d"].index(x)],
        [[np.nan], [np.nan]],
    ),
    "gaussian": Sample(
        {"family": "gaussian", "means": [-1, 2], "variances": [1, 4]},
        [-1.2, 0.3, None, 2.5, 4, -0.4, 1.1, -2],
        lambda x: stats.norm.logpdf(x, [-1, 2], [1, 2]),
        [[-1], [2]],
    ),
    "poisson": Sample(
        {"family": "poisson", "rates": [1.5, 6]},
        [0, 2, None, 7, 5, 1, 9, 3],
        lambda x: stats.poisson.logpmf(x, [1.5, 6]),
        [[1.5], [6]],
    ),
    "gamma": Sample(_GAMMA, [0.4, 1.3, None, 6.5, 3, 0.8, 9.1, 2], _gamma, [[1], [5]]),
    "gamma with zeros": Sample(
        _GAMMA | {"zeros": [0.2, 0.05]},
        [0.4, 0, None, 6.5, 3, 0, 9.1, 2],
        lambda x: _gamma(x, (0.2, 0.05)),
        [[0.8], [4.75]],
    ),
}
SAMPLES["two sensors"] = together(eyes=SAMPLES["categorical"], ears=SAMPLES["categorical"])
SAMPLES["mixed"] = together(size=SAMPLES["gamma with zeros"], kind=SAMPLES["categorical"], level=SAMPLES["gaussian"])
