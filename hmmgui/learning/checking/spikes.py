"""A few readings so far out that they bend a state, or take one for themselves."""

from typing import NamedTuple

import numpy as np

from hmmgui.core import HMM, Sequences, baum_welch, posterior_many
from hmmgui.core.arrays import Floats, Indices, quiet
from hmmgui.i18n import _, ngettext
from hmmgui.learning.checking.families import family_remedy, is_robust, robust_family
from hmmgui.learning.checking.findings import LEVEL, Finding, Remedy, about
from hmmgui.learning.checking.residuals import Residuals, normal_scores
from hmmgui.text.names import sentences
from hmmgui.text.numerals import format_number, shorten

_MOST = 3  # More are a heavy tail.
_INFLATED = 1.5  # A ratio of variances.
_RETRAINING = 10
_SHORT = 80


class Spike(NamedTuple):
    finding: Finding
    inflates: bool
    takes_a_state: bool


def spikes(residuals: Residuals) -> list[Spike]:
    found = (_spike(residuals, each) for each in residuals.ordered if not residuals.supports[each].circular)
    return [spike for spike in found if spike]


def blanked(data: Sequences, model: HMM, cells: tuple[tuple[int, int], ...]) -> Sequences:
    """With these steps of these variables missing."""
    if not cells:
        return data
    values = data.values.astype(np.float64)
    values.reshape(len(values), -1)[*np.transpose(cells)] = np.nan
    return Sequences(model.emitter, values, data.bounds)


@quiet
def _spike(residuals: Residuals, variable: int) -> Spike | None:
    from scipy.special import ndtri

    values, sizes = residuals.values(variable), np.abs(residuals.midpoints(variable))
    if (count := np.count_nonzero(sizes >= 0)) < 20:
        return None
    far = -ndtri(LEVEL / (10 * count * len(residuals.ordered)))
    steps = np.union1d(np.flatnonzero(sizes > far), _isolated(values))
    if not 0 < len(steps) <= _MOST:
        return None
    model, cells = residuals.model, tuple((step, variable) for step in steps.tolist())
    rest = blanked(residuals.data, model, cells)
    without = baum_welch(model, rest, _RETRAINING).model
    occupancy = ~np.isnan(rest.values.reshape(len(values), -1)[:, variable]) @ np.vstack(posterior_many(without, rest))
    kept = occupancy * (occupancy >= 2)
    beliefs = np.tile(kept / kept.sum(), (len(steps), 1))
    distances = np.abs(normal_scores(without.emitter, beliefs, values[steps], variable)[0])
    steps = steps[distances > far * (1 + 20 / count)]  # A state estimated from few values is often too narrow.
    if not len(steps):
        return None
    worst = int(steps[np.abs(values[steps] - np.nanmedian(values)).argmax()])
    state = int(np.vstack(posterior_many(model, residuals.data))[worst].argmax())
    variances = [each.emitter.location_scale()[1][state, variable] ** 2 for each in (without, model)]
    # In short data, a true state too may be visited only once or twice.
    distance = abs(values[worst] - np.nanmedian(values))
    if count < _SHORT and occupancy[state] < 10 and distance < 30 * np.ptp(np.nanquantile(values, [0.1, 0.9])):
        return None
    takes_a_state, inflates = not kept[state], variances[1] > _INFLATED * variances[0]
    allowed_for = sizes[worst] <= far or is_robust(residuals.scenario, variable)
    if allowed_for and not takes_a_state and not inflates:
        return None
    text = ngettext(
        "One reading, {value} at {place}, lies far from all the others.",
        "{count} readings, such as {value} at {place}, lie far from all the others.",
        len(steps),
    ).format(count=len(steps), value=format_number(values[worst], 6), place=_place(residuals, worst))
    name = shorten(residuals.scenario.states[state], 40)
    if takes_a_state:
        text = sentences(text, _("“{state}” explains nothing else.").format(state=name))
    elif inflates:
        without_it, with_it = (format_number(variance, 3) for variance in variances)
        inflated = _("That takes the variance of “{state}” from {before} to {after}.")
        text = sentences(text, inflated.format(state=name, before=without_it, after=with_it))
    label = ngettext("Mark it missing", "Mark them missing", len(steps))
    remedies = [Remedy(label, missing=tuple((step, variable) for step in steps.tolist()))]
    if family := robust_family(residuals.scenario, variable):
        remedies.append(family_remedy(residuals.scenario, variable, family))
    finding = Finding("spike", about(residuals.scenario, variable, text), tuple(remedies), variable)
    return Spike(finding, inflates, takes_a_state)


def _isolated(values: Floats) -> Indices:
    """The few at either end that a gap divides from the rest, wider than those are spread.

    A fit can hide these from the residuals, by giving them a state.
    """
    ordered = np.sort(values[~np.isnan(values)])
    gaps, spread = np.diff(ordered), ordered[-1 - _MOST] - ordered[_MOST]
    low = ordered[:_MOST][gaps[:_MOST] > spread / 2].max(initial=-np.inf)
    high = ordered[-_MOST:][gaps[-_MOST:] > spread / 2].min(initial=np.inf)
    return np.flatnonzero(((values <= low) | (values >= high)) & (spread > 0))


def _place(residuals: Residuals, step: int) -> str:
    scenario, position = residuals.scenario, int(residuals.positions[step])
    index = [index for index, series in enumerate(scenario.sequences) if len(series)][residuals.data.containing(step)]
    place = shorten(scenario.sequences[index].time_text(position)) or f"t = {position + 1}"
    if len(scenario.sequences) == 1:
        return place
    return _("{time} in “{sequence}”").format(time=place, sequence=shorten(scenario.sequence_name(index), 40))
