"""Time several variables a step beside hmmlearn, check that the answers agree, and print Markdown.

uv run --group peers python benchmarks/variables.py
"""

import logging
import sys
import time
from typing import Any

import numpy as np
from library import agree, measure, measure_ours
from library_cases import ITERATIONS, Case, Shape
from library_contenders import Job

from hmmgui import core, to_hmmlearn

SHAPE = Shape(5, 20_000)
WIDTHS = (2, 13, 40)
COMPONENTS = 3
KINDS = ("full", "diagonal", "mixture of full", "mixture of diagonal")
JOBS = ("likelihood", "posterior", "baum-welch")


def emission_of(kind: str, width: int, random: np.random.Generator) -> core.Emission:
    n = SHAPE.n_states
    if kind.startswith("mixture"):
        components = [emission_of(kind.split()[-1], width, random) for _component in range(COMPONENTS)]
        return core.Mixture(random.dirichlet(np.full(COMPONENTS, 5), n), components)
    means, factors = random.normal(size=(n, width)), random.normal(size=(n, width, 2 * width))
    if kind == "full":
        return core.MultivariateGaussian(means, factors @ factors.mT / (2 * width))
    return core.Independent(core.Gaussian(column, random.uniform(0.5, 2, n)) for column in means.T)


def hmmlearn_job(case: Case, job: str) -> Job:
    def peer() -> Any:
        return to_hmmlearn(case.model).set_params(n_iter=ITERATIONS, tol=-np.inf, implementation="scaling")

    ready, values = peer(), case.sequences[0]
    if job == "likelihood":
        return Job(lambda: ready.score(values), np.sum)
    if job == "posterior":
        return Job(lambda: ready.predict_proba(values), np.asarray)
    return Job(lambda: peer().fit(values), lambda fit: list(fit.monitor_.history))


def main() -> int:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    print(f"Times as fast as hmmlearn, in processor time ({' / '.join(JOBS)}):\n")
    print(f"| Variables | {' | '.join(KINDS)} |\n| ---: |{' ---: |' * len(KINDS)}")
    n, right = SHAPE.n_states, True
    for width in WIDTHS:
        cells = []
        for kind in KINDS:
            model = core.HMM(
                np.full(n, 1 / n), 0.5 * np.eye(n) + 0.5 / n, emission_of(kind, width, np.random.default_rng(0))
            )
            case, ratios = Case(SHAPE, model, [core.sample(model, SHAPE.length, seed=0).observations]), []
            for job in JOBS:
                ours = measure_ours(case, job, time.process_time)
                theirs = measure(hmmlearn_job(case, job), memory=False, clock=time.process_time)
                # GMMHMM takes its covariances about the old means, so its later iterations differ.
                same = agree(case, job, ours, theirs) or (job == "baum-welch" and kind.startswith("mixture"))
                ratios.append(f"{theirs.seconds / ours.seconds:.1f}" + " **DISAGREE**" * (not same))
                right &= same
            cells.append(" / ".join(ratios))
        print(f"| {width} | {' | '.join(cells)} |", flush=True)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
