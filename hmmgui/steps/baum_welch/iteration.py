"""The core's counts and new parameters for one EM iteration, laid out like the model's own tables."""

import numpy as np

from hmmgui import core
from hmmgui.core.arrays import Floats, Indices
from hmmgui.i18n import _
from hmmgui.learning.training import locks_of, naming_impossible, sequences_of
from hmmgui.steps.solution import Solution

WEIGHT, SUM, SQUARES = range(3)  # The emission counts of the families whose observations are numbers.
_MOST_NAMED = 3

Tally = dict[str, Floats]


class Iteration:
    """A tally has "start" (1 × N), "transition" (with a last column for the end, if any) and "emission"."""

    def __init__(self, solution: Solution) -> None:
        scenario, model = solution.scenario, solution.model
        self._solution = solution
        data = sequences_of(scenario)
        with naming_impossible(scenario):
            training = core.baum_welch(model, data, 1, 0, locks=locks_of(scenario))
        self.model, self.log_likelihoods = training.model, training.log_likelihoods
        self.after = scenario.with_model(training.model)
        self.own = self._tally([solution.index])
        rest = [index for index in range(len(scenario.sequences)) if index != solution.index]
        self.other_groups = [[index] for index in rest] if len(rest) <= _MOST_NAMED else [rest]
        self.others = [self._tally(group) for group in self.other_groups]
        self.total = {key: sum((other[key] for other in self.others), own) for key, own in self.own.items()}
        observations = solution.observations
        keys = np.where(np.isnan(observations), core.MISSING, 0) if scenario.numeric else observations
        self._order = np.argsort(keys, kind="stable")
        self._bounds = keys[self._order].searchsorted(np.arange(max(1, len(scenario.symbols)) + 1))

    def times_of(self, symbol: int) -> Indices:
        """When a symbol is seen in the sequence on show; for numbers, 0 gives every time that has one."""
        return self._order[self._bounds[symbol] : self._bounds[symbol + 1]]

    def other_name(self, number: int) -> str:
        group = self.other_groups[number]
        if len(group) == 1:
            return self._solution.scenario.sequence_name(group[0])
        return _("{count:,} other sequences").format(count=len(group))

    def _tally(self, indices: list[int]) -> Tally:
        scenario, model = self._solution.scenario, self._solution.model
        counts = core.expected_counts(model, [scenario.sequences[index].observations for index in indices])
        emission = counts.emission
        if isinstance(self.model.emission, core.Gaussian):
            weight, centre, squares = emission.T
            # A state with no weight keeps its mean, which may be too far away to square.
            about_new_mean = squares + weight * np.where(weight > 0, centre - self.model.emission.means, 0) ** 2
            emission = np.column_stack([weight, weight * centre, about_new_mean])
        moves = counts.transition if model.end is None else np.column_stack([counts.transition, counts.end])
        return {"start": counts.start[None], "transition": moves, "emission": emission}
