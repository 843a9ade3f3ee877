"""Documents made from a data set: counted where its states are known, else a first guess."""

from dataclasses import replace

import numpy as np

from hmmgui.core import HMM, MISSING, Categorical, Sequences, prepare
from hmmgui.core.arrays import Floats, Indices
from hmmgui.data import Dataset, as_family, attach, suggest_family
from hmmgui.learning.search.coordinates import normalised, observed
from hmmgui.learning.search.guesses import Guesser, blank_model
from hmmgui.learning.tagger import tagger_emissions
from hmmgui.scenario import Scenario

# A tagger must find some path through any sentence.
_TAGGER_PSEUDOCOUNT = 0.1


def starting_scenario(dataset: Dataset, family: str | None = None, n_states: int = 2) -> Scenario:
    """A quick, valid model that holds the data: counted if the data has its states, else a guess with `n_states`."""
    family = family or suggest_family(dataset)
    dataset = as_family(dataset, family)
    if has_states(dataset):
        return counted_scenario(dataset, family)
    blank, data = blank_and_data(dataset, family, n_states)
    return scenario_for(Guesser(blank, data).first(), dataset).as_first_guess()


def has_states(dataset: Dataset) -> bool:
    return any(series.states is not None and (series.states >= 0).any() for series in dataset.sequences)


def pooled_states(dataset: Dataset) -> Indices:
    """All true states, end to end."""
    paths = [np.full(len(series), MISSING) if series.states is None else series.states for series in dataset.sequences]
    return np.concatenate(paths).astype(np.intp)


def blank_and_data(dataset: Dataset, family: str, n_states: int) -> tuple[HMM, Sequences]:
    blank = blank_model(family, n_states, len(dataset.symbols or ()))
    return blank, prepare(blank, [series.observations for series in dataset.sequences if len(series)])


def scenario_for(model: HMM, dataset: Dataset) -> Scenario:
    """A model that was found without the data's states, which are therefore not its own."""
    sequences = tuple(s if s.states is None else replace(s, states=None) for s in dataset.sequences)
    return named_scenario(model, replace(dataset, sequences=sequences, states=()))


def named_scenario(model: HMM, dataset: Dataset) -> Scenario:
    """A model of the data set's own states and symbols."""
    scenario = Scenario.of(model, dataset.states, dataset.symbols or ())
    return replace(scenario, sequences=dataset.sequences, title=dataset.title, quantity=dataset.quantity)


def counted_scenario(dataset: Dataset, family: str, pseudocount: float = 0.0) -> Scenario:
    """Steps whose state is unknown are left out of the counts. Tagged words give a tagger."""
    blank, data = blank_and_data(dataset, family, len(dataset.states))
    states, guess = pooled_states(dataset), Guesser(blank, data).pooled()
    known = (states >= 0) & observed(blank, data)
    statistics = guess.empty_statistics()
    guess.accumulate_known(statistics, data.values[known], states[known])
    if dataset.words:
        symbols, table = tagger_emissions(dataset.symbols or (), statistics.T)
        start, transition = _moves(states, data, blank.n_states, pseudocount or _TAGGER_PSEUDOCOUNT)
        scenario = Scenario.of(HMM(start, transition, Categorical(table)), dataset.states, symbols)
        return attach(replace(scenario, open_vocabulary=True, title=dataset.title), dataset)
    if not pseudocount and (states < 0).any():  # The steps that were left out must stay possible.
        pseudocount = 1e-3
    emission = guess.refit(statistics, data.fit_floor(guess), pseudocount, None)
    return named_scenario(HMM(*_moves(states, data, blank.n_states, pseudocount), emission), dataset)


def _moves(states: Indices, data: Sequences, n: int, pseudocount: float) -> tuple[Floats, Floats]:
    follows = (states[:-1] >= 0) & (states[1:] >= 0)
    follows[data.bounds[1:-1] - 1] = False
    moves = np.bincount(states[:-1][follows] * n + states[1:][follows], minlength=n * n).reshape(n, n)
    firsts = states[data.bounds[:-1]]
    counts = np.vstack([np.bincount(firsts[firsts >= 0], minlength=n), moves]) + float(pseudocount)
    rows = np.where(counts.any(axis=1, keepdims=True) & (counts == 0), 0, normalised(counts))
    return rows[0], rows[1:]
