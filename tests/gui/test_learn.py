from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

import hmmgui
from hmmgui import core
from hmmgui.data.dataset import Dataset, DataVariable
from hmmgui.figures.palette import LIGHT
from hmmgui.learning import starting_scenario
from hmmgui.paths import SCENARIOS
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.scenario.edits.values import drag_value
from hmmgui.scenario.examples import example

LEFT = Qt.MouseButton.LeftButton


def opened(window, page):
    window.stage.open(page)
    return window.stage.view


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)


def click(qtbot, window, widget):
    qtbot.mouseClick(widget, LEFT)
    settle(qtbot, window)


def click_plot(qtbot, window, canvas, x, y):
    canvas.grab()
    point = canvas.graphics.mapFromScene(canvas.item.getViewBox().mapViewToScene(QPointF(x, y)))
    qtbot.mouseClick(canvas.graphics.viewport(), LEFT, pos=point)
    settle(qtbot, window)


def nudge(session):
    session.edit("edit", lambda now: drag_value(now, Cell("transition", 0, 0), 0.55))


def measurements(length=200):
    true = core.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], core.Gaussian([0, 6], [1, 1]))
    guess = core.HMM([1], [[1]], core.Gaussian([1], [9]))
    return replace(Scenario.of(guess), title="mine", sequences=(Series(core.sample(true, length, 0).observations),))


def test_em_steps_both_ways_and_keeping_can_be_undone(window, qtbot):
    session, trip = window.session, window.scenario
    view = opened(window, "em")
    assert (session.preview, view.keep.isEnabled(), window.stage.current) == (None, False, True)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(window, key)
    once = hmmgui.baum_welch(trip.model, [series.observations for series in trip.sequences], 1, 0).model
    assert session.preview.model.transition == pytest.approx(once.transition)
    assert session.preview_before is window.scenario is trip
    assert session.step.title.startswith("Iteration 1")
    assert Cell("transition", 0, 0) in session.highlight.parameters
    click(qtbot, window, view.keep)
    assert window.scenario.model.transition == pytest.approx(once.transition)
    assert (session.preview, view.player.index) == (None, 0)
    session.undo_stack.undo()
    assert window.scenario is trip
    assert view.history.log_likelihoods[0] == pytest.approx(-8.62327519)


def test_em_options_curve_and_way_inside(window, qtbot):
    view = opened(window, "em")
    click_plot(qtbot, window, view.curve, 7, -4)
    assert view.player.index == 7
    click(qtbot, window, view.options.button)
    view.iterations.selectAll()
    qtbot.keyClicks(view.iterations, "4\r")
    view.options.close()
    assert view.player.count == view.tables()[0].length == 5
    assert "Stopped at the limit of 4" in view.notes.text
    click(qtbot, window, view.inside)
    assert (window.stage.page.key, window.session.preview) == ("baum-welch", None)


def test_em_outlives_a_change_of_sequence_and_tab_but_not_an_edit(open_window, qtbot):
    casino = example("dishonest-casino").load()
    window = open_window(replace(casino, sequences=casino.sequences[:1] * 2))
    view = opened(window, "em")
    window.session.choose_sequence(1)
    opened(window, "forward")
    settle(qtbot, window)
    history = view.history
    assert window.session.preview is None
    assert opened(window, "em").history is history is not None
    nudge(window.session)
    assert (view.history, window.stage.current) == (None, False)
    settle(qtbot, window)
    assert window.stage.current
    assert view.history.log_likelihoods[0] != history.log_likelihoods[0]


def test_em_refuses_an_impossible_sequence(open_window):
    model = core.HMM([1], [[1]], core.Categorical([[1, 0]]))
    window = open_window(replace(Scenario.of(model), sequences=(Series(np.array([0, 1])),)))
    assert "t = 2" in opened(window, "em").problem.text()


