"""A lesson as a web page. It is played on a stage that is never shown, so the page has what the window would."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel, QWidget

from hmmgui.errors import InputError
from hmmgui.export.exportable import Tick
from hmmgui.export.painting.pictures import plot_svg
from hmmgui.export.prose import stop_html, title_html, without_tags
from hmmgui.export.slides import check_count
from hmmgui.export.web import GRAPH_SIZE, Figure, Frame, Listed, WebPage, trellis_figure
from hmmgui.figures.palette import LIGHT
from hmmgui.gui.pages import PAGES
from hmmgui.gui.pages.trellis.view import TrellisView
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.shell.stops import Stops
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import Settings
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.stops import pressed
from hmmgui.steps.formula.notation import Notation

W = TypeVar("W", bound=QWidget)
_STAGE_SIZE = 900, 760


def lesson_page(document: Scenario, notation: Notation, tick: Tick) -> bytes:
    """`tick` is called often, with the share done, and may raise to stop."""
    lesson = document.lesson
    if not lesson:
        raise InputError(_("This scenario has no lesson. For an algorithm’s steps, give --what steps."))
    title = document.title or without_tags(title_html(lesson[0]))
    page, count, share = WebPage(title, plot_svg), 0, 0.0
    with _recorder(document, notation, lambda: tick(share)) as recorder:
        for index, stop in enumerate(lesson):
            if stop.view not in (*PAGES, "chain-path"):
                text = _("This stop is on the page “{page}”, and there is no such page.")
                raise InputError(text.format(page=stop.view))
            number = f"{index + 1} / {len(lesson)}\u2002" if len(lesson) > 1 else ""
            page.begin_stop(number + title_html(stop), stop_html(stop))
            steps = recorder.open(index)
            check_count(count := count + len(steps))
            for done, step in enumerate(steps):
                share = (index + done / len(steps)) / len(lesson)
                for frame in recorder.frames(step):
                    page.add(frame)
    return page.content()


@contextmanager
def _recorder(document: Scenario, notation: Notation, tick: Callable[[], object]) -> Iterator["_Recorder"]:
    session = Session(document, Settings(notation))
    holder = QWidget()
    try:
        holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        holder.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        stage = Stage(session, "forward")
        stage.setParent(holder)
        stage.resize(*_STAGE_SIZE)
        holder.show()
        yield _Recorder(session, stage, tick)
    finally:
        session.jobs.shut_down()
        holder.hide()
        for each in (holder, session):
            each.deleteLater()
            QCoreApplication.sendPostedEvents(each, QEvent.Type.DeferredDelete)


class _Recorder:
    def __init__(self, session: Session, stage: Stage, tick: Callable[[], object]) -> None:
        self._session, self._stage, self._tick = session, stage, tick
        self._graph = Picture(session, stage)
        self._graph.resize(*GRAPH_SIZE)
        self._stops = Stops(session, stage, self._graph.kept)

    def open(self, index: int) -> list[int]:
        """The answer is the steps that a clicker would go through."""
        self._stops.show(index)
        self._wait()
        steps, neighbour = self._stops.steps, self._stage.view.player.neighbour
        if self._session.settings.stride == "cell":
            check_count(len(steps))  # Before they are listed.
        found = [steps[0]]
        while (step := pressed(steps, found[-1], 1, neighbour)) is not None and step > found[-1]:
            found.append(step)
        return found

    def frames(self, step: int) -> Iterator[Frame]:
        """A question is followed by its answer."""
        session, player = self._session, self._stage.view.player
        if step != player.index and self._stage.page.stepped:
            player.jump(step)
        self._wait()
        asks = self._stage.practice is not None and self._stage.practice.question is not None
        if asks and session.settings.practising:
            yield replace(self._frame(), sentences=[_("Work it out. The next step shows the answer.")])
            session.configure(practising=False)
            self._wait()
            yield self._frame()
            session.configure(practising=True)
        else:
            yield self._frame()

    def _wait(self) -> None:
        while True:
            self._tick()
            QCoreApplication.processEvents()
            if not (self._session.jobs.busy() or self._stops.restorer.isActive()):
                return
            time.sleep(0.004)

    def _frame(self) -> Frame:
        session, stage, view = self._session, self._stage, self._stage.view
        graph = self._graph.drawing() if session.shown.states else None
        frame = Frame(session.shown, graph, session.settings.notation.digits)
        if view.refusal:
            return replace(frame, sentences=[view.refusal])
        tables = [_listed(each) for each in _in_reading_order(view, TableView) if each.table.length]
        return replace(
            frame,
            figures=self._figures(beside_table=bool(tables)),
            tables=tables,
            step=session.step if stage.page.stepped else None,
            sentences=[text for each in _in_reading_order(view, QLabel) for text in _sentences(each)],
            caption=stage.transport.caption.text() if stage.page.stepped else _(stage.page.title),
        )

    def _figures(self, *, beside_table: bool) -> list[Figure]:
        view = self._stage.view
        if isinstance(view, TrellisView) and not view.as_chart.isChecked():
            canvas = view.panel.canvas
            if canvas.scene is None or not canvas.isVisible():
                return []
            zoom = canvas.viewport if canvas.viewport.count or not canvas.following else None
            return [trellis_figure(canvas.scene, beside_table=beside_table, zoom=zoom, follow=canvas.following)]
        figures = list(view.figures().values())
        return [Figure(draw(LIGHT)) for draw in figures[: 1 if view.page == "data" else None]]


def _in_reading_order(view: QWidget, kind: type[W]) -> list[W]:
    shown = [each for each in view.findChildren(kind) if each.isVisible()]
    return sorted(shown, key=lambda each: each.mapTo(view, QPoint()).toTuple()[::-1])


def _listed(view: TableView) -> Listed:
    selection = view.selectionModel().selection()
    chosen = None if selection.isEmpty() else selection.first().top()
    return Listed(view.table, chosen, max(0, view.rowAt(0)), view.digits)


def _sentences(label: QLabel) -> list[str]:
    """A page's findings are in the labels that wrap. The muted ones tell how to use the window."""
    if not label.wordWrap() or label.property("role") == "muted":
        return []
    rich = label.textFormat() == Qt.TextFormat.RichText
    text = QTextDocumentFragment.fromHtml(label.text()).toPlainText() if rich else label.text()
    return [line for line in text.splitlines() if line.strip()]
