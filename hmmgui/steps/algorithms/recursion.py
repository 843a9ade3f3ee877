"""What forward, backward and Viterbi share: a table filled cell by cell, which may be scaled by column."""

import math
from collections.abc import Sequence
from typing import Any

from hmmgui.core.arrays import Floats, log
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.steps.board import Board, CellTest, Footer, Layer, filled_up_to
from hmmgui.steps.formula.terms import KEPT_TERMS, MOST_TERMS, Emitted, Gathered, Terms, Which, folded
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Formula, Place, Span, joined, symbolic
from hmmgui.steps.formula.writer import start_values
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.step import Answer, Line, Step, equation, restated
from hmmgui.steps.trace import Phase

_HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"


class Recursion:
    """A table of α, β or δ under the book's name for it."""

    def __init__(self, terms: Terms, key: str, logs: Floats, direction: int = 1) -> None:
        self.terms, self.write, self.solution = terms, terms.write, terms.solution
        scaled = terms.notation.numbers == "scaled"
        template: str = getattr(terms.book, key)
        self._template = template[0] + _HAT + template[1:] if scaled else template
        self._first = -1 if terms.scenario.start_before and direction > 0 else 0
        self.layer = Layer(
            key,
            self.symbol(None),
            lambda time: logs[time] if time >= 0 else log(start_values(terms.scenario)),
            len(logs),
            terms.notation,
            scaled=scaled,
            direction=direction,
        )

    def symbol(self, time: int | None, letter: Which = "i") -> Formula:
        return self.terms.quantity(self._template, time, letter)

    def cell(self, time: int, state: int) -> Span:
        return self.terms.cell(self.layer, time, state)

    def board(self, time: int | None = None, state: int = 0, **details: Any) -> Board:
        """Filled up to a cell; with none, filled in full."""
        layer = self.layer
        filled: CellTest = (lambda _time, _state: True) if time is None else filled_up_to(time, state, layer.direction)
        factors = Footer(
            _("column sum s"),
            lambda when: layer.notation.entry(layer.log_factor(when)),
            lambda when: when >= 0 and filled(when, 0),
            lambda when: Place(when, WHOLE_COLUMN, layer.key),
        )
        footers = (factors,) if layer.scaled else ()
        return Board(self.solution, layer, filled, footers=footers, first=self._first, **details)

    def lines(self, time: int, state: int, letter: str, sides: Sequence[Formula], note: Formula | None) -> list[Line]:
        """A cell from its general formula, the same in numbers, and any halfway results; scaled if that is the mode."""
        layer, write = self.layer, self.write
        divides = layer.scaled and layer.log_sum(time) > -math.inf
        general, *numbers = sides
        if divides:
            symbol = symbolic("s_{$t}", t=self.terms.time(time))
            general, numbers = write.ratio(general, symbol), [write.ratio(side, self.factor(time)) for side in numbers]
        lines = [
            equation(self.symbol(time, letter), general),
            restated(self.symbol(time, self.terms.named(state)), numbers[0]),
            equation(None, *numbers[1:], self.terms.result(layer.log(time, state)), note=note),
        ]
        if divides:
            unscaled = layer.column(time) + layer.log_factor(time)
            total = self.terms.total(unscaled, lambda each: write.probability(float(unscaled[each]), state=each))
            lines[0] = equation(lines[0].left, general, note=joined(" = ", [symbol, total.formula, self.factor(time)]))
        return lines

    def arrival_sides(self, time: int, arrivals: "Arrivals", emitted: Emitted, *, best: bool = False) -> list[Formula]:
        """For `lines`: the sum, or the `best`, of the ways to arrive, times the emission."""
        terms, write = self.terms, self.write
        term = write.product(self.symbol(time - 1), terms.quantity(terms.book.move), sign=" · ")
        general = terms.symbol("max_{$i} [ $term ]", term=term) if best else write.summed(terms.index("i"), term)
        numbers = [arrivals.formula, write.probability(arrivals.log)] if emitted.factors else [arrivals.formula]
        sides = [write.product(each, *emitted.factors) for each in numbers]
        return [write.product(general, *emitted.symbols, sign=" · "), *sides]

    def termination(self, template: str, general: Formula, numbers: Formula, log: float) -> list[Line]:
        """The result from the column that was filled last, times the scale factors if there are any."""
        terms, layer = self.terms, self.layer
        symbols = [terms.symbol("Π_{$t} s_{$t}")] if layer.scaled else []
        return [
            equation(terms.quantity(template), self.write.product(*symbols, general, sign=" · ")),
            equation(None, self.write.product(*self.factors(range(layer.length)[:: layer.direction]), numbers)),
            equation(None, terms.result(log)),
        ]

    def total_step(self, sentence: str, general: Formula, total: Gathered, parameters: frozenset[Cell]) -> Step:
        """The last step of forward and of backward."""
        terms, log, density = self.terms, self.solution.log_total, self.terms.scenario.form.is_density
        time = self.layer.length - 1 if self.layer.direction > 0 else 0
        return Step(
            _("The density of the observations") if density else _("The probability of the observations"),
            sentence,
            tuple(self.termination(terms.book.total, general, total.formula, log)),
            highlight=Highlight(parameters),
            marks=Marks(time, lit=frozenset(Place(time, state) for state in total.shown)),
            answer=Answer(log, terms.notation.text(log)),
        )

    def factor(self, time: int) -> Span:
        name = _("the sum of column {time} before scaling").format(time=self.terms.time(time))
        return self.write.probability(self.layer.log_factor(time), Place(time, WHOLE_COLUMN, self.layer.key), name=name)

    def factors(self, times: range) -> list[Formula]:
        """The scale factors of some columns, in the order in which they were filled; none unless scaled."""
        layer = self.layer
        if not layer.scaled or layer.log_sum(times[-1]) == -math.inf:
            return []
        if len(times) <= MOST_TERMS:
            return [self.factor(time) for time in times]
        rest = self.write.probability(layer.log_scale(times[-1]) - layer.log_scale(times[KEPT_TERMS - 1]))
        return [*map(self.factor, times[:KEPT_TERMS]), folded(rest, len(times) - KEPT_TERMS)]


