"""The counts along a document's true states, and the model of its own shape that they give."""

import numpy as np

from hmmgui.core import MISSING, Counts, checks
from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.counts import reestimate
from hmmgui.core.inference.viterbi import connected
from hmmgui.core.topology import count_moves
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.training import locks_of, sequences_of
from hmmgui.scenario import Part, Scenario, Series

_MOST_REFITS = 50  # For a family that one refit does not maximise.


class LabelledCounts:
    """Steps whose state is unknown are left out. Locks stay, and a zero of the model gets no pseudocount."""

    def __init__(self, scenario: Scenario, pseudocount: float) -> None:
        self._scenario, self.pseudocount = scenario, checks.amount(pseudocount, "pseudocount")
        model, n, data = scenario.model, len(scenario.states), sequences_of(scenario)
        labels = [
            np.full(len(s), MISSING) if s.states is None else s.states.astype(np.intp) for s in scenario.sequences
        ]
        states = np.concatenate(labels)
        if not (states >= 0).any():
            raise InputError(
                _("No true states are known here. Name a path under Forward → Paths, and keep it as the true states.")
            )
        self.paths = [self._path(each) for each in labels]
        bounds = np.cumsum([0, *filter(None, map(len, self.paths))])
        self.start, transition, end = count_moves(np.concatenate(self.paths), bounds, n)
        self.moves = model.topology.rows(transition, end)
        self.symbols = {
            part.number: self._symbols(part) for part in scenario.parts if scenario.hidden and part.form.symbolic
        }
        self.emitted_by = [data.values[states == state] for state in range(n * scenario.numeric)]
        known, locks = (states >= 0) & scenario.form.present(data.values), locks_of(scenario).checked(model)
        for _round in range(1 if model.emitter.exact else _MOST_REFITS):
            statistics = model.emitter.empty_statistics()
            model.emitter.accumulate_known(statistics, data.values[known], states[known])
            model = reestimate(model, Counts(np.nan, self.start, transition, end, statistics), data, pseudocount, locks)
        self.model = model

    def _path(self, labels: Indices) -> Indices:
        model = self._scenario.model
        if not model.silent or (labels < 0).all():
            return labels
        if (labels < 0).any() or not model.emits[labels].all():
            raise InputError(
                _("With silent states, counting needs a true state that emits at every step of a sequence.")
            )
        return connected(model, labels)

    @staticmethod
    def codes(part: Part, series: Series) -> Indices:
        """One number for each pair of a state and a symbol, and −1 where either is unknown."""
        assert series.states is not None
        symbols, states = np.nan_to_num(part.values(series.observations), nan=MISSING).astype(np.intp), series.states
        return np.where((states < 0) | (symbols < 0), -1, states.astype(np.intp) * len(part.columns) + symbols)

    def _symbols(self, part: Part) -> Floats:
        n, labelled = len(self._scenario.states), (s for s in self._scenario.sequences if s.states is not None)
        codes = np.concatenate([self.codes(part, series) for series in labelled])
        return np.bincount(codes[codes >= 0], minlength=n * len(part.columns)).reshape(n, -1).astype(np.float64)
