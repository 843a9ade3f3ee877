from tests.gui.settling import settle


def test_a_fit_stopped_before_any_model_says_so_and_keeps_the_earlier_result(qtbot, window, monkeypatch):
    window.stage.open("fit")
    view, scenario = window.stage.view, window.scenario
    view.states.setValue(2)
    view.go.click()
    settle(qtbot, window)
    earlier = view.result
    monkeypatch.setattr("hmmgui.gui.pages.learn.fit.fit", lambda *_given, progress, **_keys: progress.check())
    view.go.click()
    view.go.click()
    settle(qtbot, window)
    assert earlier and view.result is earlier and window.scenario is scenario and view.go.text() == "Fit"
    assert "Stopped before there was a result" in window.workspace.status.message.text()
