"""Playing the document's lesson, and adding stops to it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from hmmgui.export.prose import stop_html, title_html
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.shell.stop_dialog import reworded
from hmmgui.gui.shell.stops import Stops
from hmmgui.gui.state.kept import Kept
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.snapshot import Snapshot, same_scene, with_scene
from hmmgui.gui.widgets.controls import action, button, card, column, label, row
from hmmgui.i18n import _
from hmmgui.scenario import Stop


class LessonBar(QWidget):
    def __init__(self, session: Session, stage: Stage, panels: Callable[[], Mapping[str, Kept]]) -> None:
        super().__init__()
        self._session, self._stage = session, stage
        self.stops = Stops(session, stage, panels)
        self._heading = label(role="heading")
        self._heading.setTextFormat(Qt.TextFormat.RichText)
        self.text = label(role="prose", wrap=True)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.back = button(_("Previous stop"), lambda: self.turn(-1), "Shift+Page Up")
        self.next = button(_("Next stop"), lambda: self.turn(1), "Shift+Page Down", "primary")
        menu = QMenu(self)
        action(menu, _("Edit this stop’s text…"), self._reword)
        action(menu, _("Make this stop what is on screen now"), self._retake)
        action(menu, _("End this stop at the present step"), self._end_here)
        action(menu, _("Move this stop earlier"), lambda: self._shift(-1))
        action(menu, _("Move this stop later"), lambda: self._shift(1))
        action(menu, _("Remove this stop"), self._remove)
        self._more = button(_("Edit ▾"), menu, role="quiet")
        self.leave = button(_("Leave lesson"), self.finish, role="quiet")
        self.spread_edit = button(
            _("Apply to the other stops"), self._spread_edit, _("Make this edit at every stop that has the same model")
        )
        top = row(self._heading, None, self.spread_edit, self._more, self.leave, self.back, self.next)
        self.setLayout(column(card(column(top, self.text, spacing=2))))
        session.changed.connect(self._show)
        session.restyled.connect(self._show)
        self.hide()
        if session.visit:
            self._show()

    @property
    def index(self) -> int | None:
        return self._session.visit.stop if self._session.visit else None

    @property
    def _stops(self) -> tuple[Stop, ...]:
        return self._session.scenario.lesson

    def start(self) -> None:
        if self._stops:
            self.go(0)

    def turn(self, direction: int) -> None:
        if self.index is not None and 0 <= self.index + direction < len(self._stops):
            self.go(self.index + direction)

    def click(self, direction: int) -> None:
        """Through the stop's steps, and then on to the next stop, or back to the last step of the one before."""
        if self.index is None:
            return
        if self._stage.page.stepped and self._stage.view.waiting:
            self.stops.restorer.afterwards(lambda: self.click(direction))
        elif not self.stops.step(direction) and 0 <= self.index + direction < len(self._stops):
            self.go(self.index + direction, at_end=direction < 0)

    def go(self, index: int, *, at_end: bool = False) -> None:
        self._stage.setFocus()
        self.stops.show(index, at_end=at_end)

    def finish(self) -> None:
        self._session.restore(Snapshot(self._session.document))

    def add_stop(self) -> None:
        """An edit made since the last stop goes to the new one alone."""
        if stop := reworded(self.window(), _("Add a stop here"), self.stops.on_screen()):
            shown, _sequence, visit = self._session.snapshot
            place = visit.stop + 1 if visit else len(self._stops)
            stops = (*self._stops[:place], stop, *self._stops[place:])
            document = replace(with_scene(shown, visit.own_scene) if visit else shown, lesson=stops)
            self._session.push(_("Add a stop"), Snapshot.at_stop(document, place))

    def _rewrite(self, what: str, stop: Stop | None, place: int) -> None:
        """Take the current stop out, and put this one in at `place`."""
        session, document = self._session, self._session.document
        stops = [each for index, each in enumerate(document.lesson) if index != self.index]
        stops[place:place] = [stop] if stop else []
        document = replace(document, lesson=tuple(stops))
        session.push(what, Snapshot.at_stop(document, min(place, len(stops) - 1)) if stops else Snapshot(document))

    def _current(self) -> tuple[Stop, int]:
        assert self.index is not None
        return self._session.document.lesson[self.index], self.index

    def _retake(self) -> None:
        stop, index = self._current()
        now = self.stops.on_screen()
        own = ("markdown", "until") if now.view == stop.view else ("markdown",)
        settings = {**now.settings, **{key: stop.settings[key] for key in own if key in stop.settings}}
        self._rewrite(_("Edit a stop"), replace(now, title=stop.title, text=stop.text, settings=settings), index)

    def _end_here(self) -> None:
        (stop, index), step = self._current(), self._stage.view.player.index
        if self._stage.page.key != stop.view or step < stop.step:
            self._session.complain(_("On this stop’s page, go to the last step that a clicker is to show."))
            return
        self._rewrite(_("Edit a stop"), replace(stop, settings={**stop.settings, "until": step + 1}), index)
        self._session.notify(_("A clicker now turns the stop after this step."))

    def _reword(self) -> None:
        stop, index = self._current()
        if edited := reworded(self.window(), _("Edit a stop"), stop):
            self._rewrite(_("Edit a stop"), edited, index)

    def _shift(self, direction: int) -> None:
        stop, index = self._current()
        if 0 <= index + direction < len(self._stops):
            self._rewrite(_("Move a stop"), stop, index + direction)

    def _remove(self) -> None:
        self._rewrite(_("Remove a stop"), None, self._current()[1])
        self.turn(0)

    def _spread_edit(self) -> None:
        edited, index = self._current()
        old, document = self._stops[index].scenario, self._session.document
        stops = [replace(s, scenario=edited.scenario) if same_scene(s.scenario, old) else s for s in document.lesson]
        self._session.push(_("Edit a stop"), Snapshot.at_stop(replace(document, lesson=tuple(stops)), index))

    def _show(self) -> None:
        session, stops = self._session, self._stops
        if self.index is None:
            self.hide()
            if session.displaced:
                session.impose({})
            return
        stop = stops[self.index]
        self._heading.setText(f"{self.index + 1} / {len(stops)} &nbsp; {title_html(stop)}")
        self.text.setText(stop_html(stop))
        self.back.setEnabled(self.index > 0)
        self.next.setEnabled(self.index < len(stops) - 1)
        for control in (self._more, self.leave):
            control.setVisible(not self._session.settings.presenting)
        self.spread_edit.setVisible(
            not session.settings.presenting
            and not same_scene(session.scenario, stop.scenario)
            and sum(same_scene(other.scenario, stop.scenario) for other in stops) > 1
        )
        self.show()
