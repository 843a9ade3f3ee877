"""A stop opens on what was on screen, and a clicker goes through its steps."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from hmmgui.figures.trellis import Viewport
from hmmgui.gui.pages import PAGES
from hmmgui.gui.pages.data.series_canvas import SeriesCanvas
from hmmgui.gui.state.settings import recall
from hmmgui.gui.widgets.plot_canvas import PlotCanvas
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.gui.widgets.trellis.canvas import TrellisCanvas
from hmmgui.learning.comparison import add_rival
from hmmgui.scenario import Cell, Stop
from hmmgui.scenario.examples import example
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import to_json
from hmmgui.steps.formula.tree import Place
from hmmgui.table import entry_text
from tests.gui.fresh_results import wait

Key = Qt.Key


def settle(window):
    for _round in range(20):
        wait(window.session)
        QApplication.processEvents()
    while window.workspace.lesson.stops.restorer.isActive() or window.session.jobs.busy():
        wait(window.session)
        QApplication.processEvents()


def pick(box, index):
    box.setCurrentIndex(index)
    box.activated.emit(index)


def type_in(field, text):
    field.setText(text)
    field.textEdited.emit(text)


def zoom_map(view):
    view.map.item.getViewBox().scaleBy((0.5, 0.5))


def scroll_down(bar):
    assert bar.maximum() > 2
    bar.setValue(bar.maximum() // 2)


# A page, an example, and what a teacher does there. The window rests after each action.
CASES = [
    ("forward", "dishonest-casino", [lambda v: v.panel.canvas.look(Viewport(70, 30))]),
    ("paths", "shanghai-trip", [lambda v: pick(v.path_bar.listed, 1)]),
    ("paths", "shanghai-trip", [lambda v: v.path_bar.name("The Bund, The Bund, Disneyland")]),
    (
        "filtering",
        "umbrella-world",
        [lambda v: pick(v.particle_bar.method, 1), lambda v: v.particle_bar.seed.setValue(7)],
    ),
    (
        "backward",
        "dishonest-casino",
        [lambda v: v.as_table.click(), lambda v: scroll_down(v.table.verticalScrollBar())],
    ),
    ("posterior", "dishonest-casino", [lambda v: v.panel.show_all.click()]),
    ("viterbi", "dishonest-casino", [lambda v: v.panel.canvas.zoom(-2)]),
    ("why", "dishonest-casino", [lambda v: v.panel.canvas.clicked.emit(Place(20, 1))]),
    ("why", "dishonest-casino", [lambda v: v.choose("posterior")]),
    (
        "sensitivity",
        "shanghai-trip",
        [
            lambda v: pick(v.kind, 1),
            lambda v: pick(v.state, 1),
            lambda v: pick(v.column, 1),
            lambda v: v.spans.selectRow(0),
        ],
    ),
    ("forecast", "nile", [lambda v: v.controls.ahead.setValue(9), lambda v: v.as_chart.click()]),
    ("continuation", "dishonest-casino", [lambda v: type_in(v.controls.continuation, "6 6 1")]),
    ("sampling", "shanghai-trip", [lambda v: v.controls.draws.setValue(5), lambda v: v.controls.again.click()]),
    ("em", "ice-cream", [lambda v: v.pseudocount.setValue(0.5), lambda v: v.iterations.setValue(7)]),
    ("baum-welch", "ice-cream", [lambda v: v.as_table.click()]),
    ("baum-welch", "globin-profile", [lambda v: v.player.jump(20)]),
    (
        "fit",
        "earthquakes",
        [
            lambda v: v.most.setValue(3),
            lambda v: v.seed.setValue(4),
            lambda v: v.go.click(),
            lambda v: v.results.criteria.clicked_at.emit(2, 0),
        ],
    ),
    ("check", "old-faithful", [lambda v: pick(v.variable, 1 - v.variable.currentIndex())]),
    (
        "lab",
        "shanghai-trip",
        [
            lambda v: v.sequences.setValue(12),
            lambda v: v.starts.setValue(2),
            lambda v: v.go.click(),
            lambda v: v.sequence.setValue(2),
        ],
    ),
    ("compare", "dishonest-casino", [lambda v: v.tabs["sequences"].click(), lambda v: v.models.selectRow(1)]),
    ("stationary", "fast-food-chain", [lambda v: pick(v.origin, 2), lambda v: v.again.click()]),
    ("structure", "splice-site", [lambda v: v.steps.setValue(9), lambda v: scroll_down(v._area.verticalScrollBar())]),
    (
        "data",
        "nile",
        [
            lambda v: v.lists.tabs.button(1).click(),
            lambda v: v.series.show_steps(20, 40),
            lambda v: v.lists.table.selectRow(50),
        ],
    ),
    ("data", "animal-track", [lambda v: v.choose("map"), zoom_map]),
    (
        "data",
        "old-faithful",
        [lambda v: v.choose("pair"), lambda v: pick(v.pair.across, 1), lambda v: pick(v.pair.up, 0)],
    ),
]


def add_stop(window, text="", markdown=True):
    def fill():
        dialog = QApplication.activeModalWidget()
        dialog.findChild(QPlainTextEdit).setPlainText(text)
        dialog.findChild(QCheckBox).setChecked(markdown)
        dialog.accept()

    QTimer.singleShot(0, fill)
    window.workspace.lesson.add_stop()


def on_screen(window):
    """What each visible part of the page shows. Pixels would not do: panels' heights depend on what came before."""
    settle(window)
    window.grab()
    view, step, picture = window.stage.view, window.session.step, window.workspace.graph.canvas.picture
    parts = sorted(repr(shown) for each in view.findChildren(QWidget) if each.isVisible() and (shown := showing(each)))
    graph = np.round(picture.geometry.centres, 2).tolist(), picture.selected, picture.chosen
    return parts, step and (step.title, step.sentence), window.session.settings, view.player.index, graph


