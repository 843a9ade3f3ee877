"""Predicting the states and symbols that follow a sequence."""

from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Values, quiet, shares
from hmmgui.core.errors import ImpossibleSequence
from hmmgui.core.inference.forward import log_filtered
from hmmgui.core.model import HMM
from hmmgui.core.sequences import single
from hmmgui.errors import InputError
from hmmgui.i18n import _


class Forecast(NamedTuple):
    """One row for each step after the last observation. `symbols` is None unless an observation is one symbol."""

    states: Floats
    symbols: Floats | None


@quiet
def forecast(model: HMM, observations: Values, steps: int) -> Forecast:
    """P(state at T + k | observations) for k = 1 … steps: filtering, with the later observations missing.

    Where the model can stop, or is partial, each row is conditional on the sequence going on that far.
    """
    steps = checks.whole_number(steps, "steps", 1)
    values = single(model, observations).values
    limits.OBSERVATIONS.check(len(values) + steps)
    symbols = model.emission.table if model.emission is not None and model.emission.form.symbolic else None
    limits.TRELLIS_CELLS.check(steps * (model.n_states if symbols is None else max(symbols.shape)))
    try:
        logs = log_filtered(model, np.concatenate([values, np.full((steps, *values.shape[1:]), np.nan)]))
    except ImpossibleSequence as error:
        if error.time < len(values):
            raise
        message = _("There is nothing to forecast for step {time}: the model has always stopped by then.")
        raise InputError(message.format(time=error.time + 1)) from None
    states = shares(logs[len(values) :])
    return Forecast(states, None if symbols is None else states @ symbols)
