"""From one emission family to another, keeping what can be kept of the parameters and the observations."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.errors import InputError
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.series import Series
from hmmgui.text.numerals import exact_text, parse_number

Array = NDArray[np.float64]
_NUMERIC = ("gaussian", "poisson")


def set_family(scenario: Scenario, family: str | None) -> Scenario:
    """None makes a visible chain. Sequences that cannot be converted go: ask `lost_sequences` first."""
    if family == scenario.family:
        return scenario
    bare = replace(scenario, family=family, emission=None, symbols=(), open_vocabulary=False)
    bare = replace(bare, models=scenario.models if keeps_rivals(scenario, family) else ())
    if family == "categorical":
        return _with_symbols_for_values(scenario, bare) if scenario.numeric else _with_states_as_symbols(bare)
    sequences = tuple(series for series in _converted(scenario, family) if series is not None)
    bare.check_emittable(sequences)
    if family is None:
        return replace(bare, sequences=sequences)
    return replace(bare, emission=Grid.of(_parameters(family, *_moments(scenario))), sequences=sequences)


def lost_sequences(scenario: Scenario, family: str | None) -> list[int]:
    """Those whose observations the family cannot read."""
    if family in (scenario.family, "categorical"):
        return []
    numbers = _numbers(scenario)
    return [
        index
        for index, series in enumerate(scenario.sequences)
        if len(series) and _as_observed(scenario, series, family, numbers) is None
    ]


def keeps_rivals(scenario: Scenario, family: str | None) -> bool:
    """Whether the further models can still read the observations."""
    return family in _NUMERIC if scenario.numeric else scenario.family is None and family == "categorical"


def parameters_for(family: str, others: Array) -> list[float]:
    """For one more state: beyond the others, and as wide as they are."""
    if not len(others):
        return list(_parameters(family, np.ones(1), np.ones(1))[0])
    variance = float(np.abs(others[:, -1]).max())
    mean = min(others[:, 0].max() + 2 * math.sqrt(variance), 1e300)
    return list(_parameters(family, np.array([mean]), np.array([variance]))[0])


def _parameters(family: str, means: Array, variances: Array) -> Array:
    columns = [np.where(means > 0, means, 1)] if family == "poisson" else [means, np.where(variances > 0, variances, 1)]
    return np.array([[float(f"{value:.12g}") for value in column] for column in columns]).T


def _moments(scenario: Scenario) -> tuple[Array, Array]:
    """Each state's mean and variance, where what it emits are numbers; else 1, 2, 3… with variance 1."""
    n, numbers = len(scenario.states), _numbers(scenario)
    if scenario.numeric and scenario.emission is not None:
        return scenario.emission.values[:, 0], scenario.emission.values[:, -1]
    if len(numbers) and (np.abs(numbers) < 1e100).all() and not scenario.review.problems:
        weights = np.eye(n) if scenario.emission is None else scenario.emission.values
        means = weights @ numbers
        return means, (weights * (numbers - means[:, None]) ** 2).sum(axis=1)
    return np.arange(1.0, n + 1), np.ones(n)


def _numbers(scenario: Scenario) -> Array:
    """What each name of the alphabet is as a number; NaN if none."""

    def number(name: str) -> float:
        try:
            return parse_number(name)
        except InputError:
            return math.nan

    return np.array([number(name) for name in scenario.alphabet.names])


def _converted(scenario: Scenario, family: str | None) -> list[Series | None]:
    converted: list[Series | None] = []
    numbers = _numbers(scenario)
    for series in scenario.sequences:
        observations = _as_observed(scenario, series, family, numbers)
        if observations is None and family is None:
            observations = series.states  # What was hidden is now seen.
        converted.append(None if observations is None else replace(series, observations=observations, words=None))
    return converted


def _as_observed(scenario: Scenario, series: Series, family: str | None, numbers: Array) -> NDArray[Any] | None:
    """The same observations as numbers, or as states; None if any of them is not one."""
    observations = series.observations
    if family is None and scenario.numeric:
        distinct, places = np.unique(observations, return_inverse=True)
        names = scenario.observed(Series(distinct[: len(scenario.states) + 2]))
        codes = [MISSING if name is None else scenario.state_alphabet.find(str(name)) for name in names]
        return None if None in codes or len(codes) < len(distinct) else np.array(codes, np.int32)[places]
    if family is None:
        found = [scenario.state_alphabet.find(name) for name in scenario.symbols]
        converted = np.array([*(MISSING if code is None else code for code in found), MISSING], np.int32)[observations]
        return None if ((converted == MISSING) & (observations != MISSING)).any() else converted
    values = observations if scenario.numeric else np.append(numbers, math.nan)[observations]
    known = values[~np.isnan(values)] if scenario.numeric else values[observations != MISSING]
    misfit = np.isnan(known) | ((known < 0) | (known != np.floor(known)) if family == "poisson" else False)
    return None if misfit.any() else values


def _with_states_as_symbols(bare: Scenario) -> Scenario:
    return replace(bare, symbols=bare.states, emission=Grid.of(np.eye(len(bare.states))))


def _with_symbols_for_values(scenario: Scenario, bare: Scenario) -> Scenario:
    """Each value observed becomes a symbol, as likely as a bell curve with the state's mean and variance makes it."""
    values = np.unique(np.concatenate([np.empty(0), *(series.observations for series in scenario.sequences)]))
    values = values[~np.isnan(values)]
    limits.SYMBOLS.check(len(values))
    limits.EMISSION_CELLS.check(len(values) * len(scenario.states))
    means, variances = _moments(scenario)
    with np.errstate(all="ignore"):
        squares = np.nan_to_num((values - means[:, None]) ** 2 / np.abs(variances[:, None]))
    weights = np.exp(np.maximum(squares.min(axis=1, keepdims=True, initial=np.inf) - squares, -60) / 2)
    sequences = (
        replace(s, observations=np.where(np.isnan(s), MISSING, np.searchsorted(values, s)).astype(np.int32))
        for s in scenario.sequences
    )
    return replace(
        bare,
        symbols=tuple(exact_text(value + 0.0) for value in values),
        emission=Grid(weights / weights.sum(axis=1, keepdims=True)),
        sequences=tuple(sequences),
    )
