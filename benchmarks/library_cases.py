"""The models and data of the library benchmark."""

from dataclasses import dataclass, replace

import numpy as np

from hmmgui import core
from hmmgui.core import HMM, Emission, sample_many
from hmmgui.core.arrays import Array

JOBS = ("likelihood", "viterbi", "posterior", "baum-welch")
FAMILIES = ("categorical", "gaussian", "poisson")
# A number is that of the variables.
MORE_FAMILIES = (
    "gamma",
    "mixture-diagonal-1",
    *(f"{mix}{kind}-{width}" for mix in ("", "mixture-") for kind in ("diagonal", "full") for width in (2, 13, 40)),
)
COMPONENTS = 3
ITERATIONS = 3


@dataclass(frozen=True)
class Shape:
    n_states: int
    length: int
    count: int = 1
    layout: str = "dense"
    n_symbols: int = 16
    one_at_a_time: bool = False
    spacing: float = 1.0  # Of the states' means and rates.


MAIN = {
    "2x1M": Shape(2, 1_000_000),
    "4x1M": Shape(4, 1_000_000),
    "8x200k": Shape(8, 200_000),
    "32x50k": Shape(32, 50_000),
    "128x10k": Shape(128, 10_000),
    "17x20x10k": Shape(17, 20, count=10_000),
    "64-left-right": Shape(64, 20_000, layout="left-right"),
}
OTHER = {
    "3x500k": Shape(3, 500_000),
    "5x300k": Shape(5, 300_000),
    "12x100k": Shape(12, 100_000),
    "50x20k": Shape(50, 20_000),
    "200x5k": Shape(200, 5_000),
    "300x5k": Shape(300, 5_000),
    "400x3k": Shape(400, 3_000),
    "400-overlapping": Shape(400, 3_000, spacing=0.005),
    "100-sparse": Shape(100, 10_000, layout="sparse"),
    "17-big-alphabet": Shape(17, 100_000, n_symbols=20_000),
}
SHAPES = MAIN | OTHER | {"4x50-loop": Shape(4, 50, count=300, one_at_a_time=True), "5x20k": Shape(5, 20_000)}


@dataclass(frozen=True)
class Case:
    shape: Shape
    family: str
    model: HMM
    sequences: list[Array]

    def first(self, count: int) -> "Case":
        return Case(replace(self.shape, count=count), self.family, self.model, self.sequences[:count])


def _emission(shape: Shape, family: str, random: np.random.Generator) -> Emission:
    n = shape.n_states
    if family == "categorical":
        return core.Categorical(random.dirichlet(np.ones(shape.n_symbols), n))
    if family == "gaussian":
        return core.Gaussian(2.0 * shape.spacing * random.permutation(n), random.uniform(0.5, 2, n))
    if family == "poisson":
        return core.Poisson(2 + 3.0 * shape.spacing * random.permutation(n))
    if family == "gamma":
        return core.Gamma(means := 2 + 3.0 * shape.spacing * random.permutation(n), means**2 / random.uniform(2, 9, n))
    kind, _dash, rest = family.partition("-")
    if kind == "mixture":
        components = [_emission(shape, rest, random) for _component in range(COMPONENTS)]
        return core.Mixture(random.dirichlet(np.full(COMPONENTS, 5), n), components)
    width = int(rest)
    means, factors = random.normal(size=(n, width)), random.normal(size=(n, width, 2 * width))
    if kind == "full":
        return core.MultivariateGaussian(means, factors @ factors.mT / (2 * width))
    variables = [core.Gaussian(column, random.uniform(0.5, 2, n)) for column in means.T]
    return core.Independent(variables) if width > 1 else variables[0]


def make_case(shape: Shape, family: str) -> Case:
    random, n = np.random.default_rng(shape.n_states), shape.n_states
    start = random.dirichlet(np.ones(n))
    moves = random.dirichlet(np.ones(n), n)
    if shape.layout == "sparse":
        moves *= random.random((n, n)) < 4 / n
        moves += 0.01 * np.roll(np.eye(n), 1, axis=1)
    transition = 0.5 * np.eye(n) + 0.5 * moves / moves.sum(axis=1, keepdims=True)
    if shape.layout == "left-right":
        onward = 1.2 * n / shape.length
        start, transition = np.eye(n)[0], (1 - onward) * np.eye(n) + onward * np.eye(n, k=1)
        transition[-1, -1] = 1
    model = HMM(start, transition, _emission(shape, family, random))
    drawn = sample_many(model, shape.length, shape.count, random)
    return Case(shape, family, model, [each.observations for each in drawn])
