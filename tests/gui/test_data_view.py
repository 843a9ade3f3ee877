import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from hmmgui.gui.pages.data.groups import GroupsDialog
from hmmgui.scenario import Series
from hmmgui.scenario.examples import example
from tests.data.test_groups import grouped
from tests.figures.test_series import BOTH, STEP, TURN, sampled
from tests.gui.settling import settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def show(qtbot, open_window):
    def showing(scenario):
        window = open_window(scenario)
        window.stage.open("data")
        qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)
        return window.stage.view

    return showing


def test_a_click_on_a_segment_zooms_to_it(qtbot, show):
    view = show(example("nile").load())
    assert view.series.grid.plots[0].x_range == (1870.5, 1970.5)
    assert view.histogram.isVisible() and view.summary.text() == "2 segments"
    qtbot.mouseClick(
        view.lists.table.viewport(),
        LEFT,
        pos=view.lists.table.visualRect(view.lists.table.model().index(0, 0)).center(),
    )
    start, end = view.series.in_sight
    assert start == 0 and 28 < end < 70
    qtbot.mouseClick(view.show_all, LEFT)
    assert view.series.in_sight == (0, 100) and not view.show_all.isEnabled()


def test_an_edit_is_decoded_anew_and_keeps_the_zoom(qtbot, show):
    view = show(example("nile").load())
    view.series.show_steps(20, 40)
    sight = view.series.in_sight
    view.session.edit("Edit", lambda old: replace(old, start=old.start.with_entries({(0, 0): 0, (1, 0): 1})))
    qtbot.waitUntil(lambda: view.summary.text() == "1 segment")
    assert view.series.in_sight == sight


def test_the_steps_are_exported_for_a_spreadsheet(qtbot, show, tmp_path, monkeypatch):
    view = show(replace(example("nile").load(), states=("=1+1", "<s>枯")))
    assert "&lt;s&gt;枯" in view.legend.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (str(tmp_path / "steps"), ""))
    qtbot.mouseClick(view.lists.tabs.button(1), LEFT)
    qtbot.mouseClick(view.lists.export, LEFT)
    qtbot.waitUntil((tmp_path / "steps.csv").exists)
    content = (tmp_path / "steps.csv").read_bytes().decode()
    rows = list(csv.reader(content.splitlines()))
    assert rows[0][:4] == ["\ufefft", "time", "flow, 10⁸ m³", "state"]
    assert (rows[28][:4], rows[29][:4]) == (["28", "1898", "1100", "'=1+1"], ["29", "1899", "774", "<s>枯"])


def test_accuracy_and_export_cover_this_sequence_or_all(qtbot, show, tmp_path, monkeypatch):
    nile, flows = example("nile").load(), np.array([1200.0, 1200, 1200, 1200])
    sequences = Series(flows, states=np.array([0, 0, 1, -1])), Series(flows, states=np.zeros(4, int)), Series(flows)
    view = show(replace(nile, sequences=sequences))
    assert "2 of 3 right" in view.accuracy.text() and "85.7%" in view.accuracy.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (str(tmp_path / "all.csv"), ""))
    qtbot.mouseClick(view.lists.export, LEFT)
    menu = view.lists.export_menu
    qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[1]).center())
    qtbot.waitUntil((tmp_path / "all.csv").exists)
    assert len((tmp_path / "all.csv").read_bytes().splitlines()) == 4


def test_a_legend_stands_clear_of_the_data(qtbot, show):
    view = show(example("nile").load())
    canvas = view.histogram
    canvas.show_plot(view.figures()["Histogram"](view.session.palette))
    keys = canvas.item.keys.geometry
    qtbot.waitUntil(lambda: keys().height() > 10)
    assert keys().bottom() <= canvas.item.getViewBox().geometry().top()


def test_symbols_have_a_band_and_no_histogram(qtbot, show):
    view = show(example("dna").load())
    assert not view.histogram.isVisible() and list(view.figures()) == ["Decoded sequence"]
    qtbot.mouseClick(view.lists.tabs.button(1), LEFT)
    assert view.lists.table.table.length == 600
    view.series.show_steps(100, 104)
    assert view.series.grid.plots[0].x_names[101].endswith("\nGC-rich")


