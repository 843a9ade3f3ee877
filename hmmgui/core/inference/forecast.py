"""Predicting the states and observations that follow a sequence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Values, quiet, shares
from hmmgui.core.emissions import Emission, Form
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.forward import log_filtered
from hmmgui.core.inference.predictive import mixture_means, mixture_quantiles
from hmmgui.core.model import HMM
from hmmgui.core.sequences import single
from hmmgui.errors import InputError
from hmmgui.i18n import _

LEVELS = (0.05, 0.5, 0.95)


def emits_numbers(form: Form) -> bool:
    return not form.family.by_state and not all(support.symbolic for support in form.supports)


@dataclass(frozen=True, eq=False)
class Forecast:
    """One row for each step after the last observation. With several variables, a row has an entry for each."""

    states: Floats
    emission: Emission | None = field(repr=False)

    @cached_property
    def symbols(self) -> Floats | None:
        """None unless an observation is one symbol."""
        return self.states @ self.emission.table if self.emission and self.emission.form.symbolic else None

    @cached_property
    def means(self) -> Floats | None:
        """None unless numbers are observed."""
        return self._by_variable(mixture_means)

    @cached_property
    def quantiles(self) -> Floats | None:
        """The same at 5, 50 and 95%."""
        return self.at_levels(LEVELS)

    def at_levels(self, levels: Sequence[float]) -> Floats | None:
        return self._by_variable(partial(mixture_quantiles, levels=levels))

    def _by_variable(self, summary: Callable[[Emission, Floats], Floats]) -> Floats | None:
        if self.emission is None or not emits_numbers(self.emission.form):
            return None
        found = summary(self.emission, self.states)
        return found if self.emission.form.width > 1 else found[:, 0]


def summarise_together(forecasts: Sequence[Forecast]) -> None:
    """Find the means and quantiles of equally long forecasts by one model at once, which is far quicker."""
    joined = Forecast(np.vstack([each.states for each in forecasts]), forecasts[0].emission)
    for name in ("means", "quantiles"):
        if (values := getattr(joined, name)) is not None:
            for each, own in zip(forecasts, np.split(values, len(forecasts)), strict=True):
                vars(each)[name] = own


@quiet
def forecast(model: HMM, observations: Values, steps: int) -> Forecast:
    """P(state at T + k | observations) for k = 1 … steps: filtering, with the later observations missing.

    Where the model can stop, or is partial, each row is conditional on the sequence going on that far.
    """
    steps = checks.whole_number(steps, "steps", 1)
    values = single(model, observations).values
    limits.OBSERVATIONS.check((len(values) + steps) * model.emitter.form.width)
    symbols = model.emission.table if model.emission is not None and model.emission.form.symbolic else None
    limits.TRELLIS_CELLS.check(steps * (model.n_states if symbols is None else max(symbols.shape)))
    try:
        logs = log_filtered(model, np.concatenate([values, np.full((steps, *values.shape[1:]), np.nan)]))
    except ImpossibleSequence as error:
        if error.time < len(values):
            raise
        message = _("There is nothing to forecast for step {time}: the model has always stopped by then.")
        raise InputError(message.format(time=error.time + 1)) from None
    return Forecast(shares(logs[len(values) :]), model.emission)
