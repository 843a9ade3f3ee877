"""Training one restart, and choosing among several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmgui.core import HMM, Sequences, Training, expected_counts, log_likelihoods
from hmmgui.core.arrays import Floats
from hmmgui.core.baum_welch import iterate
from hmmgui.core.stack import stack_size
from hmmgui.learning.diagnosis import collapsed_states
from hmmgui.learning.search.guesses import Guesser
from hmmgui.learning.search.momentum import accelerated_em
from hmmgui.learning.search.structure import Structure

SAME_OPTIMUM = 0.01  # Log-likelihoods that are closer than this.


@dataclass(frozen=True, eq=False)
class Restart:
    model: HMM
    curve: tuple[float, ...]  # The log-likelihood after each pass over the data; the last is the model's.
    occupancy: Floats
    converged: bool = False
    collapsed: int = 0  # How many of its states have collapsed.

    @classmethod
    def of(cls, run: Training, data: Sequences, occupancy: Floats | None = None) -> Self:
        occupancy = expected_counts(run.model, data).occupancy if occupancy is None else occupancy
        collapsed = int(collapsed_states(run.model, data, occupancy).sum())
        return cls(run.model, tuple(run.log_likelihoods), occupancy, run.stop_reason == "converged", collapsed)

    @property
    def log_likelihood(self) -> float:
        return self.curve[-1]

    @property
    def merit(self) -> tuple[int, float]:
        """Fewer collapsed states come first, since one can reach any likelihood."""
        return -self.collapsed, self.log_likelihood


@dataclass(frozen=True)
class Trainer:
    structure: Structure
    data: Sequences
    pseudocount: float = 0.0
    viterbi: bool = False

    def train(self, model: HMM, passes: int, tolerance: float) -> Restart:
        """For about so many passes over the data, or until it converges."""
        return self.train_all([model], passes, tolerance)[0]

    def batches(self, indices: Sequence[int]) -> list[Sequence[int]]:
        """In the groups that are best trained together."""
        size = 1 if self.viterbi else stack_size(self.structure.like, self.data, len(indices))
        return [indices[first : first + size] for first in range(0, len(indices), size)]

    def train_all(self, models: Sequence[HMM], passes: int, tolerance: float, best: float = -np.inf) -> list[Restart]:
        structure, data, pseudocount = self.structure, self.data, self.pseudocount
        if self.viterbi:  # It does not maximise the likelihood, so that cannot judge an extrapolation.
            settings = passes, tolerance, structure.reestimate, pseudocount, True
            return [Restart.of(iterate(model, data, *settings), data) for model in models]
        runs = []
        for batch in self.batches(range(len(models))):
            runs += accelerated_em(structure, [models[m] for m in batch], data, pseudocount, passes, tolerance, best)
        return [Restart.of(run, data, occupancy) for run, occupancy in runs]

    def resume(
        self, restarts: Sequence[Restart], passes: int, tolerance: float, best: float = -np.inf
    ) -> list[Restart]:
        further = self.train_all([restart.model for restart in restarts], passes, tolerance, best)
        return [replace(new, curve=old.curve[:-1] + new.curve) for old, new in zip(restarts, further, strict=True)]


def ranking(restarts: Sequence[Restart], among: Iterable[int] | None = None) -> list[int]:
    indices = range(len(restarts)) if among is None else among
    return sorted(indices, key=lambda index: restarts[index].merit, reverse=True)


def leaders(restarts: Sequence[Restart], structure: Structure) -> list[int]:
    """The ranking, with a drawn model's own numbers first if they tie: a rival may have its states exchanged."""
    order = ranking(restarts)
    collapsed, best = restarts[order[0]].merit
    if structure.drawn and restarts[0].merit > (collapsed, best - SAME_OPTIMUM):
        order.sort(key=bool)
    return order


def mostly_collapsed(restarts: Sequence[Restart]) -> bool:
    return 2 * sum(bool(restart.collapsed) for restart in restarts) > len(restarts)


def best_restart(restarts: Sequence[Restart], structure: Structure, data: Sequences) -> int:
    """The best by merit, unless most collapse and that one explains no more than a single state would.

    Then the data really has a spike, as with a machine that is often off, and the best collapsed restart is taken.
    """
    order = leaders(restarts, structure)
    if not mostly_collapsed(restarts):
        return order[0]
    best = restarts[order[0]]
    single = log_likelihoods(replace(best.model, emission=Guesser(structure, data).pooled()), data).sum()
    if best.log_likelihood - single > np.log(len(data.values)) * structure.free_parameters / 2:
        return order[0]
    return next(index for index in order if restarts[index].collapsed)
