"""One sequence of a scenario, with the core's tables for it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from hmmgui import core
from hmmgui.caching import cached_property
from hmmgui.core.arrays import Floats
from hmmgui.core.inference.factors import Path
from hmmgui.core.inference.tables import SequenceTables
from hmmgui.core.inference.viterbi import connected
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.path_text import PathText
from hmmgui.text.numerals import typed_or_rounded

T = TypeVar("T")
_MOST_VARIABLES = 40  # In the text of one observation.


class Impossible(InputError):
    """The sequence on show has probability 0, so there is nothing to condition on."""


class Solution(SequenceTables):
    """Independent of the notation, so that a change of notation computes nothing anew.

    `series` replaces the scenario's sequence; only its first `known` columns are data. An `open_ended` sequence may
    go on, so the model's end probabilities play no part.
    """

    def __init__(
        self,
        scenario: Scenario,
        index: int,
        series: Series | None = None,
        *,
        known: int | None = None,
        open_ended: bool = False,
    ) -> None:
        self.scenario, self.index = scenario, index
        self.series = scenario.sequences[index] if series is None else series
        model = scenario.model
        if open_ended and model.end is not None:
            model = core.HMM(model.start, model.transition, model.emission, partial=True, silent=model.silent)
        super().__init__(model, self.series.observations)
        self.known = self.length if known is None else known
        self._cache: dict[object, Any] = {}

    @classmethod
    def extended(cls, scenario: Scenario, index: int, more: Series) -> "Solution":
        """A sequence with further observations after its own."""
        series = scenario.sequences[index]
        words = None
        if series.words is not None:
            words = np.concatenate([series.words, np.full(len(more), None) if more.words is None else more.words])
        whole = Series(np.concatenate([series.observations, more.observations]), words=words)
        return cls(scenario, index, whole, known=len(series), open_ended=True)

    def precompute(self, *tables: str) -> None:
        """Compute these now, so that no step has to wait for them."""
        for table in tables:
            getattr(self, table)

    def cached(self, make: Callable[["Solution"], T]) -> T:
        """`make(self)`, computed on the first call only."""
        if make not in self._cache:
            self._cache[make] = make(self)
        result: T = self._cache[make]
        return result

    @cached_property
    def best_text(self) -> PathText:
        return PathText(self.best.path)

    @cached_property
    def posterior_text(self) -> PathText:
        """The likeliest state for each observation, and the likeliest silent states between those."""
        return PathText(connected(self.model, core.likeliest_states(self.posterior)))

    @cached_property
    def best_path(self) -> Path:
        return Path(self.model, self.best.path)

    def states_at(self, time: int, direction: int = 1) -> Sequence[int]:
        """A column's cells, in the order in which they can be worked out going forwards (+1) or backwards (−1)."""
        silent = self.model.dynamics.silent_order
        emitting = self.scenario.emitting_states if time >= 0 else ()
        if not silent or not self.has_cell(time, silent[0]):
            return emitting
        return (*emitting, *silent) if direction > 0 else (*silent[::-1], *emitting)

    def source_time(self, time: int, state: int) -> int:
        """The column from which the arrows into a cell come."""
        return time - int(self.model.emits[state])

    def target_time(self, time: int, state: int) -> int:
        """The column in which an arrow from this time reaches a state."""
        return time + int(self.model.emits[state])

    def move_times(self, origin: int, target: int) -> range:
        """The columns from which this move can be made."""
        return range(-self.has_cell(-1, origin), self.length - bool(self.model.emits[target] or self.model.end is None))

    def only_emitting(self, logs: Floats, blank: float = -np.inf) -> Floats:
        return np.where(self.model.emits, logs, blank)

    def require_possible(self, first_time: int, before: int | None = None) -> None:
        if self.impossible_at is not None and (before is None or self.impossible_at < before):
            raise Impossible(self.scenario.why_impossible(self.index, self.impossible_at, first_time))

    def titled(self, title: str) -> str:
        """A table's title, with the sequence's name if there are several."""
        return f"{title} ({self.scenario.sequence_name(self.index)})" if len(self.scenario.sequences) > 1 else title

    def missing(self, time: int) -> bool:
        return not self.scenario.form.present(self.observations[time : time + 1])[0]

    def observation(self, time: int) -> str:
        return self.scenario.observation_text(self.series, time, typed_or_rounded, _MOST_VARIABLES)