def test_fit_chooses_previews_and_keeps(open_window, qtbot):
    window = open_window(measurements())
    session, before, view = window.session, window.scenario, opened(window, "fit")
    view.restarts.setValue(6)
    click(qtbot, window, view.go)
    best = view.result
    assert session.preview.model.emission.means == pytest.approx([0, 6], abs=0.3)
    assert window.scenario is before
    assert len([figure(LIGHT) for figure in view.figures().values()]) == 2
    click_plot(qtbot, window, view.results.criteria, 3, 50)
    assert len(session.preview.states) == 3
    click_plot(qtbot, window, view.results.criteria, 2, 50)
    assert view.result is best
    bottom, leader = view.results.curves.plot.y_range[0], best.search.restarts[best.restart].curve
    points = [(x, y) for restart in best.search.restarts for x, y in enumerate(restart.curve[:9]) if x and y > bottom]
    click_plot(qtbot, window, view.results.curves, *max(points, key=lambda point: abs(point[1] - leader[point[0]])))
    chosen = view.result
    assert chosen.log_likelihood == pytest.approx(best.search.restarts[chosen.restart].log_likelihood)
    assert session.preview is chosen.scenario is not best.scenario
    click(qtbot, window, view.keep)
    assert (window.scenario.model, window.scenario.title, session.preview) == (chosen.model, "mine", None)
    session.undo_stack.undo()
    assert window.scenario is before
    click(qtbot, window, view.keep)
    click(qtbot, window, view.decode)
    assert window.stage.page.key == "data"


def test_fit_stops_with_the_best_so_far_and_is_not_shown_for_other_data(open_window, qtbot):
    window = open_window(measurements(5000))
    view = opened(window, "fit")
    view.states.setValue(4)
    view.restarts.setValue(1000)
    qtbot.mouseClick(view.go, LEFT)
    qtbot.waitUntil(lambda: window.session.preview is not None, timeout=60_000)
    assert (view.go.text(), len(window.session.preview.states)) == ("Stop", 4) and view.results.curves.isVisible()
    click(qtbot, window, view.go)
    assert "best so far" in view.results.notes.text
    window.session.edit("data", lambda now: replace(now, sequences=measurements().sequences))
    assert (view.result, window.session.preview, view.keep.isVisible()) == (None, None, False)
    window.session.undo_stack.undo()
    assert view.result.model.n_states == 4


def test_fit_can_keep_the_structure_and_then_loses_nothing(window, qtbot):
    drawn = core.HMM([1, 0], [[0.5, 0.5], [0, 0.9]], core.Gaussian([1, 2], [9, 4]), end=[0, 0.1])
    drawn = Scenario.of(drawn, ["before", "after"])
    drawn = replace(drawn, emission=replace(drawn.emission, locked=frozenset({(1, 1)})))
    window.session.edit("draw", lambda _old: replace(drawn, sequences=(Series(np.array([8, 9, 10, 0, 1, 2.0])),)))
    view = opened(window, "fit")
    qtbot.mouseClick(view.like, LEFT, pos=QPointF(8, view.like.height() / 2).toPoint())
    assert (view.states.isEnabled(), view.family.isEnabled()) == (False, False)
    click(qtbot, window, view.go)
    assert not view.losses.isVisible()
    click(qtbot, window, view.keep)
    kept = window.scenario
    assert (kept.states, kept.emission.locked, kept.model.end[0]) == (drawn.states, {(1, 1)}, 0)
    assert kept.model.emission.table == pytest.approx(np.array([[9, 2 / 3], [1, 4]]), abs=0.01)


def test_each_variable_has_its_own_family_and_the_first_guess_says_why(window, qtbot):
    random = np.random.default_rng(0)
    values = np.column_stack([random.gamma(2, size=60), random.poisson(9, 60)])
    guess = starting_scenario(Dataset((Series(values),), (DataVariable("wait"), DataVariable("calls"))))
    window.session.edit("import", lambda _old: guess)
    view = opened(window, "fit")
    assert "“calls”: Poisson, because" in view.hint.text()
    view.family.boxes[0].setCurrentText("Gamma")
    view.family.boxes[1].setCurrentText("Automatic")
    view.states.setValue(1)
    click(qtbot, window, view.go)
    assert [part.family for part in window.scenario.model.emission.parts] == ["gamma", "poisson"]
    assert "“calls”: Poisson, because" in view.results.notes.text


def test_very_many_variables_share_a_box_for_each_family(window, qtbot):
    model = core.HMM([1], [[1]], core.Independent([core.Gaussian([9], [1])] * 59 + [core.Poisson([4])]))
    guess = replace(Scenario.of(model), sequences=(Series(core.sample(model, 40, 0).observations),))
    window.session.edit("import", lambda _old: guess)
    view = opened(window, "fit")
    assert [box.accessibleName() for box in dict.fromkeys(view.family.boxes)] == ["Variable 1, … (59)", "Variable 60"]
    view.family.boxes[0].setCurrentText("Gamma")
    view.states.setValue(1)
    click(qtbot, window, view.go)
    assert [part.family for part in view.result.model.emission.parts] == ["gamma"] * 59 + ["poisson"]


def test_fit_says_why_it_cannot(window, qtbot):
    view = opened(window, "fit")
    view.family.boxes[0].setCurrentText("Poisson")
    click(qtbot, window, view.go)
    assert "not a number" in view.hint.text()


