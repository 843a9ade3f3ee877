"""Reading a million rows with dates, against pandas. Run: python -m benchmarks.reading"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hmmgui.data import read_dataset

ROWS = 1_000_000
REPEATS = 7


def tables() -> dict[str, tuple[pd.DataFrame, str | None]]:
    """Each with the format of its dates."""
    values = np.random.default_rng(0).normal(100, 5, ROWS).round(4)
    series = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=ROWS, freq="min"), "close": values})
    days = np.repeat(pd.date_range("1990-01-01", periods=ROWS // 100), 100)
    panel = pd.DataFrame({"date": days, "symbol": np.tile([f"S{n}" for n in range(100)], ROWS // 100), "close": values})
    return {
        "one series": (series, None),
        "newest first": (series[::-1], None),
        "day first": (series, "%d/%m/%Y %H:%M"),
        "100 series, interleaved": (panel, None),
    }


def best_times(*jobs: Callable[[], object]) -> np.ndarray:
    """The least wall time and processor time of each. They take turns, so that any other load falls on all."""
    times = np.zeros((REPEATS, len(jobs), 2))
    for repeat in range(REPEATS):
        for index, job in enumerate(jobs):
            wall, processor = time.perf_counter(), time.process_time()
            job()
            times[repeat, index] = time.perf_counter() - wall, time.process_time() - processor
    return times.min(axis=0)


def main() -> None:
    print("| Table | pandas, s | hmmgui, s | Ratio | Ratio of processor time |\n| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (frame, form) in tables().items():
            frame.to_csv(path, index=False, date_format=form)
            theirs, ours = best_times(
                partial(pd.read_csv, path, parse_dates=["date"], date_format=form), partial(read_dataset, path)
            )
            wall, processor = ours / theirs
            print(f"| {name} | {theirs[0]:.2f} | {ours[0]:.2f} | {wall:.1f} | {processor:.1f} |")


if __name__ == "__main__":
    main()
