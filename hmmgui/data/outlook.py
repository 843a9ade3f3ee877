"""A forecast of one of a document's sequences, on the data's own time axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.core import Forecast, forecast
from hmmgui.core.arrays import Floats
from hmmgui.core.inference.forecast import emits_numbers
from hmmgui.data.later_times import later_times
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.labels import variable_name
from hmmgui.table import Entry, Table
from hmmgui.text.numerals import format_number


def has_numbers(scenario: Scenario) -> bool:
    return scenario.hidden and emits_numbers(scenario.form)


@dataclass(frozen=True, eq=False)
class Outlook:
    scenario: Scenario
    index: int
    forecast: Forecast
    first_time: int = 1

    @classmethod
    def of(cls, scenario: Scenario, index: int, steps: int, first_time: int = 1) -> "Outlook":
        with scenario.naming_impossible([index], first_time):
            return cls(
                scenario, index, forecast(scenario.model, scenario.sequences[index].observations, steps), first_time
            )

    @cached_property
    def times(self) -> list[Any]:
        series, steps = self.scenario.sequences[self.index], len(self.forecast.states)
        first = len(series) + self.first_time
        return list(range(first, first + steps)) if series.times is None else later_times(series.times, steps)

    @property
    def variables(self) -> list[int]:
        """Those that are numbers."""
        supports = self.scenario.form.supports if has_numbers(self.scenario) else ()
        return [variable for variable, support in enumerate(supports) if not support.symbolic]

    def summary(self, step: int, variable: int) -> list[float]:
        """The mean, and the quantiles at 5, 50 and 95%."""
        means, quantiles = self.forecast.means, self.forecast.quantiles
        assert means is not None
        assert quantiles is not None
        return [float(means[step].reshape(-1)[variable]), *quantiles[step].reshape(-1, 3)[variable].tolist()]

    def sentence(self, step: int, variable: int) -> str:
        mean, low, median, high = (format_number(value, 4) for value in self.summary(step, variable))
        time = self.times[step]
        time = f"t = {time}" if self.scenario.sequences[self.index].times is None else time
        if np.isnan(self.summary(step, variable)[0]):
            text = _("{time}: median {median}, and 90% from {low} to {high}")
        else:
            text = _("{time}: mean {mean}, median {median}, and 90% from {low} to {high}")
        return text.format(time=time, mean=mean, median=median, low=low, high=high)

    def table(self) -> Table:
        scenario, forecast, headings = self.scenario, self.forecast, [_("mean"), "5%", "50%", "95%"]
        if scenario.form.width > 1:
            names = [variable_name(scenario, variable) for variable in self.variables]
            headings = [_("{name}: {value}").format(name=name, value=each) for name in names for each in headings]
        chances: list[Floats] = [forecast.states, *([] if forecast.symbols is None else [forecast.symbols])]

        def row(step: int) -> list[Entry]:
            time = self.times[step]
            numbers = (value for variable in self.variables for value in self.summary(step, variable))
            return [
                str(time) if isinstance(time, float) else time,
                *(value for part in chances for value in part[step].tolist()),
                *(value if value == value else None for value in numbers),
            ]

        time = "t" if scenario.sequences[self.index].times is None else _("time")
        header = [time, *scenario.states, *scenario.symbols, *(headings if self.variables else ())]
        return Table(scenario.sequence_name(self.index), header, len(forecast.states), row)
