"""Baum-Welch: re-estimating a model from its expected counts, again and again."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Values, quiet
from hmmgui.core.counts import Counts, Locks, best_path_counts, expected_counts, reestimate
from hmmgui.core.emissions.coordinates import movement
from hmmgui.core.inference.forward import score
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare
from hmmgui.progress import Cancelled, Progress, cancellable

StopReason = Literal["converged", "iterations", "cancelled"]

_NEGLIGIBLE_STEP = 1e-12


class Training(NamedTuple):
    """`log_likelihoods` holds the value before the first iteration and after each; the last is the model's."""

    model: HMM
    log_likelihoods: list[float]
    stop_reason: StopReason


class Convergence:
    """Tells a maximum of the likelihood from a plateau.

    On a plateau the gains are small too, but they or the parameters' steps are growing, or a tiny probability is
    growing geometrically. So for `patience` iterations in a row the gain, summed with its geometric extrapolation,
    must be below the tolerance, and the steps must be small and shrinking.
    """

    def __init__(self, tolerance: float, patience: int = 5) -> None:
        self._tolerance, self._patience = tolerance, patience
        self._gain = self._step = math.inf
        self._streak = 0

    def reached(self, before: float, after: float, models: tuple[HMM, HMM] | None = None) -> bool:
        """From the log-likelihoods around one iteration. Without its two models, the gains alone decide."""
        gain, earlier_gain = abs(after - before), self._gain
        self._gain = gain
        noise = 1e-14 * abs(after)
        if gain > max(noise, self._tolerance * (1 - gain / earlier_gain) if earlier_gain else 0):
            self._streak, self._step = 0, math.inf
            return False
        step = _movement(*models) if models else 0.0
        shrinking = step <= min(self._step, max(1e-3, math.sqrt(self._tolerance))) or step < 1e-9
        self._streak, self._step = self._streak + 1 if shrinking else 0, step
        return (bool(models) and step <= _NEGLIGIBLE_STEP) or self._streak >= self._patience


@quiet
def _movement(before: HMM, after: HMM) -> float:
    growth = float(np.fmax.reduce(after.dynamics.moves / before.dynamics.moves - 1, axis=None, initial=0))
    if before.emission is None or after.emission is None:
        return growth
    return max(growth, movement(before.emission, after.emission))


def _evaluate(model: HMM, data: Sequences, hard: bool, counting: bool) -> tuple[float, Counts | None]:
    if counting and not hard:
        counts = expected_counts(model, data)
        return counts.log_likelihood, counts
    forward = score(model, data)
    forward.require_possible()
    total = float(forward.totals.sum())
    return total, best_path_counts(model, data, total) if counting else None


def baum_welch(
    model: HMM,
    sequences: Iterable[Values],
    iterations: int = 100,
    tolerance: float = 1e-6,
    *,
    pseudocount: float = 0.0,
    locks: Locks | None = None,
    hard: bool = False,
    progress: Progress | None = None,
    on_iteration: Callable[[int, HMM, float], object] | None = None,
) -> Training:
    """Train from `model`. A `tolerance` of 0 runs every iteration.

    `hard` counts along the best paths only (Viterbi training). With that or a `pseudocount`, what each iteration
    raises is not quite the likelihood, which is still what is reported and so may dip.
    `on_iteration(index, model, log_likelihood)` is called for the given model (index 0) and after each iteration.
    Cancelling `progress` returns the last complete iteration, or the given model with its score.
    """
    iterations = checks.whole_number(iterations, "iterations", 0)
    tolerance, pseudocount = checks.amount(tolerance, "tolerance"), checks.amount(pseudocount, "pseudocount")
    m_step = partial(reestimate, locks=(locks or Locks()).checked(model))
    return iterate(
        model, prepare(model, sequences), iterations, tolerance, m_step, pseudocount, hard, progress, on_iteration
    )


def iterate(
    model: HMM,
    data: Sequences,
    iterations: int,
    tolerance: float,
    m_step: Callable[[HMM, Counts, Sequences, float], HMM],
    pseudocount: float,
    hard: bool,
    progress: Progress | None = None,
    on_iteration: Callable[[int, HMM, float], object] | None = None,
) -> Training:
    """`baum_welch` with checked arguments and any M-step."""
    convergence = Convergence(tolerance)
    history: list[float] = []
    candidate = model
    for index in range(iterations + 1):
        try:
            with cancellable(progress if history else None):
                log_likelihood, counts = _evaluate(candidate, data, hard, counting=index < iterations)
        except Cancelled:
            if not history or progress is None or not progress.cancelled:
                raise
            return Training(model, history, "cancelled")
        before, model = model, candidate
        history.append(log_likelihood)
        if progress is not None:
            progress.fraction = index / max(iterations, 1)
        if on_iteration is not None:
            on_iteration(index, model, log_likelihood)
        if index and tolerance and convergence.reached(history[-2], history[-1], (before, model)):
            return Training(model, history, "converged")
        if counts is not None:
            candidate = m_step(model, counts, data, pseudocount)
    return Training(model, history, "iterations")
