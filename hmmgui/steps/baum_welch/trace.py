"""Inside one EM iteration: α, β, γ and ξ for the sequence on show, then counts and new parameters."""

from dataclasses import replace

import numpy as np

from hmmgui.i18n import N_, _
from hmmgui.learning.training import learned_from
from hmmgui.scenario import Cell, Scenario
from hmmgui.steps.algorithms.backward import backward_phases
from hmmgui.steps.algorithms.forward import forward_phases
from hmmgui.steps.algorithms.smoothing import Smoother
from hmmgui.steps.baum_welch.counting import Counting
from hmmgui.steps.baum_welch.iteration import Iteration
from hmmgui.steps.baum_welch.reestimation import Reestimation
from hmmgui.steps.board import Board, filled_in_order
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Formula, Place, Span
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Step, equation, restated
from hmmgui.steps.trace import Options, Phase, Task, Trace, cell_phases, task_phases
from hmmgui.table import Table
from hmmgui.text.names import sentences

# With more pairs than this, ξ gets one step for each state, on its likeliest move.
_MOST_PAIRS = 100_000_000


class BaumWelchTrace(Trace):
    title = N_("One Baum-Welch iteration")

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        if options.alone:
            return 4 * len(scenario.sequences[index])
        # Many sequences count as long without being measured.
        return 4 * sum(map(len, scenario.sequences[:2000])) + len(scenario.sequences)

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return Solution(*learned_from(scenario, index, alone=options.alone))

    def plan(self) -> list[Phase]:
        solution, n = self.solution, self.solution.n_states
        self._smoother = smoother = Smoother(self.terms)
        # Counts are added and divided as they are, so they are never shown as logarithms.
        plain = Terms(solution, replace(self.notation, numbers="probability"))
        self._counting = Counting(plain, solution.cached(Iteration))
        self._update = Reestimation(self._counting, self.notation)
        self._pairs = n * n if n * n * solution.length <= _MOST_PAIRS else n
        both = Board(solution, smoother.beta.layer, beside=smoother.alpha.layer, joint=" | ")

        def gamma_board(time: int, state: int) -> Board:
            return Board(solution, smoother.gamma, filled_in_order(solution, time, state))

        times = range(solution.first, solution.length)
        pairs = [Phase(_("moves ξ"), times[:-1], self._pairs, self._nth_pair, lambda _t, _k: both, ("xi",))]
        if solution.model.silent:
            pairs = task_phases(_("moves ξ"), times, self._arrows, self._arrow, lambda _t, _task: both)
        self._before_counts = [
            *(replace(phase, name=_("forward")) for phase in forward_phases(smoother.alpha)),
            *(replace(phase, name=_("backward")) for phase in backward_phases(smoother.beta)),
            *cell_phases(_("states γ"), solution, smoother.gamma, times, smoother.step, gamma_board),
            *(replace(phase, table=self._xi) for phase in pairs),
        ]
        return [*self._before_counts, *self._counting.phases(), *self._update.phases()]

    def step_of(self, place: Place, near: int = -1) -> int | None:
        within = self._counting.step_of(place)
        return super().step_of(place, near) if within is None else sum(map(len, self._before_counts)) + within

    def tables(self) -> list[Table]:
        smoother, title = self._smoother, _(self.title)
        boards = smoother.alpha.board(), smoother.beta.board(), Board(self.solution, smoother.gamma)
        return [self._update.table(), *(board.table(title) for board in boards), self._xi()]

    def _xi(self) -> Table:
        return self._counting.pair_table(self.notation)

    def _arrows(self, time: int) -> list[Task]:
        """With silent states, ξ has a step for each arrow that leaves a cell of this column."""
        solution = self.solution
        return [
            Task(origin, "xi", target)
            for origin in solution.states_at(time)
            for target in np.flatnonzero(solution.model.transition[origin]).tolist()
            if time in solution.move_times(origin, target)
        ]

    def _arrow(self, time: int, task: Task) -> Step:
        assert task.onward is not None
        return self._pair(time, task.state, task.onward)

    def _nth_pair(self, time: int, number: int) -> Step:
        if self._pairs == self.solution.n_states**2:
            return self._pair(time, *divmod(number, self.solution.n_states))
        step = self._pair(time, number, int(self.solution.pair(time, number).argmax()))
        remark = _("With so many states, only the likeliest move from each is worked out here.")
        return replace(step, sentence=sentences(step.sentence, remark))

    def _pair(self, time: int, origin: int, target: int) -> Step:
        terms, write, solution, smoother = self.terms, self.write, self.solution, self._smoother
        alpha, beta, later = smoother.alpha, smoother.beta, solution.target_time(time, target)
        log, emitted = float(solution.pair(time, origin)[target]), terms.emitted(later, target)
        general = write.product(
            alpha.symbol(time), terms.quantity(self.book.move), *emitted.symbols, beta.symbol(later, "j"), sign=" · "
        )
        numbers = write.product(
            alpha.cell(time, origin), terms.move(origin, target), *emitted.factors, beta.cell(later, target)
        )
        below: tuple[Formula, Formula] = terms.quantity(self.book.total), smoother.total()
        scaling = ""
        if alpha.layer.scaled:
            below, scaling = (Span("c"), smoother.scaled_total(time, later)), smoother.scaled_total_sentence()
        words = {"origin": terms.name(origin), "target": terms.name(target), "time": terms.time(time)}
        words["later"] = terms.time(later)
        title = _("Moving from {origin} to {target} between t = {time} and {later}, given everything")
        if later == time:
            title = _("Moving from {origin} to {target} within t = {time}, given everything")
        return Step(
            title.format(**words),
            sentences(
                _("The past up to the arrow, the arrow itself and the future after it, as a share of all paths."),
                scaling,
            ),
            (
                equation(terms.quantity(self.book.xi, time), write.ratio(general, below[0])),
                restated(
                    terms.quantity(self.book.xi, time, terms.named(origin), terms.named(target)),
                    write.ratio(numbers, below[1]),
                ),
                equation(None, terms.result(log), note=emitted.note),
            ),
            highlight=Highlight(emitted.parameters | {Cell("transition", origin, target)}),
            marks=Marks(
                later,
                lit=frozenset({Place(time, origin), Place(later, target)}),
                arrows=(Arrow(time, origin, target, result=self.notation.text(log)),),
            ),
            answer=Answer(log, self.notation.text(log)),
        )
