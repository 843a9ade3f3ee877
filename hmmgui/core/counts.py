"""The two halves of an EM iteration: counts from sequences, and a model from counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Indices, Mask, Values, quiet, reestimate_rows
from hmmgui.core.inference.smoothing import Smoother
from hmmgui.core.inference.viterbi import ViterbiPass
from hmmgui.core.model import HMM
from hmmgui.core.sequences import Sequences, prepare
from hmmgui.core.sequences import state_paths as joined_paths
from hmmgui.core.topology import Topology, count_moves
from hmmgui.errors import InputError
from hmmgui.i18n import _


class Counts(NamedTuple):
    """Sums over all sequences. Each family describes its `emission` statistics; a visible chain has no columns."""

    log_likelihood: float
    start: Floats
    transition: Floats
    end: Floats
    emission: Floats

    @property
    def occupancy(self) -> Floats:
        """The number of visits to each state."""
        occupancy: Floats = self.transition.sum(axis=1) + self.end
        return occupancy


@dataclass(frozen=True, eq=False)
class Locks:
    """Boolean masks of the parameters that training leaves alone. The emission's has the shape of its `table`."""

    start: Values | None = None
    transition: Values | None = None
    end: Values | None = None
    emission: Values | None = None

    def checked(self, model: HMM) -> "Locks":
        table = None if model.emission is None else model.emission.table
        parameters = {"start": model.start, "transition": model.transition, "end": model.end, "emission": table}
        masks: dict[str, Mask] = {}
        for name, parameter in parameters.items():
            if getattr(self, name) is not None:
                masks[name] = np.asarray(getattr(self, name), dtype=np.bool_)
                if parameter is None or masks[name].shape != parameter.shape:
                    raise InputError(_("The locks on “{name}” do not have its shape.").format(name=name))
        return Locks(**masks)

    def on_moves(self, topology: Topology) -> Mask | None:
        """Checked locks, laid out as the topology's moves. NumPy reads an absent mask as False."""
        if self.transition is None and self.end is None:
            return None
        n = topology.n_states
        return topology.rows(np.full((n, n), self.transition, np.bool_), np.full(n, self.end, np.bool_))


def _empty_statistics(model: HMM) -> Floats:
    return np.zeros((model.n_states, 0)) if model.emission is None else model.emission.empty_statistics()


@quiet
def expected_counts(model: HMM, sequences: Iterable[Values]) -> Counts:
    """The E-step."""
    data = prepare(model, sequences)
    emission, sums = model.emission, {0: _empty_statistics(model)}

    def receive(thread: int, step: int, gammas: Floats) -> None:
        if emission is not None:
            if thread not in sums:
                sums[thread] = emission.empty_statistics()
            emission.accumulate(sums[thread], data.values[step : step + len(gammas)], gammas)

    smoother, statistics = Smoother(model, data, receive, counting=True), sums[0]
    if emission is not None and len(sums) > 1:
        emission.merge(statistics, sums[1])
    moves = smoother.move_counts()
    return Counts(float(smoother.forward.totals.sum()), moves[-2], moves[:-2], moves[-1], statistics)


def path_counts(
    model: HMM, data: Sequences, states: Indices, log_likelihood: float = np.nan, bounds: Indices | None = None
) -> Counts:
    """The counts along known paths, joined. With silent states their `bounds` are not the sequences'."""
    statistics = _empty_statistics(model)
    if model.emission is not None:
        model.emission.accumulate_known(statistics, data.values, model.emitting(states))
    moves = count_moves(states, data.bounds if bounds is None else bounds, model.n_states)
    return Counts(log_likelihood, *moves, statistics)


def best_path_counts(model: HMM, data: Sequences, log_likelihood: float) -> Counts:
    recursion = ViterbiPass(model, data)
    return path_counts(model, data, recursion.paths(), log_likelihood, recursion.bounds)


def reestimate(model: HMM, counts: Counts, data: Sequences, pseudocount: float, locks: Locks) -> HMM:
    """The M-step, with checked locks."""
    start = reestimate_rows(model.start, counts.start, pseudocount, locks.start)
    topology = model.topology
    locked = locks.on_moves(topology)
    moves = reestimate_rows(topology.moves, topology.rows(counts.transition, counts.end), pseudocount, locked)
    emission = model.emission
    if emission is not None:
        emission = emission.refit(counts.emission, data.floors, pseudocount, locks.emission)
    return model._reestimated(start, moves, emission)


def count_model(
    template_model: HMM, sequences: Iterable[Values], state_paths: Iterable[Values], pseudocount: float = 0.0
) -> HMM:
    """The likeliest model for sequences whose states are known.

    The template gives the shape, and the parameters of states that never occur. Its zeros get no pseudocount.
    """
    data = prepare(template_model, sequences)
    states, bounds = joined_paths(template_model, state_paths, data)
    counts = path_counts(template_model, data, states, bounds=bounds)
    return reestimate(template_model, counts, data, checks.amount(pseudocount, "pseudocount"), Locks())
