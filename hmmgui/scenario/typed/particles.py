"""A particle filter from what was typed: the particles' first states, and the random numbers or their seed."""

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.particles import ParticleFilter, check_size
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.typed.numbers import read_numbers
from hmmgui.scenario.typed.paths import parse_path
from hmmgui.text.numerals import exact_text

DEFAULT_COUNT = 10


def parse_initial(text: str, scenario: Scenario) -> Indices | None:
    if not text.strip():
        return None
    states = parse_path(text, scenario)
    if silent := [state for state in np.unique(states).tolist() if not scenario.emits(state)]:
        raise InputError(
            _("A particle cannot stand in “{state}”, which is silent.").format(state=scenario.states[silent[0]])
        )
    return states


def parse_randoms(text: str) -> Floats | None:
    if not text.strip():
        return None
    numbers = np.asarray(read_numbers(text, False, Progress()))
    if len(wrong := np.flatnonzero(~((numbers >= 0) & (numbers < 1)))):
        problem = _("Random number {position} is {value}, but each must be at least 0 and less than 1.")
        value = float(numbers[wrong[0]])
        raise InputError(problem.format(position=wrong[0] + 1, value="?" if np.isnan(value) else exact_text(value)))
    return numbers


def run_particles(
    scenario: Scenario, index: int, count: int, initial: Indices | None, randoms: Floats | None, seed: int
) -> ParticleFilter:
    observations = scenario.sequences[index].observations
    check_size(count, len(observations))
    if randoms is None:
        randoms = np.random.default_rng(seed).random(ParticleFilter.draws(len(observations), count, initial))
    return ParticleFilter(scenario.model, observations, count, randoms, initial)
