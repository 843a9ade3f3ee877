"""The probability of a typed path of states."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from hmmgui import limits
from hmmgui.figures.chain.path import draw_path
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import column, label, row, set_role
from hmmgui.i18n import _
from hmmgui.steps.chain.path import ChainPath, suggested_path
from hmmgui.steps.practice.mistakes import Slip
from hmmgui.steps.practice.slips import path_slips
from hmmgui.steps.step import Step
from hmmgui.table import Table

_SHORT_TEXT = 2_000


class PathView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chain: ChainPath | None = None
        self._read: object = None  # The revision and the text that `chain` comes from.
        self._typed = False
        self.conceal: Callable[[Step], Step] | None = None  # Set by practice.
        self.field = QLineEdit(maxLength=limits.FILE_BYTES.most)
        self.field.setAccessibleName(_("Path"))
        self.field.setToolTip(_("The states in order, separated by commas or spaces"))
        self.field.textEdited.connect(self._edit)
        self.field.returnPressed.connect(self.field.clearFocus)
        self.problem = label(role="error", wrap=True)
        self.canvas = Canvas(self._draw, _("Probability of a path"))
        self.canvas.clicked.connect(self.player.jump)
        self.setLayout(column(row(label(_("Path"), "muted"), self.field), self.problem, self.canvas))
        self.player.moved.connect(self.show_step)
        session.opened.connect(self._start_afresh)
        session.explained.connect(self.canvas.redraw)

    def refresh(self) -> None:
        scenario = self.session.scenario
        if not self._typed:
            self.field.setText(suggested_path(scenario, self.session.series))
        text = self.field.text()
        if self._read == (wanted := (self.session.revision, text)):
            self.show_step()
            return

        def done(chain: ChainPath | None, problem: str = "") -> None:
            self.chain, self._read = chain, wanted
            self.problem.setText(problem)
            self.show_step()

        # The stage's overlay would cover the field, so the old result is cleared and a refusal shown here.
        small = len(text) < _SHORT_TEXT and not {"×", "*"} & set(text)
        if not small:
            done(None)
            self._read = None
        self.session.jobs.run(
            self.lane,
            lambda progress: ChainPath.typed(scenario, text, progress),
            done,
            small=small,
            failed=lambda problem: done(None, problem),
        )

    def figures(self) -> dict[str, Figure]:
        return {_("Probability of a path"): lambda palette: self._figure(palette, (900, 200), 1)} if self.chain else {}

    def tables(self) -> list[Table]:
        return [self.chain.table(self.session.settings.notation)] if self.chain else []

    def show_step(self) -> None:
        if self.refusal:
            return
        self.problem.setVisible(bool(self.problem.text()))
        set_role(self.field, "error" if self.problem.text() and self.field.text() else "")
        self.player.reset(len(self.chain) if self.chain else 0)
        step = self.chain.step(self.player.index, self.session.settings.notation) if self.chain else None
        self.explain(self.conceal(step) if step and self.conceal and self.page else step)

    def slips(self) -> list[Slip]:
        return path_slips(self.chain.scenario.model, self.chain.path, self.player.index) if self.chain else []

    def _figure(self, palette: Palette, size: tuple[int, int], scale: float) -> Drawing:
        assert self.chain
        step, notation = self.session.step, self.session.settings.notation
        hidden = step is not None and step.marks.hidden
        return draw_path(self.chain, self.player.index, notation, palette, size, scale, hidden=hidden)

    def _draw(self, width: int, height: int) -> Drawing | None:
        session = self.session
        return self._figure(session.palette, (width, height), session.settings.text_scale) if self.chain else None

    def _edit(self) -> None:
        self._typed = True
        self.player.pause()
        self.player.reset(self.player.count, limits.OBSERVATIONS.most)  # While typing, show the whole product.
        self.refresh()

    def _start_afresh(self) -> None:
        self._typed = False
        self.player.reset(0, 0)