@pytest.mark.parametrize("name", ["nile", "earthquakes"])
@pytest.mark.parametrize("values", [[7], [7, 7, 7], [np.nan, np.nan], [0, 10**9]])
def test_awkward_numbers_are_drawn(show, name, values):
    view = show(replace(example(name).load(), sequences=(Series(np.array(values, dtype=float)),)))
    view.grab()
    assert view.tables()[1].length == len(values)
    assert all(figure(view.session.palette).items for figure in view.figures().values())


def open_view(qtbot, view, key):
    qtbot.mouseClick(view.buttons[key], LEFT)
    settle(qtbot, view)


def place_of(canvas, x, y):
    return canvas.graphics.mapFromScene(canvas.item.cells[0].getViewBox().mapViewToScene(QPointF(x, y)))


def test_the_rows_zoom_together_and_the_rest_are_scrolled_to(qtbot, show):
    levels = [{"variable": f"x{k}", "family": "gaussian", "means": [0, k], "variances": [1, 1]} for k in range(13)]
    canvas = show(sampled(levels, 300)).series
    qtbot.waitUntil(canvas.bar.isVisible)
    place, viewport = QPointF(place_of(canvas, 200, 0)), canvas.graphics.viewport()
    turn = QPoint(0, 1200), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(viewport, QWheelEvent(place, viewport.mapToGlobal(place), QPoint(), *turn, False))
    start, end = canvas.in_sight
    assert 100 < start < 200 < end < 280
    qtbot.keyClick(canvas.bar, Qt.Key.Key_End)
    assert canvas.first_plot + len(canvas.item.cells) == 14
    for cell in (*canvas.item.cells, canvas.item.ruler):
        assert cell.viewRange()[0] == pytest.approx([start + 1, end], abs=1.5)


def test_only_the_views_that_suit_are_offered(qtbot, show):
    view = show(sampled([STEP, TURN], 50))
    assert [key for key, each in view.buttons.items() if each.isVisible()] == ["time", "histograms", "pair", "map"]
    open_view(qtbot, view, "map")
    assert view.caption.text().startswith("Rebuilt") and list(view.figures()) == ["Map"]
    view.session.open(example("nile").load())
    qtbot.waitUntil(view.series.isVisible)
    assert not any(each.isVisible() for each in view.buttons.values())


def test_a_click_on_a_row_opens_its_sequence(qtbot, show):
    view = show(sampled([STEP, TURN], 20, 12))
    open_view(qtbot, view, "sequences")
    shown = view.sequences.shown
    qtbot.mouseClick(view.sequences.graphics.viewport(), LEFT, pos=place_of(view.sequences, 5, 7))
    qtbot.waitUntil(view.series.isVisible)
    assert view.session.sequence_index == view.series.stretch.overview.decoded.index == shown.indices[7]
    open_view(qtbot, view, "sequences")
    assert view.sequences.shown is shown


def test_the_ellipses_move_as_em_is_stepped(qtbot, open_window):
    scenario = sampled(BOTH, 100)
    window = open_window(replace(scenario, emission=scenario.emission.with_entries({(0, 0): -3})))
    window.stage.open("em")
    view = window.stage.view

    def centre():
        qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)
        return next(line.x[0] for line in view.pair.canvas.plot.items if len(line.x) == 1)

    assert centre() == pytest.approx(-3)
    view.player.go(1)
    assert -1 < centre() == pytest.approx(window.session.shown.model.emitter.means[0, 0])
    assert "Two variables" in view.figures()


def test_states_are_grouped_by_pointing(qtbot, show):
    view = show(grouped(groups={}))
    assert view.summary.text() == "7 segments"
    qtbot.mouseClick(view.groups, LEFT)
    dialog = view.findChild(GroupsDialog)
    for name, rows in (("<b>island", (0, 1)), ("", (2, 3))):
        for row in rows:
            place = dialog.states.visualItemRect(dialog.states.topLevelItem(row)).center()
            qtbot.mouseClick(dialog.states.viewport(), LEFT, pos=place)
        qtbot.keyClicks(dialog.name, name)
        qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    dialog.close()
    qtbot.waitUntil(lambda: view.summary.text() == "3 segments")
    assert view.session.scenario.grouping.names == ("<b>island", "Group 1") and "&lt;b&gt;island" in view.legend.text()
    view.session.undo_stack.undo()
    assert view.session.scenario.grouping.names == ("<b>island", "a-", "c-")
