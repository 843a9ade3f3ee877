"""What is on screen, checked against the same panels made anew for the document as it stands."""

import re
import time

from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QSpinBox

from hmmgui.gui.shell.status import Status
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _

# What the user has chosen in a view, other than by its fields.
CHOICES = (
    "rival",
    "_own",
    "_pins",
    "_drawn_on",
    "_seed",
    "_typed",
    "_origin_chosen",
    "_chosen",
    "_chosen_absorbing",
    "_chart_chosen",
)


def wait(session):
    """Until every job has ended. The deadline only turns a hang into a failure."""
    deadline = time.monotonic() + 300
    while session.jobs.busy():
        assert time.monotonic() < deadline
        QApplication.processEvents()
        time.sleep(0.003)


def check_results(window):
    """The answer is whether the page had a result to check."""
    session = window.session
    fresh = Session(session.scenario, session.settings)
    fresh.sequence_index, fresh.typing_problem = session.sequence_index, session.typing_problem
    fresh.preview = session.preview
    status, shown = Status(fresh), window.workspace.status
    fresh.preview = None  # The page below must arrive at it by itself.
    try:
        assert shown.counts.text() == status.counts.text()
        wait(fresh)
        if shown.score.text():
            assert shown.score.text() == status.score.text()
        return _check_page(window.stage, session, fresh)
    finally:
        fresh.jobs.shut_down()
        status.deleteLater()
        fresh.deleteLater()


def _check_page(stage, session, fresh):
    view = stage.view
    assert not view.waiting, "left computing"
    if not stage.current:
        assert session.step is None
        return False
    if view.page in ("fit", "lab"):  # These run only when asked, so what they were given is checked.
        assert view.go.text() != _("Stop"), "left computing"
        if view.result and view.page == "fit":
            assert _observed(view.result.scenario) == _observed(session.scenario)
        elif view.result:
            assert _numbers(view.result.truth) == _numbers(session.scenario)
        return view.result is not None
    if view.page == "sensitivity" and view.summary.text() == _("Cancelled."):
        return False
    if view.page == "em" and (view.history is None or view.history.stop_reason == "cancelled"):
        return False
    if view.page == "check" and session.results["intervals"].result:  # These too are found only when asked.
        return False
    twin = type(view)(fresh)
    try:
        _catch_up(twin, view)
        _compare(view, twin, stage.page.stepped)
        return True
    finally:
        twin.deleteLater()


def _catch_up(twin, view):
    twin.page = view.page
    _copy_choices(view, twin)
    if view.page != "em" and hasattr(view, "controls"):
        _copy_choices(view.controls, twin.controls)
    for bar in {"path_bar", "particle_bar"} & vars(view).keys():
        _copy_choices(getattr(view, bar), getattr(twin, bar))
    if hasattr(view, "as_table"):
        twin.as_table.blockSignals(True)
        twin.as_table.setChecked(view.as_table.isChecked())
    twin.player.reset(view.player.count, view.player.index)
    twin.refresh()
    wait(twin.session)
    twin.player.go(view.player.index)
    wait(twin.session)


def _copy_choices(source, target):
    for name, value in vars(source).items():
        if name in CHOICES:
            setattr(target, name, value)
        elif isinstance(value, (QSpinBox, QDoubleSpinBox, QCheckBox, QLineEdit, QComboBox)):
            field, shown = getattr(target, name), value.metaObject().userProperty().name()
            field.blockSignals(True)
            if isinstance(value, QComboBox) and hasattr(value.model(), "stringList"):
                field.model().setStringList(value.model().stringList())
            field.setProperty(shown, value.property(shown))


def _compare(view, twin, stepped):
    practising = view.session.settings.practising
    assert not twin.refusal
    if not (practising and view.page == "stationary"):  # There the table stays a step behind the question.
        assert list(map(_contents, view.tables())) == list(map(_contents, twin.tables()))
    if stepped and not practising:
        assert _said(view.session.step) == _said(twin.session.step)
        assert _numbers(view.session.shown) == _numbers(twin.session.shown)
    for name, shown in vars(view).items():
        if isinstance(shown, TableView) and shown.isVisible() and (expected := getattr(twin, name).table).length:
            assert _contents(shown.table) in map(_contents, [expected, *twin.tables()])


def _contents(table):
    rows = [table.row(k) for k in (0, 1, table.length // 2, table.length - 1) if 0 <= k < table.length]
    return table.title, list(table.header), table.length, _rounded(rows)


def _rounded(value):
    """Compiled and uncompiled loops differ in their last digits."""
    return re.sub(r"\d+\.\d{8,}", lambda number: f"{float(number[0]):.6g}", repr(value))


def _said(step):
    return step and (step.title, step.sentence, _rounded(step.lines))


def _numbers(scenario):
    return scenario.states, {name: grid.values.round(7).tolist() for name, grid in scenario.grids.items()}


def _observed(scenario):
    return [len(series) for series in scenario.sequences if len(series)]
