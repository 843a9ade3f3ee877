"""What the stage expects of the widget that fills it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import Chart
from hmmgui.gui.state.kept import Kept
from hmmgui.gui.state.player import Player
from hmmgui.gui.state.results import CachedResult, Inputs
from hmmgui.gui.state.session import Session
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.table import Table

if TYPE_CHECKING:
    from hmmgui.learning.lab import LabResult
    from hmmgui.steps.step import Step

T = TypeVar("T")
Figure = Callable[[Palette], Drawing | Chart]


class View(QWidget):
    """Made when one of its pages is first opened. The stage supplies observations, transport and explanation."""

    overlay_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.page = ""  # The key of its page that is open; "" while another view is shown.
        self.player = Player(self)
        self.chooser: QWidget | None = None  # For a tab of one page: a second row of buttons, which is never covered.
        self.waiting = False
        self.refusal = ""

    def refresh(self) -> None:
        """Show the session as it now stands. Called when the page opens and after each revision or restyling.

        Not called while hidden, or while the page lacks what it needs. Compare `session.revision` to keep results.
        """
        raise NotImplementedError

    def release(self) -> None:
        """Drop the results that grow with the sequence, but not what the user chose. Called only while hidden."""

    def kept(self) -> dict[str, Kept]:
        """The open page's choices, for a lesson's stop. They are put back in this order, and files hold the keys."""
        return {}

    def renew(self) -> None:
        """Refresh if the page is open and usable. A field may report a change as it loses the focus to another page."""
        if self.page and not self.player.held:
            self.refresh()

    def figures(self) -> dict[str, Figure]:
        """What can be exported as a picture just now, by translated name."""
        return {}

    def tables(self) -> list[Table]:
        return []

    def lab_result(self) -> "LabResult | None":
        """What the exported report should describe, if not the document."""
        return None

    def explain(self, step: "Step | None") -> None:
        if self.page and not self.refusal:
            self.session.explain(step)

    def compute(
        self, work: Callable[[Progress], T], done: Callable[[T], object], *, small: bool, label: str = ""
    ) -> None:
        """The view's main result. The stage dims the view until it comes, and shows a refusal in its place."""

        def arrived(result: T) -> None:
            self.set_overlay()
            done(result)

        if not small:
            self.set_overlay(waiting=True)
        self.session.jobs.run(self.lane, work, arrived, small=small, failed=self.set_overlay, label=label)

    def cached(self, page: str, inputs: Callable[[Scenario], Inputs], question: str = "") -> CachedResult[Any]:
        """A result that the session keeps for this page. With a `question`, it outlives the view too."""
        session = self.session
        made = CachedResult[Any](session.jobs, f"result of {page}", lambda: inputs(session.scenario), question)
        result = session.results.setdefault(page, made)
        result.on_end, result.asked_on = self.job_ended, page if question else ""
        result.on_stopped_early = lambda: session.notify(_("Stopped before there was a result. Nothing has changed."))
        return result

    def job_ended(self) -> None:
        if self.page and not self.player.held:
            self.set_overlay()
            self.refresh()

    def set_overlay(self, refusal: str = "", *, waiting: bool = False) -> None:
        """Show the stage's overlay with this sentence; with none, hide it. The stage hides it before each refresh."""
        self.refusal, self.waiting = refusal, waiting
        self.overlay_changed.emit()

    @property
    def lane(self) -> str:
        return type(self).__name__
