from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QTableView

from hmmgui.scenario import Cell, Series, Variable, templates
from hmmgui.scenario.edits import structure, values

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
THREE_DAYS = ["no shopping", "shopping", "shopping"]

WORDS = replace(Variable.of_symbols(("dogs", ".", "‹?›")), open_vocabulary=True)


@pytest.fixture
def bar(window):
    bar = window.stage.observations
    bar.field.setFocus()
    bar.field.end(False)
    return bar


def observed(window):
    return window.scenario.observed(window.session.series)


def retype(bar, text):
    QTest.keyClick(bar.field, Key.Key_A, CONTROL)
    QTest.keyClicks(bar.field, text)


def paste(bar, text):
    QGuiApplication.clipboard().setText(text)
    QTest.keyClick(bar.field, Key.Key_V, CONTROL)


def choose(bar, text):
    menu = bar.chooser.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(text)).trigger()


def test_typing_applies_at_once_and_is_one_undo_step(window, bar):
    QTest.keyClicks(bar.field, ", no shopping ? shopping x2")
    assert observed(window) == [*THREE_DAYS, "no shopping", None, "shopping", "shopping"]
    assert window.session.undo_stack.count() == 1
    QTest.keyClick(bar.field, Key.Key_Z, CONTROL)
    assert (observed(window), bar.field.text()) == (THREE_DAYS, ", ".join(THREE_DAYS))


def test_half_typed_text_blocks_results_and_costs_nothing(window, bar):
    before = window.scenario
    retype(bar, "shop")
    assert window.scenario is before and "“shop”" in window.session.typing_problem and not window.stage.current
    assert bar.field.mark is None and not bar.add.isVisible()
    window.session.edit("", lambda now: values.drag_value(now, Cell("start", 0), 0.5))
    QTest.keyClick(bar.field, Key.Key_Return)
    assert bar.field.hasFocus() and bar.field.selectedText() == "shop"
    QTest.keyClick(bar.field, Key.Key_Escape)
    assert (bar.field.text(), window.session.typing_problem) == (", ".join(THREE_DAYS), "")
    assert not bar.field.hasFocus()


def test_enter_tidies_the_text_and_gives_the_keys_back(window, bar):
    retype(bar, "SHOPPING*2")
    QTest.keyClick(bar.field, Key.Key_Return)
    assert bar.field.text() == "shopping, shopping"
    assert QApplication.focusWidget() is window.stage


def test_an_unknown_symbol_is_marked_and_added(window, bar):
    QTest.keyClicks(bar.field, ", eating out, shopping")
    assert bar.field.text()[slice(*bar.field.mark)] == "eating out"
    assert bar.add.text() == "Add the symbol “eating out”"
    QTest.mouseClick(bar.add, LEFT)
    assert observed(window) == [*THREE_DAYS, "eating out", "shopping"]
    assert not window.session.typing_problem and not bar.add.isVisible()
    window.session.undo_stack.undo()
    assert (observed(window), len(window.scenario.symbols)) == (THREE_DAYS, 2)


def test_waiting_text_is_read_once_its_symbol_exists(window, bar, qtbot):
    retype(bar, "eating")
    window.session.edit("", lambda now: structure.add_symbol(now, "eating"))
    qtbot.waitUntil(lambda: observed(window) == ["eating"])


def test_a_blank_model_gets_its_symbols_from_the_first_sequence(window, bar):
    window.session.open(structure.add_state(templates.blank()))
    QTest.keyClicks(bar.field, "happy happy sad")
    QTest.mouseClick(bar.add, LEFT)
    assert observed(window) == ["happy", "happy", "sad"]


def test_retyping_an_observation_keeps_the_true_states(window, bar):
    series = Series(np.array([1, 0, 0]), states=np.array([2, 1, 1]))
    window.session.open(replace(window.scenario, sequences=(series,)))
    bar.field.end(False)
    for _letter in "shopping":
        QTest.keyClick(bar.field, Key.Key_Backspace)
    assert window.session.series.states.tolist() == [2, 1]
    QTest.keyClicks(bar.field, "shopping")
    assert window.session.series == series


def test_symbols_are_clicked_to_append(window, bar):
    menu = bar.keypad.menu()
    menu.popup(bar.keypad.pos())
    keys = {key.text(): key for key in menu.findChildren(QPushButton)}
    for text in ("no shopping", "shopping", "←", "?"):
        QTest.mouseClick(keys[text], LEFT)
    assert menu.isVisible() and bar.field.text() == "no shopping, shopping, shopping, no shopping, ?"
    menu.close()


