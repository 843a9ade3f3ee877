"""Normal pseudo-residuals: Φ⁻¹ of P(Xₜ ≤ xₜ | the earlier observations). Under a true model they are white noise."""

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core import HMM, Emission, Sequences, prepare
from hmmgui.core.arrays import Floats, Indices, Mask
from hmmgui.core.emissions.parameters import wrapped
from hmmgui.core.inference.predictive import mixture_cdf, predicted_states
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.training import naming_impossible, sequences_of
from hmmgui.scenario import Scenario

_UPPER_TAIL = 1e-4  # Within this of 1, a probability has lost digits.
_LEAST_TAIL = 1e-300  # A residual of ±37.
_LAST_ANGLE = np.pi - 1e-3  # A circle has no tails: an exact about-turn is no outlier.


class Residuals:
    """A document's sequences, joined, with what its model expected at each step."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.model, self.data = scenario, scenario.model, sequences_of(scenario)
        self.emission, self.supports = self.model.emitter, self.model.emitter.form.supports
        if self.emission.by_state:
            raise InputError(_("Given likelihoods do not say what a state emits, so this model cannot be checked."))
        with naming_impossible(scenario):
            self.beliefs = predicted_states(self.model, self.data)
        self.ordered = [variable for variable, support in enumerate(self.supports) if not support.symbolic]
        self._found: dict[int, tuple[Floats, Floats]] = {}

    @cached_property
    def positions(self) -> Indices:
        """Each step's place in its sequence."""
        bounds = self.data.bounds
        return np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))

    def values(self, variable: int) -> Floats:
        return column(self.data, variable)

    def midpoints(self, variable: int) -> Floats:
        """Where a value has a probability of its own, as a count does, half of that counts. NaN for none."""
        return self._both(variable)[0]

    def scores(self, variable: int) -> Floats:
        """The same with a random share in place of half, which makes them exactly normal (Dunn and Smyth, 1996)."""
        return self._both(variable)[1]

    def by_sequence(self) -> list[Floats]:
        """The midpoints, laid out as the observations."""
        columns = [self.midpoints(variable) for variable in range(len(self.supports))]
        found = iter(self.data.split(np.column_stack(columns) if columns[1:] else columns[0]))
        return [next(found) if len(series) else np.empty(0) for series in self.scenario.sequences]

    def _both(self, variable: int) -> tuple[Floats, Floats]:
        if variable not in self._found:
            self._found[variable] = normal_scores(self.emission, self.beliefs, self.values(variable), variable)
        return self._found[variable]


def seeded(stream: int) -> np.random.Generator:
    """Always the same numbers, and not those of a small seed, with which the data itself may have been sampled."""
    return np.random.default_rng([0x5EED_C4EC, stream])


def column(data: Sequences, variable: int) -> Floats:
    """One variable's values, with NaN for the missing."""
    values = data.values.reshape(len(data.values), -1)[:, variable]
    return np.where(data.supports[variable].present(values), values, np.nan)


def symbol_chances(model: HMM, variable: int, symbols: Indices) -> Floats:
    """N × symbols: their probabilities in each state."""
    alone = model.emitter.form.unseen(len(symbols))
    alone.reshape(len(symbols), -1)[:, variable] = symbols
    return np.exp(model.log_emissions(alone)).T


def normal_scores(emission: Emission, beliefs: Floats, values: Floats, variable: int) -> tuple[Floats, Floats]:
    """At the midpoints, and randomised."""
    from scipy.special import ndtri

    support, found = emission.form.supports[variable], np.full((2, len(values)), np.nan)
    if support.symbolic:
        return found[0], found[1]
    if not (seen := ~np.isnan(values)).all():
        beliefs, values = beliefs[seen], values[seen]
    if support.circular:
        values = np.where(np.abs(values) <= np.pi, values, wrapped(values)).clip(-_LAST_ANGLE, _LAST_ANGLE)
    atoms = support.whole | (values == support.least)
    parts = np.array([np.full(len(values), 0.5), seeded(variable + 1).random(len(values))])

    def tails(steps: Mask | slice, above: bool) -> Floats:
        rows, x, jumps = beliefs[steps], values[steps], atoms[steps]
        at = mixture_cdf(emission, rows, x, variable, above=above)
        before = at.copy()
        before[jumps] = mixture_cdf(emission, rows[jumps], x[jumps] - 1, variable, above=above)
        tail: Floats = (before + parts[:, steps] * (at - before)).clip(_LEAST_TAIL, 1)
        return tail

    lower = tails(slice(None), False)
    scores, high = ndtri(lower), lower.max(axis=0) > 1 - _UPPER_TAIL
    scores[:, high] = np.where(lower[:, high] > 0.5, -ndtri(tails(high, True)), scores[:, high])
    found[:, seen] = scores
    return found[0], found[1]


def first_steps(data: Sequences, model: HMM, count: int) -> Sequences:
    """About so many steps: whole sequences from all through the data, or else the beginning of each."""
    stride = len(data.values) // count
    if stride < 2:
        return data
    if len(data) >= 10 * stride or model.topology.stops:
        return prepare(model, list(data)[::stride])
    return prepare(model, [values[: 1 + len(values) // stride] for values in data])
