"""What forward, backward and Viterbi share: a table filled cell by cell, which may be scaled by column."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hmmgui.core.arrays import Floats, log
from hmmgui.i18n import _
from hmmgui.scenario import Cell
from hmmgui.steps.board import Board, CellTest, Footer, Layer, filled_in_order, filled_up_to
from hmmgui.steps.formula.terms import KEPT_TERMS, MOST_TERMS, Emitted, Gathered, Terms, Which, folded
from hmmgui.steps.formula.tree import WHOLE_COLUMN, Formula, Place, Span, joined, largest, symbolic
from hmmgui.steps.formula.writer import start_values
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Marks
from hmmgui.steps.profile.scoring import with_log_odds
from hmmgui.steps.step import Answer, Line, Step, equation, restated
from hmmgui.steps.trace import Phase, cell_phases
from hmmgui.text.names import sentences

_HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"


class Recursion:
    """A table of α, β or δ under the book's name for it."""

    def __init__(self, terms: Terms, key: str, logs: Floats | Sequence[Floats], direction: int = 1) -> None:
        self.terms, self.write, self.solution = terms, terms.write, terms.solution
        scaled = terms.notation.numbers == "scaled"
        template: str = getattr(terms.book, key)
        self._template = template[0] + _HAT + template[1:] if scaled else template
        self._start_before = terms.scenario.start_before and direction > 0
        self.layer = Layer(
            key,
            self.symbol(None),
            lambda time: logs[time] if time >= 0 else self._before(key),
            len(logs),
            terms.notation,
            scaled=scaled,
            direction=direction,
            summed=self.solution.model.emits if direction > 0 else None,
            stretch=logs.__getitem__ if isinstance(logs, np.ndarray) else None,
        )

    def _before(self, key: str) -> Floats:
        scenario = self.terms.scenario
        return self.solution.column(key, -1) if scenario.silent else log(start_values(scenario))

    def symbol(self, time: int | None, letter: Which = "i") -> Formula:
        return self.terms.quantity(self._template, time, letter)

    def cell(self, time: int, state: int) -> Span:
        return self.terms.cell(self.layer, time, state)

    def board(self, time: int | None = None, state: int = 0, **details: Any) -> Board:
        """Filled up to a cell; with none, filled in full."""
        layer = self.layer
        filled: CellTest = (
            (lambda _time, _state: True)
            if time is None
            else filled_in_order(self.solution, time, state, layer.direction)
        )
        factors = Footer(
            _("column sum s"),
            lambda when: layer.notation.entry(layer.log_factor(when)),
            lambda when: when >= 0 and filled(when, self.solution.states_at(when, layer.direction)[0]),
            lambda when: Place(when, WHOLE_COLUMN, layer.key),
        )
        footers = (factors,) if layer.scaled else ()
        return Board(self.solution, layer, filled, footers=footers, start_before=self._start_before, **details)

    def divides(self, time: int, state: int) -> bool:
        """Whether the cell is divided by its column's sum. Going forwards, a silent one comes from scaled cells."""
        layer = self.layer
        summed = layer.summed is None or layer.summed[state]
        return bool(layer.scaled and summed and time >= 0 and layer.log_sum(time) > -math.inf)

    def factor_symbol(self, time: int) -> Formula:
        return symbolic("s_{$t}", t=self.terms.time(time))

    def lines(
        self, time: int, state: int, letter: str, sides: Sequence[Formula], note: Formula | None, divided: bool = False
    ) -> list[Line]:
        """A cell from its general formula, the same in numbers, and any halfway results.

        Where it `divides`, the sides are divided here, unless they are `divided` already.
        """
        layer, write, divides, symbol = self.layer, self.write, self.divides(time, state), self.factor_symbol(time)
        general, *numbers = sides
        if divides and not divided:
            general, numbers = write.ratio(general, symbol), [write.ratio(side, self.factor(time)) for side in numbers]
        lines = [
            equation(self.symbol(time, letter), general),
            restated(self.symbol(time, self.terms.named(state)), numbers[0]),
            equation(None, *numbers[1:], self.terms.result(layer.log(time, state)), note=note),
        ]
        if divides:
            unscaled = layer.column(time) + layer.log_factor(time)
            among = self.terms.scenario.emitting_states if layer.direction > 0 else self.solution.states_at(time)
            total = self.terms.total(unscaled, lambda each: write.probability(float(unscaled[each]), state=each), among)
            lines[0] = equation(lines[0].left, general, note=joined(" = ", [symbol, total.formula, self.factor(time)]))
        return lines

    def arrival_sides(self, arrivals: "Arrivals", emitted: Emitted, *, best: bool = False) -> list[Formula]:
        """For `lines`: the sum, or the `best`, of the ways to arrive, times the emission."""
        write = self.write
        general = arrivals.general(self.symbol(arrivals.source), best=best)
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
        forwards = self.layer.direction > 0
        time = self.layer.length - 1 if forwards else 0
        lit = (Place(time if forwards else self.solution.target_time(-1, state), state) for state in total.shown)
        step = Step(
            _("The density of the observations") if density else _("The probability of the observations"),
            sentence,
            tuple(self.termination(terms.book.total, general, total.formula, log)),
            highlight=Highlight(parameters),
            marks=Marks(time, lit=frozenset(lit)),
            answer=Answer(log, terms.notation.text(log)),
        )
        return with_log_odds(step, self.solution, terms.notation)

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
    """Each way into a state: the cell before, times its transition. Summed, or with a `winner` the best of them.

    A silent state is reached from its own column. Where that `source` is time −1, the start is one more way, number N.
    """

    def __init__(self, terms: Terms, layer: Layer, time: int, state: int, winner: int | None = None) -> None:
        solution, n = terms.solution, terms.solution.n_states
        self._terms, self.source = terms, solution.source_time(time, state)
        source, moves = self.source, solution.model.dynamics.log_transition[:, state]
        self.logs = layer.column(source) + moves
        self._starts = source < 0 and bool(solution.model.silent)
        if self._starts:
            start = solution.model.dynamics.log_start[state]
            self.logs, moves = (
                np.append(self.logs, start),
                np.append(np.where(solution.model.emits, -np.inf, moves), start),
            )
        logs, among = self.logs, terms.along_arrows(moves, n if self._starts else None)

        def used(origin: int) -> bool:
            return winner is None or (origin == winner and logs[origin] > -math.inf)

        def term(origin: int) -> Formula:
            if origin == n:
                return terms.start(state, accent=used(origin))
            before = terms.cell(layer, source, origin)
            return terms.write.product(before, terms.move(origin, state, accent=used(origin)))

        gathered = terms.total(logs, term, among) if winner is None else terms.maximum(logs, term, winner, among)
        self.formula, shown, self.log = gathered
        cells = {origin: Cell("transition", origin, state) if origin < n else Cell("start", state) for origin in shown}
        self.parameters = frozenset(cell for origin, cell in cells.items() if used(origin))
        self.rivals = frozenset(cells.values()) - self.parameters
        arrows = [terms.arrow(source, origin, state, float(logs[origin])) for origin in shown if origin < n]
        self.marks = Marks(
            time,
            Place(time, state),
            frozenset(Place(source, arrow.origin) for arrow in arrows if used(arrow.origin)),
            arrows=tuple(arrow if used(arrow.origin) else arrow._replace(kind="rival") for arrow in arrows),
        )

    def general(self, before: Formula, *, best: bool = False) -> Formula:
        """The formula in symbols, given that of the cell before."""
        terms, write = self._terms, self._terms.write
        term = write.product(before, terms.quantity(terms.book.move), sign=" · ")
        moved = terms.symbol("max_{$i} [ $term ]", term=term) if best else write.summed(terms.index("i"), term)
        if not self._starts:
            return moved
        return (largest if best else write.total)(terms.quantity(terms.book.start, i="j"), moved)


