from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMessageBox

from hmmgui.gui.importing.dialog import ImportDialog
from hmmgui.gui.importing.opening import import_file, import_text
from hmmgui.paths import SCENARIOS
from hmmgui.scenario.file.reading import from_json
from hmmgui.scenario.file.writing import save, to_json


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
def give_role(qtbot, settle):
    def giving(dialog, place, role):
        header, menu = dialog.table.horizontalHeader(), dialog.table.menu
        qtbot.mouseClick(
            header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionPosition(place) + 20, 8)
        )
        (action,) = (action for action in menu.actions() if action.text() == role)
        qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        settle()

    return giving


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
    confirm(dialog)
    assert window.scenario.sequences[:-1] == before.sequences
    assert window.scenario.observed(window.session.series) == ["shopping", "no shopping"]
    assert window.stage.page.key == "data"
    window.session.undo_stack.undo()
    assert window.scenario is before


def test_a_chosen_column_starts_a_new_model_and_spares_the_old_file(window, preview, give_role, confirm, tmp_path):
    window.session.path = tmp_path / "trip.json"
    save(window.scenario, window.session.path)
    dialog = preview("waiting,duration\n80,4.5\n71,2.15\n57,4\n80,1.75\n")
    assert not dialog.go.isEnabled()
    give_role(dialog, 1, "Observed")
    assert dialog.boxes["family"].currentText() == "Automatic"
    confirm(dialog)
    assert window.scenario.observed(window.session.series) == [4.5, 2.15, 4, 1.75]
    assert (window.session.path, window.stage.page.key) == (None, "fit")


def test_open_starts_afresh_even_where_the_data_would_fit_the_open_model(open_window, qtbot, tmp_path):
    window = open_window(SCENARIOS / "nile.json")
    (path := tmp_path / "prices.csv").write_text("close\n101.5\n99.25\n100.75\n98.5\n")
    window.documents.open(path)
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None, timeout=60_000)
    dialog = window.findChild(ImportDialog)
    assert not dialog.boxes["use"].isVisible()
    dialog.go.click()
    qtbot.waitUntil(lambda: window.stage.page.key == "fit", timeout=60_000)
    assert window.scenario.first_guess and window.scenario.title == "prices" and window.session.path is None


@pytest.mark.parametrize("answer", [QMessageBox.StandardButton.Cancel, QMessageBox.StandardButton.Discard])
def test_a_new_model_from_data_asks_about_unsaved_work(window, preview, monkeypatch, answer):
    window.session.edit("Retitle", lambda now: replace(now, title="Mine"))
    monkeypatch.setattr(QMessageBox, "exec", lambda _box: answer)
    preview("the/D dog/N runs/V\nthe/D cat/N\n", "tagged.txt")
    kept = answer == QMessageBox.StandardButton.Cancel
    assert (window.scenario.title, window.stage.page.key) == (("Mine", "forward") if kept else ("tagged", "data"))


def test_a_fit_takes_the_place_of_the_first_guess_which_is_never_decoded(give_role, window, preview, settle, confirm):
    dialog = preview("waiting,duration\n" + "".join(f"{i * 37 % 11},{i // 9 % 2 * 5 + i % 7 / 8}\n" for i in range(60)))
    give_role(dialog, 1, "Observed")
    confirm(dialog)
    guess, fit = window.scenario, window.stage.view
    reopened = from_json(to_json(guess))
    assert (reopened.first_guess, reopened.variable_names) == (True, ("duration",))
    fit.restarts.setValue(4)
    fit.most.setValue(3)
    fit.go.click()
    window.stage.open("data")
    assert "first guess" in window.stage.view.refusal and not window.stage.view.tables()
    settle()
    assert window.stage.current and window.scenario.grids == fit.result.scenario.grids
    assert window.stage.view.tables()[1].header[1] == window.stage.view.series.grid.plots[0].y_label == "duration"
    window.stage.open("fit")
    single = fit.result.candidates[0].search
    fit.results.chosen.emit(single, single.best)
    settle()
    assert (len(window.scenario.states), window.session.preview) == (1, None)
    for _edit in range(2):
        window.session.undo_stack.undo()
    assert window.scenario is guess


