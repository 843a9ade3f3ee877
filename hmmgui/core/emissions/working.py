"""How a family's density and its Baum-Welch update are written, as data for the explanations.

Templates may hold _{subscripts}, ^{superscripts} and $placeholders. $o is the observation.
"""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from hmmgui.core.arrays import Floats
from hmmgui.i18n import N_

T = TypeVar("T")

_LETTER = re.compile(r"\$([A-Z][A-Za-z]*)")


class Law(NamedTuple):
    """One factor of a density, written as name(observation; parameters), or with no name as its one parameter."""

    name: str
    parameters: range  # Columns of the table.
    observed: range = range(0)  # Columns of the observation.

    def shifted(self, columns: int, variables: int) -> "Law":
        return Law(
            self.name,
            range(self.parameters.start + columns, self.parameters.stop + columns),
            range(self.observed.start + variables, self.observed.stop + variables),
        )


class Sum(NamedTuple):
    """Σ_t γ_t(i) · term, over the steps that have an observation."""

    letter: str  # Its key among the family's sums. Only the first character is shown.
    title: str  # This and the sentence may hold {state}.
    sentence: str
    term: str  # Empty for 1.
    # For some observations and a state, each one's term; NaN where the step does not count.
    values: Callable[[Floats, int], Floats]
    # The term with its numbers in it: $o, and each new parameter by its key. If empty, its value is shown.
    numbers: str = ""
    given: Callable[[Floats, int], dict[str, float]] | None = None  # Further numbers, for one observation and a state.
    variables: tuple[int, ...] = ()  # Of an emission that has several, those that $o and $p stand for.
    component: int | None = None  # In a mixture.


class Update(NamedTuple):
    """A new parameter: the quotient of two sums, by their letters; or else a formula in $letters."""

    sentence: str
    top: str = ""
    bottom: str = ""
    formula: str = ""
    numerical: bool = False  # The formula is an equation with no closed solution. It may hold $t, $o and $gamma.
    power: float = 1  # To which the quotient is raised, as the formula then shows.
    variables: tuple[int, ...] = ()  # As for a sum.

    @property
    def template(self) -> str:
        return self.formula or f"${self.top} / ${self.bottom}"

    @property
    def letters(self) -> list[str]:
        """Those of the sums that it uses."""
        return _LETTER.findall(self.template)

    def numbered(self, number: int) -> "Update":
        """For sums whose keys have been `numbered`."""
        top, bottom = (letter and numbered(letter, number) for letter in (self.top, self.bottom))
        formula = _LETTER.sub(lambda found: numbered(found[0], number), self.formula)
        return self._replace(top=top, bottom=bottom, formula=formula)


class Working(NamedTuple):
    sums: tuple[Sum, ...]
    updates: tuple[Update, ...]  # One for each column of the table.


def numbered(letter: str, *numbers: int) -> str:
    """A sum's key among others of its kind. A placeholder can hold only letters."""
    return letter + "".join(f"x{number}" for number in numbers).translate(str.maketrans("0123456789", "abcdefghij"))


def remembering(function: Callable[[Floats], T]) -> Callable[[Floats], T]:
    """Keeps its result for the last observations, which every sum asks about in turn."""
    kept: list[tuple[Floats, T]] = []

    def remembered(values: Floats) -> T:
        found = next((each for each in kept[:] if each[0] is values), None) or (values, function(values))
        kept[:] = [found]
        return found[1]

    return remembered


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
