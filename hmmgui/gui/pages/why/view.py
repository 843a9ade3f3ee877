"""Why this path? The best path against a rival, on one trellis."""

from functools import partial
from itertools import chain

from PySide6.QtWidgets import QBoxLayout

from hmmgui.core import is_small
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.trellis import Scene, Viewport
from hmmgui.figures.trellis.summary import Summary
from hmmgui.figures.why.contrast import STRIP_HEIGHT, strip_shapes, why_drawing, why_scene
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, Value, attribute, integers, packed
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import button, column, label, plain_tip, row
from hmmgui.gui.widgets.trellis.panel import TrellisPanel
from hmmgui.i18n import N_, _
from hmmgui.progress import Progress
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step
from hmmgui.steps.why.contrast import Comparison
from hmmgui.steps.why.rivals import not_switching, pinned_rival, posterior_rival
from hmmgui.table import Table

_RIVALS = {
    "switches": (N_("Not switching"), N_("Step through the switches of the best path, each against staying put")),
    "posterior": (N_("Posterior path"), N_("The likeliest state at each step, taken on its own")),
    "pins": (N_("Pins"), N_("Click cells to pin them, and see the best path through them")),
}
_MARGIN = 3  # Columns in view on each side of a difference.


class WhyView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rival = "switches"
        self.comparison: Comparison | None = None
        self._solved: tuple[int, Solution] | None = None  # With its revision.
        self._pins: dict[int, int] = {}
        self._drawn_on: object = None  # What the trellis was when the pins were put in.
        self._framed: object = None
        self._build()
        self.player.moved.connect(self.refresh)
        self.panel.canvas.clicked.connect(self._click)
        self.panel.canvas.moved.connect(self.strip.redraw)
        session.opened.connect(self._start_afresh)

    def _build(self) -> None:
        self.choice = choice_box(
            _("Best path against"), lambda: self.choose([*_RIVALS][self.choice.currentIndex()]), 10
        )
        offer(self.choice, [_(name) for name, _tip in _RIVALS.values()])
        self.clear = button(_("Clear"), self._clear, _("Begin again from the best path"), "quiet")
        self.panel = TrellisPanel(self.session)
        self.strip = Canvas(self._draw_strip, _("Factors"))
        stack = self.panel.layout()
        assert isinstance(stack, QBoxLayout)
        stack.insertWidget(1, self.strip)
        self.panel.tools.insertLayout(
            0, row(label(_("Best path against"), "muted"), self.choice, self.clear, spacing=4)
        )
        self.setLayout(column(self.panel))

    def choose(self, rival: str) -> None:
        self.rival = rival
        self.player.pause()
        self.player.reset(2, 0)
        self.refresh()

    def refresh(self, near: int | None = None) -> None:
        session = self.session
        if self._solved is None or self._solved[0] != session.revision:
            self._solved = session.revision, Solution(session.scenario, session.sequence_index)
        solution, notation = self._solved[1], session.settings.notation
        if self._drawn_on != (
            trellis := (solution.length, session.sequence_index, solution.n_states, solution.model.silent)
        ):
            self._pins, self._drawn_on = {}, trellis
        self._arrange()
        rival, index, pins = self.rival, self.player.index, dict(self._pins)
        small = is_small(solution.n_states, solution.observations.size)

        def work(_progress: Progress) -> tuple[Comparison, Step]:
            solution.require_possible(notation.first_time)
            if not small:
                solution.cached(Summary)
            if rival == "pins":
                comparison = pinned_rival(solution, pins, index, notation, near)
            else:
                comparison = (not_switching if rival == "switches" else posterior_rival)(solution, index, notation)
            return comparison, Terms(solution, notation).finished(comparison.step(notation))

        self.compute(work, partial(self._show, framing=near is None), small=small)

    def kept(self) -> dict[str, Kept]:
        def pin(value: Value | None) -> None:
            scenario, numbers = self.session.scenario, integers(value)
            times, states = range(len(self.session.series or ())), range(len(scenario.states))
            pairs = zip(numbers[::2], numbers[1::2], strict=False)
            self._pins = {time: state for time, state in pairs if time in times and state in states}
            self._pins, self._framed = {time: s for time, s in self._pins.items() if scenario.emits(s)}, None

        return {
            "rival": attribute(self, "rival", "switches", _RIVALS),
            "pins": Kept(lambda: packed(*chain(*self._pins.items())) or None, pin),
            "trellis": self.panel.canvas.kept(),
        }

    def release(self) -> None:
        self.session.jobs.drop(self.lane)
        self._solved = self.comparison = None
        self.panel.show_scene(None)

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
        return [self.comparison.contrast.table(self.comparison.name, self.session.settings.notation)]

    def _arrange(self) -> None:
        self.choice.setCurrentIndex([*_RIVALS].index(self.rival))
        self.choice.setToolTip(plain_tip(_(_RIVALS[self.rival][1])))
        self.clear.setVisible(self.rival == "pins" and bool(self._pins))
        self.strip.setFixedHeight(round(STRIP_HEIGHT * self.session.settings.text_scale))

    def _show(self, result: tuple[Comparison, Step], *, framing: bool) -> None:
        comparison, step = result
        self.comparison = comparison
        self.player.reset(comparison.count, None if framing else comparison.index)
        if self.player.index != comparison.index:  # A step was asked for before their number was known.
            self.refresh()
            return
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
        if self.comparison is None or self.waiting or place.state < 0:
            return
        if not self.session.scenario.emits(place.state):
            self.session.notify(_("Click a state that emits. The likeliest silent states are filled in for you."))
            return
        self.rival = "pins"
        if self._pins.pop(place.time, None) != place.state:
            self._pins[place.time] = place.state
        self.player.pause()
        self.refresh(place.time)

    def _clear(self) -> None:
        self._pins = {}
        self.refresh()

    def _start_afresh(self) -> None:
        self.rival, self._drawn_on, self._framed = "switches", None, None
        self.panel.canvas.viewport = Viewport()
        self.release()
        self.player.reset(0, 0)
