"""Time hmmgui beside hmmlearn and dynamax, check that the answers agree, and print Markdown.

uv run --group peers python benchmarks/library.py [--shapes main|other|NAME,…] [--families main|more|NAME,…] [--jobs …]
"""

import argparse
import functools
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from library_cases import FAMILIES, ITERATIONS, JOBS, MAIN, MORE_FAMILIES, OTHER, SHAPES, Case, Shape, make_case
from library_contenders import Job, dynamax_job, hmmgui_job, hmmlearn_job

from hmmgui import core
from hmmgui.core.kernels.jit import cores

Clock = Callable[[], float]

# Held to one core, as by `taskset -c 0`, processor time is the time that a call takes, however busy the machine.
_CORES = cores()
_CLOCK: Clock = time.process_time if _CORES == 1 else time.perf_counter
_FEW = 200
_FIRST_CALL = """
import sys, time
from library_cases import Case, Shape
from library_contenders import core, hmmgui_job, np
model = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], core.Categorical([[0.9, 0.1], [0.3, 0.7]]))
job = hmmgui_job(Case(Shape(2, 1_000_000), "categorical", model, [np.arange(1_000_000) % 2]), sys.argv[1])
began = time.perf_counter()
job.call()
print(time.perf_counter() - began)
"""


class Measure(NamedTuple):
    seconds: float
    peak_bytes: float
    # About a thousand numbers from the answer, or None if the library raised an error.
    answer: list[float] | None
    # How many sequences the answer is for, if not for all.
    count_answered: int | None = None


_NOT_DONE = Measure(np.inf, np.inf, None)