def test_the_programmer_lab_from_start_to_end(open_window, qtbot, monkeypatch):
    window = open_window(example("programmer").path)
    view = opened(window, "lab")
    view.sequences.selectAll()
    qtbot.keyClicks(view.sequences, "20")
    qtbot.mouseClick(view.go, LEFT)
    opened(window, "viterbi")
    settle(qtbot, window)
    result = opened(window, "lab").result
    assert (len(result.test_sequences), len(result.training_curve)) == (4, 51)
    assert f"reaches {result.true_evaluation.accuracy:.1%}" in view.notes.text
    assert sum(sum(row[1:]) for row in view.confusion.table) == 400
    assert list(view.parameters.table)[2][:2] == ["P(busy → busy)", 0.6]
    assert any(shape.tip.startswith("busy") for shape in view.decoding.drawing.shapes)
    reports = []
    monkeypatch.setattr("hmmgui.gui.exporting.dialog.export_report", lambda session, parent, lab: reports.append(lab))
    click(qtbot, window, view.export)
    assert reports == [result]
    nudge(window.session)
    assert (view.result, view.export.isEnabled(), view.figures()) == (None, False, {})


def test_compare_add_edit_swap_and_remove(window, qtbot, monkeypatch):
    session, trip, view = window.session, window.scenario, opened(window, "compare")
    assert not view.swap.isEnabled()
    click(qtbot, window, view.copy)
    assert "equally well" in view.verdict.text()
    nudge(session)
    assert view.verdict.text().startswith("“Shanghai trip” explains “Three days” best")
    click(qtbot, window, view.swap)
    assert (window.scenario.title, window.scenario.model) == ("Shanghai trip (2)", trip.model)
    click(qtbot, window, view.remove)
    assert not window.scenario.models
    chosen = str(example("programmer").path), ""
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_details: chosen)
    click(qtbot, window, view.add)
    place = view.sequences.visualRect(view.sequences.model().index(1, 0)).center()
    qtbot.mouseClick(view.sequences.viewport(), LEFT, pos=place)
    assert view.verdict.text() == "Only “Shanghai trip (2)” can explain “Ten days of shopping”."


def test_a_late_result_for_other_options_does_not_displace_the_one_on_screen(open_window, qtbot):
    window = open_window(SCENARIOS / "nile.json")
    window.stage.open("em")
    view = window.stage.view
    qtbot.waitUntil(lambda: view.history is not None, timeout=60_000)
    view.viterbi.click()
    view.viterbi.click()
    qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)
    view.player.step(1)
    assert window.session.preview is not None and not view.history.settings.viterbi


def test_em_and_its_working_learn_from_all_sequences_or_from_the_chosen_one(window, qtbot):
    session, trip = window.session, window.scenario
    view = opened(window, "em")
    assert "EM (Baum-Welch) learns from all 2 sequences" in session.step.sentence
    assert window.workspace.status.score.text().startswith("Sequence 1 of 2: P(O) = 0.09944")
    qtbot.keyClick(view.learn_from.box, Qt.Key.Key_Down)
    for index in (1, 0):
        session.choose_sequence(index)
        settle(qtbot, window)
        view.player.jump(1)
        once = hmmgui.baum_welch(trip.model, [trip.sequences[index].observations], 1, 0).model
        assert session.preview.model.transition == pytest.approx(once.transition)
    session.configure(numbers="log2")
    assert view.tables()[0].header[1] == "log₂ P(“Three days”)"
    assert view.tables()[0].row(0)[1] == pytest.approx(np.log2(0.0994417), abs=1e-5)
    working = opened(window, "baum-welch")
    working.player.jump(working.player.count - 1)
    assert session.preview.model.transition == pytest.approx(once.transition)
    qtbot.keyClick(working.controls.learn_from.box, Qt.Key.Key_Up)
    assert session.preview is None or session.preview.model.transition != pytest.approx(once.transition)
    assert "all 2 sequences" in working.tables()[0].title and window.scenario is trip


def test_compare_gives_its_logarithms_in_the_chosen_base_and_names_it(window, qtbot):
    view = opened(window, "compare")
    for mode, base, log in (("probability", "ln", np.log), ("log2", "log₂", np.log2)):
        window.session.configure(numbers=mode)
        for table in (view.models.table, view.sequences.table):
            assert table.header[2].endswith(f"({base})")
            assert table.row(0)[2] == pytest.approx(log(0.0994417), abs=1e-5)