def test_the_roles_stand_above_the_columns_and_the_series_is_drawn(preview, give_role, choose):
    dialog = preview("date,symbol,close\n2024-01-02,A,4\n2024-01-02,B,9\n2024-01-01,A,1\n2024-01-01,B,7\n")
    assert dialog.table.table.header == ["Time ▾", "Sequence ▾", "Observed ▾"]
    assert "2 sequences of 2 steps" in dialog.message.text()
    assert [list(line.y) for line in dialog.plots[0].plot.items[1:]] == [[1, 4], [7, 9]]
    choose(dialog, "transform", "d")
    assert [list(line.y) for line in dialog.plots[0].plot.items[1:]] == [[3], [2]]
    give_role(dialog, 0, "Not used")
    assert [list(line.y) for line in dialog.plots[0].plot.items[1:]] == [[-3], [-2]]


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        ("g,x\na,1.5\na,4\na,2\nb,7\nb,3\nb,5\n", [(0, "Sequence")], [[1.5, 4, 2], [7, 3, 5]]),
        ("g,x\na,1.5\na,4\na,2\nb,7\nb,3\nb,5\n", [(0, "Not used")], [[1.5, 4, 2, 7, 3, 5]]),
        ("t,x\n1,1.5\n2,4\n1,2\n2,7\n", [(0, "Time: a new sequence wherever it starts again")], [[1.5, 4], [2, 7]]),
        ("q,x\n2024 I,1.5\n2023 IV,4\n2023 III,2\n", [(0, "Time: sort the rows by it")], [[2, 4, 1.5]]),
        ("a,b\n1.5,4\n7,2\n", [(1, "Observed"), (0, "Also observed")], [[[4, 1.5], [2, 7]]]),
        ("age,a,b\n30,1.5,4\n52,7,2\n", [(1, "Each row is a sequence, from here")], [[1.5, 4], [7, 2]]),
    ],
)
def test_a_question_is_answered_above_its_column(preview, give_role, text, roles, expected):
    dialog = preview(text)
    assert not dialog.go.isEnabled() and "? ▾" in dialog.table.table.header and "--" not in dialog.message.text()
    for place, role in roles:
        give_role(dialog, place, role)
    assert [series.observations.tolist() for series in dialog.preview.dataset.sequences] == expected


def test_the_preview_asks_whether_an_extreme_is_missing(preview, choose):
    dialog = preview("depth\n-3\n-99\n-4\n")
    assert not dialog.go.isEnabled() and "Extremes" in dialog.message.text()
    choose(dialog, "missing", "Missing")
    assert dialog.go.isEnabled() and dialog.preview.dataset.missing == 1
    dialog.reject()
    dialog = preview("depth\n-3\n-99\n-4\n")
    choose(dialog, "missing", "A number")
    assert dialog.preview.dataset.pooled().tolist() == [-3, -99, -4]


def test_the_preview_asks_which_mark_is_decimal(preview, choose):
    dialog = preview("Jahr;x\n2020;15.339\n2021;9.120\n")
    assert not dialog.go.isEnabled()
    choose(dialog, "decimal", "1,")
    assert dialog.preview.dataset.pooled().tolist() == [15339, 9120]


def test_tagged_text_is_counted_with_no_dialog(window, preview):
    assert preview("the/D dog/N runs/V\nthe/D cat/N\n", "tagged.txt") is None
    assert (set(window.scenario.states), window.stage.page.key) == ({"D", "N", "V"}, "data")


def test_the_encoding_can_be_chosen(window, preview, choose, confirm):
    dialog = preview("天气\n晴\n雨\n晴\n".encode("gb18030"))
    assert "UTF-8" in dialog.message.text() and not dialog.go.isEnabled()
    assert list(dialog.table.table.row(0)) == ["GB18030", "天气  晴  雨  晴"]
    choose(dialog, "encoding", "G")
    confirm(dialog)
    assert window.scenario.observed(window.session.series) == ["晴", "雨", "晴"]


def test_the_preview_says_what_does_not_fit_and_cancel_changes_nothing(qtbot, window, preview, choose):
    before = window.scenario
    dialog = preview("observation\nshopping\n<b>hiking\n")
    assert dialog.boxes["use"].currentData() == "new" and "hiking" not in dialog.message.text()
    choose(dialog, "use", "r")
    assert "position 2: “<b>hiking”" in dialog.message.text() and not dialog.go.isEnabled()
    dialog.boxes["use"].setCurrentIndex(1)
    qtbot.keyClick(dialog.boxes["use"], Qt.Key.Key_Down)
    qtbot.waitUntil(dialog.go.isEnabled)
    assert "hiking" not in dialog.message.text()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert window.scenario is before


def test_a_file_that_cannot_be_read_is_named(window, settle, tmp_path):
    import_file(window.session, window, tmp_path / "gone.csv")
    settle()
    assert "gone.csv" in window.findChild(QMessageBox).text()


