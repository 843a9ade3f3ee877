"""From what was recorded, such as prices or positions, to what a model observes."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.dataset import Dataset, DataVariable
from hmmgui.data.families import place_of
from hmmgui.data.tracks import geographic_pair, geographic_track, in_degrees, plane_track
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.document import Transform
from hmmgui.scenario.labels import variable_name
from hmmgui.text.names import visible
from hmmgui.text.numerals import exact_text

GEOGRAPHIC = "geographic-track"
TRANSFORMS = {
    "log-returns": N_("log returns"),
    "difference": N_("differences"),
    "log": N_("logarithms"),
    "log1p": N_("logarithms of 1 + x"),
    "track": N_("a track’s steps and turns"),
    GEOGRAPHIC: N_("a GPS track’s steps and turns"),
}
TRACKS = {"track": plane_track, GEOGRAPHIC: geographic_track}
TRACK = (DataVariable("step", family="gamma"), DataVariable("angle", family="von-mises"))
CHANGES = ("log-returns", "difference")
_LARGEST_LOG = 300
_FLOORS = {"log-returns": 0, "log": 0, "log1p": -1}


def quantity_name(scenario: Scenario, variable: int, longest: int) -> str:
    """For an axis or a sentence: “DAX (log returns)”. The variable's own name finds its column in new data."""
    name, transform = visible(variable_name(scenario, variable), longest), scenario.transform
    if not transform or transform.name in TRACKS or transform.name not in TRANSFORMS:
        return name
    return f"{name} ({_(TRANSFORMS[transform.name])})"


def accumulated(changes: NDArray[Any], name: str) -> NDArray[Any]:
    """Returns compounded from 100, or differences summed from 0. A missing one has no total, and adds nothing."""
    totals = np.where(np.isnan(changes), np.nan, np.nancumsum(changes, axis=0))
    return totals if name == "difference" else 100 * np.exp(np.where(np.abs(totals) < _LARGEST_LOG, totals, np.nan))


def transformed(dataset: Dataset, name: str) -> Dataset:
    """Within each sequence. Returns and differences drop the first step."""
    if name not in TRANSFORMS:
        text = _("There is no transform “{name}”. The transforms are: {known}.")
        raise InputError(text.format(name=name, known=", ".join(TRANSFORMS)))
    if dataset.transform:
        raise InputError(_("These observations have been through a transform already."))
    if any(variable.symbols is not None for variable in dataset.variables):
        raise InputError(_("A transform takes numbers, and these observations are names."))
    if name in TRACKS and len(dataset.variables) != 2:
        raise InputError(_("A track takes two columns of coordinates, x and y. Both must be observed."))
    if name == GEOGRAPHIC:
        dataset = in_degrees(dataset)
    pooled = dataset.pooled()
    if name in _FLOORS and len(low := np.argwhere(pooled <= _FLOORS[name])):
        with naming(place_of(dataset, int(low[0, 0]))):
            text = _("{value} has no logarithm. The transform “{name}” takes numbers above {floor}.")
            raise InputError(text.format(value=exact_text(pooled[tuple(low[0])]), name=name, floor=_FLOORS[name]))
    kept = slice(1 if name in CHANGES else 0, None)
    sequences = tuple(
        Series(
            _apply(name, s.observations),
            s.name,
            None if s.states is None else s.states[kept],
            None if s.times is None else s.times[kept],
            coordinates=s.observations if name in TRACKS else None,
            label=s.label,
        )
        for s in dataset.sequences
    )
    columns = tuple(variable.name for variable in dataset.variables if name in TRACKS)
    notes = (_note(name, columns), *dataset.notes)
    variables = TRACK if name in TRACKS else dataset.variables
    return replace(dataset, sequences=sequences, variables=variables, notes=notes, transform=Transform(name, columns))


def _note(name: str, columns: tuple[str, ...]) -> str:
    if name == GEOGRAPHIC:
        text = _("as great-circle steps in km and turns, from longitude “{x}” and latitude “{y}”")
        return text.format(x=visible(columns[0] or "1", 40), y=visible(columns[1] or "2", 40))
    if geographic_pair(columns):
        return _("as steps and turns on a plane, like the model’s own, which distorts longitude and latitude")
    return _("as {transform}").format(transform=_(TRANSFORMS[name]))


def _apply(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if name in TRACKS:
        return TRACKS[name](values)
    if name == "difference":
        return _differences(values)
    logs = np.log1p(values) if name == "log1p" else np.log(values)
    return np.asarray(np.diff(logs, axis=0) if name == "log-returns" else logs)


def _differences(values: NDArray[Any]) -> NDArray[Any]:
    """Decimals of up to 15 digits are subtracted as whole numbers, so that 1.09 − 1.13 is −0.04."""
    largest = np.fmax.reduce(np.abs(values), axis=0, initial=1e-7).clip(max=1e14)
    scale = 10.0 ** (14 - np.floor(np.log10(largest)))
    whole = np.rint(values * scale)
    exact = whole / scale == values
    return np.where(exact[1:] & exact[:-1], np.diff(whole, axis=0) / scale, np.diff(values, axis=0))
