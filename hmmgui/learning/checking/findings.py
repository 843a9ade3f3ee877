"""What a check can find, and the evidence that it asks for."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hmmgui.core.arrays import Array, Floats
from hmmgui.data.transforms import quantity_name
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

# How often each kind of test may complain of a true model, over all variables.
LEVEL = 0.01
MOST_OF_A_KIND = 2

Kind = Literal["trend", "unfitted", "spike", "wrong-family", "shape", "dependence", "stays", "start"]


@dataclass(frozen=True)
class Remedy:
    """A change to the data or to the kind of model, after which the model is fitted again."""

    label: str
    options: str = ""  # Those of `hmmgui fit` that do the same.
    transform: str = ""
    families: tuple[str, ...] = ()  # One for each column of the observations.
    missing: tuple[tuple[int, int], ...] = ()  # Steps, counted through all the sequences, and their variables.
    stationary: bool = False


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str
    remedies: tuple[Remedy, ...] = ()
    variable: int | None = None

    @property
    def warning(self) -> bool:
        """A certain start is no fault on the data that it was learned from."""
        return self.kind != "start"

    @property
    def advice(self) -> str:
        """With the remedies, as a terminal shows them."""
        remedies = [f"{each.label} (fit {each.options})" if each.options else each.label for each in self.remedies]
        return " ".join([self.text, *(f"→ {remedy}" for remedy in remedies)])


def about(scenario: Scenario, variable: int, text: str) -> str:
    """Names the variable, where there are several."""
    name = quantity_name(scenario, variable, 40)
    return text if scenario.form.width == 1 else _("{name}: {value}").format(name=name, value=text)


def normal_p(score: float) -> float:
    """Two-sided."""
    return math.erfc(abs(score) / math.sqrt(2))


def binomial_p(seen: Array, expected: Array, trials: Array) -> Floats:
    """Two-sided. Trials of unequal chances vary less, so for them it errs on the safe side (Hoeffding, 1956)."""
    from scipy.special import bdtr, bdtrc

    seen, trials = np.rint(seen), np.rint(trials).astype(np.int64)
    chance = (expected / np.maximum(trials, 1)).clip(0, 1)
    found: Floats = np.minimum(2 * np.minimum(bdtr(seen, trials, chance), bdtrc(seen - 1, trials, chance)), 1)
    return found
