"""Generating sequences from a model."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.draws import cumulative, pick
from hmmgui.core.kernels.jit import CHUNK_CELLS, Kernel, chunks
from hmmgui.core.model import HMM
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import check_cancelled

Seed = int | np.random.Generator | None


class Sample(NamedTuple):
    states: Indices
    observations: Array


@Kernel
def _draw_states(
    sums: Floats, uniforms: Floats, most: int, state: int, s: int, lengths: Indices, states: Indices
) -> tuple[int, int, int]:
    """Continue sequence s from `state` until the draws or the sequences run out. Row n starts, and column n stops."""
    n, written = len(sums) - 1, 0
    for draw in range(len(uniforms)):
        state = pick(sums, state, uniforms[draw])
        if state < n:
            states[written] = state
            written += 1
            lengths[s] += 1
        if state == n or lengths[s] == most:
            state = n
            s += 1
            if s == len(lengths):
                break
    return state, s, written


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(_("A seed is a whole number, 0 or more, not {seed}.").format(seed=seed)) from None


def _state_paths(model: HMM, length: int, count: int, random: np.random.Generator) -> tuple[Indices, Indices]:
    topology, n = model.topology, model.n_states
    moves = np.zeros((n + 1, topology.n_targets))
    moves[:n], moves[n, :n] = topology.moves, topology.start
    if not topology.stops:
        limits.OBSERVATIONS.check(length * count)
    sums, lengths = cumulative(moves), np.zeros(count, np.intp)
    pieces, state, s, total = [], n, 0, 0
    while s < count:
        check_cancelled()
        # A model that stops may need far fewer draws than `length` allows.
        wanted = total + 64 if topology.stops else length * count - total
        uniforms = random.random(min(wanted, CHUNK_CELLS))
        piece = np.empty(len(uniforms), np.intp)
        draw = _draw_states.for_job(2e-6 * wanted)
        state, s, written = draw(sums, uniforms, min(length, limits.OBSERVATIONS.most + 1), state, s, lengths, piece)
        pieces.append(piece[:written])
        total += written
        limits.OBSERVATIONS.check(total)
    return np.concatenate(pieces), lengths


def sample_many(model: HMM, length: int, count: int, seed: Seed = None) -> list[Sample]:
    """`count` sequences of `length` steps. A model with an end state stops when it does, or at `length`."""
    length, count = checks.whole_number(length, "length", 1), checks.whole_number(count, "count", 1)
    limits.SEQUENCES.check(count)
    if model.partial:
        raise InputError(_("A partial model cannot be sampled: some of its probabilities are left out."))
    random = _generator(seed)
    states, lengths = _state_paths(model, length, count, random)
    if model.emission is None:
        observations = states.copy()
    else:
        draw = model.emission.draw
        observations = np.concatenate([draw(states[first:last], random) for first, last in chunks(0, len(states), 1)])
    bounds = [0, *lengths.cumsum().tolist()]
    return [Sample(states[first:last], observations[first:last]) for first, last in pairwise(bounds)]


def sample(model: HMM, length: int, seed: Seed = None) -> Sample:
    return sample_many(model, length, 1, seed)[0]
