"""Plain Baum-Welch from a document's own model."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from hmmgui.core import HMM, Locks, Sequences, Training, baum_welch, prepare
from hmmgui.core.arrays import Values
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.diagnosis import Diagnosis, diagnose
from hmmgui.learning.search.structure import Structure
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.text.numerals import shorten

_KEPT_BYTES = 50_000_000


@dataclass(frozen=True)
class TrainSettings:
    iterations: int = 100
    tolerance: float = 1e-6  # 0 runs every iteration.
    pseudocount: float = 0.0
    viterbi: bool = False  # Count along the best path only.


def locks_of(scenario: Scenario, sequences: Iterable[Values] | None = None) -> Locks:
    """For training on these sequences, or on its own.

    An open vocabulary also keeps what they do not show, which would go to 0 and leave new text with no path.
    """
    masks = {}
    for table, grid in scenario.grids.items():
        if grid.locked:
            mask = np.zeros(grid.values.shape, np.bool_)
            mask[tuple(np.array(list(grid.locked)).T)] = True
            masks[str(table)] = mask[:, 0] if table in ("start", "end") else mask
    if scenario.open_vocabulary:
        given = (np.asarray(each, np.float64) for each in (scenario.sequences if sequences is None else sequences))
        unseen = ~np.isin(np.arange(len(scenario.symbols)), np.concatenate([np.empty(0), *given]))
        masks["emission"] = masks.get("emission", np.zeros((len(scenario.states), 1), np.bool_)) | unseen
    return Locks(**masks)


def only_sequence(scenario: Scenario, index: int) -> Scenario:
    """For training on one sequence alone. It keeps its name, even if that is only its number."""
    return replace(scenario, sequences=(replace(scenario.sequences[index], name=scenario.sequence_name(index)),))


def own_class(scenario: Scenario) -> Scenario:
    """The model of a class learns from that class's sequences alone, and is judged by them. Any other has all."""
    if not scenario.is_class:
        return scenario
    own = ((index, series) for index, series in enumerate(scenario.sequences) if series.label == scenario.title)
    return replace(scenario, sequences=tuple(replace(s, name=scenario.sequence_name(index)) for index, s in own))


def learned_from(scenario: Scenario, index: int, *, alone: bool) -> tuple[Scenario, int]:
    """With only the sequences that are learned from, and the place of this one among them."""
    if alone:
        return only_sequence(scenario, index), 0
    if not scenario.is_class:
        return scenario, index
    if scenario.sequences[index].label != scenario.title:
        text = _("This model learns from class “{name}”. Choose a sequence of that class, or swap models in Compare.")
        raise InputError(text.format(name=shorten(scenario.title)))
    return own_class(scenario), sum(series.label == scenario.title for series in scenario.sequences[:index])


def sequences_of(scenario: Scenario) -> Sequences:
    return prepare(scenario.model, [series.observations for series in scenario.sequences if len(series)])


def naming_impossible(scenario: Scenario) -> AbstractContextManager[None]:
    """For work on `sequences_of`, which leaves out the empty ones."""
    return scenario.naming_impossible([index for index, series in enumerate(scenario.sequences) if len(series)])


class History:
    """A run of training, with the model after any iteration. Large models are kept at intervals, and trained again."""

    def __init__(self, scenario: Scenario, settings: TrainSettings, progress: Progress | None = None) -> None:
        scenario = own_class(scenario)
        self.scenario, self.settings = scenario, settings
        self._data, self._locks = sequences_of(scenario), locks_of(scenario)
        self._kept: dict[int, HMM] = {}
        self._interval = 1
        # A model's cached tables take a few times the room of its parameters.
        size = 4 * sum(grid.values.nbytes for grid in scenario.grids.values()) + 2000
        self._most_kept = max(_KEPT_BYTES // size, 2)
        with naming_impossible(scenario):
            training = self._train(scenario.model, settings.iterations, settings.tolerance, progress, self._keep)
            free = Structure(scenario.model, self._locks, drawn=True).free_parameters
            self.diagnoses: list[Diagnosis] = diagnose(training, self._data, scenario.states, scenario.model, free)
        self.log_likelihoods, self.stop_reason = training.log_likelihoods, training.stop_reason
        self.last = len(self.log_likelihoods) - 1
        self._kept[self.last] = training.model

    def at_hand(self, iteration: int) -> bool:
        return iteration in self._kept and max(iteration - 1, 0) in self._kept

    def around(self, iteration: int) -> tuple[Scenario, Scenario]:
        """The document before an iteration and after it. Iteration 0 is the document itself."""
        before = self._model(max(iteration - 1, 0))
        after = self._kept.get(iteration) or self._train(before, 1).model
        return self._document(before), self._document(after)

    @property
    def trained(self) -> Scenario:
        return self._document(self._kept[self.last])

    def _document(self, model: HMM) -> Scenario:
        return self.scenario if model is self.scenario.model else self.scenario.with_model(model)

    def _model(self, iteration: int) -> HMM:
        base = iteration - iteration % self._interval
        return self._kept.get(iteration) or self._train(self._kept[base], iteration - base).model

    def _keep(self, iteration: int, model: HMM, log_likelihood: float) -> None:
        if iteration % self._interval == 0:
            self._kept[iteration] = model
        if len(self._kept) > self._most_kept:
            self._interval *= 2
            self._kept = {index: kept for index, kept in self._kept.items() if index % self._interval == 0}

    def _train(
        self,
        model: HMM,
        iterations: int,
        tolerance: float = 0.0,
        progress: Progress | None = None,
        on_iteration: Callable[[int, HMM, float], object] | None = None,
    ) -> Training:
        return baum_welch(
            model,
            self._data,
            iterations,
            tolerance,
            pseudocount=self.settings.pseudocount,
            locks=self._locks,
            hard=self.settings.viterbi,
            progress=progress,
            on_iteration=on_iteration,
        )
