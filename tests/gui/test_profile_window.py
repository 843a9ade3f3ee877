"""A profile in the window, from a pasted alignment to a decoded sequence."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from hmmgui.figures.drawing import Polyline, Text
from hmmgui.figures.graph.marks import State
from hmmgui.figures.profile.alignment import Row
from hmmgui.gui.exporting.dialog import ExportDialog
from hmmgui.gui.importing.dialog import ImportDialog
from hmmgui.gui.pages.learn.building import BuildingView
from hmmgui.gui.panels.graph.canvas import GraphCanvas
from hmmgui.gui.widgets.alignment_dialog import AlignmentDialog
from hmmgui.scenario import templates
from hmmgui.scenario.examples import example
from hmmgui.steps.rendering import formula_text
from tests.gui.fresh_results import wait

ROWS = "ACDEFACADF\nAFDA---CCF\nA--EFD-FDC\nACAEF--A-C\nADDEFAAADF"


def pasted(window, qtbot):
    QApplication.clipboard().setText(ROWS)
    window.documents.take(QApplication.clipboard().mimeData())
    qtbot.waitUntil(lambda: isinstance(window.stage.view, BuildingView))
    return window.stage.view


def enter(qtbot, field, text):
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_a_pasted_alignment_is_built_and_its_threshold_is_one_undo_step(window, qtbot):
    view = pasted(window, qtbot)
    assert (window.session.step.title, window.scenario.profile_length) == ("Column 1 is a match", 9)
    enter(qtbot, view.threshold, "0.4")
    assert window.scenario.profile_length == 8
    enter(qtbot, view.threshold, "7")
    assert (view.threshold.text(), "at most 1" in window.session.last_complaint) == ("0.4", True)
    name = next(shape for shape in view.canvas.drawing.shapes if shape.target == Row(2))
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=QPoint(int(name.x) + 2, int(name.y)))
    assert "M1 → D2 → D3 → M4" in window.session.step.sentence
    window.session.undo_stack.undo()
    assert (window.scenario.profile_length, view.threshold.text()) == (9, "0.5")


def test_the_dialog_keeps_what_it_refuses(window, qtbot):
    view = pasted(window, qtbot)
    qtbot.mouseClick(view.edit, Qt.MouseButton.LeftButton)
    dialog = window.findChild(AlignmentDialog)
    accept = dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)
    dialog.text.setPlainText("AC-\nAC")
    qtbot.mouseClick(accept, Qt.MouseButton.LeftButton)
    assert dialog.isVisible() and "equally long" in dialog.problem.text()
    dialog.text.setPlainText("AC-\nACD\nACD")
    qtbot.mouseClick(accept, Qt.MouseButton.LeftButton)
    assert (window.scenario.profile_length, len(window.scenario.sequences)) == (3, 3)


def test_the_page_gives_way_to_baum_welch(window, qtbot):
    pasted(window, qtbot)
    qtbot.mouseClick(window.stage.from_alignment, Qt.MouseButton.LeftButton)
    assert not isinstance(window.stage.view, BuildingView)
    window.session.open(example("globin-profile").load())
    assert isinstance(window.stage.view, BuildingView)
    window.session.open(example().load())
    assert window.stage.from_alignment.isHidden() and not isinstance(window.stage.view, BuildingView)


def test_a_profile_has_its_shapes_its_score_and_its_alignment(open_window, qtbot):
    window = open_window(example("globin-profile").load())
    shapes = window.findChild(GraphCanvas).drawing.shapes
    nodes = {shape.target.index: shape for shape in shapes if isinstance(shape.target, State)}
    assert nodes[2].top < nodes[3].top < nodes[1].top and nodes[1].radius < nodes[2].radius == nodes[2].width / 2
    assert any(isinstance(shape, Polyline) and shape.fill for shape in shapes)

    def at_step(page, back):
        window.stage.open(page)
        qtbot.waitUntil(lambda: window.stage.current and window.stage.view.player.count > 0)
        window.stage.view.player.jump(window.stage.view.player.count - back)

    window.session.choose_sequence(1)
    at_step("forward", 1)
    assert formula_text(window.session.step.lines[-1].right).endswith("= −0.2695")
    window.session.choose_sequence(0)
    at_step("viterbi", 1)
    texts = [shape for shape in window.stage.view.panel.canvas.drawing.shapes if isinstance(shape, Text)]
    lowest = max(text.y for text in texts)
    assert "".join(text.content for text in texts if text.y == lowest) == "sequenceVEAadNVAEH"
    window.stage.open("data")
    qtbot.waitUntil(lambda: window.stage.current)
    assert window.stage.view.aligned.table.row(1)[::2] == ["A relative", "VGA..NVAEH"]


def test_the_alignment_can_be_scrolled_to_its_end_and_is_exported_as_fasta(window, qtbot, tmp_path, monkeypatch):
    QApplication.clipboard().setText("\n".join(row * 20 for row in ROWS.split()))
    window.documents.take(QApplication.clipboard().mimeData())
    qtbot.waitUntil(lambda: isinstance(window.stage.view, BuildingView))
    window.stage.open("data")
    wait(window.session)
    view = window.stage.view.aligned
    for _again in range(2):
        view.show_table(view.table)
        QApplication.processEvents()
        assert view.columnWidth(2) >= view.sizeHintForColumn(2) > view.width()

    dialog = ExportDialog(window.session, window, window.workspace.on_screen())
    monkeypatch.setattr("hmmgui.gui.exporting.delivery.choose_target", lambda *_args: tmp_path / "rows.fa")
    assert dialog.format.currentText() == "FASTA"
    dialog.save.click()
    wait(window.session)
    assert (tmp_path / "rows.fa").read_text() == "".join(f">{name}\n{row}\n" for name, _score, row in view.table)


def test_a_long_profile_shows_the_cells_of_its_total_and_marks_where_its_alignment_is_cut(window, qtbot):
    QApplication.clipboard().setText("\n".join(row * 20 for row in ROWS.split()))
    window.documents.take(QApplication.clipboard().mimeData())
    qtbot.waitUntil(lambda: isinstance(window.stage.view, BuildingView))

    def at_end(page):
        window.stage.open(page)
        wait(window.session)
        window.stage.view.player.jump(window.stage.view.player.count - 1)
        return window.stage.view.panel.canvas

    layout, lit = at_end("forward").arrangement(), window.session.step.marks.lit
    assert len(lit) == 3 and all(map(layout.shows, lit))
    texts = [shape for shape in at_end("viterbi").drawing.shapes if isinstance(shape, Text)]
    assert max(texts, key=lambda text: (text.y, text.x)).content == "…"


def test_opened_sequences_are_offered_to_the_profile_only_if_they_fit_it(window, qtbot, tmp_path):
    pasted(window, qtbot)
    (tmp_path / "more.fa").write_text(">one\nACDEFADF\n>two\nAFDACF\n")
    window.documents.open(tmp_path / "more.fa")
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None)
    window.findChild(ImportDialog).go.click()
    qtbot.waitUntil(lambda: len(window.scenario.sequences) == 7)
    assert (window.scenario.profile_length, window.stage.view.buttons["alignment"].isChecked()) == (9, True)
    window.session.undo_stack.setClean()
    (tmp_path / "other.fa").write_text(">one\nWYKLWYKLMM\n")
    window.documents.open(tmp_path / "other.fa")
    qtbot.waitUntil(lambda: window.scenario.first_guess)


def test_a_blank_model_has_no_alignment_to_show(window, qtbot):
    pasted(window, qtbot)
    window.stage.open("data")
    assert window.stage.view.buttons["alignment"].isVisible()
    window.session.open(templates.blank())
    assert not window.stage.view.buttons["alignment"].isVisible()


def test_the_dialog_opens_ready_for_a_paste(window, qtbot):
    dialog = AlignmentDialog(window.session, window)
    dialog.open()
    qtbot.waitUntil(dialog.text.hasFocus)
    dialog.reject()
