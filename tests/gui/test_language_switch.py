"""Words that outlive a change of language, and the spaces of Chinese."""

import threading

import numpy as np
import pytest

import hmmgui
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _, keeping_sources, retranslated, set_language
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import values
from hmmgui.scenario.file import writing
from tests.gui.settling import settle
from tests.gui.test_teaching import is_chinese, speak


@pytest.mark.parametrize(
    ("message", "given", "text"),
    [
        ("Use {family}", {"family": "t 分布"}, "改用 t 分布"),
        ("Use {family}", {"family": "泊松分布"}, "改用泊松分布"),
        ("P(start at {state})", {"state": "S1"}, "P(从 S1 开始)"),
        ("P(start at {state})", {"state": "“{x}”"}, "P(从“{x}”开始)"),
    ],
)
def test_chinese_has_a_space_beside_a_latin_value_only(message, given, text):
    with keeping_sources():
        kept = _(message).format(**given)
    set_language("zh")
    assert _(message).format(**given) == retranslated(kept) == text


def _data(kind):
    random = np.random.default_rng(0)
    if kind == "trend":
        return 100 * np.exp(np.cumsum(random.normal(0.002, 0.01, 400)))
    if kind == "spike":
        return np.append(random.normal(5.0 * (np.arange(300) // 30 % 2)), [300, 0.1, 0.2])
    if kind == "skewed":
        return random.gamma(0.7, 1 + 9 * (np.arange(600) // 60 % 2))
    return np.column_stack([random.poisson(4, 200), *random.normal(size=(2, 200))])


@pytest.mark.parametrize("kind", ["trend", "spike", "skewed", "columns"])
def test_a_fits_notes_are_as_if_it_had_run_in_the_new_language(kind):
    def notes():
        return [each.text for each in hmmgui.fit(_data(kind), states=2, restarts=2).diagnoses]

    with keeping_sources():
        english = notes()
    set_language("zh")
    assert len(english) > 1 and list(map(retranslated, english)) == notes()


def test_a_refusal_and_its_place_are_translated_again():
    with keeping_sources(), pytest.raises(InputError) as refusal, naming("a.csv"):
        raise InputError(_("A name cannot be empty."))
    set_language("zh")
    assert retranslated(str(refusal.value)) == "a.csv：" + _("A name cannot be empty.")


def test_a_refusal_and_the_undo_history_follow_the_language(qtbot, window):
    window.session.edit(_("Change a value"), lambda now: values.drag_value(now, Cell("transition", 0, 0), 0.5))
    window.stage.open("fit")
    window.stage.view.shared_variance.setChecked(True)
    window.stage.view.go.click()
    settle(qtbot, window)
    english = window.stage.view.hint.text()
    assert "variance" in english
    speak(window, qtbot, "zh")
    assert is_chinese(window.stage.view.hint.text()) and is_chinese(window.session.undo_stack.undoText())
    speak(window, qtbot, "en")
    assert (window.stage.view.hint.text(), window.session.undo_stack.undoText()) == (english, "Change a value")


def test_a_job_begun_in_chinese_goes_on_in_english(qtbot, window, tmp_path, monkeypatch):
    speak(window, qtbot, "zh")
    path, released, load = tmp_path / "a.json", threading.Event(), hmmgui.load
    path.write_text(writing.to_json(window.scenario) + " " * 5_000_000, encoding="utf-8")
    monkeypatch.setattr("hmmgui.gui.shell.documents.load", lambda *given, **keys: released.wait(60) and load(path))
    try:
        window.documents.open(path)
        job = window.session.jobs.labelled()
        assert is_chinese(job.label)
        speak(window, qtbot, "en")
        assert job.label == "Opening…"
    finally:
        released.set()
