"""The faults that more states would only cover up: a trend, a spike, or the wrong family."""

from hmmgui.learning.checking.families import better_family
from hmmgui.learning.checking.findings import MOST_OF_A_KIND, Finding
from hmmgui.learning.checking.residuals import Residuals
from hmmgui.learning.checking.shape import shape_p
from hmmgui.learning.checking.spikes import Spike, blanked, spikes
from hmmgui.learning.checking.trend import trend
from hmmgui.scenario import Scenario

_SUSPECT = 0.1  # The p-value of a shape, below which other families are tried.


def causes(scenario: Scenario) -> list[Finding]:
    if not scenario.numeric:
        return []
    residuals = Residuals(scenario)
    return [found] if (found := trend(residuals)) else spikes_and_families(residuals, spikes(residuals))


def spikes_and_families(residuals: Residuals, outlying: list[Spike]) -> list[Finding]:
    """Families are compared without the spikes, and not where one has taken a state from the other values."""
    found = [spike.finding for spike in outlying if spike.inflates or spike.takes_a_state][:MOST_OF_A_KIND]
    rest = blanked(residuals.data, residuals.model, sum((each.remedies[0].missing for each in found), ()))
    if any(spike.takes_a_state for spike in outlying):
        return found
    chances = {variable: shape_p(residuals, variable) for variable in residuals.ordered}
    for variable in sorted(chances, key=chances.__getitem__)[:MOST_OF_A_KIND]:
        if chances[variable] < _SUSPECT and (family := better_family(residuals.scenario, rest, variable)):
            found.append(family)
    return found