class Arrivals:
    """Each way into a state: the cell before, times its transition. Summed, or with a `winner` the best of them."""

    def __init__(self, terms: Terms, layer: Layer, time: int, state: int, winner: int | None = None) -> None:
        self.logs = logs = layer.column(time - 1) + terms.solution.model.dynamics.log_transition[:, state]

        def used(origin: int) -> bool:
            return winner is None or (origin == winner and logs[origin] > -math.inf)

        def term(origin: int) -> Formula:
            before = terms.cell(layer, time - 1, origin)
            return terms.write.product(before, terms.move(origin, state, accent=used(origin)))

        gathered: Gathered = terms.total(logs, term) if winner is None else terms.maximum(logs, term, winner)
        self.formula, shown, self.log = gathered
        moves = {origin: Cell("transition", origin, state) for origin in shown}
        self.parameters = frozenset(cell for origin, cell in moves.items() if used(origin))
        self.rivals = frozenset(moves.values()) - self.parameters
        arrows = [terms.arrow(time - 1, origin, state, float(logs[origin])) for origin in shown]
        self.marks = Marks(
            time,
            Place(time, state),
            frozenset(Place(time - 1, origin) for origin in shown if used(origin)),
            arrows=tuple(arrow if used(arrow.origin) else arrow._replace(kind="rival") for arrow in arrows),
        )


def start_phases(terms: Terms) -> list[Phase]:
    """π₁ = π₀A, where the start is given for the step before the first observation."""
    scenario, solution, write = terms.scenario, terms.solution, terms.write
    if not scenario.start_before:
        return []
    before, after = log(start_values(scenario)), solution.model.dynamics.log_start
    symbol = "π_{$t}($i)"
    layer = Layer("start", terms.quantity(symbol), lambda time: before if time < 0 else after, 1, terms.notation)

    def step(_time: int, state: int) -> Step:
        logs = before + solution.model.dynamics.log_transition[:, state]
        total = terms.total(
            logs,
            lambda origin: write.product(write.parameter(scenario, Cell("start", origin)), terms.move(origin, state)),
        )
        general = write.product(terms.quantity(symbol, -1), terms.quantity(terms.book.move), sign=" · ")
        arrivals, result = Arrivals(terms, layer, 0, state), float(after[state])
        return Step(
            _("Being at {state} at t = {time}, before anything is seen").format(
                state=terms.name(state), time=terms.time(0)
            ),
            _("The start is given for the step before the first observation, so one transition comes first."),
            (
                equation(terms.quantity(symbol, 0, "j"), write.summed(terms.index("i"), general)),
                restated(terms.quantity(symbol, 0, terms.named(state)), total.formula),
                equation(None, terms.result(result)),
            ),
            highlight=Highlight(
                arrivals.parameters | {Cell("start", origin) for origin in total.shown}, states=frozenset({state})
            ),
            marks=arrivals.marks,
            answer=Answer(result, terms.notation.text(result)),
        )

    def board(time: int, state: int) -> Board:
        return Board(solution, layer, filled_up_to(time, state), first=-1)

    return [Phase(_("start"), range(1), solution.n_states, step, board, ("start",))]


def first_cell(table: Recursion, state: int) -> Step:
    """The initialisation of forward and of Viterbi."""
    terms, write = table.terms, table.write
    emitted = terms.emitted(0, state)
    sides = [
        write.product(terms.quantity(terms.book.start, i="j"), *emitted.symbols, sign=" · "),
        write.product(terms.start(state), *emitted.factors),
    ]
    if terms.solution.missing(0):
        sentence = _("The first observation is missing, so this is simply the probability of starting at {state}.")
    else:
        sentence = _("Start at {state}, and see “{observation}” there.")
    return Step(
        _("Starting at {state}").format(state=terms.name(state)),
        sentence.format(state=terms.name(state), observation=terms.observed(0)),
        tuple(table.lines(0, state, "j", sides, emitted.note)),
        highlight=Highlight(terms.start_cells([state]) | emitted.parameters, states=frozenset({state})),
        marks=Marks(0, Place(0, state)),
        answer=table.layer.answer(0, state),
    )


def reached(terms: Terms) -> int:
    """How many columns to fill: all, or up to the first that is all zeros."""
    solution = terms.solution
    return solution.length if solution.impossible_at is None else min(solution.impossible_at + 1, solution.length)
