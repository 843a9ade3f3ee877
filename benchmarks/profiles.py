"""A profile against HMMER's: scores against shuffled copies, agreement with hmmalign, and whole-process time.

python -m benchmarks.profiles ALIGNMENT SEQUENCES, with hmmbuild and hmmalign on the path. HMMER's tutorial has
globins4.sto and globins45.fa.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hmmgui

MANY = 9_000
SHUFFLES = 20
ROUNDS = 5


def run(*command: str | Path) -> tuple[str, float, float]:
    """Its output, its time by the clock, and its processor time."""
    began, used = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return output, time.perf_counter() - began, sum(os.times()[2:4]) - used


def rows_of(fasta: str) -> list[str]:
    return ["".join(record.splitlines()[1:]) for record in fasta.split(">")[1:]]


def states_of(row: str) -> list[tuple[int, bool]]:
    """For each letter, its column of the profile and whether it matches."""
    columns = np.cumsum([each.isupper() or each == "-" for each in row]).tolist()
    return [(column, each.isupper()) for column, each in zip(columns, row, strict=True) if each.isalpha()]


def with_reference(profile: hmmgui.Scenario) -> str:
    """The alignment with our match columns marked, so that both profiles number their columns alike."""
    assert profile.alignment
    rows = [f"row{number} {row}" for number, row in enumerate(profile.alignment.rows)]
    marks = "".join("x" if match else "." for match in profile.alignment.counts.matches)
    return "\n".join(["# STOCKHOLM 1.0", *rows, f"#=GC RF {marks}", "//", ""])


def main(alignment: Path, data: Path, folder: Path) -> None:
    profile, sequences, generator = hmmgui.profile(alignment), rows_of(data.read_text()), random.Random(1)
    shuffled = ["".join(generator.sample(each, len(each))) for each in sequences for _copy in range(SHUFFLES)]
    real, null = hmmgui.log_odds(profile, sequences), hmmgui.log_odds(profile, shuffled)
    above = int((real > null.reshape(-1, SHUFFLES).max(axis=1)).sum())
    print(f"{above} of {len(sequences)} score above all {SHUFFLES} of their shuffled copies.")
    print(f"Lowest log-odds {real.min():.1f}; highest of any copy {null.max():.1f}.")

    ours, theirs, marked, many = (folder / name for name in ("ours.json", "theirs.hmm", "marked.sto", "many.fa"))
    hmmgui.save(profile, ours)
    marked.write_text(with_reference(profile))
    run("hmmbuild", "--hand", theirs, marked)
    expected = rows_of(run("hmmalign", "--outformat", "A2M", theirs, data)[0])
    pairs = zip(hmmgui.align(profile, sequences), expected, strict=True)
    same = [[a == b for a, b in zip(states_of(row), states_of(other), strict=True)] for row, other in pairs]
    print(f"{np.concatenate(same).mean():.1%} of letters are in hmmalign's state; {sum(map(all, same))} rows wholly.")

    many.write_text("".join(f">s{number}\n{sequences[number % len(sequences)]}\n" for number in range(MANY)))
    commands: dict[str, list[str | Path]] = {
        "hmmgui align": [sys.executable, "-m", "hmmgui", "align", ours, "--data", many],
        "hmmalign": ["hmmalign", "--outformat", "afa", theirs, many],
    }
    seconds = np.min([[run(*command)[1:] for command in commands.values()] for _round in range(ROUNDS)], axis=0)
    for name, (clock, processor) in zip(commands, seconds, strict=True):
        print(f"{name}, {MANY:,} sequences: {clock:.2f} s, and {processor:.2f} s of processor time.")
    print(f"{seconds[1, 0] / seconds[0, 0]:.1f} times as fast, by the best of {ROUNDS} runs.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
