"""Generating sequences from a model."""

import math
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask
from hmmgui.core.draws import cumulative, pick
from hmmgui.core.kernels.jit import CHUNK_CELLS, Kernel, chunks
from hmmgui.core.model import HMM
from hmmgui.core.sequences import split
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import check_cancelled

_LEAST_CHANCE_TO_EMIT = 1e-4

Seed = int | np.random.Generator | None


class Sample(NamedTuple):
    states: Indices
    observations: Array


@Kernel
def _draw_states(
    sums: Floats, emits: Mask, uniforms: Floats, most: int, state: int, s: int, sizes: Indices, states: Indices
) -> tuple[int, int, int]:
    """Continue sequence s from `state` until the draws or the sequences run out. Row n starts, and column n stops.

    sizes[s] counts its states, and those of them that emit.
    """
    n, written = len(sums) - 1, 0
    for draw in range(len(uniforms)):
        state = pick(sums, state, uniforms[draw])
        if state < n:
            states[written] = state
            written += 1
            sizes[s, 0] += 1
            sizes[s, 1] += emits[state]
        if state == n or sizes[s, 1] == most:
            state = n
            s += 1
            if s == len(sizes):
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
        limits.OBSERVATIONS.check(length * count * model.emitter.form.width)
    sums, sizes = cumulative(moves), np.zeros((count, 2), np.intp)
    most = min(length, limits.OBSERVATIONS.most + 1)
    pieces, state, s, total = [], n, 0, 0
    while s < count:
        check_cancelled()
        # A model that stops may need far fewer draws than `length` allows.
        wanted = total + 64 if topology.stops or model.silent else length * count - total
        uniforms = random.random(min(wanted, CHUNK_CELLS))
        piece = np.empty(len(uniforms), np.intp)
        draw = _draw_states.for_job(2e-6 * wanted)
        state, s, written = draw(sums, model.emits, uniforms, most, state, s, sizes, piece)
        pieces.append(piece[:written])
        total += written
        limits.OBSERVATIONS.check(total * model.emitter.form.width)
    return np.concatenate(pieces), sizes


def _emitting_paths(model: HMM, length: int, count: int, random: np.random.Generator) -> tuple[Indices, Indices]:
    """Joined paths and their sizes. One that stops before it has emitted is drawn again."""
    if model.end is None or not model.silent:
        return _state_paths(model, length, count, random)
    chance = 1 - float(np.exp(model.dynamics.log_before) @ model.end)
    if chance < _LEAST_CHANCE_TO_EMIT:
        raise InputError(_("This model almost always stops before it has emitted anything."))
    states, sizes = np.empty(0, np.intp), np.empty((0, 2), np.intp)
    while (left := count - len(sizes)) > 0:
        more, their_sizes = _state_paths(model, length, min(math.ceil(left / chance), CHUNK_CELLS), random)
        kept = (emitted := their_sizes[:, 1] > 0) & (emitted.cumsum() <= left)
        states, sizes = np.append(states, more[kept.repeat(their_sizes[:, 0])]), np.vstack([sizes, their_sizes[kept]])
        limits.OBSERVATIONS.check(len(states))
    return states, sizes


def sample_many(model: HMM, length: int, count: int, seed: Seed = None, *, silent: bool = False) -> list[Sample]:
    """`count` sequences of `length` steps. A model with an end state stops when it does, or at `length`.

    Their states are those that emitted, and with `silent` also the silent ones that were passed.
    """
    length, count = checks.whole_number(length, "length", 1), checks.whole_number(count, "count", 1)
    limits.SEQUENCES.check(count)
    if model.partial:
        raise InputError(_("A partial model cannot be sampled: some of its probabilities are left out."))
    random = _generator(seed)
    passed, sizes = _emitting_paths(model, length, count, random)
    states = model.emitting(passed)
    if model.emission is None:
        observations = states.copy()
    else:
        draw = model.emission.draw
        observations = np.concatenate([draw(states[first:last], random) for first, last in chunks(0, len(states), 1)])
    path_bounds, bounds = np.vstack([[0, 0], sizes]).cumsum(axis=0).T
    paths = split(passed, path_bounds) if silent else split(states, bounds)
    return list(map(Sample, paths, split(observations, bounds)))


def sample(model: HMM, length: int, seed: Seed = None, *, silent: bool = False) -> Sample:
    return sample_many(model, length, 1, seed, silent=silent)[0]
