"""The forward algorithm: α_t(j) = Σ_i α_{t−1}(i) a_ij · b_j(o_t)."""

from functools import partial

from hmmgui.i18n import N_, _
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.recursion import Arrivals, Recursion, filling_phases, silent_sentence
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Phase, Trace, single_step
from hmmgui.text.names import sentences


class ForwardTrace(Trace):
    title = N_("Forward algorithm")

    def plan(self) -> list[Phase]:
        return forward_phases(Recursion(self.terms, "alpha", self.solution.alpha))


def forward_phases(alpha: Recursion) -> list[Phase]:
    solution = alpha.solution
    if solution.impossible_at is None:
        last = single_step(_("termination"), partial(_termination, alpha), alpha.board(), solution.length - 1, "total")
    else:
        last = impossible_phase(alpha)
    return [*filling_phases(alpha, partial(next_cell, alpha), alpha.board), last]


def next_cell(alpha: Recursion, time: int, state: int) -> Step:
    terms = alpha.terms
    arrivals, emitted = Arrivals(terms, alpha.layer, time, state), terms.emitted(time, state)
    if not terms.scenario.emits(state):
        sentence = _("Add up every way of arriving at {state}. No emission weighs the sum.")
    elif emitted.factors:
        sentence = _("Add up every way of arriving at {state}, then weigh the sum by seeing “{observation}” there.")
    else:
        sentence = _("Add up every way of arriving at {state}. The observation is missing, so nothing weighs the sum.")
    words = {"state": terms.name(state), "time": terms.time(time), "observation": terms.observed(max(time, 0))}
    return Step(
        _("All ways to be at {state} at t = {time}").format(**words),
        sentences(silent_sentence(terms, time, state), sentence.format(**words)),
        tuple(alpha.lines(time, state, "j", alpha.arrival_sides(arrivals, emitted), emitted.note)),
        highlight=Highlight(arrivals.parameters | emitted.parameters, states=frozenset({state})),
        marks=arrivals.marks,
        answer=alpha.layer.answer(time, state),
    )


def _termination(alpha: Recursion) -> Step:
    terms, write, solution = alpha.terms, alpha.write, alpha.solution
    last = solution.length - 1
    logs = alpha.layer.column(last) + solution.model.dynamics.log_end
    total = terms.total(
        logs,
        lambda state: write.product(alpha.cell(last, state), *terms.stops(state)),
        terms.along_arrows(solution.model.dynamics.log_end),
    )
    general = write.summed(terms.index("i"), write.product(alpha.symbol(last), *terms.stop_symbols(), sign=" · "))
    if solution.model.end is not None:
        sentence = _("Every path ends in the last column and then stops, so these terms add up to the whole sequence.")
    else:
        sentence = _("Every path ends in the last column, so its cells add up to the whole sequence.")
    return alpha.total_step(sentence, general, total, terms.stop_cells(total.shown))
