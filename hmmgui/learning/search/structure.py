"""The models among which a search looks."""

from dataclasses import dataclass, field

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core import HMM, Counts, Emission, Form, Locks, Sequences, analyse_chain
from hmmgui.core.arrays import Floats, Mask, reestimate_rows
from hmmgui.core.counts import reestimate
from hmmgui.core.emissions.independent import Independent
from hmmgui.core.stack import Stack, StackCounts
from hmmgui.core.topology import Topology
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.diagnosis import free_parameters
from hmmgui.learning.search.stationary import stationary_start, stationary_transition


@dataclass(frozen=True, eq=False)
class Structure:
    """Models with the topology and the families of `like`."""

    like: HMM
    locks: Locks = field(default_factory=Locks)
    drawn: bool = False  # Whether a user made `like`. Its zeros and locked numbers are then kept, in its states' order.
    stationary: bool = False
    shared_variance: bool = False

    def __post_init__(self) -> None:
        if self.stationary and self.like.silent:
            raise InputError(_("A stationary start cannot be fitted to a model with silent states."))
        if self.stationary and self.drawn:
            if self.like.topology.stops or self.like.partial or len(analyse_chain(self.like.transition).classes) > 1:
                raise InputError(
                    _("A stationary start needs a model in which every state reaches every other and none ends.")
                )
            if self.locks.start is not None:
                raise InputError(_("A stationary start follows from the transitions, so the start cannot be locked."))
        if self.shared_variance and not self._shared.any():
            raise InputError(_("Only Gaussian states can share a variance."))
        if self.shared_variance and self.locks.emission is not None and self.locks.emission[:, self._shared].any():
            raise InputError(_("A variance that the states share cannot be locked."))

    @property
    def n_states(self) -> int:
        return self.like.n_states

    @property
    def form(self) -> Form:
        return self.like.emitter.form

    @cached_property
    def ordered(self) -> bool:
        """Whether some start, move or end is forbidden, so that it matters which state takes which emission."""
        return not (self.like.topology.arrows.all() and self.like.start.all())

    @cached_property
    def free_parameters(self) -> int:
        start, moves, table = self.held
        table = table[self.like.emits]
        table = table | (self._shared & (np.arange(len(table)) > 0)[:, None])
        distributions = [start[None] | self.stationary, moves, *(table[:, b.slice] for b in self.form.distributions)]
        # The last entry of a distribution was never free.
        held = (
            table.sum() + distributions[0].sum() + moves.sum() - sum(rows.all(axis=1).sum() for rows in distributions)
        )
        return free_parameters(self.like) - int(held)

    def imposed(self, topology: Topology, emission: Emission) -> HMM:
        """The nearest model that has this structure."""
        start, moves, table, like = topology.start, topology.moves, emission.table.copy(), self.like
        if self.drawn:
            held_start, held_moves, held = self.held
            start = reestimate_rows(like.start, start, 0, held_start)
            moves = reestimate_rows(like.topology.moves, moves, 0, held_moves)
            for block in self.form.blocks:
                own, guess, kept = like.emitter.table[:, block.slice], table[:, block.slice], held[:, block.slice]
                if block.parameter.shape == "distribution":
                    guess[:] = reestimate_rows(own, guess, 0, kept)
                else:  # Entries of two covariance matrices may not make a third.
                    whole = kept.any(axis=1, keepdims=True) & (block.parameter.shape == "symmetric")
                    guess[:] = np.where(kept | whole, own, guess)
        if self.shared_variance:
            table[:, self._shared] = table[like.emits][:, self._shared].mean(axis=0)
        if self.stationary:
            start = stationary_start(moves, like.topology.arrows)
        emission = self.form.emission(table) if self.drawn or self.shared_variance else emission
        return HMM.on(topology._replace(start=start, moves=moves), like.emission and emission, like.partial)

    def holds(self, model: HMM) -> bool:
        """Whether the model has the zeros, the locked numbers and the silent states."""
        if model.silent != self.like.silent:
            return False
        tables = [(each.start, each.topology.moves, each.emitter.table) for each in (model, self.like)]
        start, moves, table = self.held
        masks = start & (not self.stationary), moves, table
        return all(np.array_equal(new[held], old[held]) for new, old, held in zip(*tables, masks, strict=True))

    def reestimate(self, model: HMM, counts: Counts, data: Sequences, pseudocount: float) -> HMM:
        """The M-step."""
        new = reestimate(model, counts, data, pseudocount, self.locks)
        if not self.stationary and not self.shared_variance:
            return new
        start, moves, emission = new.start, new.topology.moves, new.emission
        if self.stationary:
            arrows = self.like.topology.arrows
            moves = stationary_transition(model.transition, counts, pseudocount, arrows, self.locks.transition)
            start = stationary_start(moves, arrows)
        if self.shared_variance:
            emission = _pooled(new.emitter, counts.emission)
        return HMM.on(new.topology._replace(start=start, moves=moves), emission, new.partial)

    def maximised(self, stack: Stack, counts: StackCounts, data: Sequences, pseudocount: float) -> Stack:
        """The M-step of each model."""
        if not self.stationary and not self.shared_variance:
            return stack.reestimated(counts, data, pseudocount, self.locks)
        models = range(stack.n_models)
        return Stack.of([self.reestimate(stack.model(m), counts.of(m), data, pseudocount) for m in models])

    def all_imposed(self, stack: Stack) -> Stack:
        if not (self.drawn or self.stationary or self.shared_variance or self.ordered):
            return stack
        return Stack.of([self.imposed(m.topology, m.emitter) for m in map(stack.model, range(stack.n_models))])

    @cached_property
    def _shared(self) -> Mask:
        """The columns of the emission table in which all states have one value."""
        blocks = self.form.blocks
        shared = [self.shared_variance and block.parameter.poolable and block.component is None for block in blocks]
        return np.array(shared, np.bool_).repeat([len(block.columns) for block in blocks])

    @cached_property
    def held(self) -> tuple[Mask, Mask, Mask]:
        """What is locked or 0: in the start, the moves and the emission table."""
        topology, table = self.like.topology, self.like.emitter.table
        zeros = np.zeros(table.shape, np.bool_)
        for block in self.form.blocks if self.drawn and self.like.emission else ():
            zeros[:, block.slice] = (table[:, block.slice] == 0) & block.parameter.constraint.may_vanish
        locks = self.locks.start, self.locks.on_moves(topology), self.locks.emission
        start, moves, emission = (False if mask is None else mask for mask in locks)
        return (topology.start == 0) | start, ~topology.arrows | moves, zeros | emission


def _pooled(emission: Emission, statistics: Floats) -> Emission:
    """With each poolable parameter at its mean over the states, by the weight of their observations."""
    parts = emission.split_statistics(statistics) if isinstance(emission, Independent) else [statistics]
    tables = [part.table.copy() for part in emission.parts]
    for part, table, own in zip(emission.parts, tables, parts, strict=True):
        for block in part.form.own_blocks:
            if block.parameter.poolable and own[:, 0].any():
                table[:, block.slice] = np.average(table[:, block.slice], axis=0, weights=own[:, 0])
    return emission.form.emission(np.hstack(tables))
