"""Checks and intervals, of a fit, a scenario, or a model with its data."""

from dataclasses import replace

import numpy as np

from hmmgui.api.arguments import Model, model_of, sequences_for
from hmmgui.core import MISSING, prepare
from hmmgui.core.arrays import Values
from hmmgui.learning import Fit
from hmmgui.learning.checking import bootstrap, verdict
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario, Series


def check(model: "Model | Fit", data: Values = None) -> verdict.Check:
    """Whether the model describes the data: by default, the scenario's or the fit's own."""
    return verdict.check(_with_data(model, data))


def intervals(
    model: "Model | Fit",
    data: Values = None,
    *,
    samples: int = bootstrap.SAMPLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> bootstrap.Intervals:
    """95% intervals for the parameters of a model that was fitted to the data."""
    if isinstance(model, Fit) and data is None:
        return bootstrap.intervals_of_fit(model, samples, seed, progress)
    return bootstrap.intervals(_with_data(model, data), samples, seed, progress=progress)


def _with_data(model: "Model | Fit", data: Values) -> Scenario:
    model = model.scenario if isinstance(model, Fit) else model
    scenario = model if isinstance(model, Scenario) else Scenario.of(model_of(model))
    if data is None:
        return scenario
    sequences = prepare(scenario.model, sequences_for(model, data))
    kind = np.float64 if scenario.numeric else np.int32
    series = (
        Series(np.nan_to_num(each, nan=np.nan if scenario.numeric else MISSING).astype(kind)) for each in sequences
    )
    return replace(scenario, sequences=tuple(series))
