"""How often a check complains of a true model, and how often an interval covers the true number.

Usage: python benchmarks/checks.py [complaints | coverage] [REPEATS]
"""

import sys
from collections import Counter

import numpy as np

import hmmgui
from hmmgui import HMM, Categorical, Gamma, Gaussian, Independent, NegativeBinomial, Poisson, StudentT, VonMises

EMISSIONS = {
    "categorical": Categorical([[0.6, 0.25, 0.1, 0.05], [0.05, 0.1, 0.25, 0.6]]),
    "gaussian": Gaussian([0, 3], [1, 2]),
    "far apart": Gaussian([10, 60], [1, 4]),
    "poisson": Poisson([1.5, 8]),
    "negative-binomial": NegativeBinomial([2, 15], [3, 5]),
    "gamma": Gamma([0.5, 5], [0.2, 10], [0.05, 0.01]),
    "von-mises": VonMises([3.1, 0], [2, 4]),
    "student-t": StudentT([0, 5], [1, 1], [3, 6]),
    "multivariate": hmmgui.MultivariateGaussian([[0, 0], [2, 3]], [[[1, 0.7], [0.7, 1]], [[2, -0.5], [-0.5, 1]]]),
    "three kinds": Independent([Gaussian([0, 2], [1, 1]), Poisson([2, 5]), Categorical([[0.8, 0.2], [0.3, 0.7]])]),
    "twelve variables": Independent([Gaussian([0, 0.3 * k], [1, 1.5]) for k in range(12)]),
}
# Sequences, their length, the share of values that is missing, and whether the model has an end state.
SHAPES = {
    "1 × 30": (1, 30, 0, False),
    "1 × 200": (1, 200, 0, False),
    "1 × 3,000": (1, 3000, 0, False),
    "40 × 25, gaps": (40, 25, 0.15, False),
    "40, with an end": (40, 1000, 0, True),
}


def drawn(emission: hmmgui.emissions.Emission, shape: str, seed: int) -> tuple[HMM, list[np.ndarray]]:
    count, length, missing, stops = SHAPES[shape]
    random, going_on = np.random.default_rng(seed), 0.95 if stops else 1
    transition = going_on * np.array([[0.93, 0.07], [0.12, 0.88]])
    model = HMM([0.6, 0.4], transition, emission, [1 - going_on] * 2 if stops else None)
    data = [each.observations.astype(float) for each in hmmgui.sample_many(model, length, count, random)]
    return model, [np.where(random.random(each.shape) < missing, np.nan, each) for each in data]


def trained(model: HMM, data: list[np.ndarray]) -> HMM:
    return hmmgui.baum_welch(model, data, 200, 1e-3).model


def complaints(repeats: int) -> None:
    """Of the model that made the data, and of that model trained on it."""
    print(f"{'true / trained':18}", *(f"{shape:>16}" for shape in SHAPES))
    kinds: Counter[str] = Counter()
    totals = np.zeros(2)
    for row, (name, emission) in enumerate(EMISSIONS.items()):
        cells = []
        for shape in SHAPES:
            counts = np.zeros(2)
            for repeat in range(repeats):
                model, data = drawn(emission, shape, row * repeats + repeat)
                checks = [hmmgui.check(each, data) for each in (model, trained(model, data))]
                counts += [not check.passed for check in checks]
                kinds.update({each.kind for check in checks for each in check.findings if each.warning})
            totals += counts
            cells.append("{:.0%} / {:.0%}".format(*counts / repeats))
        print(f"{name:18}", *(f"{cell:>16}" for cell in cells), flush=True)
    print("All: {:.1%} / {:.1%}".format(*totals / (repeats * len(EMISSIONS) * len(SHAPES))), dict(kinds))


def coverage(repeats: int) -> None:
    print(f"{'95% intervals':34}", "start  transition  emission  worst parameter")
    cases = [(name, "1 × 200") for name in ("categorical", "gaussian", "poisson", "gamma", "von-mises")]
    for name, shape in [*cases, ("three kinds", "40 × 25, gaps"), ("multivariate", "40, with an end")]:
        covered: dict[str, list[np.ndarray]] = {}
        for seed in range(repeats):
            model, data = drawn(EMISSIONS[name], shape, seed)
            found = hmmgui.intervals(trained(model, data), data, samples=79, seed=seed)
            for table, grid in hmmgui.Scenario.of(model).grids.items():
                low, high = np.moveaxis(found.bounds[table], -1, 0)
                turns = (-2 * np.pi, 0, 2 * np.pi) if name == "von-mises" and table == "emission" else (0,)
                inside = [(low <= grid.values + turn) & (grid.values + turn <= high) for turn in turns]
                covered.setdefault(table, []).append(np.any(inside, axis=0))
        shares = {table: np.mean(each, axis=0) for table, each in covered.items()}
        columns = [shares[table].mean() for table in ("start", "transition", "emission")]
        worst = min(each.min() for each in shares.values())
        print(f"{name + ', ' + shape:34}", *(f"{share:<9.1%}" for share in [*columns, worst]), flush=True)


if __name__ == "__main__":
    for measure in (complaints, coverage):
        if sys.argv[1:2] in ([], [measure.__name__]):
            measure(int(sys.argv[2]) if sys.argv[2:] else 100)
