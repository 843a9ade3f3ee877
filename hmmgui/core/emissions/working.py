"""How a family's density and its Baum-Welch update are written, as data for the explanations.

Templates may hold _{subscripts}, ^{superscripts} and $placeholders. $o is the observation.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.i18n import N_


class Law(NamedTuple):
    """One term of a density, written as weight × name(observation; parameters). Both are columns of the table."""

    name: str
    parameters: range
    weight: int | None = None


class Sum(NamedTuple):
    """Σ_t γ_t(i) · term, over the steps that have an observation."""

    letter: str
    title: str  # This and the sentence may hold {state}.
    sentence: str
    term: str  # Empty for 1.
    # For some observations and a state, each one's term; NaN where the step does not count.
    values: Callable[[Floats, int], Floats]
    # The term with its numbers in it: $o, and each new parameter by its key. If empty, its value is shown.
    numbers: str = ""


class Update(NamedTuple):
    """A new parameter: the quotient of two sums, by their letters; or else a formula in $letters."""

    sentence: str
    top: str = ""
    bottom: str = ""
    formula: str = ""
    numerical: bool = False  # The formula is an equation with no closed solution.


class Working(NamedTuple):
    sums: tuple[Sum, ...]
    updates: tuple[Update, ...]  # One for each column of the table.


WEIGHT = Sum(
    "C",
    N_("Expected observations from {state}"),
    N_("Add up the probability of {state} at every time that has an observation."),
    "",
    lambda values, _state: np.ones(len(values)),
)
TOTAL = Sum(
    "S",
    N_("The weighted sum of the observations from {state}"),
    N_("Each observation counts as far as {state} is likely to have given it."),
    "$o",
    lambda values, _state: values,
    "$o",
)
AVERAGE = Update(N_("The average observation, each weighed by this state’s probability."), "S", "C")
