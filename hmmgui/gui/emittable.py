"""A number that a model's family refuses could be saved, but the file would not open again."""

import numpy as np

from hmmgui.core import FAMILIES
from hmmgui.scenario import Scenario, Series


def emittable(scenario: Scenario) -> Scenario:
    for series in scenario.sequences if scenario.numeric else ():
        emittable_series(series, scenario)
    return scenario


def emittable_series(series: Series, scenario: Scenario) -> Series:
    if scenario.family and scenario.numeric:
        family = FAMILIES[scenario.family]
        family.from_table(np.ones((1, len(family.keys)))).check(series.observations)
    return series
