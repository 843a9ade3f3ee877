"""Guesses that give a rare state a place. A sample of the data misses such a state, and so do most random guesses."""

import math

import numpy as np

from hmmgui.core import HMM, Form, Sequences
from hmmgui.core.arrays import Array, Floats, Indices, log, normalised
from hmmgui.core.inference.predictive import predicted_states
from hmmgui.core.kernels.rows import LANES
from hmmgui.learning.search.guesses import Guesser
from hmmgui.learning.search.restarts import Restart, Trainer
from hmmgui.progress import check_cancelled

_MERGE_PASSES, _FURTHER_PASSES = 2, 10  # For every merge; then for the best, if it has lost much.
SLIGHT = 200.0  # In long data, a difference of log-likelihood that a sample or a few passes cannot tell.
_WINDOWS = ((8, 64), (32, 32), (128, 16), (512, 8))  # Their steps, and how many are fitted in one call.
_EACH = LANES // len(_WINDOWS)  # Guesses from each width.
_MOST_WINDOWS, _MOST_NUMBERS = 1024, 1_000_000  # Of each width, the windows that are fitted, and their parameters.
_PIECE_CELLS = 1 << 19  # Steps × states that are filtered at a time.
_LEAST_LOG = -1e6


def best_merge(best: Restart, trainer: Trainer, guesser: Guesser) -> Restart:
    """The fit with one state idle, after merging the two that lose least by it."""
    ranks = range(1, min(math.comb(best.model.n_states, 2), LANES) + 1)
    merges = [guesser.with_idle_state(best.model, best.occupancy, rank) for rank in ranks]
    merged = max(trainer.train_all(merges, _MERGE_PASSES, 0), key=lambda each: each.merit)
    if best.log_likelihood - merged.log_likelihood > SLIGHT / 10:
        (merged,) = trainer.resume([merged], _FURTHER_PASSES, 0.1, best.log_likelihood)
    return merged


def rare_state_guesses(best: Restart, merged: Restart, data: Sequences, guesser: Guesser) -> list[HMM]:
    """The idle state takes a window that is badly explained; none if all such windows could not repay the merge."""
    windows, gain = _odd_windows(merged.model, data)
    if best.log_likelihood - merged.log_likelihood > SLIGHT + gain:
        return []
    return [guesser.with_new_state(merged.model, merged.occupancy, values) for values in windows]


def _odd_windows(model: HMM, data: Sequences) -> tuple[list[Array], float]:
    """Those that gain most from an emission fitted to them alone, and what all windows gain beyond chance."""
    form = model.emitter.form
    values, sums = data.values[form.present(data.values)], _running_sums(model, data)
    windows, most = [], 0.0
    shortlist = min(max(_MOST_NUMBERS // form.n_columns, 1), _MOST_WINDOWS)
    for width, together in (each for each in _WINDOWS if 4 * each[0] <= len(values)):
        firsts = np.arange(0, len(values) - width + 1, width // 2)
        explained, unusual = sums[:, firsts + width] - sums[:, firsts]
        if len(firsts) > shortlist:
            kept = np.argpartition(-np.abs(unusual), shortlist)[:shortlist]
            firsts, explained = firsts[kept], explained[kept]
        groups = np.array_split(firsts[:, None] + np.arange(width), -(-len(firsts) // together))
        gains = np.concatenate([_own_logs(form, values, steps, data.floors) for steps in groups]) - explained
        most = max(most, np.maximum(gains - max(np.median(gains), 0) - np.log(len(values)) / 2, 0).sum())
        for _each in range(_EACH):
            if gains.max() > -np.inf:
                first = firsts[gains.argmax()]
                windows.append(values[first : first + width])
                gains[np.abs(firsts - first) < _WINDOWS[-1][0]] = -np.inf
    return windows, most


def _running_sums(model: HMM, data: Sequences) -> Floats:
    """From 0, over the steps that are not missing: log P(observation | those before), and its gap from the usual."""
    emission, sums = model.emitter, [np.zeros((2, 1))]
    size = _PIECE_CELLS // model.n_states
    # A piece may begin and end in any state.
    anywhere = HMM(normalised(np.ones(model.n_states)), normalised(model.transition), emission)
    for first in range(0, len(data.values), size):
        check_cancelled()
        values = data.values[first : first + size]
        if not (present := emission.form.present(values)).any():
            continue
        piece = Sequences(emission, values, np.unique(np.clip(data.bounds - first, 0, len(values))))
        evidence = emission.evidence(values[present])
        joint = predicted_states(anywhere, piece)[present] * evidence.scaled.take(evidence.rows, axis=0)
        logs = np.maximum(log(joint.sum(axis=1)) + evidence.shifts.take(evidence.rows), _LEAST_LOG)
        states = joint.argmax(axis=1)
        # Without the worst, lest one wild value make the rest of its state look unusually likely.
        usual = np.bincount(states, np.maximum(logs, np.percentile(logs, 0.1))) / np.maximum(np.bincount(states), 1)
        sums.append(sums[-1][:, -1:] + np.cumsum([logs, logs - usual[states]], axis=1))
    return np.hstack(sums)


def _own_logs(form: Form, values: Array, steps: Indices, floors: Floats) -> Floats:
    """For each row of steps, its log-likelihood under an emission fitted to it alone; −inf if that has collapsed."""
    check_cancelled()
    (count, width), seen = steps.shape, values[steps.ravel()]
    emission = form.neutral(count).fitted(seen, np.arange(count).repeat(width), floors)
    own = np.einsum("wtw->w", emission.log_table(seen).reshape(count, width, count))
    return np.where(emission.collapsed(np.full(count, float(width)), floors).any(axis=1), -np.inf, own)
