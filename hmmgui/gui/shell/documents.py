"""Opening and saving, and never losing work on the way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QMessageBox, QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import store
from hmmgui.gui.state.snapshot import Snapshot
from hmmgui.gui.widgets.controls import ask, message_box, tell
from hmmgui.gui.widgets.editors import Editor
from hmmgui.gui.widgets.file_names import choose_source, choose_target
from hmmgui.i18n import N_, _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.scenario.examples import Example
from hmmgui.scenario.file.reading import is_scenario_file, load
from hmmgui.scenario.file.writing import save

_SMALL_BYTES = 100_000
_SMALL_ENTRIES = 20_000
_RECENT = 8
Stamp = tuple[Path, int, int]  # A file, its size and its time of change.


def recent_files() -> list[Path]:
    names = store().value("recent")
    return [Path(name) for name in (names if isinstance(names, list) else [names]) if name and isinstance(name, str)]


def _stamp(path: Path | None) -> Stamp | None:
    try:
        return (path, (status := path.stat()).st_size, status.st_mtime_ns) if path else None
    except OSError:
        return None


class Documents:
    def __init__(self, session: Session, window: QWidget, example: Example | None) -> None:
        self._session = session
        self._window = window
        self._example = example
        self._stamp = _stamp(session.path)  # As the file was when it was last read or written.

    def choose(self) -> None:
        kinds = _("Scenarios and data (*)") + ";;" + _("Scenarios (*.json)")
        if path := choose_source(self._window, _("Open"), kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        if not is_scenario_file(path):
            from hmmgui.gui.importing.opening import import_file

            import_file(self._session, self._window, path, afresh=True)
            return
        stamp = _stamp(path)

        def opened() -> None:
            self._stamp = stamp
            _remember(path)
            self.reload_if_changed()  # The question about unsaved work may have saved it to this very file.

        self._load("open", path, lambda scenario: self.adopt(scenario, opened, path), self._tell)
        if self._session.jobs.busy("open"):  # A large file usually opens on its data.
            self._session.page_expected.emit("data")

    def take(self, content: QMimeData | None) -> None:
        """Open a dropped or pasted file, or take text as the model's matrices, or else as data."""
        if content and (files := [url.toLocalFile() for url in content.urls() if url.isLocalFile()]):
            self.open(Path(files[0]))
        elif content and content.text().strip():
            from hmmgui.gui.importing.opening import import_text
            from hmmgui.gui.panels.tables.pasting import paste_model_or

            text = content.text()
            paste_model_or(self._session, text, lambda: import_text(self._session, self._window, text))
        else:
            self._session.complain(_("There is no text or file to paste."))

    def _load(self, lane: str, path: Path, done: Callable[[Scenario], object], failed: Callable[[str], object]) -> None:
        self._session.jobs.run(
            lane,
            lambda _progress: load(path, drafts=True),
            done,
            small=not path.is_file() or path.stat().st_size < _SMALL_BYTES,
            failed=failed,
            label=N_("Opening…"),
            follows_document=False,
        )

    def open_example(self, example: Example) -> None:
        def opened() -> None:
            self._example = example

        self.adopt(example.load(), opened)

    def translate_example(self) -> None:
        """Reopen an untouched example in the current language."""
        session = self._session
        used = (
            session.path
            or session.undo_stack.count()
            or any(each.result or each.busy for each in session.results.values())
        )
        if self._example and not (used or session.modified or session.jobs.writing):
            session.open(self._example.load())

    def adopt(self, scenario: Scenario, then: Callable[[], object] | None = None, path: Path | None = None) -> None:
        def replace() -> None:
            self._example = None
            self._session.open(scenario, path)
            if then:
                then()

        self.settle(replace)

    def settle(self, then: Callable[[], object]) -> None:
        """Go on once all work is saved or given up: files being written, typing, results, and the document."""
        if self._session.jobs.writing:
            self._session.notify(_("Waiting for a file to be written…"))
            self._session.jobs.after_writes(partial(self.settle, then))
        elif self.commit_typing() and self._may_lose_results():
            self._settle_document(then)

    def commit_typing(self) -> bool:
        """Put what is being typed into the document. False if it is refused, and the user goes back to it."""
        for editor in self._window.findChildren(Editor):
            if not editor.isHidden() and not editor.commit():
                text = _("What you typed cannot be kept as it is. {reason}").format(reason=self._session.last_complaint)
                if ask(self._window, text, _("Discard what I typed"), _("Go back"), default=1):
                    editor.setFocus()
                    return False
                editor.discard()
        return True

    def _may_lose_results(self) -> bool:
        for page, result in list(self._session.results.items()):
            if result.at_risk and result.hidden:
                text = _("{question} It is from before an edit, and Undo brings it back.")
                if ask(self._window, text.format(question=_(result.question)), _("Discard"), _("Cancel"), default=1):
                    return False
            elif result.at_risk:
                answer = ask(self._window, _(result.question), _("Show it"), _("Discard"), _("Cancel"))
                if answer == 0:
                    self._session.page_requested.emit(page)
                if answer != 1:
                    return False
        return True

    def _settle_document(self, then: Callable[[], object]) -> None:
        if self._session.undo_stack.isClean():
            then()
            return
        choice = QMessageBox.StandardButton
        path = self._session.path
        title = self._session.scenario.title or (path.stem if path else _("Untitled"))
        box = message_box(self._window, _("Save the changes to “{title}”?").format(title=title))
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        box.setDefaultButton(choice.Save)
        answer = box.exec()
        box.deleteLater()
        if answer == choice.Save:
            self.save(then)
        elif answer == choice.Discard:
            then()

    @property
    def _changed_on_disk(self) -> bool:
        known, now = self._stamp, _stamp(self._session.path)
        return bool(known and now and known[0] == now[0] and known != now) and not self._session.jobs.busy("save")

    def reload_if_changed(self) -> None:
        """An unedited document follows its file. That is an undo step, so the version in the window is not lost."""
        session, path, stamp = self._session, self._session.path, _stamp(self._session.path)

        def loaded(document: Scenario) -> None:
            if session.modified or session.path != path:
                return
            self._stamp = stamp
            if document != session.document:
                in_lesson = session.visit and session.visit.stop < len(document.lesson)
                after = (
                    Snapshot.at_stop(document, session.visit.stop)
                    if session.visit and in_lesson
                    else Snapshot(document, session.sequence_index)
                )
                session.push(_("Reload"), after)
                session.undo_stack.setClean()
                session.notify(_("The file has changed on disk, and was reloaded."))

        if path and self._changed_on_disk and not session.modified:
            self._load("reload", path, loaded, session.complain)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if not (path := self._session.path):
            self.save_as(then)
        elif not self.commit_typing():
            return
        elif not self._changed_on_disk:
            self._write(path, then)
        elif not self._session.modified:
            self.reload_if_changed()
        else:
            text = _("{name} has changed on disk since this window read or saved it.").format(name=path.name)
            answer = ask(self._window, text, _("Save As…"), _("Overwrite"), _("Cancel"))
            if answer == 0:
                self.save_as(then)
            elif answer == 1:
                self._write(path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        session, kinds = self._session, {".json": _("Scenario")}
        title = _("Models") if session.scenario.is_class else session.scenario.title
        suggestion = session.path.stem if session.path else title
        if self.commit_typing() and (path := choose_target(self._window, _("Save As"), suggestion, kinds)):
            self._write(path, then)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        session, scenario = self._session, self._session.document

        def write(_progress: Progress) -> Stamp | None:
            save(scenario, path)
            return _stamp(path)

        def saved(stamp: Stamp | None) -> None:
            session.path, self._stamp = path, stamp
            _remember(path)
            if session.document == scenario:
                session.undo_stack.setClean()
            else:
                session.undo_stack.resetClean()
            session.changed.emit()
            session.notify(_("Saved as {name}.").format(name=path.name))
            if then:
                self._settle_document(then)

        scenes = scenario, *(stop.scenario for stop in scenario.lesson)
        entries = max(sum(map(len, s.sequences)) + sum(grid.values.size for grid in s.grids.values()) for s in scenes)
        session.jobs.run(
            "save",
            write,
            saved,
            small=entries < _SMALL_ENTRIES and not session.jobs.busy("save"),
            failed=self._tell,
            label=N_("Saving…"),
            writes=True,
        )

    def _tell(self, problem: str) -> None:
        tell(self._window, problem)


def _remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    store().setValue("recent", [str(each) for each in paths][:_RECENT])
