"""The window from 960 × 600 up."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QLabel

from hmmgui.figures.drawing import Box, Text
from hmmgui.figures.graph.marks import State
from hmmgui.figures.palette import DARK, LIGHT
from hmmgui.figures.profile.alignment import Row
from hmmgui.gui.exporting.dialog import ExportDialog
from hmmgui.gui.pages import PAGES
from hmmgui.gui.pages.learn.controls import Notes
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.panels.tables.cells import text_width
from hmmgui.gui.panels.tables.view import MatrixView
from hmmgui.gui.widgets.controls import button, label
from hmmgui.paths import RESOURCES
from hmmgui.scenario import Cell, Series, templates
from hmmgui.scenario.edits import forms, values
from hmmgui.scenario.examples import example
from hmmgui.steps.formula.tree import Span, plus, times
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.step import Step, equation
from tests.gui.layout_faults import layout_faults
from tests.gui.settling import settle
from tests.gui.test_teaching import is_chinese, speak

SMALL, USUAL = QSize(960, 600), QSize(1366, 768)


def resize(qtbot, window, size):
    window.resize(size)
    settle(qtbot, window)
    assert window.size() == size


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", ["shanghai-trip", "earthquakes", "globin-profile", "chinese-words"])
def test_every_page_is_whole_and_readable(qtbot, open_window, name, language):
    window = open_window(RESOURCES.parent / "scenarios" / f"{name}.json")
    window.session.configure(language=language)
    settle(qtbot, window)
    faults = set()
    for size in (SMALL, USUAL):
        for page in PAGES:
            window.stage.open(page)
            resize(qtbot, window, size)
            if page in ("fit", "lab") and name == "earthquakes" and size == SMALL:
                window.stage.view.go.click()
                settle(qtbot, window)
            player = window.stage.view.player
            player.go(player.count * 2 // 3)
            resize(qtbot, window, size)
            faults |= {f"{page} at {size.width()}: {fault}" for fault in layout_faults(window)}
    assert not faults, "\n".join(sorted(faults))


def test_the_faults_of_a_layout_are_found(window):
    tiny, cut = label("tiny"), button("far too long", None)
    tiny.setStyleSheet("font-size: 9px")
    for each in (tiny, cut):
        each.setParent(window.workspace.status)
        each.setGeometry(0, 0, 30, 20)
        each.show()
    assert set(layout_faults(window)) >= {
        "tiny: text of 9 pixels",
        "“far too long” is cut",
        "Status: “tiny” overlaps “far too long”",
    }


def test_a_short_bar_folds_into_a_menu_that_does_the_same(qtbot, window):
    stage = window.stage
    assert stage.practise.isVisible() and not stage.tools.more.isVisible()
    resize(qtbot, window, SMALL)
    assert stage.tools.more.isVisible() and not stage.practise.isVisible()
    menu = stage.tools.more.menu()
    for _ in range(2):
        menu.aboutToShow.emit()
    assert [entry.text() for entry in menu.actions()] == ["Numbers, notation", "Practise"]
    menu.actions()[1].trigger()
    assert window.session.settings.practising
    resize(qtbot, window, USUAL)
    assert stage.practise.isVisible() and stage.practise.isChecked()


def test_the_model_can_be_put_away_and_brought_back(qtbot, window):
    resize(qtbot, window, SMALL)
    qtbot.keyClick(window, Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    window.session.configure(language="zh")
    settle(qtbot, window)
    assert not window.workspace.graph.isVisible() and window.stage.width() > 900
    qtbot.keyClick(window, Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    assert window.workspace.graph.isVisible() and window.workspace.tables.isVisible()


def test_the_description_shows_only_where_the_example_opens(window):
    assert window.stage.description.isVisible()
    window.stage.open("fit")
    assert not window.stage.description.isVisible()
    window.menuBar().cornerWidget().click()
    assert window.stage.description.isVisible()


def test_a_table_writes_a_vanishing_probability_as_nearly_0_and_keeps_its_value(window):
    cell = Cell("transition", 0, 1)
    window.session.edit("Edit", lambda scenario: values.set_entries(scenario, {cell: "6.194e-19"}))
    model = next(view.matrix for view in window.findChildren(MatrixView) if view.matrix.holds(cell))
    assert model.label(cell) == "≈ 0"
    assert float(model.data(model.index_of(cell), Qt.ItemDataRole.EditRole)) == 6.194e-19


def test_the_lab_shows_its_tables_one_click_down(qtbot, window):
    resize(qtbot, window, SMALL)
    window.stage.open("lab")
    lab = window.stage.view
    lab.starts.setValue(1)
    lab.go.click()
    settle(qtbot, window)
    assert lab.curves.isVisible() and not lab.parameters.isVisible()
    lab.show_tables.click()
    settle(qtbot, window)
    assert lab.parameters.isVisible() and lab.confusion.isVisible() and not list(layout_faults(window))


def test_the_rival_path_is_chosen_from_a_list(qtbot, window):
    window.stage.open("why")
    qtbot.keyClick(window.stage.view.choice, Qt.Key.Key_Down)
    assert window.stage.view.rival == "posterior"


def test_the_export_dialog_shows_what_is_chosen_and_the_whole_name_of_each_format(qtbot, window):
    dialog = ExportDialog(window.session, window, window.workspace.on_screen())
    dialog.show()
    assert dialog.preview.picture.isVisible() and not dialog.preview.picture.image.isNull()
    for place in range(dialog.things.count()):
        dialog.things.setCurrentRow(place)
        settle(qtbot, window)
        assert dialog.preview.table.isVisible() == dialog.things.currentItem().text().startswith("Table")
        assert dialog.format.width() >= dialog.format.sizeHint().width() and not list(layout_faults(dialog))
    assert dialog.size().boundedTo(SMALL) == dialog.size()
    dialog.reject()


def test_a_presentation_enlarges_the_type_less_on_a_small_screen(qtbot, window):
    window.session.configure(presenting=True)
    window.showNormal()
    resize(qtbot, window, USUAL)
    large = window.session.settings.text_scale
    resize(qtbot, window, SMALL)
    assert 1 < window.session.settings.text_scale < large and not list(layout_faults(window))


def test_a_typing_error_is_told_once(qtbot, window):
    field = window.stage.observations.field
    field.setFocus()
    qtbot.keyClicks(field, ", qq")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert "qq" in window.session.typing_problem and window.stage.overlay.isVisible()
    assert not window.workspace.status.message.text()


def test_smoothing_stacks_a_cells_two_numbers_to_show_more_times(qtbot, window):
    window.stage.open("posterior")
    window.stage.observations.field.selectAll()
    qtbot.keyClicks(window.stage.observations.field, ", ".join(["shopping", "no shopping"] * 4))
    qtbot.keyClick(window.stage.observations.field, Qt.Key.Key_Return)
    window.stage.view.player.go(window.stage.view.player.count - 1)
    settle(qtbot, window)
    assert len(window.stage.view.panel.canvas.arrangement().times) == 8 and not list(layout_faults(window))


def shown_lines(panel):
    block = panel.document().begin()
    while block.isValid():
        for line in map(block.layout().lineAt, range(block.layout().lineCount())):
            yield " ".join(block.text()[line.textStart() :][: line.textLength()].split())
        block = block.next()


@pytest.mark.parametrize("size", [SMALL, USUAL])
def test_a_line_breaks_neither_in_a_number_nor_at_a_bracket(qtbot, window, size):
    resize(qtbot, window, size)
    number, panel = "1.587 × 10⁻²⁴⁶⁵⁷⁵", window.stage.explanation
    for count in range(1, 30):
        total = plus(Span("1" * count), *[times(Span("0.25", tip="x"), Span(number))] * 5)
        sentence = " ".join(["i" * count, *[number] * 9])
        window.session.explain(Step("", sentence, (equation(Span("α"), times(total, Span("0.8", tip="x"))),)))
        QApplication.processEvents()
        lines = list(shown_lines(panel))
        assert len(lines) >= 4 and sum(line.count("1.587 × 10−246575") for line in lines) == 14
        assert not any(line.startswith(")") or line.endswith(("(", "+", "×")) for line in lines)


def test_the_trip_is_explained_without_scrolling_in_a_small_window(qtbot, window):
    resize(qtbot, window, SMALL)
    stage = window.stage
    assert stage.description.isVisible() and not stage.explanation.verticalScrollBar().maximum()
    for page in ("forward", "paths", "filtering", "backward", "posterior", "viterbi"):
        stage.open(page)
        for step in range(min(stage.view.player.count, 12)):
            stage.view.player.go(step)
            settle(qtbot, window)
            assert not stage.explanation.verticalScrollBar().maximum(), (page, step)
            assert stage.view.panel.canvas.arrangement().complete, (page, step)


def test_under_a_lesson_the_pages_and_the_observations_share_a_row(qtbot, open_window):
    window = open_window(RESOURCES.parent / "scenarios" / "course" / "5-decoding.json")
    resize(qtbot, window, SMALL)
    window.workspace.lesson.go(2)
    settle(qtbot, window)
    stage, tabs = window.stage, window.stage.tabs
    assert not stage.explanation.verticalScrollBar().maximum() and not list(layout_faults(window))
    assert tabs.page_menu.isVisible() and stage.observations.tools.more.isVisible()
    tabs.page_menu.menu().aboutToShow.emit()
    tabs.page_menu.menu().actions()[1].trigger()
    assert stage.page.key == "why"
    resize(qtbot, window, USUAL)
    assert tabs.page_buttons["why"].isVisible() and stage.observations.importer.isVisible()


def test_a_small_window_cuts_no_name_in_the_tables_or_the_graph(qtbot, window):
    resize(qtbot, window, SMALL)
    tables = window.workspace.tables
    view = tables.transitions
    assert tables.heading.text.shown == "Start π and transitions A"
    assert [view.columns._heading(section) for section in range(4)] == ["start", "HV", "D", "TB"]
    assert text_width("Happy Valley", round(view.rows.type_size)) <= view.rows.thickness - 19
    shapes = window.findChild(GraphCanvas).drawing.shapes
    circle = next(shape for shape in shapes if shape.target == State(1))
    name = next(shape for shape in shapes if getattr(shape, "content", "") == "Disneyland")
    assert text_width("Disneyland", round(name.size), name.bold) + circle.weight <= circle.width
    resize(qtbot, window, USUAL)
    assert view.columns._heading(2) == "Disneyland" and tables.heading.text.shown.endswith("column)")


@pytest.mark.parametrize("size", [SMALL, USUAL])
def test_twenty_states_are_told_apart_and_no_number_covers_one(qtbot, window, size):
    scenario = templates.random(20, seed=1)
    window.session.open(replace(scenario, sequences=(Series(np.arange(300, dtype=np.int32) % 2),)))
    resize(qtbot, window, size)
    assert all(len({*map(palette.state, range(20))}) == 20 for palette in (LIGHT, DARK))
    for page in ("forward", "viterbi"):
        window.stage.open(page)
        settle(qtbot, window)
        for step in range(4000, 4020, 3):
            window.stage.view.player.go(step)
            settle(qtbot, window)
            shapes = window.findChild(GraphCanvas).drawing.shapes
            circles = [shape for shape in shapes if isinstance(shape, Box) and isinstance(shape.target, State)]
            numbers = [shape.bounds for shape in shapes if isinstance(shape, Text) and isinstance(shape.target, Cell)]
            assert not any(box.contains((c.left + c.radius, c.top + c.radius)) for box in numbers for c in circles)
            assert not list(layout_faults(window)) and not window.stage.explanation.verticalScrollBar().maximum()


def test_a_models_error_is_told_once(qtbot, window):
    tables, cell = window.workspace.tables, Cell("transition", 0, 1)
    matrix = tables.transitions.matrix
    assert not matrix.setData(matrix.index_of(cell), "7")
    assert "between 0 and 1" in tables.note.text() and not window.workspace.status.message.text()
    window.session.edit("Edit", lambda now: replace(now, transition=now.transition.with_entries({(0, 1): 7.0})))
    problem = window.scenario.review.problems[0].message
    assert [each for each in window.findChildren(QLabel) if each.isVisible() and each.text() == problem] == [
        window.stage.overlay.message
    ]


def test_em_writes_enough_digits_to_show_each_change(qtbot, window):
    resize(qtbot, window, SMALL)
    window.stage.open("em")
    settle(qtbot, window)
    for iteration in range(1, window.stage.view.player.count):
        window.stage.view.player.go(iteration)
        settle(qtbot, window)
        assert not window.workspace.tables.transitions.horizontalScrollBar().maximum()
        assert not list(layout_faults(window))
        for line in window.session.step.lines[1:]:
            assert formula_text(line.note) != f"(was {formula_text(line.sides[0])})"


def test_many_variables_enter_a_formula_as_one_number_that_a_note_works_out(window):
    scenario = example("earthquakes").load()
    for _more in range(4):
        scenario = forms.add_variable(scenario, "poisson")
    window.session.open(replace(scenario, sequences=(Series(np.array([[15.0, 1, 2, 0, 3]])),)))
    window.stage.open("forward")
    lines = window.session.step.lines
    _symbol, factors, whole = formula_text(next(line.note for line in lines if line.note)).split(" = ")
    assert math.prod(map(float, factors.split(" × "))) == pytest.approx(
        math.exp(window.stage.view.trace.solution.log_emissions(0)[0]), rel=2e-3
    )
    assert formula_text(lines[1].sides[0]).split(" × ", 1)[1] == whole


@pytest.mark.parametrize("page", ["fit", "lab"])
def test_a_result_and_a_running_job_follow_a_change_of_language(qtbot, open_window, page):
    window = open_window(RESOURCES.parent / "scenarios" / "earthquakes.json")

    def notes():
        return next(each for each in window.stage.view.findChildren(Notes)).text

    window.stage.open(page)
    window.stage.view.go.click()
    job = window.session.jobs.labelled()
    settle(qtbot, window)
    english = notes()
    speak(window, qtbot, "zh")
    settle(qtbot, window)
    assert "Converged" in english and all(map(is_chinese, [job.label, *notes().splitlines()]))
    speak(window, qtbot, "en")
    settle(qtbot, window)
    assert notes() == english


def test_a_small_presentation_has_whole_paths_and_whole_labels(qtbot, window):
    window.session.configure(presenting=True)
    window.showNormal()
    resize(qtbot, window, SMALL)
    window.stage.open("paths")
    settle(qtbot, window)
    assert window.stage.view.panel.canvas.arrangement().complete
    window.stage.open("lab")
    settle(qtbot, window)
    labels = [each for each in window.stage.view.findChildren(QLabel) if each.isVisible() and not each.wordWrap()]
    assert labels and all(each.width() >= each.sizeHint().width() for each in labels)


def test_a_lesson_shows_every_row_whose_gaps_it_counts(qtbot, open_window):
    window = open_window(example("globin-profile").load())
    resize(qtbot, window, SMALL)
    window.stage.view.player.go(1)
    settle(qtbot, window)
    shapes = window.stage.view.canvas.drawing.shapes
    assert len({shape.target for shape in shapes if isinstance(shape.target, Row)}) == 7
