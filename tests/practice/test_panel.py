import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from hmmgui.core import HMM, Categorical
from hmmgui.figures.drawing import Box, Curve, Text
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.scenario import Scenario, Series
from hmmgui.steps.formula.tree import Place

LEFT = Qt.MouseButton.LeftButton


def practise(window, qtbot, page):
    window.stage.open(page)
    qtbot.mouseClick(window.stage.practise, LEFT)
    return window.stage.practice


def enter(qtbot, text=""):
    qtbot.keyClicks(QApplication.focusWidget(), text)
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)


def numbers_on_screen(window):
    """In the view, its tooltips, the explanation and every label."""
    texts = [window.stage.explanation.toPlainText()]
    texts += [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
    for canvas in window.stage.view.findChildren(Canvas):
        if canvas.isVisible() and canvas.drawing:
            for shape in canvas.drawing.shapes:
                texts += [shape.tip, *(run.text for run in (shape.runs if isinstance(shape, Text) else ()))]
    return [float(number) for number in re.findall(r"\d+\.\d+", " ".join(texts))]


def test_viterbi_is_worked_through_to_a_tally(window, qtbot):
    panel = practise(window, qtbot, "viterbi")
    enter(qtbot, "0.9")
    assert panel.feedback.text() == "The start probability is forgotten."
    for answer in ("3/10", "1/15", "0.23"):
        enter(qtbot, answer)
        assert panel.feedback.text().startswith("Right")
        enter(qtbot)
    enter(qtbot, "0.024")
    assert "backpointer" in panel.prompt.text() and "Happy Valley is" not in window.stage.explanation.toPlainText()
    assert "δ2(Happy Valley)" in window.stage.explanation.toPlainText().replace("\xa0", " ")
    enter(qtbot)
    assert panel.question.wants == "state" and not panel.question.mistakes
    qtbot.keyClick(QApplication.focusWidget(), "1")
    while panel.again.isHidden():
        qtbot.mouseClick(panel.next, LEFT)
        qtbot.mouseClick(panel.reveal, LEFT)
    assert "Of 12 steps: 3 right first time, 1 after a hint or another try, 8 revealed" in panel.feedback.text()
    qtbot.mouseClick(panel.again, LEFT)
    assert window.stage.view.player.index == 0 and panel.question.wants == "value"


@pytest.mark.parametrize(
    "page",
    [
        "forward",
        "paths",
        "filtering",
        "backward",
        "posterior",
        "viterbi",
        "forecast",
        "continuation",
        "baum-welch",
        "chain-path",
    ],
)
def test_no_hint_puts_the_answer_on_screen(window, qtbot, page):
    random = np.random.default_rng(1)
    start, moves, emits = (random.dirichlet(np.ones(2) * 3, rows) for rows in (1, 2, 2))
    sequence = Series(np.array([0, 1, 1, 0]))
    window.session.open(replace(Scenario.of(HMM(start[0], moves, Categorical(emits))), sequences=(sequence,)))
    window.session.configure(digits=8)
    panel, player = practise(window, qtbot, page), window.stage.view.player
    seen, asked = [*start.ravel(), 1], 0
    for index in range(player.count):
        player.jump(index)
        if panel.question and panel.question.wants == "value":
            value = np.exp(panel.question.answer.log)
            if not np.isclose(seen, value, rtol=1e-6, atol=0).any():  # Some steps only repeat an earlier number.
                asked += 1
                for _hint in range(4):
                    assert not np.isclose(numbers_on_screen(window), value, rtol=1e-6, atol=0).any(), index
                    panel.hint.click()
            panel.reveal.click()
            assert np.isclose(numbers_on_screen(window), value, rtol=1e-6, atol=0).any() or value == 1
            seen += numbers_on_screen(window)
    assert asked


def test_no_line_or_outline_gives_the_backpointer_away(window, qtbot):
    panel, view = practise(window, qtbot, "viterbi"), window.stage.view
    view.go_to(Place(2, 1))
    for _hint in range(4):
        shapes, layout = view.panel.canvas.drawing.shapes, view.panel.canvas.arrangement()
        origins = [s for s in shapes if isinstance(s, Box) and isinstance(s.target, Place) and s.target.time == 1]
        arrows = [s for s in shapes if isinstance(s, Curve) and s.dashed and s.points[0][0] > layout.x(1)]
        assert len({box.weight for box in origins}) == 1 and len(arrows) == 3
        assert not window.session.highlight.rivals
        panel.hint.click()


def test_the_iteration_of_a_chain_is_asked_and_its_picture_waits(window, qtbot):
    panel, view = practise(window, qtbot, "stationary"), window.stage.view
    view.player.jump(1)
    assert [row[2] for row in view.tables()[0]] == pytest.approx([1 / 3] * 3)
    panel.field.setFocus()
    enter(qtbot, ["1/3", "0.35", "19/60"][view.walk.state_after(1)])
    assert panel.feedback.text().startswith("Right")
    assert [row[2] for row in view.tables()[0]] == pytest.approx([1 / 3, 0.35, 19 / 60])


def test_practice_follows_the_page_and_ends_cleanly(window, qtbot):
    panel = practise(window, qtbot, "why")
    assert "nothing to work out" in panel.prompt.text()
    window.stage.open("forward")
    assert window.session.step.marks.hidden
    window.stage.open("backward")
    assert window.session.step.marks.hidden
    qtbot.mouseClick(window.stage.practise, LEFT)
    assert not window.session.step.marks.hidden and panel.isHidden()


def test_the_heat_map_with_its_best_path_is_out_of_reach_until_the_answer(window, qtbot):
    panel, trellis = practise(window, qtbot, "viterbi"), window.stage.view.panel
    trellis.zoom_out.click()
    assert trellis.canvas.arrangement().mode == "numbers"
    panel.reveal.click()
    trellis.zoom_out.click()
    assert trellis.canvas.arrangement().mode == "heat"
    panel.next.click()
    assert trellis.canvas.arrangement().mode == "numbers"


def test_a_new_exercise_opens_at_its_first_question(window, qtbot):
    panel = practise(window, qtbot, "forward")
    panel.reveal.click()
    qtbot.mouseClick(panel.exercise, LEFT)
    window.findChild(QDialog).practise.click()
    assert window.scenario.title.startswith("Exercise") and panel.question.wants == "value" and not panel.score.text()
