"""Importing data that only a rival model can emit."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from hmmgui import HMM, Categorical, Scenario
from hmmgui.gui.importing.dialog import ImportDialog
from hmmgui.gui.importing.opening import import_text
from hmmgui.scenario import Series


@pytest.mark.parametrize("emission", [None, Categorical([[0.9, 0.1], [0.1, 0.9]])])
def test_added_data_may_hold_a_symbol_of_a_rival(open_window, qtbot, emission):
    names = ["sun", "rain"]
    own = Scenario.of(HMM([0.5, 0.5], [[0.5, 0.5]] * 2, emission), names, names if emission else ())
    rival = Scenario.of(HMM([1 / 3] * 3, [[1 / 3] * 3] * 3), [*names, "snow"])
    window = open_window(replace(own, models=(rival,), sequences=(Series(np.array([1, 0], np.int32)),)))
    import_text(window.session, window, "sun snow rain snow")
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None)
    qtbot.mouseClick(window.findChild(ImportDialog).go, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: len(window.scenario.sequences) == 2)
    seen = list(map(window.scenario.observed, window.scenario.sequences))
    assert seen == [["rain", "sun"], ["sun", "snow", "rain", "snow"]]
