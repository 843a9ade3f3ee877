"""Brute force: every path's probability. Their sum is forward's result, and their maximum Viterbi's."""

import math
from functools import partial

import numpy as np

from hmmgui.i18n import N_, _
from hmmgui.scenario import Scenario
from hmmgui.steps.algorithms.impossible import impossible_phase
from hmmgui.steps.algorithms.listing import Listing, all_listed
from hmmgui.steps.algorithms.recursion import Recursion
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.factors import step_factors, stop_factors
from hmmgui.steps.formula.terms import KEPT_TERMS, folded
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Place, Span, joined, largest, parameters_in, symbolic
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer, Line, Step, equation
from hmmgui.steps.trace import Options, Phase, Trace, single_step
from hmmgui.table import Entry, Table, text_width
from hmmgui.text.names import initials, sentences
from hmmgui.text.numerals import format_exp, format_log_probability

_SIDE_CHARACTERS = 24


class _ListedSolution(Solution):
    def __init__(self, scenario: Scenario, index: int, best: int) -> None:
        super().__init__(scenario, index)
        self.listing = Listing(self, best)


class PathsTrace(Trace):
    title = N_("All paths")
    solution: _ListedSolution

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        length = len(scenario.sequences[index])
        if options.best > 10:
            return 5 * options.best * max(length, 100)
        return length if all_listed(len(scenario.states), length) else 3 * length

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return _ListedSolution(scenario, index, options.best)

    def plan(self) -> list[Phase]:
        solution = self.solution
        self._listing = listing = solution.listing
        self._long_texts = [self.notation.text(log) for log in np.unique(listing.logs)[:3].tolist()]
        phases = [Phase(_("listing"), range(len(listing.paths)), 1, self._path, self._board)]
        if solution.impossible_at is not None:
            return [*phases, impossible_phase(Recursion(self.terms, "alpha", solution.alpha))]
        solution.precompute("best")
        self._best = int(listing.logs.argmax())
        return [*phases, single_step(_("result"), self._comparison, self._board(self._best, 0))]

    def step_of(self, place: Place, near: int = -1) -> int | None:
        return super().step_of(place, near) if place.layer == "impossible" else None

    def side_row(self, index: int) -> int | None:
        return index

    def side_step(self, row: int) -> int | None:
        return row

    def table(self, index: int = -1) -> Table:
        listing, entry = self._listing, self.notation.entry

        def row(number: int) -> list[Entry]:
            logs = listing.logs[number], listing.sums[number], listing.maxima[number]
            return [listing.text(number, self.terms.name), *(entry(float(log)) for log in logs)]

        header = [_("Path"), *map(self.notation.labelled, (_("Product"), _("Sum so far"), _("Best so far")))]
        title = _(self.title) if listing.complete else _("The best paths")
        return Table(self.solution.titled(title), header, len(listing.paths), row)

    def side_table(self, index: int) -> Table:
        """Long state names are cut to their initials, if those are distinct."""
        listing, states = self._listing, self.solution.scenario.states
        if listing.ranking:
            return listing.ranking.table(self.notation)
        short = initials(states)
        long = (max(map(text_width, states)) + 3) * self.solution.length > _SIDE_CHARACTERS
        name = short.__getitem__ if long and short is not states else self.terms.name

        def row(number: int) -> list[Entry]:
            logs = listing.logs[number], listing.sums[number]
            return [listing.text(number, name), *(self.notation.entry(float(log)) for log in logs)]

        header = [_("Path"), *map(self.notation.labelled, (_("Product"), _("Sum so far")))]
        return Table(_(self.title), header if self.solution.length <= 4 else header[:2], len(listing.paths), row)

    def _board(self, number: int, _only: int) -> Board:
        caption = self.write.logged(Span(_("product so far")))
        layer = Layer("product", caption, partial(self._listing.column, number), self.solution.length, self.notation)
        layer.long_texts = self._long_texts  # The same for every path, so that the trellis stays still.
        return Board(self.solution, layer, path=self._listing.paths[number], compact=True)

    def _path(self, number: int, _only: int) -> Step:
        terms, write, listing = self.terms, self.write, self._listing
        path, log, length = listing.path(number), float(listing.logs[number]), self.solution.length
        written = path.emitting[: KEPT_TERMS if length > KEPT_TERMS + 1 else length].tolist()
        factors = [factor for time in range(len(written)) for factor in step_factors(terms, path, time, accent=True)]
        if rest := length - len(written):
            factors += [
                folded(write.probability(float(listing.later[number])), rest),
                *stop_factors(terms, path, accent=True),
            ]
        numbers = write.product(*factors)
        emitted = (terms.emitted(time, state).parameters for time, state in enumerate(written))
        words = {"number": number + 1, "count": len(listing.paths), "total": self._count_text()}
        if listing.ranking:
            title = listing.ranking.title(number)
            many = "" if listing.few else _("Of {total} paths, too many to list, here are the best {count}.")
            sentence = sentences(many.format(**words), listing.ranking.remark(number, self.notation))
        else:
            title = _("Path {number:,} of {count:,}: {path}").format(**words, path=listing.text(number, terms.name))
            sentence = _("A path’s probability is the product of every move and every observation along it.")
        return Step(
            title,
            sentence,
            (equation(terms.quantity(self.book.joint), numbers, terms.result(log)), *self._running(number)),
            highlight=Highlight(parameters_in(numbers).union(*emitted), states=frozenset(written)),
            marks=Marks(listing.detours.get(number), whole=listing.complete),
            answer=Answer(log, self.notation.text(log)),
        )

    def _running(self, number: int) -> list[Line]:
        write, listing = self.write, self._listing
        own = write.probability(float(listing.logs[number]))
        lines = []
        for name, logs, combine in (
            (_("sum so far"), listing.sums, write.total),
            (_("best so far"), listing.maxima, largest),
        ):
            sides = [combine(write.probability(float(logs[number - 1])), own)] if number else []
            lines.append(equation(write.logged(Span(name)), *sides, write.probability(float(logs[number]))))
        return lines

    def _comparison(self) -> Step:
        terms, write, listing, solution = self.terms, self.write, self._listing, self.solution
        last = solution.length - 1
        total = write.probability(solution.log_total, Place(last, WHOLE_COLUMN, "total"))
        joint = terms.quantity(self.book.joint)
        best = equation(
            terms.quantity(self.book.best), symbolic("max $joint", joint=joint), terms.result(float(listing.maxima[-1]))
        )
        viterbi = joined(" ", [Span(_("Viterbi:")), write.probability(solution.best.log_probability)])
        if listing.complete:
            sides = write.summed(Span(""), joint), terms.result(float(listing.sums[-1]))
            summed = equation(terms.quantity(self.book.total), *sides, note=joined(" ", [Span(_("forward:")), total]))
            verdict = _("The sum over all paths is the forward algorithm’s answer, and the best of them is Viterbi’s.")
        else:
            summed = equation(terms.quantity(self.book.total), write.summed(Span(""), joint), total)
            verdict = _("These {count} paths make up only a share of {share} of the forward algorithm’s total.").format(
                count=len(listing.paths), share=format_log_probability(float(listing.sums[-1]) - solution.log_total, 3)
            )
        return Step(
            _("Brute force against the recursions"),
            sentences(verdict, self._cost()),
            (summed, Line(best.left, best.sides, viterbi)),
        )

    def _count_text(self, each: int = 1) -> str:
        log = self._listing.log_count + math.log(max(each, 1))
        return f"{round(math.exp(log)):,}" if log < 27 else format_exp(log, 3)

    def _cost(self) -> str:
        if self.solution.model.silent:
            return _("With silent states paths differ in length, and only the possible ones are counted here.")
        n, length, stops = self.solution.n_states, self.solution.length, self.solution.model.topology.stops
        each, recursion = 2 * length - 1 + stops, n + (length - 1) * n * (n + 1) + n * stops
        text = _(
            "Multiplications: {each:,} for each of {paths} paths, or {brute}, against {recursion:,} for a recursion."
        )
        return text.format(each=each, paths=self._count_text(), brute=self._count_text(each), recursion=recursion)
