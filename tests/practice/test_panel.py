import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from hmmgui.core import HMM, Categorical
from hmmgui.figures.drawing import Box, Curve, Text
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.scenario import Grid, Scenario, Series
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
    assert panel.feedback.text() == "You left out the start probability."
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
        "named path",
    ],
)
def test_no_hint_puts_the_answer_on_screen(window, qtbot, page):
    random = np.random.default_rng(1)
    start, moves, emits = (random.dirichlet(np.ones(2) * 3, rows) for rows in (1, 2, 2))
    sequence = Series(np.array([0, 1, 1, 0]))
    window.session.open(replace(Scenario.of(HMM(start[0], moves, Categorical(emits))), sequences=(sequence,)))
    window.session.configure(digits=8)
    if page == "named path":
        window.stage.open(page := "paths")
        window.stage.view.path_bar.name("S1 S2 S1 S1")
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


def test_a_value_is_shown_once_it_is_right_while_its_backpointer_is_still_asked(window, qtbot):
    panel = practise(window, qtbot, "viterbi")
    window.stage.view.go_to(Place(1, 1))
    panel.field.setFocus()
    enter(qtbot, "0.2333*0.4*0.8")
    assert panel.question.wants == "state" and "= 0.07467" in window.stage.explanation.toPlainText()
    texts = [shape.content for shape in window.stage.view.panel.canvas.drawing.shapes if isinstance(shape, Text)]
    assert "0.07467" in texts and "?" not in texts and "The Bund" not in window.stage.explanation.toPlainText()


@pytest.mark.parametrize("page", ["filtering", "backward", "viterbi"])
def test_no_number_is_asked_twice_running(window, qtbot, page):
    if page == "viterbi":  # The last cell is the best, so the next step has its value again.
        model = HMM([0.6, 0.4], [[0.7, 0.3], [0.2, 0.8]], Categorical([[0.9, 0.1], [0.3, 0.7]]))
        window.session.open(replace(Scenario.of(model), sequences=(Series(np.array([0, 1])),)))
    panel, player, asked = practise(window, qtbot, page), window.stage.view.player, []
    for index in range(player.count):
        player.jump(index)
        if panel.question and panel.question.wants == "value":
            asked.append(panel.question.answer.text)
        panel.reveal.click()
    assert len(asked) > 3 and all(one != other for one, other in pairwise(asked))


@pytest.mark.parametrize("mode", ["probability", "ln"])
def test_answers_from_the_rounded_numbers_in_the_table_are_right(window, qtbot, mode):
    moves, emits = np.array([[0.33, 0.33, 0.33], [0.17, 0.17, 0.67], [0.5, 0.25, 0.25]]), np.array([0.9, 0.2, 0.7])
    sequences = (Series(np.zeros(4, int)),)
    window.session.open(
        replace(window.scenario, start=Grid.of([0.33] * 3), transition=Grid(moves), sequences=sequences)
    )
    window.session.configure(numbers=mode)
    panel, alpha, emits = practise(window, qtbot, "forward"), np.full(3, 0.33), 1 - emits
    for _time in range(4):
        for value in alpha * emits:
            for factor, kind in ((1.08, "wrong"), (1, "right")):
                enter(qtbot, f"{np.log(factor * value) if mode == 'ln' else factor * value:.5g}")
                assert panel.question.verdict.kind == kind
            enter(qtbot)
        alpha = alpha * emits @ moves
