"""Smoothing: γ_t(i) = α_t(i) β_t(i) / P(O), beside what filtering believed at the time."""

import math
from dataclasses import replace

import numpy as np

from hmmgui.core.inference.factors import Path
from hmmgui.i18n import N_, _
from hmmgui.steps.algorithms.filtering import filtered_layer
from hmmgui.steps.algorithms.recursion import Recursion
from hmmgui.steps.board import Board, Layer, filled_in_order
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Formula, Place, Span, joined
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step, equation, restated
from hmmgui.steps.trace import Phase, Trace, cell_phases, single_step
from hmmgui.text.names import sentences


def gamma_layer(terms: Terms, caption: Formula | None = None) -> Layer:
    solution = terms.solution
    solution.require_possible(terms.notation.first_time)
    solution.precompute("beta", "posterior")
    caption = caption or terms.quantity(terms.book.gamma)
    return Layer(
        "gamma",
        caption,
        solution.smoothed,
        solution.length,
        terms.notation,
        summed=solution.model.emits,
        stretch=solution.smoothed,
    )


class Smoother:
    """The tables α, β and γ, and the step that works out a cell of γ."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.gamma = terms, gamma_layer(terms)
        self.alpha = Recursion(terms, "alpha", terms.solution.alpha)
        self.beta = Recursion(terms, "beta", terms.solution.beta, direction=-1)

    def total(self) -> Span:
        solution = self.terms.solution
        source = Place(solution.length - 1, WHOLE_COLUMN, "total")
        return self.terms.write.probability(solution.log_total, source, name=_("P(all the observations)"))

    def scaled_total(self, time: int, later: int) -> Span:
        """P(O), on the scale of α at one time and β at another."""
        scale = self.alpha.layer.log_scale(time) + self.beta.layer.log_scale(later)
        return self.terms.write.probability(self.terms.solution.log_total - scale, name="c")

    def scaled_total_sentence(self) -> str:
        if self.terms.scenario.silent:
            return _("c is the probability of all the observations, divided by the scale factors of both cells.")
        return _("c is the sum of these products over all moves at this time.")

    def step(self, time: int, state: int) -> Step:
        terms, write, alpha, beta = self.terms, self.terms.write, self.alpha, self.beta

        def term(each: int) -> Formula:
            return write.product(alpha.cell(time, each), beta.cell(time, each))

        def general(letter: str) -> Formula:
            return write.product(alpha.symbol(time, letter), beta.symbol(time, letter), sign=" · ")

        logs = alpha.layer.column(time) + beta.layer.column(time)
        below: tuple[Formula, Formula, Formula] = terms.quantity(terms.book.total), self.total(), self.total()
        sentence = _("The past up to this cell, times the future from it, as a share of all paths.")
        if not terms.scenario.emits(state):
            passed = _(
                "{state} is silent, so this is the chance of passing it here, and no part of the total that makes 1."
            )
            sentence = sentences(sentence, passed.format(state=terms.name(state)))
        if alpha.layer.scaled and time < 0:
            scaled = self.scaled_total(time, time)
            below, sentence = (Span("c"), scaled, scaled), sentences(sentence, self.scaled_total_sentence())
        elif alpha.layer.scaled:
            total = terms.total(logs, term, terms.scenario.emitting_states)
            below = write.summed(terms.emitting_index("j"), general("j")), total.formula, write.probability(total.log)
        halfway = write.ratio(write.probability(float(logs[state])), below[2])
        return Step(
            _("Being at {state} at t = {time}, given everything").format(
                state=terms.name(state), time=terms.time(time)
            ),
            sentence,
            (
                equation(terms.quantity(terms.book.gamma, time), write.ratio(general("i"), below[0])),
                restated(
                    terms.quantity(terms.book.gamma, time, terms.named(state)), write.ratio(term(state), below[1])
                ),
                equation(None, halfway, terms.belief(self.gamma, time, state)),
            ),
            highlight=Highlight(states=frozenset({state})),
            marks=Marks(time, Place(time, state)),
            answer=self.gamma.answer(time, state),
        )


class SmoothingTrace(Trace):
    title = N_("Smoothing")

    def plan(self) -> list[Phase]:
        solution = self.solution
        self._smoother, self._filtered = Smoother(self.terms), filtered_layer(self.terms)
        self._gamma = gamma_layer(self.terms, self.write.logged(Span(_("smoothed"))))
        self._decoded, self._impossible_move = solution.posterior_text, solution.cached(_first_impossible_move)
        decoded = replace(self._board(solution.length, solution.n_states), path=self._decoded.path)
        times = range(solution.first, solution.length)
        return [
            *cell_phases(_("smoothing"), solution, self._gamma, times, self._step, self._board),
            single_step(_("decoding"), self._decoding, decoded),
        ]

    def _board(self, time: int, state: int) -> Board:
        return Board(
            self.solution, self._gamma, filled_in_order(self.solution, time, state), self._filtered, compact=True
        )

    def _step(self, time: int, state: int) -> Step:
        step, spoken = self._smoother.step(time, state), self.notation.spoken
        before, after = self._filtered.log(time, state), self._smoother.gamma.log(time, state)
        words = {"filtered": spoken(before), "smoothed": spoken(after)}
        if words["filtered"] == words["smoothed"]:
            hindsight = _("Filtering gave {filtered} too: hindsight changes nothing here.")
        elif after > before:
            hindsight = _("Filtering gave {filtered} at the time; hindsight raises it to {smoothed}.")
        else:
            hindsight = _("Filtering gave {filtered} at the time; hindsight lowers it to {smoothed}.")
        return replace(step, sentence=sentences(step.sentence, hindsight.format(**words)))

    def _decoding(self) -> Step:
        terms, path = self.terms, self.solution.model.emitting(self._decoded.path)
        if self._impossible_move is None:
            caveat = _("Each state is chosen on its own, so this need not be the best path as a whole.")
        else:
            caveat = _("As a path this is impossible: {origin} cannot lead to {target} at t = {time}.").format(
                origin=terms.name(int(path[self._impossible_move])),
                target=terms.name(int(path[self._impossible_move + 1])),
                time=terms.time(self._impossible_move + 1),
            )
        if terms.scenario.silent:
            caveat = sentences(caveat, _("The states that emit are chosen, and joined by the likeliest silent ones."))
        choice = joined(" ", [terms.symbol("argmax_{$i}"), terms.symbol(self.book.gamma)])
        return Step(
            _("The likeliest state at each time"),
            sentences(_("Posterior decoding gives {path}.").format(path=terms.decoding(self._decoded)), caveat),
            (equation(terms.symbol(self.book.state), choice), *terms.words(self._decoded)),
            marks=Marks(self._impossible_move),
        )


def _first_impossible_move(solution: Solution) -> int | None:
    path = Path(solution.model, solution.posterior_text.path)
    breaks = np.flatnonzero(path.move_logs(path.times[1:]) == -math.inf)
    return int(breaks[0]) if len(breaks) else None
