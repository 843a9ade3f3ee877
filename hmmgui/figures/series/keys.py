"""Which states, or groups of states, a figure draws, and in which colours."""

from collections.abc import Sequence

import numpy as np

from hmmgui.core.arrays import Array, Floats
from hmmgui.core.emissions.support import Support
from hmmgui.data.segments import Decoded
from hmmgui.data.transforms import quantity_name
from hmmgui.figures.palette import LIGHT, Palette
from hmmgui.figures.plot import Line
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

MOST_DRAWN = 20  # Of more than these, the commonest are drawn.
MOST_NAMED = 8  # As many as a legend has room for.
_STATE_COLOURS = len(LIGHT.states)
_TRACE = 0.02  # Expected steps in a state, below which it cannot be seen.


class Keys:
    def __init__(self, scenario: Scenario, state_weights: Floats) -> None:
        """The weights are each state's expected number of steps."""
        self.grouping, self.state_weights = scenario.grouping, state_weights
        self.weights = self.grouping.summed(state_weights)
        self._emitting = np.unique(self.grouping.of_state[list(scenario.emitting_states)])
        self.drawn = self._commonest(MOST_DRAWN)
        self._colours = self._distinct_colours()

    @classmethod
    def of(cls, decoded: Sequence[Decoded]) -> "Keys":
        return cls(decoded[0].scenario, np.sum([np.einsum("tn->n", each.state_posterior) for each in decoded], axis=0))

    def _commonest(self, count: int) -> list[int]:
        return sorted(self._emitting[np.argsort(-self.weights[self._emitting], kind="stable")[:count]].tolist())

    def _distinct_colours(self) -> list[int]:
        """A palette repeats. Where two drawn groups would look alike, the rarer takes a colour that none has."""
        colours = [colour % _STATE_COLOURS for colour in self.grouping.colours]
        spare, taken = sorted(set(range(_STATE_COLOURS)) - {colours[group] for group in self.drawn}), set()
        for group in sorted(self.drawn, key=lambda group: -self.weights[group]):
            if colours[group] in taken:
                colours[group] = spare.pop(0)
            taken.add(colours[group])
        return colours

    @property
    def seen(self) -> list[int]:
        groups = self._emitting.tolist()
        return [group for group in groups if self.weights[group] > _TRACE or len(groups) <= MOST_NAMED]

    @property
    def named(self) -> list[int]:
        return sorted(set(self._commonest(MOST_NAMED)).intersection(self.seen))

    def places(self, path: Array) -> Array:
        """Each step's group by its place in `drawn`; those that are not drawn come one after the last."""
        places = np.full(len(self.weights), len(self.drawn), np.uint8)
        places[self.drawn] = range(len(self.drawn))
        return places.take(path)

    def colour(self, group: int, palette: Palette) -> str:
        return palette.state(self._colours[group])

    def colours(self, palette: Palette) -> list[str]:
        """By place."""
        return [*(self.colour(group, palette) for group in self.drawn), palette.line]

    def label(self, group: int) -> str:
        return self.grouping.names[group] if len(self.drawn) <= MOST_NAMED else ""

    def legend(self, palette: Palette) -> list[Line]:
        return [Line([], [], self.colour(g, palette), self.label(g), weight=6) for g in self.drawn if self.label(g)]


def distributed(scenario: Scenario) -> dict[int, Support]:
    """The variables of which the model has a distribution. Given likelihoods have none."""
    parts = (part for part in scenario.parts if not part.form.family.by_state)
    return {index: support for part in parts for index, support in enumerate(part.form.supports, part.observed.start)}


def axis_name(scenario: Scenario, variable: int, longest: int = 40) -> str:
    return quantity_name(scenario, variable, longest)


def data_title(scenario: Scenario, indices: Sequence[int]) -> str:
    """Which sequences a figure is of."""
    count, total = len(indices), len(scenario.sequences)
    if total == 1 and scenario.title and not scenario.sequences[0].name:
        return scenario.title
    if count == 1:
        return scenario.sequence_name(indices[0])
    text = _("All {total:,} sequences") if count == total else _("{count:,} of {total:,} sequences")
    return text.format(count=count, total=total)


def value_range(values: Array) -> tuple[float, float]:
    """Never of no length."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return (0, 1) if np.isnan(low) else (low, high) if low < high else (low - 1, high + 1)