def measure(job: Job, *, memory: bool = True, patience: float = 0.25, clock: Clock = _CLOCK) -> Measure:
    """The best of several warm calls. Memory is the peak of what Python and NumPy allocate, the result included."""
    if memory:
        tracemalloc.start()
    try:
        result = job.call()
        peak = tracemalloc.get_traced_memory()[1]
    except ValueError:
        return _NOT_DONE
    finally:
        tracemalloc.stop()
    answer = np.ravel(job.answer(result))
    sampled = answer[:: len(answer) // 1000 | 1].tolist()
    del result, answer
    times: list[float] = []
    while not times or (len(times) < 15 and sum(times) < patience * (3 if len(times) < 2 else 1)):
        began = clock()
        job.call()
        times.append(clock() - began)
    return Measure(min(times) / job.share, peak / job.share + job.joined_bytes, sampled)


def measure_ours(case: Case, job: str, clock: Clock = _CLOCK) -> Measure:
    with core.compiled():
        ours = hmmgui_job(case, job)
        ours.call()
        return measure(ours, clock=clock)


def _before_floor(case: Case) -> int:
    """How many of Baum-Welch's likelihoods come before a variance reaches hmmgui's floor, which the peers lack."""
    model, data = case.model, core.prepare(case.model, case.sequences)
    for done in range(1, ITERATIONS):
        model = core.baum_welch(model, data, 1, 0).model
        if (model.emission.location_scale()[1] ** 2 < data.floors * (1 + 1e-9)).any():
            return done
    return ITERATIONS


def agree(case: Case, job: str, ours: Measure, theirs: Measure) -> bool:
    if count := theirs.count_answered:
        ours = measure_ours(case.first(count), job)
    if ours.answer is None or theirs.answer is None or len(ours.answer) != len(theirs.answer):
        return False
    compared = slice(_before_floor(case) if job == "baum-welch" else None)
    return bool(np.allclose(ours.answer[compared], theirs.answer[compared], rtol=1e-8, atol=1e-7))


@functools.cache
def _hmmlearn_categorical(shape: Shape, job: str) -> Measure:
    return measure(hmmlearn_job(make_case(shape, "categorical"), job))


def measure_hmmlearn(case: Case, job: str) -> Measure:
    if case.family == "gamma":
        return _NOT_DONE
    if case.family.startswith("mixture") and job == "baum-welch":  # The whole would take gigabytes.
        tenth = replace(case, shape=replace(case.shape, length=case.shape.length // 10))
        tenth = replace(tenth, sequences=[x[: tenth.shape.length] for x in case.sequences])
        return measure(hmmlearn_job(tenth, job)._replace(share=0.1))
    if case.shape.count <= 1000 or job == "sampling":
        return measure(hmmlearn_job(case, job))
    categorical = _hmmlearn_categorical(case.shape, job)
    if case.family == "categorical":
        return categorical
    # Here hmmlearn takes up to a millisecond a sequence, so it is timed on the first few. Memory cannot be scaled up
    # like time, so it is granted that of its leanest family.
    few = measure(hmmlearn_job(case.first(_FEW), job), memory=False)
    return Measure(few.seconds * case.shape.count / _FEW, categorical.peak_bytes, few.answer, _FEW)


PEERS: dict[str, Callable[[Case, str], Measure]] = {
    "hmmlearn": measure_hmmlearn,
    "dynamax": lambda case, job: measure(dynamax_job(case, job), memory=False),
    "hmmlearn in logs": lambda case, job: measure(hmmlearn_job(case, job, "log"), memory=False, patience=0),
}


class Peers:
    """The peers' measures, which can be kept in a file between runs while tuning."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._known: dict[str, Any] = json.loads(file.read_text()) if file and file.exists() else {}

    def measure(self, peer: str, shape: str, case: Case, job: str) -> Measure:
        key = f"{shape} {case.family} {job} {peer}"
        if key not in self._known:
            with warnings.catch_warnings(action="ignore"):
                self._known[key] = PEERS[peer](case, job)
            if self._file:
                self._file.write_text(json.dumps(self._known))
        return Measure(*self._known[key])


def compare(shapes: list[str], families: list[str], jobs: list[str], peers: Peers) -> bool:
    print("| Shape | Family | Job | hmmgui, ms | hmmlearn, ms | dynamax, ms | Ratio | MB | hmmlearn's MB | Answers |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |")
    ratios: dict[tuple[str, str, str], float] = {}
    heavier = wrong = 0
    for shape in shapes:
        for family in families:
            case = make_case(SHAPES[shape], family)
            for job in jobs:
                ours = measure_ours(case, job)
                theirs = {peer: peers.measure(peer, shape, case, job) for peer in ("hmmlearn", "dynamax")}
                verdict = "random" if job == "sampling" else "agree"
                # hmmlearn has no gamma, and takes a mixture's covariances about the old means.
                unlike = family == "gamma" or (family.startswith("mixture") and job == "baum-welch")
                if differing := [peer for peer in [*theirs][unlike:] if not agree(case, job, ours, theirs[peer])]:
                    # Plain scaling can lose a state. hmmlearn's slower log mode cannot, so it decides.
                    right = not unlike and agree(case, job, ours, peers.measure("hmmlearn in logs", shape, case, job))
                    verdict = f"{' and '.join(differing)} off" if right else "**DISAGREE**"
                    wrong += not right
                ratios[shape, family, job] = ratio = min(peer.seconds for peer in theirs.values()) / ours.seconds
                heavier += ours.peak_bytes > theirs["hmmlearn"].peak_bytes
                times = " | ".join(f"{each.seconds * 1e3:,.1f}" for each in (ours, *theirs.values()))
                memory = " | ".join(f"{each.peak_bytes / 1e6:,.1f}" for each in (ours, theirs["hmmlearn"]))
                print(f"| {shape} | {family} | {job} | {times} | {ratio:.1f}× | {memory} | {verdict} |", flush=True)
    print(f"\nTimes as fast as the faster peer ({' / '.join(families)}):\n")
    print(f"| Shape | {' | '.join(jobs)} |\n| --- |{' ---: |' * len(jobs)}")
    for shape in shapes:
        cells = (" / ".join(f"{ratios[shape, family, job]:.1f}" for family in families) for job in jobs)
        print(f"| {shape} | {' | '.join(cells)} |")
    worst = min(ratios, key=ratios.__getitem__)
    print(
        f"\nGeometric mean {statistics.geometric_mean(ratios.values()):.1f}× over {len(ratios)} cells; the least is"
        f" {ratios[worst]:.1f}× ({', '.join(worst)}). Cells below 2×: {sum(ratio < 2 for ratio in ratios.values())}."
        f" With more memory than hmmlearn: {heavier}. With a wrong answer: {wrong}."
    )
    return not wrong


def first_calls_and_growth(jobs: list[str]) -> None:
    print("\n| Job | First call ever, s | First call of a later process, s | 10× the length: time | memory |")
    print("| --- | ---: | ---: | ---: | ---: |")
    short, long = (make_case(replace(SHAPES["4x1M"], length=length), "gaussian") for length in (200_000, 2_000_000))
    for job in jobs:
        with tempfile.TemporaryDirectory() as cache:
            command, environment = [sys.executable, "-c", _FIRST_CALL, job], os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, warm = (
                float(subprocess.check_output(command, env=environment, cwd=Path(__file__).parent)) for _run in range(2)
            )
        # Processor time, because other jobs interrupt a long call more often than a short one.
        before, after = (measure_ours(case, job, time.process_time) for case in (short, long))
        growth = f"{after.seconds / before.seconds:.1f}× | {after.peak_bytes / before.peak_bytes:.1f}×"
        print(f"| {job} | {cold:.1f} | {warm:.1f} | {growth} |", flush=True)


def main() -> int:
    shape_groups, family_groups = {"main": [*MAIN], "other": [*OTHER]}, {"main": [*FAMILIES], "more": [*MORE_FAMILIES]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", default="main", help=", ".join([*shape_groups, *SHAPES]))
    parser.add_argument("--families", default="main", help=", ".join([*family_groups, *FAMILIES, *MORE_FAMILIES]))
    parser.add_argument("--jobs", default=",".join(JOBS), help="%(default)s; also sampling, of the main families")
    parser.add_argument("--peer-file", type=Path, help="keep the peers' measures here, and reuse them")
    parser.add_argument("--warm-only", action="store_true", help="leave out first calls and growth with length")
    options = parser.parse_args()
    shapes = shape_groups.get(options.shapes) or options.shapes.split(",")
    families, jobs = family_groups.get(options.families) or options.families.split(","), options.jobs.split(",")
    known_jobs = {*JOBS, "sampling"} if {*families} <= {*FAMILIES} else {*JOBS}
    if unknown := {*shapes} - {*SHAPES} | {*families} - {*FAMILIES, *MORE_FAMILIES} | {*jobs} - known_jobs:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "hmmlearn", "dynamax", "jax"))
    print(f"{platform.machine()}, cores: {_CORES}; Python {platform.python_version()}, {versions}\n")
    right = compare(shapes, families, jobs, Peers(options.peer_file))
    if not options.warm_only:
        first_calls_and_growth(jobs)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