def showing(widget):
    match widget:
        case QLabel() | QLineEdit():
            return widget.text()
        case QComboBox():
            return widget.currentText()
        case QAbstractButton():
            return widget.text(), widget.isChecked()
        case TableView():
            rows = [[entry_text(entry, 6) for entry in row] for row in islice(widget.table, 5)]
            return rows, {index.row() for index in widget.selectedIndexes()}, widget.rowAt(0)
        case QScrollArea():
            return widget.verticalScrollBar().value()
        case TrellisCanvas():
            return widget.arrangement().times, widget.arrangement().mode
        case SeriesCanvas():
            return widget.in_sight
        case PlotCanvas() if widget.plot:
            across = widget.item.getViewBox().targetRange()[0] if widget.plot.equal else []
            return widget.plot.title, widget.plot.x_label, np.round(across, 3).tolist()
    return None


def test_the_cases_cover_every_page():
    assert {page for page, _name, _actions in CASES} == set(PAGES)


@pytest.mark.parametrize(("page", "name", "actions"), CASES, ids=[f"{page}-{name}" for page, name, _actions in CASES])
def test_a_stop_opens_on_what_was_on_screen(open_window, page, name, actions):
    scenario = replace(example(name).load(), lesson=(), description="")
    window = open_window(add_rival(scenario, scenario, "") if page == "compare" else scenario)
    window.workspace.graph.canvas.setFixedSize(380, 260)  # A stop does not keep the panels' heights.
    window.stage.open(page)
    add_stop(window)  # The lesson's bar now takes its room.
    untouched = on_screen(window)
    add_stop(window)
    window.session.configure(numbers="log2", digits=3, first_time=0, book="durbin")
    settle(window)
    window.stage.view.player.jump(3)
    for act in actions:
        settle(window)
        act(window.stage.view)
    settle(window)
    picture = window.workspace.graph.canvas.picture
    picture.zoom(1.3, 40 + 50j)
    picture.select([1])
    picture.choose(Cell("transition", 1, 1))
    add_stop(window)
    chosen = on_screen(window)

    again = open_window(from_json(to_json(window.scenario)))
    again.workspace.graph.canvas.setFixedSize(380, 260)
    settle(again)
    for index, expected in ((2, chosen), (0, untouched), (2, chosen)):
        again.workspace.lesson.go(index)
        assert on_screen(again) == expected
    assert not again.isWindowModified() and not any(result.at_risk for result in again.session.results.values())


@pytest.mark.parametrize("value", ["nonsense", "1e99 -1e99", "-5 0 9 9", "0 0 0", 10**30])
def test_a_mistyped_setting_does_no_harm(window, value):
    scenario, stops = window.scenario, []
    for page in PAGES:
        window.stage.open(page)
        keys = window.workspace.lesson.stops._kept().keys() - {"run", "intervals", "iterations"}
        stops.append(Stop(page, "", scenario, settings=dict.fromkeys([*keys, "digits", "book", "until"], value)))
    window.session.open(replace(scenario, lesson=tuple(stops)))
    for index, page in enumerate(PAGES):
        window.workspace.lesson.go(index)
        on_screen(window)
        assert window.stage.page.key == page


def lesson_of(name, *stops):
    scenario = example(name).load()
    return replace(scenario, lesson=tuple(Stop(view, "", scenario, "", step, 0, given) for view, step, given in stops))


