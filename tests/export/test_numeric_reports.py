"""What reports say of models of numbers."""

from dataclasses import replace

import numpy as np
import pytest

from hmmgui import core
from hmmgui.core.emissions import family_named
from hmmgui.export.report import observed
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.traces import build_trace


def scenario():
    model = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], family_named("student-t")([0, 3], [1, 1], [5, 5]))
    return replace(Scenario.of(model), sequences=(Series(np.array([1 / 3, -2.5, 4, 1.2345678])),))


def test_computed_observations_are_rounded_and_keep_their_sign_beside_them():
    assert observed(scenario(), 0) == "Observed: 0.333333, −2.5, 4, 1.2345678"


def test_every_quotient_in_the_table_of_new_parameters_is_the_new_value():
    trace = build_trace("baum-welch", scenario(), 0, Notation())
    table = trace.phases[-1].table()
    quotients = [row[2:] for row in map(table.row, range(table.length)) if row[2] is not None]
    assert len(quotients) == 8 and all(top / bottom == pytest.approx(new) for top, bottom, new in quotients)
