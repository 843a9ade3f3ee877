"""The time to the best optimum, beside hmmlearn restarted until it gets there. `fit_quality.py --race` runs it.

Both are warm, and are told the family and the number of states. To arrive is to come within 0.1 of the best known
log-likelihood. hmmlearn runs from its own initialisation with seeds 0, 1, 2…, in its faster scaling mode, on one
thread, with its variance priors off, until it arrives or gains less than 1e-4. Its time is its processor time divided
by its arrivals. It stops on arrival, so hmmgui is timed by the clock to that moment too, and also to the end of `fit`,
which is told no optimum.
"""

import json
import logging
import time
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hmmgui.data import Dataset, ReadOptions, read_dataset
from hmmgui.learning import fit
from hmmgui.learning.fitting import Interim
from hmmgui.progress import Progress
from hmmgui.scenario import Series

CLOSE = 0.1
ARRIVALS, BUDGET = 10, 40  # hmmlearn is restarted until it has arrived so often, or has taken so many seconds.


class Race(NamedTuple):
    file: str
    options: ReadOptions
    family: str
    states: int
    best: float
    label: str | None = None  # The one class that is kept.

    def read(self, folder: Path) -> Dataset:
        """Without missing steps, which hmmlearn cannot take."""
        data = read_dataset(folder / self.file, self.options)
        kept = (each.observations for each in data.sequences if self.label in (None, each.label))
        return replace(data, sequences=tuple(Series(x[~np.isnan(x).reshape(len(x), -1).any(axis=1)]) for x in kept))


PLAIN, INDICES = ReadOptions(), ReadOptions(("DAX", "SMI", "CAC", "FTSE"), transform="log-returns")
LETTERS, MONTHS = ReadOptions(unit="letter"), ReadOptions(wide="Jul.93:Jun.99")
RACES = {
    "earthquakes": Race("earthquakes_1900_2006.csv", PLAIN, "poisson", 3, -328.527),
    "nile": Race("nile.csv", PLAIN, "gaussian", 2, -629.804),
    "geyser waits": Race("old_faithful_geyser_299.csv", ReadOptions(column="waiting"), "gaussian", 3, -1050.33),
    "response times": Race("speed.csv", ReadOptions(column="rt"), "gaussian", 2, -88.73),
    "elk steps": Race("elk_steps.csv", ReadOptions(column="step"), "gaussian", 3, -660.55),
    "federal funds": Race("fedfunds.csv", PLAIN, "gaussian", 5, -337.68),
    "indices": Race("eustock.csv", INDICES, "multivariate-gaussian", 3, 26504.98),
    "spoken zeros": Race("digits_train.csv.gz", ReadOptions(by="digit"), "gaussian", 5, -64572.15, "0"),
    "globins": Race("globins45.fa", PLAIN, "categorical", 3, -17679.75),
    "clicks": Race("msnbc323.txt", PLAIN, "categorical", 6, -58630.31),
    "school leavers": Race("mvad.csv", MONTHS, "categorical", 5, -16250.03),
    "lambda": Race("lambda_phage_NC_001416.1.fa", PLAIN, "categorical", 2, -66678.07),
    "alice": Race("alice_in_wonderland.txt", LETTERS, "categorical", 2, -365740.73),
}


class Watched(Progress):
    """Notes when the search first reports a model that has arrived."""

    goal, arrived = np.inf, np.inf

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if isinstance(value, Interim) and value.best.log_likelihood > self.goal and not value.best.collapsed:
            self.arrived = min(self.arrived, time.perf_counter())


def ours(race: Race, folder: Path, seeds: int) -> tuple[float, float, int]:
    """Seconds to arrive and to end, each summed over the seeds and divided by the arrivals; and the arrivals."""
    data, arriving, ending, arrivals = race.read(folder), 0.0, 0.0, 0
    fit(data, race.states, race.family)
    for seed in range(seeds):
        progress, began = Watched(), time.perf_counter()
        progress.goal = race.best - CLOSE
        arrivals += fit(data, race.states, race.family, seed=seed, progress=progress).log_likelihood > progress.goal
        ended = time.perf_counter()
        arriving, ending = arriving + min(progress.arrived, ended) - began, ending + ended - began
    return arriving / max(arrivals, 1), ending / max(arrivals, 1), arrivals


def theirs(race: Race, folder: Path) -> tuple[float, int, int]:
    """Seconds in all, arrivals and restarts."""
    from hmmlearn import base, hmm

    class Monitor(base.ConvergenceMonitor):  # type: ignore[misc]
        @property
        def converged(self) -> bool:
            return bool(super().converged or self.history[-1] > race.best - CLOSE)

    dataset = race.read(folder)
    values, lengths = dataset.pooled().reshape(dataset.length, -1), [len(each) for each in dataset.sequences]
    kind, settings = hmm.GaussianHMM, dict[str, Any](covars_prior=1e-9 * values.var(), min_covar=1e-9 * values.var())
    if race.family == "multivariate-gaussian":
        settings["covariance_type"] = "full"
    elif race.family != "gaussian":
        kind, settings = hmm.PoissonHMM if race.family == "poisson" else hmm.CategoricalHMM, {}
        values = values.astype(np.intp) if race.family == "poisson" else np.unique(values, return_inverse=True)[1]

    def arrives(seed: int, iterations: int) -> bool:
        model = kind(race.states, n_iter=iterations, implementation="scaling", random_state=seed, **settings)
        model.monitor_ = Monitor(1e-4, iterations, False)
        try:
            reached = model.fit(values, lengths).monitor_.history[-1]
        except ValueError:  # A state has emptied.
            return False
        return bool(abs(reached - race.best) < CLOSE)

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        arrives(0, 2)
        began, arrivals, restarts = time.process_time(), 0, 0
        while arrivals < ARRIVALS and time.process_time() - began < BUDGET:
            arrivals, restarts = arrivals + arrives(restarts, 2000), restarts + 1
    return time.process_time() - began, arrivals, restarts


def race_all(folder: Path, seeds: int, only: str, peer_file: Path | None) -> None:
    kept = json.loads(peer_file.read_text(encoding="utf-8")) if peer_file and peer_file.exists() else {}
    print("| Data, states | hmmlearn, s (arrivals) | hmmgui arrives, s | ends, s (arrivals) | Ratio on arrival |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, race in RACES.items():
        if only in name:
            seconds, arrivals, restarts = kept[name] = kept.get(name) or theirs(race, folder)
            if peer_file:
                peer_file.write_text(json.dumps(kept), encoding="utf-8")
            arriving, ending, own = ours(race, folder, seeds)
            peer, over = seconds / max(arrivals, 1), "" if arrivals else "over "
            cells = (
                f"{over}{peer:.2g} ({arrivals} of {restarts})",
                f"{arriving:.2g}",
                f"{ending:.2g} ({own} of {seeds})",
            )
            print(f"| {name}, {race.states} | {' | '.join(cells)} | {over}{peer / arriving:.3g}× |", flush=True)