def test_a_stops_precision_does_not_become_the_readers(open_window):
    window = open_window(lesson_of("shanghai-trip", ("forward", 0, {"digits": 8}), ("forward", 1, {})))
    assert (window.session.settings.notation.digits, recall().notation.digits) == (8, 4)
    window.workspace.lesson.turn(1)
    assert window.session.settings.notation.digits == 4
    window.workspace.lesson.turn(-1)
    window.workspace.lesson.finish()
    assert window.session.settings.notation.digits == 4


def places(window, qtbot, key, presses):
    seen = []
    for _press in range(presses):
        qtbot.keyClick(window, key)
        settle(window)
        seen.append((window.workspace.lesson.index, window.stage.view.player.index))
    return seen


@pytest.mark.parametrize("presenting", [False, True])
def test_a_clicker_steps_within_a_stop_and_then_turns_it(open_window, qtbot, presenting):
    stops = ("forward", 2, {}), ("forward", 4, {"until": 6}), ("structure", 0, {}), ("viterbi", 10, {})
    window = open_window(lesson_of("shanghai-trip", *stops))
    window.session.configure(presenting=presenting)
    on, back = (Key.Key_Right, Key.Key_Left) if presenting else (Key.Key_PageDown, Key.Key_PageUp)
    assert places(window, qtbot, on, 7) == [(0, 3), (1, 4), (1, 5), (2, 0), (3, 10), (3, 11), (3, 11)]
    assert places(window, qtbot, back, 7) == [(3, 10), (2, 0), (1, 5), (1, 4), (0, 3), (0, 2), (0, 2)]


def test_a_clicker_leaves_a_long_stop_after_twelve_steps_or_where_the_teacher_says(open_window, qtbot):
    window = open_window(lesson_of("dishonest-casino", ("viterbi", 1, {"stride": "column"}), ("data", 0, {})))
    assert places(window, qtbot, Key.Key_PageDown, 13)[-2:] == [(0, 25), (1, 0)]
    assert places(window, qtbot, Key.Key_PageUp, 2) == [(0, 25), (0, 23)]
    window.stage.view.player.jump(3)
    window.workspace.lesson._end_here()
    assert places(window, qtbot, Key.Key_PageDown, 1) == [(1, 0)]
    assert from_json(to_json(window.scenario)).lesson[0].settings["until"] == 4


def test_a_stops_text_is_markdown_only_if_it_was_written_so(window):
    def shown():
        return QTextDocumentFragment.fromHtml(window.workspace.lesson.text.text()).toPlainText()

    add_stop(window, "*Look* at $\\alpha_t$ <img src=x>")
    assert shown() == "Look at αt <img src=x>"
    add_stop(window, "*Look* at $x$", markdown=False)
    assert shown() == "*Look* at $x$"
    assert [stop.settings.get("markdown") for stop in from_json(to_json(window.scenario)).lesson] == [True, None]


def test_a_new_stop_is_typed_without_the_mouse(window, qtbot):
    def fill():
        dialog = QApplication.activeModalWidget()
        qtbot.keyClicks(dialog.focusWidget(), "A title")
        qtbot.keyClick(dialog.focusWidget(), Key.Key_Tab)
        qtbot.keyClicks(dialog.focusWidget(), "Some words")
        dialog.accept()

    QTimer.singleShot(50, fill)
    window.workspace.lesson.add_stop()
    assert [(stop.title, stop.text) for stop in window.scenario.lesson] == [("A title", "Some words")]


def test_a_press_while_the_page_is_computing_waits_and_then_steps(open_window, qtbot, monkeypatch):
    window = open_window(lesson_of("shanghai-trip", ("structure", 0, {}), ("viterbi", 2, {}), ("data", 0, {})))
    monkeypatch.setattr("hmmgui.gui.pages.trellis.view.is_small", lambda *_sizes: False)
    lesson = window.workspace.lesson
    lesson.turn(1)
    assert window.stage.view.waiting
    lesson.click(1)
    qtbot.waitUntil(lambda: (lesson.index, window.stage.view.player.index) == (1, 3))


@pytest.mark.parametrize(("title", "shown"), [("What is $\\alpha_t$?", "What is αt?"), ("1. <b>A & B", "1. <b>A & B")])
def test_a_title_may_have_mathematics_and_is_otherwise_text(window, qtbot, title, shown):
    def fill():
        dialog = QApplication.activeModalWidget()
        dialog.findChild(QLineEdit).setText(title)
        dialog.accept()

    QTimer.singleShot(0, fill)
    window.workspace.lesson.add_stop()
    heading = QTextDocumentFragment.fromHtml(window.workspace.lesson._heading.text()).toPlainText()
    assert heading.endswith(shown) and window.scenario.lesson[0].title == title
