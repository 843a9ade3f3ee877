"""A series that wanders or climbs has no levels to come back to, and states can only cut it into bands."""

import math

import numpy as np

from hmmgui.core.arrays import Floats, quiet
from hmmgui.core.kernels.jit import chunks
from hmmgui.i18n import _
from hmmgui.learning.checking.findings import Finding, Remedy, about
from hmmgui.learning.checking.residuals import Residuals
from hmmgui.text.names import sentences

_FEWEST = 20
_DECISIVE = 3.0  # In log-likelihood.


@quiet
def trend(residuals: Residuals) -> Finding | None:
    """Found where a series is smooth, and a random walk or a straight line predicts it better than the model."""
    for variable in residuals.ordered:
        support, values = residuals.supports[variable], residuals.values(variable)
        steps = np.flatnonzero(~np.isnan(np.diff(values)) & (residuals.positions[1:] > 0)) + 1
        if not support.whole:  # Its probability is no density.
            steps = steps[values[steps] != support.least]
        if support.circular or len(steps) < _FEWEST:
            continue
        now, before, least = values[steps], values[steps - 1], float(support.whole)
        times = residuals.positions[steps] - residuals.positions[steps].mean()
        off_line = now - times * np.nan_to_num(times @ now / (times @ times))
        rivals = {}
        if np.var(now - before) < 2 * np.clip(15 / len(steps), 0.05, 0.3) * now.var():
            rivals["walk"] = _normal_fit(now - before, least)
            if min(now.min(), before.min()) > 0:
                rivals["growth"] = _normal_fit(np.log(now / before), least / now) - float(np.log(now).sum())
        if off_line.var() < 0.3 * now.var():
            rivals["line"] = _normal_fit(off_line, least)
        if rivals and max(rivals.values()) > _predictive_fit(residuals, variable, steps) + _DECISIVE:
            return _finding(residuals, variable, max(rivals, key=rivals.__getitem__))
    return None


def _normal_fit(errors: Floats, least_scale: Floats | float) -> float:
    """Their log-likelihood. For counts the scale is at least 1, where a density is as good as a probability."""
    scales = np.maximum(errors.std(), np.maximum(least_scale, 1e-300))
    return float(-(np.log(scales * math.sqrt(math.tau)) + ((errors - errors.mean()) / scales) ** 2 / 2).sum())


def _predictive_fit(residuals: Residuals, variable: int, steps: np.ndarray) -> float:
    """The model's log-likelihood of one variable at these steps, less what fitting gains by chance."""
    model, values, total = residuals.model, residuals.values(variable), 0.0
    for first, last in chunks(0, len(steps), model.n_states):
        alone = residuals.emission.form.unseen(last - first)
        alone.reshape(last - first, -1)[:, variable] = values[steps[first:last]]
        logs = model.log_emissions(alone) + np.log(residuals.beliefs[steps[first:last]])
        total += float(np.logaddexp.reduce(logs, axis=1).sum())
    return total - (np.count_nonzero(model.transition) + model.n_states) / 2


def _finding(residuals: Residuals, variable: int, rival: str) -> Finding:
    scenario = residuals.scenario
    if rival == "line":
        text = _("The series trends: a straight line predicts it better than the states, which only cut it into bands.")
    else:
        text = _(
            "The series trends: the previous value predicts the next better than the states, which only cut it "
            "into bands."
        )
    remedies = [Remedy(_("Take differences"), "--transform difference", "difference")]
    returns = Remedy(_("Take log returns"), "--transform log-returns", "log-returns")
    if scenario.transform:
        remedies = [returns] if scenario.transform.name == "log" else []
    elif any(support.symbolic or support.circular for support in residuals.supports):
        remedies = []
    elif np.nanmin(residuals.data.values) > 0:
        remedies.insert(rival != "growth", returns)
    text = sentences(text, _("Model its changes instead."))
    return Finding("trend", about(scenario, variable, text), tuple(remedies), variable)
