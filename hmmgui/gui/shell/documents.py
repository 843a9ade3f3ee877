"""Opening and saving, and never losing work on the way."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import store
from hmmgui.gui.widgets.controls import message_box, tell
from hmmgui.gui.widgets.file_names import choose_source, choose_target
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.examples import Example
from hmmgui.scenario.file.reading import is_scenario_file, load
from hmmgui.scenario.file.writing import save

_SMALL_BYTES = 100_000
_SMALL_ENTRIES = 20_000
_RECENT = 8


def recent_files() -> list[Path]:
    names = store().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


class Documents:
    def __init__(self, session: Session, window: QWidget, example: Example | None) -> None:
        self._session = session
        self._window = window
        self._example: tuple[Example, Scenario] | None = (example, session.scenario) if example else None

    def choose(self) -> None:
        kinds = _("Scenarios and data (*)") + ";;" + _("Scenarios (*.json)")
        if path := choose_source(self._window, _("Open"), kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        if not is_scenario_file(path):
            from hmmgui.gui.importing.opening import import_file

            import_file(self._session, self._window, path, afresh=True)
            return
        self._session.jobs.run(
            "open",
            lambda _progress: load(path, drafts=True),
            lambda scenario: self.adopt(scenario, path=path),
            small=not path.is_file() or path.stat().st_size < _SMALL_BYTES,
            failed=self._tell,
            label=_("Opening…"),
            follows_document=False,
        )

    def open_example(self, example: Example) -> None:
        self._example = example, example.load()
        self.adopt(self._example[1])

    def translate_example(self) -> None:
        """After a change of language, an example that is untouched follows."""
        if self._example and self._example[1] is self._session.scenario and not self._session.path:
            self.open_example(self._example[0])

    def adopt(self, scenario: Scenario, then: Callable[[], object] | None = None, path: Path | None = None) -> None:
        def replace() -> None:
            self._session.open(scenario, path)
            if path:
                _remember(path)
            if then:
                then()

        self.settle(replace)

    def settle(self, then: Callable[[], object]) -> None:
        """Go on once any unsaved work is saved or given up."""
        if self._session.undo_stack.isClean():
            then()
            return
        choice = QMessageBox.StandardButton
        title = self._session.scenario.title or _("Untitled")
        box = message_box(self._window, _("Save the changes to “{title}”?").format(title=title))
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        box.setDefaultButton(choice.Save)
        answer = box.exec()
        box.deleteLater()
        if answer == choice.Save:
            self.save(then)
        elif answer == choice.Discard:
            then()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._session.path:
            self._write(self._session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        session = self._session
        suggestion = session.path.stem if session.path else session.scenario.title
        if path := choose_target(self._window, _("Save As"), suggestion, {".json": _("Scenario")}):
            self._write(path, then)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        session, scenario = self._session, self._session.scenario

        def saved(_nothing: None) -> None:
            session.path = path
            _remember(path)
            if session.scenario is scenario:
                session.undo_stack.setClean()
            else:
                session.undo_stack.resetClean()
            session.changed.emit()
            session.notify(_("Saved as {name}.").format(name=path.name))
            if then:
                self.settle(then)

        entries = sum(map(len, scenario.sequences)) + sum(grid.values.size for grid in scenario.grids.values())
        session.jobs.run(
            "save",
            lambda _progress: save(scenario, path),
            saved,
            small=entries < _SMALL_ENTRIES and not session.jobs.busy("save"),
            failed=self._tell,
            label=_("Saving…"),
            follows_document=False,
        )

    def _tell(self, problem: str) -> None:
        tell(self._window, problem)


def _remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    store().setValue("recent", [str(each) for each in paths][:_RECENT])
