"""Playing the document's lesson, and adding stops to it."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QMenu, QPlainTextEdit, QWidget

from hmmgui.gui.pages import PAGES
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import STOP_SETTINGS, Settings, known_choices
from hmmgui.gui.widgets.controls import action, button, card, column, label, row
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Stop


def _scene(scenario: Scenario) -> Scenario:
    return replace(scenario, lesson=(), models=())


def _alike(first: Scenario, second: Scenario) -> bool:
    """In all that a stop sets."""
    return replace(_scene(first), title=second.title, description=second.description) == _scene(second)


class LessonBar(QWidget):
    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__()
        self._session, self._stage = session, stage
        self.index: int | None = None
        self._own_scene = _scene(session.scenario)  # What the reader had before the stops took over.
        self._own_settings = session.settings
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
        self.keep_edit = button(
            _("Keep this edit in the lesson"),
            self._keep_edit,
            _("At this stop, and at every other that shows the same model. Otherwise the next stop undoes it."),
        )
        top = row(self._heading, None, self.keep_edit, self._more, self.leave, self.back, self.next)
        self.setLayout(column(card(column(top, self.text, spacing=2))))
        self.hide()
        session.opened.connect(self._opened)
        session.changed.connect(self._show)
        session.restyled.connect(self._show)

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
        self._begin(index)
        self._put_on(stop.scenario, stop.sequence)
        defaults = Settings().flat()
        session.configure(**{key: defaults[key] for key in STOP_SETTINGS} | known_choices(stop.settings))
        self._stage.setFocus()
        if stop.view in PAGES:
            self._stage.open(stop.view)
            self._stage.view.player.jump(stop.step)
        else:
            session.complain(_("This stop is on the page “{page}”, and there is no such page.").format(page=stop.view))
        self._show()

    def finish(self) -> None:
        if self.index is not None and _alike(self._session.scenario, self._stops[self.index].scenario):
            self._put_on(self._own_scene, 0)
        self._end()

    def add_stop(self) -> None:
        if words := _ask_words(self.window(), _("Add a stop here"), "", ""):
            stop = self._on_screen(*words)
            place = len(self._stops) if self.index is None else self.index + 1
            self._begin(place)
            self._own_scene = stop.scenario
            self._rewrite(_("Add a stop"), [*self._stops[:place], stop, *self._stops[place:]])

    def _on_screen(self, title: str, text: str) -> Stop:
        session, stage = self._session, self._stage
        now, defaults = session.settings.flat(), Settings().flat()
        return Stop(
            view=stage.page.key,
            title=title,
            text=text,
            scenario=_scene(session.scenario),
            step=stage.view.player.index,
            sequence=session.sequence_index,
            settings={key: now[key] for key in STOP_SETTINGS if now[key] != defaults[key]},
        )

    def _retake(self) -> None:
        stops = [
            self._on_screen(stop.title, stop.text) if index == self.index else stop
            for index, stop in enumerate(self._stops)
        ]
        self._rewrite(_("Edit a stop"), stops)

    def _keep_edit(self) -> None:
        assert self.index is not None
        old, new = self._stops[self.index].scenario, _scene(self._session.scenario)
        if _alike(self._own_scene, old):
            self._own_scene = new
        self._rewrite(
            _("Edit a stop"),
            [replace(stop, scenario=new) if _alike(stop.scenario, old) else stop for stop in self._stops],
        )

    def _begin(self, index: int) -> None:
        if self.index is None:
            self._own_scene, self._own_settings = _scene(self._session.scenario), self._session.settings
        self.index = index

    def _end(self) -> None:
        if self.index is not None:
            self.index = None
            own = self._own_settings.flat()
            self._session.configure(**{key: own[key] for key in STOP_SETTINGS})
        self.hide()

    def _put_on(self, scene: Scenario, sequence: int) -> None:
        """As an edit, so that Undo brings back what the reader had changed; but it is no unsaved work by itself."""
        session = self._session
        clean = session.undo_stack.isClean()
        session.edit(
            _("Go to a stop"),
            lambda now: replace(
                scene, title=now.title, description=now.description, lesson=now.lesson, models=now.models
            ),
        )
        session.choose_sequence(sequence)
        if clean:
            session.undo_stack.setClean()

    def _opened(self) -> None:
        self.index = None
        self.hide()

    def _rewrite(self, what: str, stops: list[Stop]) -> None:
        self._session.edit(what, lambda scenario: replace(scenario, lesson=tuple(stops)))

    def _reword(self) -> None:
        assert self.index is not None
        stops = list(self._stops)
        stop = stops[self.index]
        if words := _ask_words(self.window(), _("Edit a stop"), stop.title, stop.text):
            stops[self.index] = replace(stop, title=words[0], text=words[1])
            self._rewrite(_("Edit a stop"), stops)

    def _shift(self, direction: int) -> None:
        assert self.index is not None
        stops = list(self._stops)
        stop = stops.pop(self.index)
        self.index = max(0, min(self.index + direction, len(stops)))
        stops.insert(self.index, stop)
        self._rewrite(_("Move a stop"), stops)

    def _remove(self) -> None:
        self._rewrite(_("Remove a stop"), [stop for index, stop in enumerate(self._stops) if index != self.index])

    def _show(self) -> None:
        stops = self._stops
        if self.index is None or not stops:
            self._end()
            return
        self.index = min(self.index, len(stops) - 1)
        stop = stops[self.index]
        self._heading.setText(f"{self.index + 1} / {len(stops)}   {stop.title}")
        self.text.setText(stop.text)
        self.back.setEnabled(self.index > 0)
        self.next.setEnabled(self.index < len(stops) - 1)
        for control in (self._more, self.leave):
            control.setVisible(not self._session.settings.presenting)
        self.keep_edit.setVisible(
            not self._session.settings.presenting and not _alike(self._session.scenario, stop.scenario)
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
