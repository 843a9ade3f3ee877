"""The probability that some further observations follow: the forward algorithm, carried on through them."""

from functools import partial

import numpy as np

from hmmgui.core import MISSING
from hmmgui.i18n import N_, _, ngettext
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.typed.observations import parse_series
from hmmgui.steps.algorithms.forward import next_cell
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Recursion, reached
from hmmgui.steps.formula.terms import Gathered
from hmmgui.steps.formula.tree import Formula, Place
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, cell_phases, single_step
from hmmgui.text.names import sentences


class ContinuationTrace(Trace):
    title = N_("A continuation")

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        return len(scenario.sequences[index]) + len(_continuation(scenario, index, options))

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return Solution.extended(scenario, index, _continuation(scenario, index, options))

    def plan(self) -> list[Phase]:
        solution, known, n = self.solution, self.solution.known, self.solution.n_states
        solution.require_possible(self.notation.first_time, before=known)
        self._alpha = alpha = Recursion(self.terms, "alpha", solution.alpha)
        last = (
            single_step(_("result"), self._result, alpha.board())
            if solution.impossible_at is None
            else impossible_phase(alpha)
        )
        times = range(known, reached(self.terms))
        return [
            single_step(_("now"), self._now, alpha.board(known - 1, n)),
            *cell_phases(_("recursion"), solution, alpha.layer, times, partial(next_cell, alpha), alpha.board),
            last,
        ]

    def _sum(self, time: int) -> tuple[Formula, Gathered]:
        alpha = self._alpha
        total = self.terms.total(
            alpha.layer.column(time), partial(alpha.cell, time), self.terms.scenario.emitting_states
        )
        return self.write.summed(self.terms.emitting_index("i"), alpha.symbol(time)), total

    def _now(self) -> Step:
        last = self.solution.known - 1
        general, total = self._sum(last)
        return Step(
            _("Where things stand at t = {time}").format(time=self.terms.time(last)),
            _("This is the forward algorithm’s last column. It now goes on through the continuation."),
            (equation(general, total.formula), equation(None, self.terms.result(total.log))),
            marks=Marks(last, lit=frozenset(Place(last, state) for state in total.shown)),
        )

    def _result(self) -> Step:
        terms, write, layer = self.terms, self.write, self._alpha.layer
        before, last = self.solution.known - 1, self.solution.length - 1
        log = layer.log_sum(last) - layer.log_sum(before)
        if layer.scaled:
            general = terms.symbol("Π_{$t>$last} s_{$t}")
            numbers = write.product(*self._alpha.factors(range(before + 1, last + 1)))
            how = _("Each column’s sum is the probability of its observation, given all before it.")
        else:
            (top, both), (bottom, given) = self._sum(last), self._sum(before)
            general, numbers = write.ratio(top, bottom), write.ratio(both.formula, given.formula)
            how = _("The observations with their continuation, as a share of the observations alone.")
        count, value = last - before, self.notation.spoken(log)
        if self.solution.scenario.form.is_density:
            verdict = ngettext(
                "This observation follows with density {value}.",
                "These {count:,} observations follow with density {value}.",
                count,
            )
        else:
            verdict = ngettext(
                "This observation follows with probability {value}.",
                "These {count:,} observations follow with probability {value}.",
                count,
            )
        no_stop = "" if self.solution.scenario.end is None else _("No end probability counts: the sequence may go on.")
        left = terms.quantity("P($new | $old)", new=self._stretch(before + 1, last), old=self._stretch(0, before))
        return Step(
            _("How likely the continuation is"),
            sentences(how, verdict.format(count=count, value=value), no_stop),
            (equation(left, general), equation(None, numbers), equation(None, terms.result(log))),
            marks=Marks(last, lit=frozenset(Place(last, state) for state in self._sum(last)[1].shown)),
            answer=Answer(log, self.notation.text(log)),
        )

    def _stretch(self, first: int, last: int) -> Formula:
        times = dict.fromkeys(str(self.terms.time(time)) for time in (first, last))
        return self.terms.symbol(self.book.observation, t=":".join(times))


def _continuation(scenario: Scenario, index: int, options: Options) -> Series:
    typed = parse_series(options.continuation, scenario) if options.continuation.strip() else None
    series = scenario.sequences[index]
    # A track ends on a step that lacks some variables or all, so repeat the last of the steps that have the most.
    values = series.observations.reshape(len(series), -1)
    given = (~np.isnan(values) if scenario.numeric else values != MISSING).sum(axis=1)
    time = len(series) - 1 - int(given[::-1].argmax())
    last = slice(time, time + 1)
    return typed or Series(series.observations[last], words=None if series.words is None else series.words[last])
