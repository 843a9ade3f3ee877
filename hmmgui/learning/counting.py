"""Documents made from a data set: counted where its states are known, else a first guess."""

from dataclasses import replace

import numpy as np

from hmmgui.core import HMM, MISSING, Counts, Form, ImpossibleSequence, Sequences, expected_counts, prepare
from hmmgui.core.arrays import Floats, Indices, normalised
from hmmgui.core.emissions import of_symbols
from hmmgui.core.topology import count_moves
from hmmgui.data import Dataset, attach
from hmmgui.data.families import Families
from hmmgui.data.readers.segmented import is_segmented
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.family_choice import with_families
from hmmgui.learning.search.guesses import Guesser, blank_model
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.segmenter import counted_segmenter
from hmmgui.learning.tagger import tagger_emissions
from hmmgui.scenario import Scenario

# A tagger must find some path through any sentence.
_TAGGER_PSEUDOCOUNT = 0.1
_UNKNOWN_PSEUDOCOUNT = 1e-3  # Steps of unknown state are not counted, and must stay possible.
_M_STEPS = 50  # For what one M-step does not maximise, such as a stationary start.


def starting_scenario(dataset: Dataset, family: Families = None, n_states: int = 2) -> Scenario:
    """A quick, valid model that holds the data: counted if the data has its states, else a guess with `n_states`."""
    dataset, form, reasons = with_families(dataset, family)
    if has_states(dataset):
        scenario = counted_scenario(dataset, form)
    else:
        blank, data = blank_and_data(dataset, form, n_states)
        scenario = scenario_for(Guesser(Structure(blank), data).first(), dataset).as_first_guess()
    variables = (replace(each, reason=reason) for each, reason in zip(scenario.variables, reasons, strict=True))
    return replace(scenario, variables=tuple(variables))


def has_states(dataset: Dataset) -> bool:
    return any(series.states is not None and (series.states >= 0).any() for series in dataset.sequences)


def pooled_states(dataset: Dataset) -> Indices:
    """All true states, end to end."""
    paths = [np.full(len(series), MISSING) if series.states is None else series.states for series in dataset.sequences]
    return np.concatenate(paths).astype(np.intp)


def blank_and_data(dataset: Dataset, form: Form, n_states: int) -> tuple[HMM, Sequences]:
    blank = blank_model(form, n_states)
    return blank, prepare(blank, [series.observations for series in dataset.sequences if len(series)])


def scenario_for(model: HMM, dataset: Dataset) -> Scenario:
    """A model that was found without the data's states, which are therefore not its own."""
    sequences = tuple(s if s.states is None else replace(s, states=None) for s in dataset.sequences)
    return named_scenario(model, replace(dataset, sequences=sequences, states=()))


def named_scenario(model: HMM, dataset: Dataset) -> Scenario:
    """A model of the data set's own states and symbols."""
    symbols = (symbol for variable in dataset.variables for symbol in variable.symbols or ())
    scenario = Scenario.of(model, dataset.states, symbols).with_variable_names(each.name for each in dataset.variables)
    scenario = replace(scenario, sequences=dataset.sequences, title=dataset.title, transform=dataset.transform)
    return scenario.as_estimated()


def counted_scenario(dataset: Dataset, form: Form, pseudocount: float = 0.0) -> Scenario:
    """Steps whose state is unknown are left out of the counts. Tagged text gives a tagger or a segmenter."""
    if is_segmented(dataset):
        return counted_segmenter(dataset, pseudocount)
    blank, data = blank_and_data(dataset, form, len(dataset.states))
    states, guess = pooled_states(dataset), Guesser(Structure(blank), data).pooled()
    known = (states >= 0) & form.present(data.values)
    if dataset.words:
        counts = guess.empty_statistics()
        guess.accumulate_known(counts, data.values[known], states[known])
        symbols, table = tagger_emissions(dataset.symbols or (), counts.T)
        start, transition = _moves(states, data, blank.n_states, pseudocount or _TAGGER_PSEUDOCOUNT)
        scenario = Scenario.of(HMM(start, transition, of_symbols(table)), dataset.states, symbols)
        variables = (replace(scenario.variables[0], open_vocabulary=True),)
        return attach(replace(scenario, variables=variables, title=dataset.title), dataset).as_estimated()
    if not pseudocount and (states < 0).any():
        pseudocount = _UNKNOWN_PSEUDOCOUNT
    emission = guess.likeliest(data.values[known], states[known], data.floors, pseudocount)
    return named_scenario(HMM(*_moves(states, data, blank.n_states, pseudocount), emission), dataset)


def counted_within(structure: Structure, data: Sequences, states: Indices, pseudocount: float) -> HMM:
    """The likeliest model of a structure, given the true states. A move that it forbids is left out of the counts."""
    known, like = (states >= 0) & structure.form.present(data.values), structure.like
    starts, transitions, ends = count_moves(states, data.bounds, structure.n_states)
    moves = starts * (like.start > 0), transitions * (like.transition > 0), ends * (like.topology.moves[:, -1] > 0)
    model = Guesser(structure, data).first()
    for _iteration in range(_M_STEPS):
        statistics = model.emitter.empty_statistics()
        model.emitter.accumulate_known(statistics, data.values[known], states[known])
        moves = _expected_moves(model, data.split(states)) if like.silent else moves
        before, counts = model, Counts(np.nan, *moves, statistics)
        model = structure.reestimate(model, counts, data, pseudocount or _UNKNOWN_PSEUDOCOUNT * (states < 0).any())
        if (model := structure.imposed(model.topology, model.emitter)) == before:
            break
    return model


def _expected_moves(model: HMM, emitting: list[Indices]) -> tuple[Floats, Floats, Floats]:
    """True states name only those that emit, so the ways between them are still hidden."""
    try:
        counts = expected_counts(HMM.on(model.topology, of_symbols(np.eye(model.n_states)), model.partial), emitting)
    except ImpossibleSequence as error:
        text = _("No path of this model has the true states of sequence {number}, up to step {time}.")
        time = min(error.time + 1, len(emitting[error.sequence]))
        raise InputError(text.format(number=error.sequence + 1, time=time)) from None
    return counts.start, counts.transition, counts.end


def _moves(states: Indices, data: Sequences, n: int, pseudocount: float) -> tuple[Floats, Floats]:
    starts, transitions, _ends = count_moves(states, data.bounds, n)
    counts = np.vstack([starts, transitions]) + pseudocount
    rows = np.where(counts.any(axis=1, keepdims=True) & (counts == 0), 0, normalised(counts))
    return rows[0], rows[1:]
