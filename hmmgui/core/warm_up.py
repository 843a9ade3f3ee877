"""Tiny jobs that use the kernels which large ones need. Run as a program, it compiles them into Numba's cache."""

import os
import sys
from functools import partial

import numpy as np

from hmmgui import core
from hmmgui.core.inference.tables import SequenceTables
from hmmgui.core.stack import Stack, stack_counts

# In the order of need. Kernels have one version for a few states, one for more, and one for silent states.
KINDS = ("few", "many", "silent")


def run_jobs(kind: str) -> None:
    n = 9 if kind == "many" else 3
    uniform = partial(np.full, fill_value=1 / n)
    transition, silent = uniform((n, n)), [n - 1] * (kind == "silent")
    transition[silent] = np.eye(n)[0]
    for emission in (core.Categorical(uniform((n, n))), core.Gaussian(np.arange(n), np.ones(n))):
        model = core.HMM(uniform(n), transition, emission, silent=silent)
        seen = core.sample(model, 8, 0).observations
        tables = SequenceTables(model, seen)
        core.log_likelihood(model, seen)
        for table in ("alpha", "beta", "viterbi", "best", "posterior", "filter_logs"):
            getattr(tables, table)
        core.viterbi_many(model, [seen, seen])
        core.baum_welch(model, [seen, seen], 1)
        if kind == "few":
            stack_counts(Stack.of([model, model]), core.prepare(model, [seen]))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    with core.compiled():
        run_jobs(sys.argv[1])
