"""Making a state silent in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from hmmgui.errors import InputError
from hmmgui.figures.graph.marks import State
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.panels.tables.view import MatrixView
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.families import set_family
from hmmgui.scenario.edits.silence import set_silent


def table_of(window, name):
    return next(view for view in window.findChildren(MatrixView) if view.matrix.table == name)


def switch(window, qtbot, state):
    menu = QMenu(window)
    table_of(window, "transition").verticalHeader().fill_menu(menu, state)
    entry = next(each for each in menu.actions() if each.text().startswith("Silent"))
    menu.popup(window.pos())
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())


def test_a_click_makes_a_state_silent_and_another_gives_its_emissions_back(window, qtbot):
    before = window.scenario
    switch(window, qtbot, 1)
    assert window.scenario.model.silent == (1,)
    assert window.scenario.transition.values[1, 1] == 0
    emissions = table_of(window, "emission").matrix
    assert emissions.index(1, 0).data() == "–"
    assert not emissions.setData(emissions.index(1, 0), "0.5")
    canvas = window.findChild(GraphCanvas)
    canvas.grab()
    nodes = {shape.target: shape for shape in canvas.drawing.shapes if isinstance(shape.target, State)}
    assert nodes[State(1)].dashed and nodes[State(1)].width < nodes[State(0)].width
    switch(window, qtbot, 1)
    assert not window.scenario.silent and window.scenario.emission == before.emission
    window.session.undo_stack.undo()
    assert window.scenario.silent == {before.states[1]}
    window.session.undo_stack.undo()
    assert window.scenario == before


def test_silence_follows_its_state(window):
    silent = set_silent(window.scenario, [1], True)
    assert structure.rename_state(silent, 1, "hush").model.silent == (1,)
    assert structure.move_state(silent, 1, 0).model.silent == (0,)
    assert not structure.remove_states(silent, [1]).silent
    assert not set_family(silent, None).silent
    cells = [silent.nth_cell(number) for number in range(silent.n_cells)]
    assert {cell.row for cell in cells if cell.table == "emission"} == set(silent.emitting_states)
    assert np.isfinite(set_family(silent, "gaussian").model.emission.table).all()
    with pytest.raises(InputError, match="At least one must emit"):
        set_silent(silent, range(len(silent.states)), True)