def test_sequences_are_added_renamed_switched_and_deleted(window, bar):
    choose(bar, "New sequence")
    assert bar.field.hasFocus() and not bar.field.text()
    QTest.keyClicks(bar.field, "shopping")
    choose(bar, "Rename")
    QTest.keyClicks(QApplication.focusWidget(), "R&D <b>")
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Return)
    assert (window.scenario.sequences[2].name, observed(window)) == ("R&D <b>", ["shopping"])
    choose(bar, "Three days")
    assert bar.field.text() == ", ".join(THREE_DAYS)
    choose(bar, "Delete")
    assert [series.name for series in window.scenario.sequences][1:] == ["R&D <b>"]


def test_sampling_many_and_choosing_among_them(window, bar, qtbot):
    QTest.mouseClick(bar.sample, LEFT)
    dialog = QApplication.activeModalWidget()
    dialog.length.setValue(5)
    dialog.count.setValue(300)
    QTest.keyClick(dialog, Key.Key_Return)
    qtbot.waitUntil(lambda: len(window.scenario.sequences) == 302, timeout=60_000)
    assert (window.session.sequence_index, len(window.session.series.states)) == (2, 5)
    menu = bar.chooser.menu()
    menu.popup(bar.chooser.pos())
    view = menu.findChild(QTableView)
    QTest.keyClick(view, Key.Key_Down)
    QTest.keyClick(view, Key.Key_Return)
    assert window.session.sequence_index == 3 and not menu.isVisible()
    choose(bar, "Delete all the others")
    assert [series.name for series in window.scenario.sequences] == ["Sample 1.2"]


def test_a_long_paste_never_enters_the_field(window, bar, qtbot):
    bar.field.selectAll()
    paste(bar, "shopping\n" * 5000 + "eating\n")
    qtbot.waitUntil(bar.add.isVisible)
    assert "position 5001" in window.session.typing_problem and observed(window) == THREE_DAYS
    QTest.mouseClick(bar.add, LEFT)
    qtbot.waitUntil(lambda: len(window.session.series) == 5001)
    assert bar.field.text() == "" and "5,001 observations" in window.workspace.status.counts.text()
    assert bar.field.placeholderText().startswith("shopping, shopping")
    QTest.keyClick(bar.field, "?")
    QTest.keyClick(bar.field, Key.Key_Backspace)
    assert len(window.session.series) == 5001
    retype(bar, "shopping")
    assert observed(window) == ["shopping"]


def test_a_pasted_column_becomes_a_list(window, bar):
    window.session.open(structure.set_family(window.scenario, "gaussian"))
    paste(bar, "1,5\r\n2\r\n-0,25\r\n")
    assert (bar.field.text(), observed(window)) == ("1,5; 2; -0,25", [1.5, 2, -0.25])


def test_a_tagger_takes_a_sentence(window, bar):
    tagger = replace(templates.fully_connected(2, 3), variables=(WORDS,))
    window.session.open(tagger)
    QTest.keyClicks(bar.field, "Dogs bark.")
    assert (observed(window), window.session.series.observations.tolist()) == (["Dogs", "bark", "."], [0, 2, 1])


def test_typing_over_a_tagged_sentence_makes_a_new_sequence(window, bar):
    tagger = replace(templates.fully_connected(2, 3), variables=(WORDS,))
    tagged = tagger.series(["dogs", "."], name="first", states=np.array([0, 1]))
    window.session.open(replace(tagger, sequences=(tagged,)))
    retype(bar, "dogs bark.")
    kept, typed = window.scenario.sequences
    assert (kept, typed.name, typed.states, observed(window)) == (tagged, "", None, ["dogs", "bark", "."])
    window.session.undo_stack.undo()
    assert (window.scenario.sequences, bar.field.text()) == ((tagged,), "dogs .")


def test_enter_gives_a_model_its_first_symbols_but_adds_no_later_ones(window, bar):
    window.session.open(structure.add_state(templates.blank(), "Hot"))
    for text in ("S M S L", "S M S L X"):
        retype(bar, text)
        QTest.keyClick(bar.field, Key.Key_Return)
        assert (window.scenario.symbols, observed(window)) == (("S", "M", "L"), list("SMSL"))
