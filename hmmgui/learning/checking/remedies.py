"""Carrying out a remedy."""

from dataclasses import replace

import numpy as np

from hmmgui.data import Dataset
from hmmgui.data.dataset import split
from hmmgui.data.transforms import transformed
from hmmgui.learning.checking.findings import Remedy
from hmmgui.learning.checking.structure import structure_of
from hmmgui.learning.fitting import fit
from hmmgui.learning.keeping import with_fit
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.document import Transform
from hmmgui.scenario.edits.families import set_family


def remedied(scenario: Scenario, remedy: Remedy, progress: Progress | None = None) -> Scenario:
    """The document with the remedy's change and a new fit. Cancelling `progress` raises Cancelled."""
    progress = progress or Progress()
    found = (
        _transformed(scenario, remedy.transform, progress)
        if remedy.transform
        else _refitted(scenario, remedy, progress)
    )
    progress.check()
    return found


def _transformed(scenario: Scenario, name: str, progress: Progress) -> Scenario:
    """The old states were bands of other values, so nothing of them is kept, not even their number."""
    dataset = Dataset.of(scenario)
    dataset = transformed(replace(dataset, transform=None), "difference" if dataset.transform else name)
    found = fit(replace(dataset, transform=Transform(name)), progress=progress).scenario
    return replace(found, title=scenario.title, description=scenario.description, lesson=scenario.lesson)


def _refitted(scenario: Scenario, remedy: Remedy, progress: Progress) -> Scenario:
    structure, changed = structure_of(scenario), _without(scenario, remedy.missing)
    stationary, shared = remedy.stationary or structure.stationary, structure.shared_variance and not remedy.families
    # A drawn model's families can be exchanged, but not joined.
    drawn = structure.drawn and len(remedy.families) in (0, scenario.form.width)
    for part in scenario.parts if drawn and remedy.families else ():
        changed = set_family(changed, remedy.families[part.observed.start], part.number)
    found = fit(
        changed,
        len(scenario.states),
        None if drawn else remedy.families or None,
        like=changed if drawn else None,
        start="stationary" if stationary else "free",
        shared_variance=shared,
        progress=progress,
    )
    return with_fit(scenario, found.scenario)


def _without(scenario: Scenario, cells: tuple[tuple[int, int], ...]) -> Scenario:
    if not cells:
        return scenario
    pooled = np.concatenate([series.observations for series in scenario.sequences if len(series)]).astype(np.float64)
    pooled.reshape(len(pooled), -1)[*np.transpose(cells)] = np.nan
    parts = zip(scenario.sequences, split(pooled, map(len, scenario.sequences)), strict=True)
    return replace(scenario, sequences=tuple(replace(series, observations=part) for series, part in parts))
