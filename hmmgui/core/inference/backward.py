"""The backward algorithm: β_t(i) = Σ_j a_ij b_j(o_{t+1}) β_{t+1}(j).

That is the forward recursion's prediction, with time reversed and every arrow turned round.
"""

import numpy as np

from hmmgui.core.arrays import Floats, Values
from hmmgui.core.inference.forward import log_predictions
from hmmgui.core.model import HMM
from hmmgui.core.sequences import single


def log_beta(model: HMM, observations: Values) -> Floats:
    """T × N: log P(observations after t, and the stop if the model has one | state at t)."""
    return log_beta_rows(model, observations)[bool(model.silent) :]


def log_beta_rows(model: HMM, observations: Values) -> Floats:
    """With silent states, this has a first row more: their β before the first observation."""
    backwards = single(model, observations).reversed()
    logs, log_scales, _forward_pass = log_predictions(model.dynamics.reversed, model.emitter, backwards)
    if model.silent:
        logs[-1, model.emits] = -np.inf
    return logs[::-1] + log_scales[::-1, None]
