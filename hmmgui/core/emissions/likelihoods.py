"""Likelihoods that come with the observations, as an acoustic model supplies them."""

from typing import Any, NoReturn, Self

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Array, Floats, Indices, Mask, log
from hmmgui.core.emissions.base import Emission, Form
from hmmgui.core.emissions.support import Support
from hmmgui.core.emissions.working import Law, Working
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _


class Likelihoods(Emission):
    """Each observation is a row of P(observation | state), which may exceed 1. There are no parameters."""

    family = "likelihoods"
    title = N_("Given likelihoods")
    suits = N_("scores from another model")
    support = Support(0, 1e300, N_("Step {time} is {value}, but a likelihood is a number from 0 to {most}."))
    by_state = True
    form: Form

    def __init__(self, n_states: int) -> None:
        limits.STATES.check(count := checks.whole_number(n_states, "n_states", 1))
        vars(self)["form"] = Form(Likelihoods, count)

    def _arguments(self) -> dict[str, Any]:
        return {"n_states": self.n_states}

    @property
    def n_states(self) -> int:
        return self.form.width

    @classmethod
    def form_for(cls, values: Array, n_symbols: int = 0) -> NoReturn:
        raise InputError(
            _("Given likelihoods have no parameters, so no model can be fitted to them. Train the transitions instead.")
        )

    @classmethod
    def check_steps(cls, values: Array) -> None:
        missing = np.isnan(values)
        if (partly := missing.any(axis=1) & ~missing.all(axis=1)).any():
            text = _("Step {time} has a likelihood for only some states. Give one for every state, or for none.")
            raise InputError(text.format(time=partly.argmax() + 1))

    def log_density(self, values: Floats) -> Floats:
        return log(values.reshape(len(values), self.n_states))

    def draw(self, states: Indices, random: np.random.Generator) -> NoReturn:
        raise InputError(_("Given likelihoods do not say what a state emits, so this model cannot be sampled."))

    def moments(self) -> tuple[Floats, Floats]:
        none = np.broadcast_to(np.nan, (self.n_states, self.n_states))
        return none, none

    def placed(self, locations: Floats, scales: Floats) -> Self:
        return self

    def empty_statistics(self) -> Floats:
        return np.zeros((self.n_states, 0))

    def accumulate(self, statistics: Floats, values: Array, weights: Floats) -> None:
        pass

    def refit(self, statistics: Floats, floors: Floats, pseudocount: float, locked: Mask | None) -> Self:
        return self

    def fitted(self, values: Array, states: Indices, floors: Floats, pseudocount: float = 0.0) -> NoReturn:
        self.form_for(values)

    def laws(self) -> tuple[tuple[Law, ...], ...]:
        return ()

    def working(self, new: Self) -> Working:
        return Working((), ())