def test_classes_are_imported_fitted_and_tested(window, qtbot, settle, preview, give_role, confirm):
    def table(*sequences):
        rows = (f"{number},{kind},{x}" for number, (kind, xs) in enumerate(sequences) for x in xs)
        return "\n".join(["id,kind,x", *rows])

    def press(button):
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle()

    dialog = preview(table(("low", [0.1, 0.5, 0.3]), ("high", [5.1, 5.6, 5.2]), ("low", [0.2, 0.6, 0.1])))
    give_role(dialog, 1, "Class")
    confirm(dialog)
    window.stage.view.states.setValue(1)
    press(window.stage.view.go)
    assert [window.scenario.title, window.scenario.models[0].title] == ["high", "low"]
    confirm(preview(table(("low", [0.2, 0.4]), ("high", [5.3, 5.0]), ("high", [0.3, 0.1])), "test.csv"))
    view = window.stage.view
    assert view.accuracy.text() == "Accuracy: 66.67% (2 of 3)" and view.confusion.isVisible()
    assert list(view.confusion.table) == [["high", 1, 1], ["low", None, 1]]
    mistake = view.confusion.visualRect(view.confusion.model().index(0, 2)).center()
    qtbot.mouseClick(view.confusion.viewport(), Qt.MouseButton.LeftButton, pos=mistake)
    settle()
    assert view.steps.isVisible() and view.verdict.text().startswith("“2” is of class “high”, but “low” makes it")
    window.session.choose_sequence(0)
    window.session.configure(numbers="log2")
    settle()
    high, low = view.sequences.table.row(0)[-2:]
    assert view.steps.odds.plot.items[-1].y[-1] == pytest.approx(high - low) and "bits" in view.steps.sentence.text()
    assert from_json(to_json(window.scenario)).sequences == window.scenario.sequences


def test_another_column_does_not_pass_for_the_first(window, preview, give_role, confirm, settle, tmp_path):
    prices = "DAX,FTSE\n1.5,2.5\n1.7,2.1\n1.2,2.9\n1.4,2.2\n"
    (tmp_path / "data.csv").write_text(prices)
    import_file(window.session, window, tmp_path / "data.csv", afresh=True)
    settle()
    give_role(dialog := window.findChild(ImportDialog), 0, "Observed")
    confirm(dialog)
    for _again in range(2):
        give_role(dialog := preview(prices), 1, "Observed")
        confirm(dialog)
        assert list(window.scenario.variable_names) == ["DAX / FTSE"]
    assert [series.name for series in window.scenario.sequences][:2] == ["DAX", "FTSE"]


def test_a_spaced_corpus_becomes_a_segmenter(window, preview, choose, confirm):
    dialog = preview("我们 喜欢 音乐 。\n他 在 图书馆 看 书 。\n", "corpus.txt")
    choose(dialog, "unit", "character")
    assert dialog.table.table.row(0)[2] == "我们 喜欢 音乐 。"
    confirm(dialog)
    assert window.scenario.states == ("B", "M", "E", "S") and len(window.scenario.sequences[0]) == 7


@pytest.mark.parametrize("heading", ["s{number} {kind} sample", "sp|s{number}|{kind}", "s{number} family={kind} n=1"])
def test_a_fasta_files_classes_are_chosen_from_its_headings(qtbot, window, preview, choose, settle, heading):
    kinds = ["island", "sea", "island", "sea"]
    records = (f">{heading.format(number=number, kind=kind)}\nACGTTGCAACGT\n" for number, kind in enumerate(kinds))
    dialog = preview("".join(records), "genes.fa")
    box = dialog.boxes["by"]
    assert [box.itemText(place) for place in range(box.count())] == ["Not used", "island, sea"]
    choose(dialog, "by", "island")
    dialog.go.click()
    settle()
    assert [series.label for series in window.scenario.sequences] == kinds and window.stage.page.key == "fit"


@pytest.mark.parametrize(("words", "said"), [(["我们", "喜欢"], True), (["we", "like"], False)])
def test_a_tagged_chinese_corpus_says_that_words_make_a_tagger(preview, words, said):
    rows = [f"{k + 1}\t{word}\t_\t{('PRON', 'VERB')[k]}" + "\t_" * 6 for k, word in enumerate(words)]
    dialog = preview("\n".join(rows) + "\n", "corpus.conllu")
    assert (dialog is not None and "makes a tagger" in dialog.message.text()) == said
