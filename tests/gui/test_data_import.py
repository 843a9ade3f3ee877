import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from hmmgui.gui.data.import_dialog import ImportDialog
from hmmgui.gui.data.importing import import_file, import_text
from hmmgui.scenario.writing import save


@pytest.fixture
def settle(qtbot, window):
    return lambda: qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)


@pytest.fixture
def preview(window, settle, tmp_path):
    def opened(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        import_file(window.session, window, tmp_path / name)
        settle()
        return next((dialog for dialog in window.findChildren(ImportDialog) if dialog.isVisible()), None)

    return opened


@pytest.fixture
def choose(qtbot, settle):
    def choosing(dialog, field, text):
        box = dialog.boxes[field]
        assert box.isVisible()
        qtbot.keyClicks(box, text)
        settle()
        assert box.currentText().startswith(text)

    return choosing


@pytest.fixture
def confirm(qtbot, settle):
    def confirming(dialog):
        qtbot.mouseClick(dialog.go, Qt.MouseButton.LeftButton)
        settle()

    return confirming


def test_pasted_text_joins_the_sequences_as_one_edit(window, settle, choose, confirm):
    before = window.scenario
    import_text(window.session, window, "shopping, no shopping")
    settle()
    dialog = window.findChild(ImportDialog)
    choose(dialog, "use", "a")
    confirm(dialog)
    assert window.scenario.sequences[:-1] == before.sequences
    assert window.scenario.observed(window.session.series) == ["shopping", "no shopping"]
    assert window.stage.page.key == "data"
    window.session.undo_stack.undo()
    assert window.scenario is before


def test_a_chosen_column_starts_a_new_model_and_spares_the_old_file(window, preview, choose, confirm, tmp_path):
    before, window.session.path = window.scenario, tmp_path / "trip.json"
    save(before, window.session.path)
    dialog = preview("waiting,duration\n80,4.5\n71,2.15\n57,4\n80,1.75\n")
    assert not dialog.go.isEnabled()
    choose(dialog, "column", "d")
    assert dialog.boxes["family"].currentData() == "gaussian"
    confirm(dialog)
    assert window.scenario.observed(window.session.series) == [4.5, 2.15, 4, 1.75]
    assert (window.session.path, window.stage.page.key) == (None, "fit")
    window.session.undo_stack.undo()
    assert window.scenario is before


def test_tagged_text_is_counted_with_no_dialog(window, preview):
    assert preview("the/D dog/N runs/V\nthe/D cat/N\n", "tagged.txt") is None
    assert (set(window.scenario.states), window.stage.page.key) == ({"D", "N", "V"}, "data")


def test_the_encoding_can_be_chosen(window, preview, choose, confirm):
    dialog = preview("天气\n晴\n雨\n晴\n".encode("gb18030"))
    assert "UTF-8" in dialog.message.text() and not dialog.go.isEnabled()
    choose(dialog, "encoding", "G")
    confirm(dialog)
    assert window.scenario.observed(window.session.series) == ["晴", "雨", "晴"]


def test_the_preview_says_what_does_not_fit_and_cancel_changes_nothing(qtbot, window, preview):
    before = window.scenario
    dialog = preview("observation\nshopping\n<b>hiking\n")
    assert "position 2: “<b>hiking”" in dialog.message.text()
    assert dialog.boxes["use"].count() == 1
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert window.scenario is before


def test_a_file_that_cannot_be_read_is_named(window, settle, tmp_path):
    import_file(window.session, window, tmp_path / "gone.csv")
    settle()
    assert "gone.csv" in window.findChild(QMessageBox).text()
