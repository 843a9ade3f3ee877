"""What the panels share. They talk to this, and never to each other."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from hmmgui.errors import InputError
from hmmgui.figures.palette import LIGHT, Palette
from hmmgui.gui.state.history import UndoHistory
from hmmgui.gui.state.jobs import Jobs
from hmmgui.gui.state.results import CachedResult
from hmmgui.gui.state.settings import READERS_OWN, Settings
from hmmgui.gui.state.snapshot import Snapshot, Visit
from hmmgui.scenario import Cell, Scenario, Series
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.highlight import Highlight

if TYPE_CHECKING:
    from hmmgui.learning.checking.bootstrap import Intervals
    from hmmgui.steps.step import Step

# Fields that no result depends on.
_COSMETIC = {"positions", "title", "description", "lesson", "notation"}


class Session(QObject):
    changed = Signal()  # The document or the choice of sequence changed.
    revised = Signal()  # Follows `changed` when results must be computed anew.
    opened = Signal()  # Another document was opened. Precedes `changed` and `revised`.
    settled = Signal()  # Follows `opened`, once every panel shows the new document.
    previewed = Signal()
    restyled = Signal()  # The settings or the palette changed.
    explained = Signal()  # `step` changed, and so did `highlight`.
    pointed = Signal()
    revealed = Signal(object)  # A Cell to scroll to and select.
    naming_requested = Signal(int)  # A variable to scroll to and name.
    place_pointed = Signal(object)  # The Place in a trellis whose number is under the mouse, or None.
    place_followed = Signal(object)  # A Place to go to.
    blocked = Signal()  # `typing_problem` changed.
    notified = Signal(str, bool)  # A sentence for the status bar, and whether it is an error.
    page_requested = Signal(str)
    page_expected = Signal(str)  # It may soon be requested, and is best built now.
    open_requested = Signal(object, object)  # A Scenario, and what to call if the user lets it open.

    def __init__(self, scenario: Scenario, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.scenario = scenario  # What the panels show and edit. `document` is what is saved.
        self.visit: Visit | None = None
        self.path: Path | None = None
        self.sequence_index = 0
        self.revision = 0
        self.own_book = settings.notation.book  # The reader's choice, for a document that names none.
        self.settings = settings.updated({"book": self._book})
        self.displaced: dict[str, Any] = {}  # The reader's settings, while a stop's stand in their place.
        self.palette: Palette = LIGHT
        self.preview: Scenario | None = None
        self.preview_before: Scenario | None = None
        self.step: Step | None = None
        self.pointed_cell: Cell | None = None
        self.typing_problem = ""
        self.last_complaint = ""
        self.undo_stack = UndoHistory(self.restore, self)
        self.results: dict[str, CachedResult[Any]] = {}  # By page.
        self.jobs = Jobs(self)
        self.jobs.refused.connect(self.complain)

    @property
    def _book(self) -> str:
        return self.scenario.notation if self.scenario.notation in BOOKS else self.own_book

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.scenario, self.sequence_index, self.visit)

    @property
    def document(self) -> Scenario:
        return self.snapshot.document

    @property
    def modified(self) -> bool:
        return not self.undo_stack.isClean() or bool(self.typing_problem)

    @property
    def series(self) -> Series | None:
        return self.scenario.sequences[self.sequence_index] if self.scenario.sequences else None

    @property
    def shown(self) -> Scenario:
        """What the graph and the tables show."""
        return self.preview or self.scenario

    @property
    def intervals(self) -> "Intervals | None":
        """Those of the numbers that the tables show, if they have been found. `previewed` says when they come or go."""
        found = self.results.get("intervals")
        return found.result if found and not self.preview else None

    @property
    def highlight(self) -> Highlight:
        return self.step.highlight if self.step else Highlight()

    def open(self, scenario: Scenario, path: Path | None = None) -> None:
        self.jobs.drop_all()
        self.undo_stack.clear()
        self.undo_stack.setClean()  # Clearing an empty stack leaves it marked as it was.
        self.path, self.scenario, self.sequence_index, self.visit = path, scenario, 0, None
        for result in self.results.values():
            result.clear()
        self._forget_results()
        self.typing_problem = ""  # Without `blocked`: no panel may redraw before `opened`.
        self.opened.emit()
        self.changed.emit()
        self.revised.emit()
        self._restyle({"book": self._book})
        self.settled.emit()

    def edit(
        self, label: str, change: Callable[[Scenario], Scenario], *, gesture: object = None, sequence: int | None = None
    ) -> bool:
        """One undo step, which may also choose a sequence. Edits in a row with the same `gesture` merge into one.

        An InputError from `change` goes to the status bar, and the answer is False.
        """
        try:
            after = change(self.scenario)
        except InputError as error:
            self.complain(str(error))
            return False
        if after != self.scenario:
            index = self.sequence_index if sequence is None else sequence
            self.push(label, Snapshot(after, index, self.visit), gesture)
        return True

    def push(self, label: str, after: Snapshot, gesture: object = None) -> None:
        self.undo_stack.record(label, self.snapshot, after, gesture)

    def choose_sequence(self, index: int) -> None:
        self.restore(self.snapshot._replace(sequence=index))

    def restore(self, snapshot: Snapshot) -> None:
        """Not an undo step, so it must leave `document` as it is. Use `edit` to change that."""
        scenario, sequence_index, self.visit = snapshot
        before, index = self.scenario, max(0, min(sequence_index, len(scenario.sequences) - 1))
        revised = index != self.sequence_index or any(
            getattr(before, name) is not getattr(scenario, name)
            for name in Scenario.__dataclass_fields__.keys() - _COSMETIC
        )
        self.scenario, self.sequence_index = scenario, index
        if revised:
            self._forget_results()
        self.changed.emit()
        if revised:
            self.revised.emit()
        if scenario.notation != before.notation:
            self._restyle({"book": self._book})

    def show_preview(self, scenario: Scenario | None, before: Scenario | None = None) -> None:
        """Let the graph and the tables show other numbers, read-only, marked where they differ from `before`.

        It ends with None, with the next revision, or when the page changes.
        """
        if scenario is not self.preview or before is not self.preview_before:
            self.preview, self.preview_before = scenario, before
            self.previewed.emit()

    def explain(self, step: "Step | None") -> None:
        self.step = step
        self.explained.emit()

    def point_at(self, cell: Cell | None) -> None:
        if cell != self.pointed_cell:
            self.pointed_cell = cell
            self.pointed.emit()

    def block(self, problem: str) -> None:
        """While typed observations cannot be read, the reason covers the results; "" uncovers them."""
        if problem != self.typing_problem:
            self.typing_problem = problem
            self.blocked.emit()

    def configure(self, **values: Any) -> None:
        """Change settings by their flat names."""
        self.own_book = values.get("book", self.own_book)
        for key in values.keys() & set(READERS_OWN):
            self.displaced.pop(key, None)
        self._restyle(values)

    def impose(self, values: dict[str, Any]) -> None:
        """A stop's settings, in place of the last stop's. With none, the reader's own come back."""
        own = self.settings.flat() | self.displaced
        before, self.displaced = self.displaced, {key: own[key] for key in values}
        self._restyle(before | {"book": self._book} | values)

    def _restyle(self, values: dict[str, Any]) -> None:
        settings = self.settings.updated(values)
        if settings != self.settings:
            self.settings = settings
            self.restyled.emit()

    def notify(self, text: str) -> None:
        self.notified.emit(text, False)

    def complain(self, text: str) -> None:
        self.last_complaint = text
        self.notified.emit(text, True)

    def dismiss_panels(self) -> None:
        """Disconnect every listener, before the panels are made anew. Results that the user asked for stay."""
        for page in [page for page, result in self.results.items() if not result.asked_on]:
            self.results.pop(page).clear()
        for owner in (self, self.jobs):
            for name, member in vars(type(owner)).items():
                if isinstance(member, Signal):
                    getattr(owner, name).connect(lambda: None)  # PySide warns if there is nothing to disconnect.
                    getattr(owner, name).disconnect()
        self.jobs.refused.connect(self.complain)
        self.typing_problem = ""
        self._forget_results()

    def _forget_results(self) -> None:
        self.revision += 1
        self.jobs.drop_outdated()
        for result in self.results.values():
            result.drop_outdated_job()
        self.preview = self.preview_before = self.step = self.pointed_cell = None
