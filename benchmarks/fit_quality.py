"""Whether `fit`, with its default settings, finds the best known model for every seed.

usage: fit_quality.py DATA_FOLDER [--seeds 10] [--only NAME] [--race [--peer-file FILE]]

The folder holds the public data sets that docs/learning.md lists. The status is 1 if any run falls short.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from fit_race import race_all

from hmmgui.core import (
    HMM,
    Categorical,
    Emission,
    Gaussian,
    Poisson,
    baum_welch,
    count_model,
    log_likelihoods,
    sample_many,
    viterbi,
)
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.learning import Fit, evaluate, fit

Outcome = tuple[float, bool]  # The figure, and whether it is good enough.


def switches(found: Fit) -> list[int]:
    path = viterbi(found.model, found.scenario.sequences[0].observations).path
    return [int(step) + 1 for step in np.flatnonzero(np.diff(path))]


def earthquakes(states: int, best: float, folder: Path, seed: int) -> Outcome:
    found = fit(read_dataset(folder / "earthquakes_1900_2006.csv"), states, seed=seed)
    return found.log_likelihood, abs(found.log_likelihood - best) < 5e-4


def nile(folder: Path, seed: int) -> Outcome:
    found = fit(read_dataset(folder / "nile.csv"), 2, seed=seed)
    means = found.model.emitter.table[:, 0].round().tolist()
    right = means == [851, 1097] and switches(found) == [1899 - 1871]
    return found.log_likelihood, right and abs(found.log_likelihood + 629.804) < 5e-4


def phage(folder: Path, seed: int) -> Outcome:
    found = fit(read_dataset(folder / "lambda_phage_NC_001416.1.fa"), 2, seed=seed)
    return found.log_likelihood, abs(found.log_likelihood + 66678.07) < 5e-3 and len(switches(found)) == 6


def alice(folder: Path, seed: int) -> Outcome:
    found = fit(read_dataset(folder / "alice_in_wonderland.txt", ReadOptions(unit="letter")), 2, seed=seed)
    return found.log_likelihood, found.log_likelihood >= -365_742.5


def geyser(states: int, folder: Path, seed: int) -> Outcome:
    """The figure is the least variance."""
    found = fit(read_dataset(folder / "old_faithful_geyser_299.csv", ReadOptions(column="duration")), states, seed=seed)
    least = float(found.model.emitter.table[:, 1].min())
    told = any(diagnosis.kind == "set-aside" for diagnosis in found.diagnoses)
    return least, least > 1e-3 and (states < 4 or told)


def treebank(folder: Path, seed: int) -> Outcome:
    tagger = fit(read_dataset(folder / "en_ewt-ud-dev.conllu"), seed=seed).scenario
    accuracy = evaluate(tagger, read_dataset(folder / "en_ewt-ud-test.conllu")).accuracy
    return accuracy, accuracy >= 0.90


def published(name: str, options: ReadOptions, best: float, folder: Path, seed: int, **settings: Any) -> Outcome:
    found = fit(read_dataset(folder / name, options), seed=seed, **settings)
    return found.log_likelihood, found.log_likelihood > best - 0.002


def random_model(family: str, n: int, random: np.random.Generator) -> HMM:
    emissions: dict[str, Emission] = {
        "categorical": Categorical(random.dirichlet(np.full(random.integers(3, 12), 0.5), n)),
        "gaussian": Gaussian(random.normal(0, 3, n), random.uniform(0.2, 2, n)),
        "poisson": Poisson(random.uniform(0.5, 40, n)),
    }
    stay = random.choice([0, 0.5, 0.9])
    moves = stay * np.eye(n) + (1 - stay) * random.dirichlet(np.full(n, random.choice([0.3, 1])), n)
    return HMM(random.dirichlet(np.ones(n)), moves, emissions[family])


def sampled(family: str, n: int, folder: Path, seed: int) -> Outcome:
    """The figure is the lead over the model that made the data, which is another for each seed."""
    random = np.random.default_rng([seed, n])
    model = random_model(family, n, random)
    length, count = [(2000, 1), (200, 10), (500, 20)][seed % 3]
    sequences = [sample.observations for sample in sample_many(model, length, count, random)]
    lead = fit(sequences, n, family, seed=seed).log_likelihood - float(log_likelihoods(model, sequences).sum())
    return lead, lead >= 0


def rare(family: str, length: int, folder: Path, seed: int) -> Outcome:
    """Three common states, and one of 10 to 400 steps. The figure is the lead over EM from the true states."""
    random = np.random.default_rng([seed, length])
    like, stay = random_model(family, 4, random), random.choice([3, 20, 300])
    states = np.repeat(random.integers(3, size=length), random.geometric(1 / stay, length))[:length]
    first = random.integers(length - 400)
    states[first : first + random.choice([10, 60, 400])] = 3
    values = like.emitter.draw(states, random)
    told = baum_welch(count_model(like, [values], [states], 0.01), [values], 100).log_likelihoods[-1]
    lead = fit(values, 4, family, seed=seed).log_likelihood - told
    return lead, lead >= -3


def drawn(shape: str, n: int, folder: Path, seed: int) -> Outcome:
    """Within a structure whose numbers say nothing. The figure is the lead over the model that made the data."""
    random = np.random.default_rng([seed, n])
    emission = random_model(["categorical", "gaussian", "poisson"][seed % 3], n, random).emitter
    stay = random.uniform(0.6, 0.95, n)
    moves = np.diag(stay) + np.roll(np.diag(1 - stay), 1, axis=1)
    if shape == "ring":
        model, length, count = HMM(np.full(n, 1 / n), moves, emission), 2000, 1
    else:
        model, length, count = HMM(np.eye(n)[0], np.triu(moves), emission, np.tril(moves, -1)[:, 0]), 1000, 40
    sequences = [sample.observations for sample in sample_many(model, length, count, random)]
    found = fit(sequences, like=HMM.on(model.topology, emission.form.neutral(n)), seed=seed)
    lead = found.log_likelihood - float(log_likelihoods(model, sequences).sum())
    return lead, lead >= 0


PLAIN, TRACK = ReadOptions(), ReadOptions(("Easting", "Northing"), transform="track")
INDICES = ReadOptions(("DAX", "SMI", "CAC", "FTSE"), transform="log-returns")
CASES: dict[str, Callable[[Path, int], Outcome]] = {
    "earthquakes 2": partial(earthquakes, 2, -341.879),
    "earthquakes 3": partial(earthquakes, 3, -328.527),
    "nile": nile,
    "lambda": phage,
    "alice": alice,
    **{f"geyser {n}": partial(geyser, n) for n in (2, 3, 4)},
    "treebank": treebank,
    "real earthquakes": partial(published, "earthquakes_1900_2006.csv", PLAIN, -329.4603, states=3, start="stationary"),
    "real federal funds": partial(
        published, "fedfunds.csv", PLAIN, -508.6359, states=2, start="stationary", shared_variance=True
    ),
    "real elk": partial(
        published, "elk_steps.csv", ReadOptions(("step", "angle")), -1892.9744, states=2, family=("gamma", "von-mises")
    ),
    "real elk positions": partial(published, "elk_positions.csv", TRACK, -6935.6358, states=2),
    "real indices": partial(published, "eustock.csv", INDICES, 26419.5917, states=2),
    "real speed": partial(published, "speed.csv", ReadOptions(("rt", "corr")), -300.5701, states=2),
    "real clicks": partial(published, "msnbc323.txt", PLAIN, -66613.156, states=2),
    "real school leavers": partial(published, "mvad.csv", ReadOptions(wide="Jul.93:Jun.99"), -16250.0335, states=5),
    **{
        f"rare {family} {length // 1000}k": partial(rare, family, length)
        for family in ("categorical", "gaussian", "poisson")
        for length in (50_000, 400_000)
    },
    **{f"drawn {shape} {n}": partial(drawn, shape, n) for shape in ("left to right", "ring") for n in (4, 7)},
    **{
        f"sampled {family} {n}": partial(sampled, family, n)
        for family in ("categorical", "gaussian", "poisson")
        for n in range(2, 7)
    },
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    parser.add_argument("--race", action="store_true", help="time it against hmmlearn instead: see fit_race.py")
    parser.add_argument("--peer-file", type=Path, help="keeps hmmlearn's times, and reuses them")
    options = parser.parse_args()
    if options.race:
        race_all(options.folder, options.seeds, options.only, options.peer_file)
        return 0
    failed = False
    print(f"{'case':24}{'passed':>8}{'lowest':>16}{'highest':>16}{'median s':>10}")
    for name, case in CASES.items():
        if options.only in name:
            outcomes, seconds = [], []
            for seed in range(options.seeds):
                began = time.perf_counter()
                outcomes.append(case(options.folder, seed))
                seconds.append(time.perf_counter() - began)
            figures, passed = zip(*outcomes, strict=True)
            failed |= not all(passed)
            score = f"{sum(passed)}/{len(passed)}"
            print(f"{name:24}{score:>8}{min(figures):16.4f}{max(figures):16.4f}{np.median(seconds):10.1f}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
