"""A fresh exercise from a seed: every probability is in tenths, and every question has one answer."""

import random
from itertools import pairwise

import numpy as np

from hmmgui.core import interpreted, posterior, viterbi, viterbi_table
from hmmgui.core.arrays import Floats
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _
from hmmgui.scenario import Grid, Scenario, Series, Variable

STATE_COUNTS = range(2, 5)
SYMBOL_COUNTS = range(2, 5)
LENGTHS = range(2, 9)

# Each has a sentence, states and symbols.
_STORIES = (
    (
        N_("You cannot see the weather, only what a friend does each day."),
        (N_("Sunny"), N_("Rainy"), N_("Cloudy"), N_("Windy")),
        (N_("walk"), N_("read"), N_("shop"), N_("cook")),
    ),
    (
        N_("Balls are drawn from urns behind a curtain. You see each ball's colour, but not its urn."),
        (N_("Urn 1"), N_("Urn 2"), N_("Urn 3"), N_("Urn 4")),
        (N_("red"), N_("white"), N_("blue"), N_("green")),
    ),
    (
        N_("A cat moves from room to room, and you can only hear it."),
        (N_("Kitchen"), N_("Hall"), N_("Attic"), N_("Cellar")),
        (N_("purr"), N_("thud"), N_("miaow"), N_("scratch")),
    ),
)
_CLEAR_LEAD = 0.03  # In logs. A closer choice could be decided by a student's rounding.
_STRICT_TRIES = 60


def make_exercise(seed: int, n_states: int = 2, n_symbols: int = 3, length: int = 3) -> Scenario:
    """The same arguments give the same exercise.

    No backpointer, final state or smoothed choice is tied. The best path changes state, and where a few tries find
    one, it is not the path of each column's largest δ.
    """
    for count, allowed, text in (
        (n_states, STATE_COUNTS, _("An exercise has from {least} to {most} states.")),
        (n_symbols, SYMBOL_COUNTS, _("An exercise has from {least} to {most} symbols.")),
        (length, LENGTHS, _("An exercise has from {least} to {most} observations.")),
    ):
        if count not in allowed:
            raise InputError(text.format(least=allowed[0], most=allowed[-1]))
    # Python promises that `random()` stays the same from version to version, and so then does a sheet.
    draws = random.Random(seed)
    story, states, symbols = _STORIES[_below(draws, len(_STORIES))]
    tries = 0
    while True:
        tries += 1
        scenario = Scenario(
            states=tuple(map(_, states[:n_states])),
            start=Grid.of(_tenths(draws, 1, n_states)[0]),
            transition=Grid.of(_tenths(draws, n_states, n_states)),
            emission=Grid.of(_tenths(draws, n_states, n_symbols)),
            variables=(Variable.of_symbols(map(_, symbols[:n_symbols])),),
            sequences=(Series(np.array([_below(draws, n_symbols) for _time in range(length)], np.int32)),),
            title=_("Exercise"),  # Not the seed, from which anyone could make the solution.
            description=_(story),
        )
        with interpreted():
            if _instructive(scenario, strict=tries <= _STRICT_TRIES):
                return scenario


def _below(draws: random.Random, count: int) -> int:
    return int(draws.random() * count)


def _tenths(draws: random.Random, rows: int, columns: int) -> Floats:
    """Rows that sum to 1 and have no zeros."""
    cuts = [sorted(sorted(range(1, 10), key=lambda _cut: draws.random())[: columns - 1]) for _row in range(rows)]
    return np.array([[(high - low) / 10 for low, high in pairwise([0, *row, 10])] for row in cuts])


def _instructive(scenario: Scenario, *, strict: bool) -> bool:
    assert scenario.emission is not None
    model, observed = scenario.model, scenario.sequences[0].observations
    # In a symmetric matrix, or with equal rows, a wrong reading would give the right number.
    if np.array_equal(model.transition, model.transition.T) or len(set(observed.tolist())) < 2:
        return False
    if any(len(np.unique(table, axis=0)) < len(table) for table in (model.transition, scenario.emission.values)):
        return False
    delta, path = viterbi_table(model, observed).log_delta, viterbi(model, observed).path
    arrivals = (delta[:-1, None, :] + model.dynamics.log_transition.T).reshape(-1, model.n_states)
    choices = np.sort(np.vstack([arrivals, delta[-1], np.log(posterior(model, observed))]), axis=1)
    if (choices[:, -1] - choices[:, -2]).min() < _CLEAR_LEAD or len(set(path.tolist())) < 2:
        return False
    return not strict or bool((delta.argmax(axis=1) != path).any())
