"""Playing the document's lesson, and adding stops to it."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QMenu, QPlainTextEdit, QWidget

from hmmgui.gui.pages import PAGES
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import STOP_SETTINGS, Settings, known_choices
from hmmgui.gui.state.snapshot import Snapshot, same_scene, scene_of, with_scene
from hmmgui.gui.widgets.controls import action, button, card, column, label, row
from hmmgui.i18n import _
from hmmgui.scenario import Stop


class LessonBar(QWidget):
    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__()
        self._session, self._stage = session, stage
        self._own_settings: Settings | None = None  # From before the lesson.
        self._heading = label(role="heading")
        self.text = label(role="prose", wrap=True)
        self.back = button(_("Previous stop"), lambda: self.turn(-1), "Page Up")
        self.next = button(_("Next stop"), lambda: self.turn(1), "Page Down", "primary")
        menu = QMenu(self)
        action(menu, _("Edit this stop’s text…"), self._reword)
        action(menu, _("Make this stop what is on screen now"), self._retake)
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
        session.opened.connect(self._forget_settings)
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

    def go(self, index: int) -> None:
        session, stop = self._session, self._stops[index]
        session.restore(Snapshot.at_stop(session.document, index))
        defaults = Settings().flat()
        session.configure(**{key: defaults[key] for key in STOP_SETTINGS} | known_choices(stop.settings))
        self._stage.setFocus()
        if stop.view == "chain-path":  # Format 1 had this page, and it showed a path of its own choosing.
            from hmmgui.steps.algorithms.named_path import suggested_path

            path = "" if session.scenario.review.problems else suggested_path(session.scenario, session.series)
            stop = replace(stop, view="paths", settings={"path": path})
        if stop.view in PAGES:
            self._stage.open(stop.view)
            self._stage.view.adopt_entries(stop.settings)
            self._stage.view.player.jump(stop.step)
        else:
            session.complain(_("This stop is on the page “{page}”, and there is no such page.").format(page=stop.view))

    def finish(self) -> None:
        self._session.restore(Snapshot(self._session.document))

    def add_stop(self) -> None:
        """An edit made since the last stop goes to the new one alone."""
        if words := _ask_words(self.window(), _("Add a stop here"), "", ""):
            shown, _sequence, visit = self._session.snapshot
            place = visit.stop + 1 if visit else len(self._stops)
            stops = (*self._stops[:place], self._on_screen(*words), *self._stops[place:])
            document = replace(with_scene(shown, visit.own_scene) if visit else shown, lesson=stops)
            self._session.push(_("Add a stop"), Snapshot.at_stop(document, place))

    def _on_screen(self, title: str, text: str) -> Stop:
        session, stage = self._session, self._stage
        now, defaults = session.settings.flat(), Settings().flat()
        return Stop(
            view=stage.page.key,
            title=title,
            text=text,
            scenario=scene_of(session.scenario),
            step=stage.view.player.index,
            sequence=session.sequence_index,
            settings={key: now[key] for key in STOP_SETTINGS if now[key] != defaults[key]} | stage.view.entries(),
        )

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
        self._rewrite(_("Edit a stop"), self._on_screen(stop.title, stop.text), index)

    def _reword(self) -> None:
        stop, index = self._current()
        if words := _ask_words(self.window(), _("Edit a stop"), stop.title, stop.text):
            self._rewrite(_("Edit a stop"), replace(self._current()[0], title=words[0], text=words[1]), index)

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

    def _forget_settings(self) -> None:
        self._own_settings = None

    def _show(self) -> None:
        session, stops = self._session, self._stops
        if self.index is None:
            self.hide()
            own, self._own_settings = self._own_settings, None
            if own:
                session.configure(**{key: own.flat()[key] for key in STOP_SETTINGS})
            return
        self._own_settings = self._own_settings or session.settings
        stop = stops[self.index]
        self._heading.setText(f"{self.index + 1} / {len(stops)}   {stop.title}")
        self.text.setText(stop.text)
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


def _ask_words(parent: QWidget, caption: str, title: str, text: str) -> tuple[str, str] | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(caption)
    dialog.setMinimumWidth(520)
    title_field, text_field = QLineEdit(title), QPlainTextEdit(text, tabChangesFocus=True)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form = QFormLayout(dialog)
    form.addRow(
        label(_("A stop keeps the page, the step and the model as they are on screen now."), "muted", wrap=True)
    )
    form.addRow(_("Title"), title_field)
    form.addRow(_("What to say"), text_field)
    form.addRow(buttons)
    accepted = dialog.exec()
    dialog.deleteLater()
    return (title_field.text().strip(), text_field.toPlainText().strip()) if accepted else None
