"""Putting a fitted model in the place of a document's own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hmmgui.core import HMM, interpreted, posterior_many
from hmmgui.core.arrays import Array
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.matching import best_pairs
from hmmgui.scenario import Scenario

_SAMPLE = 500  # Observations by which states are compared.
_MOST_COMPARED = 30  # States. Pairing more would stall the window, so they are named in order.


def has_true_states(scenario: Scenario) -> bool:
    return any(series.states is not None for series in scenario.sequences)


def pools_classes(document: Scenario, found: Scenario) -> bool:
    """Whether the document's model is of one class, and the fit is of other sequences too."""
    return document.is_class and any(series.label != document.title for series in found.sequences)


def with_fit(document: Scenario, found: Scenario) -> Scenario:
    """What the user wrote stays; so do the rivals, if they can still read the observations."""
    if pools_classes(document, found):  # It would pass for that one class, whose own model would be lost.
        own = replace(document, sequences=(), models=(), lesson=())
        document = replace(document, title=_("All classes"), models=(own, *document.models))
    states = _state_names(document, found)
    return replace(
        found,
        states=states,
        silent=frozenset(states[state] for state in found.silent_states),
        title=document.title,
        description=document.description,
        notation=document.notation,
        positions=document.positions if set(document.states) == set(states) else {},
        groups=document.groups if set(document.states) == set(states) else {},
        models=document.models if _same_observations(document, found) else (),
        lesson=document.lesson,
    )


def lost_to_fit(document: Scenario, found: Scenario) -> list[str]:
    """What `with_fit` leaves out, other than the numbers."""
    losses = {
        _("the states’ names"): _has_names(document) and len(document.states) != len(found.states),
        _("the groups of states"): bool(document.groups) and not with_fit(document, found).groups,
        _("the end state"): document.end is not None and found.end is None,
        _("the silent states"): bool(document.silent) and not found.silent,
        _("the locks"): _count_locks(document) > _count_locks(found),
        _("the transitions held at 0"): _opens_transitions(document, found),
        _("the start before the first observation"): document.start_before,
        _("the true states"): has_true_states(document) and not has_true_states(found),
        _("the rival models"): len(document.models) > len(found.models) and not _same_observations(document, found),
    }
    return [name for name, lost in losses.items() if lost]


def _same_observations(document: Scenario, found: Scenario) -> bool:
    return document.numeric == found.numeric and document.transform == found.transform


def _count_locks(scenario: Scenario) -> int:
    return sum(len(grid.locked) for grid in scenario.grids.values())


def _has_names(scenario: Scenario) -> bool:
    return scenario.states != tuple(f"S{i + 1}" for i in range(len(scenario.states)))


def _opens_transitions(document: Scenario, found: Scenario) -> bool:
    drawn, fitted = document.transition.values, found.transition.values
    return (
        document.has_drawn_zeros
        and not drawn.all()
        and not (drawn.shape == fitted.shape and not fitted[drawn == 0].any())
    )


def _state_names(document: Scenario, found: Scenario) -> tuple[str, ...]:
    n = len(found.states)
    if (
        n != len(document.states)
        or not _has_names(document)
        or has_true_states(found)
        or found.states == document.states
    ):
        return found.states
    return tuple(document.states[state] for state in closest_states(found, document))


def closest_states(first: Scenario, second: Scenario) -> list[int]:
    """For each state of one, the state of the other that explains the same observations. They have as many."""
    n = len(first.states)
    if n <= _MOST_COMPARED:
        with suppress(InputError), interpreted():  # An unfinished model explains nothing.
            pairs = best_pairs((_responsibilities(first).T @ _responsibilities(second)).round(3))
            return [pairs[state] for state in range(n)]
    return list(range(n))


def _responsibilities(scenario: Scenario) -> Array:
    """P(state | observation) by the emissions alone, for observations spread evenly through the data."""
    n, pooled = len(scenario.states), np.concatenate([series.observations for series in scenario.sequences])
    even = scenario.model.emits / len(scenario.emitting_states)
    memoryless = HMM(even, np.tile(even, (n, 1)), scenario.model.emission, partial=scenario.partial)
    return posterior_many(memoryless, [pooled[:: len(pooled) // _SAMPLE + 1]])[0]
