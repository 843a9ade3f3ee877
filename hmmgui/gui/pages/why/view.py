"""Why this path? The best path against a rival, on one trellis."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QSpinBox

from hmmgui.core import is_small
from hmmgui.core.arrays import Indices
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.trellis import Scene, Viewport
from hmmgui.figures.trellis.summary import Summary
from hmmgui.figures.why.contrast import STRIP_HEIGHT, strip_shapes, why_drawing, why_scene
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.gui.widgets.trellis.panel import TrellisPanel
from hmmgui.i18n import N_, _
from hmmgui.progress import Progress
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step
from hmmgui.steps.why.contrast import Comparison
from hmmgui.steps.why.rivals import Ranking, not_switching, own_rival, pinned_rival, posterior_rival
from hmmgui.table import Table

_RIVALS = {
    "switches": (N_("Not switching"), N_("Step through the switches of the best path, each against staying put")),
    "ranked": (N_("Runners-up"), N_("The k best paths")),
    "posterior": (N_("Posterior path"), N_("The likeliest state at each step, taken on its own")),
    "own": (N_("My path"), N_("Click cells to draw a path of your own")),
    "pins": (N_("Pins"), N_("Click cells to pin them, and see the best path through them")),
}
_MARGIN = 3  # Columns in view on each side of a difference.


class WhyView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rival = "switches"
        self.comparison: Comparison | None = None
        self._solved: tuple[int, Solution] | None = None  # With its revision.
        self._ranking: Ranking | None = None
        self._own: Indices | None = None
        self._pins: dict[int, int] = {}
        self._drawn_on: object = None  # What the trellis was when the path was drawn and the pins put in.
        self._framed: object = None
        self._build()
        self.player.moved.connect(self.refresh)
        self.panel.canvas.clicked.connect(self._click)
        self.panel.canvas.moved.connect(self.strip.redraw)
        session.opened.connect(self._start_afresh)

    def _build(self) -> None:
        self.choices = {
            key: button(_(name), partial(self.choose, key), _(tip), "subtab") for key, (name, tip) in _RIVALS.items()
        }
        for choice in self.choices.values():
            choice.setCheckable(True)
        self.k = QSpinBox(minimum=2, maximum=200, value=10, prefix="k = ")
        self.k.setKeyboardTracking(False)
        self.k.setAccessibleName(_("Number of paths"))
        self.k.valueChanged.connect(self.renew)
        self.clear = button(_("Clear"), self._clear, _("Begin again from the best path"), "quiet")
        self.panel = TrellisPanel(self.session)
        self.strip = Canvas(self._draw_strip, _("Factors"))
        stack = self.panel.layout()
        assert isinstance(stack, QBoxLayout)
        stack.insertWidget(1, self.strip)
        self.ranks = TableView(self.session, _("The best paths"))
        self.ranks.clicked.connect(lambda index: self.player.jump(index.row()))
        body = row(self.panel, self.ranks)
        body.setStretch(0, 3)
        body.setStretch(1, 2)
        choices = row(
            label(_("Best path against"), "muted"), *self.choices.values(), None, self.k, self.clear, spacing=4
        )
        self.setLayout(column(choices, body, spacing=2))

    def choose(self, rival: str) -> None:
        self.rival = rival
        self.player.pause()
        self.player.reset(2, 1 if rival == "ranked" else 0)
        self.refresh()

    def refresh(self, near: int | None = None) -> None:
        session = self.session
        if self._solved is None or self._solved[0] != session.revision:
            self._solved, self._ranking = (session.revision, Solution(session.scenario, session.sequence_index)), None
        solution, notation = self._solved[1], session.settings.notation
        if self._drawn_on != (
            trellis := (solution.length, session.sequence_index, solution.n_states, solution.model.silent)
        ):
            self._own, self._pins, self._drawn_on = None, {}, trellis
        self._arrange()
        rival, index, k, own, pins = self.rival, self.player.index, self.k.value(), self._own, dict(self._pins)
        ranking = self._ranking if self._ranking and self._ranking.k == k else None
        small = is_small(solution.n_states, solution.length)

        def work(_progress: Progress) -> tuple[Comparison, Ranking | None]:
            solution.require_possible(notation.first_time)
            if not small:
                solution.cached(Summary)
            if rival == "ranked":
                ranked = ranking or Ranking(solution, k)
                return ranked.comparison(index, notation), ranked
            if rival == "own":
                return own_rival(solution, own, index, notation, near), ranking
            if rival == "pins":
                return pinned_rival(solution, pins, index, notation, near), ranking
            return (not_switching if rival == "switches" else posterior_rival)(solution, index, notation), ranking

        def explained(progress: Progress) -> tuple[Comparison, Ranking | None, Step]:
            comparison, ranked = work(progress)
            return comparison, ranked, Terms(solution, notation).finished(comparison.step(notation))

        quick = small and (rival != "ranked" or ranking is not None or k <= 20)
        self.compute(explained, partial(self._show, framing=near is None), small=quick)

    def release(self) -> None:
        self.session.jobs.drop(self.lane)
        self._solved = self._ranking = self.comparison = None
        self.panel.show_scene(None)
        self.ranks.clear()

    def figures(self) -> dict[str, Figure]:
        comparison, layout = self.comparison, self.panel.canvas.arrangement()
        if comparison is None or layout is None:
            return {}
        return {
            _("Two paths"): lambda palette: why_drawing(comparison, self._scene(comparison, palette), layout, palette)
        }

    def tables(self) -> list[Table]:
        if self.comparison is None:
            return []
        factors = self.comparison.contrast.table(self.comparison.name, self.session.settings.notation)
        return [self.ranks.table, factors] if self.rival == "ranked" else [factors]

    def _arrange(self) -> None:
        for key, choice in self.choices.items():
            choice.setChecked(key == self.rival)
        self.k.setVisible(self.rival == "ranked")
        self.ranks.setVisible(self.rival == "ranked")
        self.clear.setVisible({"own": self._own is not None, "pins": bool(self._pins)}.get(self.rival, False))
        self.strip.setFixedHeight(round(STRIP_HEIGHT * self.session.settings.text_scale))

    def _show(self, result: tuple[Comparison, Ranking | None, Step], *, framing: bool) -> None:
        self.comparison, self._ranking, step = result
        comparison, notation = self.comparison, self.session.settings.notation
        self.player.reset(comparison.count, None if framing else comparison.index)
        if self.player.index != comparison.index:  # A step was asked for before their number was known.
            self.refresh()
            return
        if self.rival == "ranked" and self._ranking:
            self.ranks.show_table(self._ranking.table(notation), notation.digits)
            self.ranks.selectRow(comparison.index)
        self.panel.show_scene(self._scene(comparison, self.session.palette), follow=False)
        framed, self._framed = self._framed, (self.rival, comparison.focus)
        if framing and comparison.focus and framed != self._framed:
            self._frame(*comparison.focus)
        self.explain(step)

    def _frame(self, first: int, last: int) -> None:
        """Zoom so that the whole of a difference is in view, with a little on each side."""
        layout = self.panel.canvas.arrangement()
        assert layout and self.comparison
        columns = last - first + 1
        count = None if columns + 2 <= layout.natural or len(layout.span) <= layout.natural else columns + 2 * _MARGIN
        count = count and min(count, len(layout.span))
        top = min(int(path.emitting[first]) for path in self.comparison.contrast.paths)
        self.panel.canvas.look(Viewport(first - ((count or layout.natural) - columns) // 2, count, top))

    def _scene(self, comparison: Comparison, palette: Palette) -> Scene:
        pins, notation = self._pins if self.rival == "pins" else {}, self.session.settings.notation
        return why_scene(comparison, notation, palette, pins, posterior=self.rival == "posterior")

    def _draw_strip(self, width: int, height: int) -> Drawing | None:
        layout, palette = self.panel.canvas.arrangement(), self.session.palette
        if self.comparison is None or layout is None:
            return None
        return Drawing(width, height, palette.paper, strip_shapes(self.comparison, layout, palette))

    def _click(self, place: Place) -> None:
        """Outside Pins, the click bends whichever rival is on show, and that becomes one's own."""
        if self.comparison is None or self.waiting or place.state < 0:
            return
        if not self.session.scenario.emits(place.state):
            self.session.notify(_("Click a state that emits. The likeliest silent states are filled in for you."))
            return
        if self.rival != "pins":
            self.rival, self._own = "own", self.comparison.contrast.paths[1].emitting.copy()
            self._own[place.time] = place.state
        elif self._pins.pop(place.time, None) != place.state:
            self._pins[place.time] = place.state
        self.player.pause()
        self.refresh(place.time)

    def _clear(self) -> None:
        self._own, self._pins = (None, self._pins) if self.rival == "own" else (self._own, {})
        self.refresh()

    def _start_afresh(self) -> None:
        self.rival, self._drawn_on, self._framed = "switches", None, None
        self.panel.canvas.viewport = Viewport()
        self.release()
        self.player.reset(0, 0)
