"""EM sped up by momentum with adaptive restarts, for several models in step.

Each pass tries a point beyond the latest EM update, on the line from the update before. If the likelihood falls there,
the point is discarded and the momentum builds up again from a plain step, so it never falls.
"""

from collections.abc import Sequence

import numpy as np

from hmmgui.core import HMM, Sequences, Training, expected_counts
from hmmgui.core.arrays import Floats, Mask, normalised
from hmmgui.core.emissions.coordinates import emission_at, points_of, spreads_of
from hmmgui.core.stack import Stack, stack_counts
from hmmgui.errors import InputError
from hmmgui.learning.search.structure import Structure

_RECENT = 8  # The passes by which a run is judged.
_HOPELESS = 0.02  # The share of its gap to the best that they must close.
_TRAILING = 0.01  # The least tolerance for a run that is behind the best.
_SETTLED = 0.1  # A hopeless run that gains less than this has reached its own optimum.


def accelerated_em(
    structure: Structure,
    models: Sequence[HMM],
    data: Sequences,
    pseudocount: float,
    passes: int,
    tolerance: float,
    best: float,
) -> list[tuple[Training, Floats]]:
    """Each model's run, and its last model's occupancy. A run ends on a plain step, and then leaves the stack.

    It ends early if it gains far too slowly to reach `best`, the highest log-likelihood that is known.
    """
    trial, spreads = Stack.of(models), spreads_of(data.floors)
    update, points = trial, _points(trial, spreads)
    running, curves, runs = np.arange(len(models)), np.empty((len(models), passes + 1)), {}
    scores = np.empty_like(curves)  # What EM raises: with a pseudocount, that is not quite the log-likelihood.
    momentum = np.zeros(len(models))  # How many trials in a row have been accepted.
    converged = ending = np.zeros(len(models), np.bool_)
    for done in range(passes + 1):
        counts = stack_counts(trial, data)
        for index in running[counts.log_likelihoods == -np.inf] if not done else ():
            expected_counts(models[index], data)  # It raises the error that names the step.
        score = counts.log_likelihoods + (pseudocount * _log_prior(trial) if pseudocount else 0)
        accepted = (momentum == 0) | (done and score >= scores[running, done - 1])
        for history, latest in ((curves, counts.log_likelihoods), (scores, score)):
            history[running, done] = np.where(accepted, latest, history[running, done - 1])
        ending = ending | (done == passes)
        for place in np.flatnonzero(ending).tolist():
            curve, reason = curves[running[place], : done + 1].tolist(), converged[place]
            run = Training(trial.model(place), curve, "converged" if reason else "iterations")
            runs[running[place]] = run, counts.of(place).occupancy
        if ending.all():
            break
        update = update.taking(structure.maximised(trial, counts, data, pseudocount), accepted)
        if ending.any():
            update = update.only(kept := ~ending)
            running, points, momentum, accepted = running[kept], points[kept], momentum[kept], accepted[kept]
        recent = scores[running, max(done - _RECENT, 0) : done + 1]
        converged, ending = _judged(recent, tolerance, best - curves[running, done])
        momentum = (momentum + 1) * (accepted & ~ending & (0 < done < passes - 1))
        earlier, points = points, _points(update, spreads)
        try:
            ahead = points + (momentum / (momentum + 1))[:, None, None] * (points - earlier)
            trial = update.taking(_at(ahead, update, structure, spreads), momentum > 0) if momentum.any() else update
        except InputError:  # An extrapolated model is invalid.
            trial, momentum = update, momentum * 0
    return [runs[index] for index in range(len(models))]


def _judged(recent: Floats, tolerance: float, gaps: Floats) -> tuple[Mask, Mask]:
    """Which runs have converged, and which are to end. On a plateau the gains are small too, but they grow."""
    last = recent[:, -1]
    noise = 1e-13 * np.abs(last)
    still = last - recent[:, -3] <= noise if recent.shape[1] > 2 else np.zeros(len(recent), np.bool_)
    if recent.shape[1] <= _RECENT:
        return still, still
    first, middle = recent[:, 0], recent[:, _RECENT // 2]
    gain = last - first
    slowing = last - middle <= middle - first + noise
    hopeless = slowing & (gain < _HOPELESS * gaps)
    converged = (
        still
        | (slowing & (gain < np.where(gaps > 0, max(tolerance, _TRAILING), tolerance)))
        | (hopeless & (gain < _SETTLED))
    )
    return converged, converged | hopeless


def _log_prior(stack: Stack) -> Floats:
    """For each model, the sum of the logs of the probabilities that get a pseudocount."""
    table = stack.by_model(stack.emission.table)[:, stack.like.emits]
    tables = stack.start[:, None], stack.moves, *(table[:, :, b.slice] for b in stack.emission.form.distributions)
    return np.asarray(sum(np.log(np.where(each > 0, each, 1)).sum(axis=(1, 2)) for each in tables))


def _points(stack: Stack, spreads: Floats) -> Floats:
    """The start is left out, since it varies widely on little evidence."""
    return np.concatenate([np.sqrt(stack.moves), stack.by_model(points_of(stack.emission, spreads))], axis=2)


def _at(points: Floats, stack: Stack, structure: Structure, spreads: Floats) -> Stack:
    targets = stack.moves.shape[2]
    emission = emission_at(stack.by_state(points[:, :, targets:]), structure.form, spreads)
    moves = normalised(points[:, :, :targets] ** 2)
    return structure.all_imposed(Stack(stack.like, normalised(stack.start), moves, emission))
