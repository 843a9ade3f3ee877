"""The stationary distribution, three ways under one player."""

from collections.abc import Callable

from hmmgui.figures.chain.limit import StationaryFigure
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, Value, attribute, field
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.choices import choice_box, offer
from hmmgui.gui.widgets.controls import button, column, label, row
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.steps.chain.limit import ONE_BY_ONE, STOPS, LongRun, Walk, absorbing_states, first_origin, three_ways_table
from hmmgui.steps.chain.steps import iteration_step, stationary_step
from hmmgui.steps.practice.mistakes import Slip
from hmmgui.steps.practice.slips import iteration_slips
from hmmgui.steps.step import Step
from hmmgui.table import Table

# The walk is made longer only when the player gets that far. The shortest takes no time.
_REACHES = (2_000, 100_000, STOPS[-1])
_FEW_STATES = 12


class StationaryView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.run: LongRun | None = None
        self.walk: Walk | None = None
        self._computed_for: object = None
        self._steps = 0
        self._seed = 1
        self._origin_chosen = False
        self._chosen_absorbing = False  # Whether the chosen state was so when it was chosen.
        self.conceal: Callable[[Step], Step] | None = None  # Set by practice.
        self.origin = choice_box(_("Begin from"), self._choose_origin)
        self.again = button(_("Another walk"), self._walk_again, _("Walk again with other random numbers"), "quiet")
        self.adopt = button(
            _("Make it the start"), self._adopt, _("Put the eigenvector into the model as its start distribution")
        )
        self.canvas = Canvas(self._draw, _("Stationary distribution"))
        self.setLayout(
            column(row(label(_("Begin from"), "muted"), self.origin, self.again, None, self.adopt), self.canvas)
        )
        self.player.reset(len(STOPS))
        self.player.moved.connect(self.refresh)
        session.opened.connect(self._start_afresh)

    def refresh(self) -> None:
        scenario, steps = self.session.scenario, STOPS[self.player.index]
        offer(self.origin, [_("the start distribution"), *scenario.states])
        if self._is_absorbing() and not self._chosen_absorbing:
            self._origin_chosen = False
        if not self._origin_chosen:
            first = first_origin(scenario)
            self.origin.setCurrentIndex(0 if first is None else first + 1)
        origin, seed = self.origin.currentIndex() - 1, self._seed
        wanted = (self.session.revision, origin)
        run = self.run if self._computed_for == wanted else None
        if run and self.walk and self.walk.seed == seed and self.walk.reach >= steps:
            self.session.jobs.drop(self.lane)
            self.set_overlay()
            self.show_step()
            return
        reach = next(reach for reach in _REACHES if reach >= steps)

        def work(_progress: Progress) -> tuple[LongRun, Walk]:
            fresh = run or LongRun(scenario, None if origin < 0 else origin)
            return fresh, Walk(fresh, seed, reach)

        def done(result: tuple[LongRun, Walk]) -> None:
            (self.run, self.walk), self._computed_for = result, wanted
            self.refresh()

        self.compute(work, done, small=len(scenario.states) <= _FEW_STATES and reach == _REACHES[0])

    def kept(self) -> dict[str, Kept]:
        def begin(value: Value | None) -> None:
            field(self.origin).put(value)
            self._origin_chosen, self._chosen_absorbing = value is not None, self._is_absorbing()

        origin = Kept(lambda: self.origin.currentIndex() if self._origin_chosen else None, begin)
        return {"origin": origin, "seed": attribute(self, "_seed", 1)}

    def figures(self) -> dict[str, Figure]:
        return (
            {_("Stationary distribution"): lambda palette: self._figure(palette, 1).draw(700, 260)} if self.run else {}
        )

    def tables(self) -> list[Table]:
        return [three_ways_table(self.run, self.walk, self._steps)] if self.run and self.walk else []

    def show_step(self) -> None:
        if not (self.run and self.walk and self.page) or self.waiting or self.refusal:
            return
        notation, self._steps = self.session.settings.notation, STOPS[self.player.index]
        self.adopt.setEnabled(self.run.stationary is not None)
        self.player.caption = _("Step {step:,} of {count:,}").format(step=self._steps, count=STOPS[-1])
        self.player.changed.emit()
        practised = self.conceal is not None and 0 < self._steps <= ONE_BY_ONE
        step = (iteration_step if practised else stationary_step)(self.run, self.walk, self._steps, notation)
        step = self.conceal(step) if self.conceal else step
        self._steps -= step.marks.hidden  # The picture stays a step behind a question.
        self.canvas.redraw()
        self.explain(step)

    def slips(self) -> list[Slip]:
        assert self.run and self.walk
        steps = STOPS[self.player.index]
        return iteration_slips(self.run.model, self.run.after(steps - 1), self.walk.state_after(steps))

    def _figure(self, palette: Palette, scale: float) -> StationaryFigure:
        assert self.run and self.walk
        return StationaryFigure(self.run, self.walk, self._steps, self.session.settings.notation.digits, palette, scale)

    def _draw(self, width: int, height: int) -> Drawing | None:
        session = self.session
        return self._figure(session.palette, session.settings.text_scale).draw(width, height) if self.run else None

    def _is_absorbing(self) -> bool:
        origin = self.origin.currentIndex() - 1
        return origin >= 0 and bool(absorbing_states(self.session.scenario)[origin])

    def _choose_origin(self) -> None:
        self._origin_chosen, self._chosen_absorbing = True, self._is_absorbing()
        self.refresh()

    def _walk_again(self) -> None:
        self._seed += 1
        self.refresh()

    def _adopt(self) -> None:
        self._origin_chosen = True  # The picture stays, to show that the new start does not move.
        if self.run and self.session.edit(_("Start from the stationary distribution"), self.run.made_the_start):
            self.session.notify(_("The start distribution is now the stationary one."))

    def _start_afresh(self) -> None:
        self._origin_chosen, self._seed = False, 1
        self.origin.setCurrentIndex(0)
        self.player.reset(len(STOPS), 0)