def silent_sentence(terms: Terms, time: int, state: int) -> str:
    """Nothing, for a state that emits."""
    if terms.scenario.emits(state):
        return ""
    if time < 0:
        text = _("{state} is silent, so a path can pass it before the first observation.")
    else:
        text = _("{state} is silent: it uses up no observation, so its ways in come from this same column.")
    return text.format(state=terms.name(state))


def passing_step(terms: Terms, layer: Layer, template: str, time: int, state: int) -> Step:
    """A silent cell in a table of beliefs, whose symbol is the template."""
    arrivals = Arrivals(terms, layer, time, state)
    return Step(
        _("Passing {state} at t = {time}").format(state=terms.name(state), time=terms.time(time)),
        sentences(silent_sentence(terms, time, state), _("It is no part of the total that makes 1.")),
        (
            equation(terms.quantity(template, time, "j"), arrivals.general(terms.quantity(template, time))),
            restated(terms.quantity(template, time, terms.named(state)), arrivals.formula),
            equation(None, terms.result(layer.log(time, state))),
        ),
        _("silent"),
        Highlight(arrivals.parameters, states=frozenset({state})),
        arrivals.marks,
        layer.answer(time, state),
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
        return Board(solution, layer, filled_up_to(time, state), start_before=True)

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


def filling_phases(
    table: Recursion, next_cell: Callable[[int, int], Step], board: Callable[[int, int], Board]
) -> list[Phase]:
    """Those of forward and of Viterbi."""
    solution = table.solution

    def early_cell(time: int, state: int) -> Step:
        directly = solution.first == 0 and solution.model.emits[state]
        return first_cell(table, state) if directly else next_cell(time, state)

    return [
        *start_phases(table.terms),
        *cell_phases(_("initialisation"), solution, table.layer, range(solution.first, 1), early_cell, board),
        *cell_phases(_("recursion"), solution, table.layer, range(1, reached(table.terms)), next_cell, board),
    ]


def reached(terms: Terms) -> int:
    """How many columns to fill: all, or up to the first that is all zeros."""
    solution = terms.solution
    return solution.length if solution.impossible_at is None else min(solution.impossible_at + 1, solution.length)
