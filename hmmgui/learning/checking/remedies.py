"""Carrying out a remedy."""

from dataclasses import replace
from typing import Literal

import numpy as np

from hmmgui.core import Gaussian
from hmmgui.data import Dataset, attach
from hmmgui.data.dataset import split
from hmmgui.data.transforms import transformed
from hmmgui.learning.checking.findings import Remedy
from hmmgui.learning.checking.structure import structure_of
from hmmgui.learning.classes import fit_classes, with_class_fits
from hmmgui.learning.fitting import fit
from hmmgui.learning.keeping import with_fit
from hmmgui.learning.training import own_class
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
    """The old states were bands of other values, so not even their number is kept, unless the model was drawn."""
    dataset, structure = Dataset.of(scenario), structure_of(scenario)
    dataset = transformed(replace(dataset, transform=None), "difference" if dataset.transform else name)
    dataset = replace(dataset, transform=Transform(name))
    like = _for_changes(scenario, dataset) if structure.drawn else None
    start: Literal["stationary", "free"] = "stationary" if structure.stationary else "free"
    if scenario.is_class:
        return with_class_fits(scenario, fit_classes(dataset, like=like, start=start, progress=progress).scenario)
    found = fit(dataset, like=like, start=start, progress=progress).scenario
    kept = with_fit(scenario, found)
    return kept if like else replace(kept, states=found.states, positions={}, groups={})


def _for_changes(scenario: Scenario, changes: Dataset) -> Scenario:
    """The model without what holds only of the levels: its emissions' locks, and families that exclude a change."""
    emission, values = replace(scenario.grids["emission"], locked=frozenset()), changes.pooled()
    model = replace(scenario, sequences=(), models=(), emission=emission)
    for part in scenario.parts:
        if any(support.excludes(part.values(values)).any() for support in part.form.supports):
            model = set_family(model, Gaussian.family, part.number)
    return model


def _refitted(document: Scenario, remedy: Remedy, progress: Progress) -> Scenario:
    """Of a model for each class, only the one that was checked."""
    document = _without(document, remedy.missing)
    changed = scenario = own_class(document)
    structure = structure_of(scenario)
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
    kept = with_fit(scenario, found.scenario)
    return attach(kept, Dataset.of(document)) if document.is_class else kept


def _without(scenario: Scenario, cells: tuple[tuple[int, int], ...]) -> Scenario:
    if not cells:
        return scenario
    checked = [
        k for k, series in enumerate(scenario.sequences) if not scenario.is_class or series.label == scenario.title
    ]
    checked, sequences = [k for k in checked if len(scenario.sequences[k])], list(scenario.sequences)
    pooled = np.concatenate([sequences[k].observations for k in checked]).astype(np.float64)
    pooled.reshape(len(pooled), -1)[*np.transpose(cells)] = np.nan
    for k, part in zip(checked, split(pooled, [len(sequences[k]) for k in checked]), strict=True):
        sequences[k] = replace(sequences[k], observations=part)
    return replace(scenario, sequences=tuple(sequences))
