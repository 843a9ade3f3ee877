"""What a refit of a document's model must keep. The document does not say how it was fitted, so its numbers do."""

import numpy as np

from hmmgui.core import HMM, analyse_chain
from hmmgui.learning.search.guesses import blank_model
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.training import locks_of
from hmmgui.scenario import Scenario


def structure_of(scenario: Scenario) -> Structure:
    model, locks = scenario.model, locks_of(scenario)
    stationary = locks.start is None and is_recurrent(model) and has_stationary_start(model)
    poolable = [b.slice for b in model.emitter.form.blocks if b.parameter.poolable and b.component is None]
    shared = len(scenario.emitting_states) > 1 and bool(poolable) and locks.emission is None
    shared = shared and not any(np.ptp(model.emitter.table[model.emits, columns], axis=0).any() for columns in poolable)
    drawn = is_drawn(scenario)
    return Structure(model if drawn else blank_model(scenario.form, model.n_states), locks, drawn, stationary, shared)


def is_drawn(scenario: Scenario) -> bool:
    """Whether it has a structure that a fit from nothing would lose."""
    model, forbids = scenario.model, scenario.has_drawn_zeros
    locked = any(grid.locked for grid in scenario.grids.values())
    return locked or forbids or bool(model.silent) or model.topology.stops or model.partial or model.emission is None


def is_recurrent(model: HMM) -> bool:
    """Whether every state reaches every other, and none ends or is silent."""
    if model.topology.stops or model.partial or model.silent or model.n_states == 1:
        return False
    return bool(model.transition.all()) or len(analyse_chain(model.transition).classes) == 1


def has_stationary_start(model: HMM) -> bool:
    return bool(np.allclose(model.start @ model.transition, model.start, rtol=1e-9, atol=0))
