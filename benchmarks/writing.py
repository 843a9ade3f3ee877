"""Writing long results, against polars writing the same rows as CSV. Run: python -m benchmarks.writing [NAME ...]

A command runs in this process, with its input already read. Its arithmetic is timed alone, and subtracted.
"""

import os
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

import hmmgui
from hmmgui.cli import commands
from hmmgui.core.inference.tables import SequenceTables
from hmmgui.data.segments import decode
from hmmgui.scenario import Scenario, Series

ROUNDS = 3
Job = Callable[[], object]
Case = tuple[str, Scenario, list[str], Job, dict[str, Any]]


def scenario_of(length: int, emission: Any) -> Scenario:
    model = hmmgui.HMM(np.full(3, 1 / 3), np.full((3, 3), 0.05) + 0.85 * np.eye(3), emission)
    return replace(Scenario.of(model), sequences=(Series(hmmgui.sample(model, length, 0).observations),))


def dice(length: int) -> Scenario:
    return scenario_of(length, hmmgui.Categorical(np.random.default_rng(0).dirichlet(np.ones(6), 3)))


def frame(scenario: Scenario, values: Any) -> dict[str, Any]:
    seen = scenario.sequences[0].observations
    observed = pl.Series(scenario.symbols).gather(seen) if scenario.symbols else seen
    return {"t": np.arange(len(seen)) + 1, "observed": observed, **dict(zip("abc", values.T.copy(), strict=True))}


def decoding() -> Iterator[Case]:
    scenario = dice(10_000_000)
    found = decode(scenario)[0]
    columns = frame(scenario, found.posterior) | {"state": pl.Series(scenario.states).gather(found.states)}
    words = ["export", "--what", "states", "--output", "out.csv"]
    yield "Decoding 10,000,000 steps to CSV", scenario, words, partial(decode, scenario), columns


def tables() -> Iterator[Case]:
    symbols, numbers = dice(1_000_000), scenario_of(1_000_000, hmmgui.Gaussian([0, 2, 4], [1, 1, 1]))
    for name, scenario, words in (
        ("posteriors as text", symbols, ["table", "posterior"]),
        ("posteriors as text, beside measurements", numbers, ["table", "posterior"]),
        ("posteriors as JSON", symbols, ["table", "posterior", "--json"]),
        ("α as text", symbols, ["table", "alpha"]),
        ("α as JSON", symbols, ["table", "alpha", "--json"]),
        ("α as CSV", symbols, ["export", "--output", "out.csv"]),
        ("ln α as CSV", symbols, ["export", "--numbers", "ln", "--output", "out.csv"]),
    ):

        def compute(scenario: Scenario = scenario, smoothed: bool = "posterior" in words) -> Any:
            tables = SequenceTables(scenario.model, scenario.sequences[0].observations)
            return tables.smoothed(slice(None)) if smoothed else tables.alpha

        yield f"A million rows of {name}", scenario, words, compute, frame(scenario, compute())


def run(scenario: Scenario, words: list[str]) -> None:
    with (
        patch("hmmgui.cli.options.load", return_value=scenario),
        Path("out.txt").open("w", encoding="utf-8") as file,
        redirect_stdout(file),
    ):
        commands([*words, "scenario.json"], standalone_mode=False)


def seconds(job: Job) -> tuple[float, float]:
    """By the clock, and of the processor."""
    for old in Path().glob("out.*"):
        old.unlink()
    began, used = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - began, time.process_time() - used


def peak_bytes(job: Job) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main(names: list[str]) -> None:
    print("| Job | Arithmetic, s | Writing, s | polars, s | Ratio | Of processor time | Extra memory |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for cases in (each for each in (decoding, tables) if not names or each.__name__ in names):
        for name, scenario, words, compute, columns in cases():
            jobs = compute, partial(run, scenario, words), partial(pl.DataFrame(columns).write_csv, "out.csv")
            arithmetic, whole, theirs = np.min([list(map(seconds, jobs)) for _round in range(ROUNDS)], axis=0)
            ours, memory = whole - arithmetic, max(peak_bytes(jobs[1]) - peak_bytes(compute), 0)
            times = f"{arithmetic[0]:.2f} | {ours[0]:.2f} | {theirs[0]:.2f}"
            print(f"| {name} | {times} | {ours[0] / theirs[0]:.1f} | {ours[1] / theirs[1]:.1f} | {memory >> 20} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home = Path.cwd()
        os.chdir(folder)
        main(sys.argv[1:])
        os.chdir(home)
