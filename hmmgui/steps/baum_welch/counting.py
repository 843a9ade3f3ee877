"""The expected counts of an EM iteration, each as a sum over time with its terms lit on the trellis."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

import numpy as np

from hmmgui.core.arrays import Indices
from hmmgui.core.emissions.working import Sum
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Part
from hmmgui.scenario.labels import column_heading, data_name, part_name, variable_name
from hmmgui.steps.algorithms.recursion import Recursion
from hmmgui.steps.algorithms.smoothing import gamma_layer
from hmmgui.steps.baum_welch.iteration import Iteration
from hmmgui.steps.board import Board
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.terms import KEPT_TERMS, MOST_TERMS, Terms, folded, tagged
from hmmgui.steps.formula.tree import (
    Formula,
    Place,
    Span,
    bold,
    plus,
    spans,
    symbolic,
    times,
    with_numbers,
)
from hmmgui.steps.highlight import Highlight
from hmmgui.steps.marks import Arrow, Marks
from hmmgui.steps.step import Answer, Step, equation
from hmmgui.steps.trace import Phase
from hmmgui.table import Entry, Table
from hmmgui.text.names import sentences, visible
from hmmgui.text.numerals import format_number, shorten

_OFF_THE_TRELLIS = -2
_MOST_TABLED_PAIRS = 2500


@dataclass(frozen=True)
class _Sum:
    title: str
    sentence: str
    general: Formula
    times: Sequence[int] | Indices
    term: Callable[[int], tuple[Formula, float]]


def counted_cell(key: str, row: int, column: int, n_states: int) -> Cell:
    """Counts of starts are one row, and those of moves have the end as a last column."""
    if key == "transition":
        return Cell.move(row, column, n_states)
    return Cell("start", column) if key == "start" else Cell("emission", row, column)


def move_count(terms: Terms, cell: Cell) -> Formula:
    origin = _("start") if cell.table == "start" else terms.name(cell.row)
    target = _("end") if cell.table == "end" else terms.name(cell.row if cell.table == "start" else cell.column)
    return symbolic("C($origin → $target)", origin=origin, target=target)


class Counting:
    """A count is addressed by the key, row and column of an Iteration's tally."""

    def __init__(self, terms: Terms, iteration: Iteration) -> None:
        self.terms, self.iteration, self.solution = terms, iteration, terms.solution
        self._gamma = gamma_layer(terms)

    def phases(self) -> list[Phase]:
        pairs = partial(self.pair_table, self.terms.notation)
        return [
            replace(
                self.phase(_("expected counts"), key, counts.shape[1], self._step, self.board),
                table=pairs if key == "transition" else None,
            )
            for key, counts in self.iteration.total.items()
        ]

    def rows(self, key: str) -> Sequence[int]:
        """Those of a tally that are worked out: a silent state has no emissions."""
        return self.solution.scenario.emitting_states if key == "emission" else range(len(self.iteration.total[key]))

    def phase(
        self,
        name: str,
        key: str,
        width: int,
        step: Callable[[str, int, int], Step],
        board: Callable[[str, int, int], Board],
    ) -> Phase:
        rows = self.rows(key)
        return Phase(
            name,
            range(len(rows)),
            width,
            lambda k, column: step(key, rows[k], column),
            lambda k, column: board(key, rows[k], column),
        )

    def step_of(self, place: Place) -> int | None:
        """Among the counting steps, for the source of a `count`."""
        start = 0
        for key, counts in self.iteration.total.items():
            if place.layer == f"{key} count" and place.onward is not None:
                return start + self.rows(key).index(place.state) * int(counts.shape[1]) + place.onward
            start += len(self.rows(key)) * counts.shape[1]
        return None

    def count(self, key: str, row: int, column: int) -> Span:
        source = Place(_OFF_THE_TRELLIS, row, f"{key} count", column)
        name = "".join(span.text for span in spans(self.symbol(key, row, column)))
        return self.terms.write.number(float(self.iteration.total[key][row, column]), source, name=name)

    def cell(self, key: str, row: int, column: int) -> Cell:
        """The parameter in the same place. That of a family's sum is only somewhere in its state's row."""
        if key != "emission":
            return counted_cell(key, row, column, self.solution.n_states)
        counts = self.iteration.part_at(column)
        return Cell(
            "emission", row, counts.part.columns.start + (column - counts.columns.start) * counts.part.form.symbolic
        )

    def symbol(self, key: str, row: int, column: int) -> Formula:
        terms = self.terms
        if key != "emission":
            return move_count(terms, self.cell(key, row, column))
        counts = self.iteration.part_at(column)
        if counts.part.form.symbolic:
            return symbolic("C($state, $symbol)", state=terms.name(row), symbol=self._symbol_name(column))
        return self.sum_symbol(counts.sum_at(column), counts.part, terms.name(row))

    def sum_symbol(self, summed: Sum, part: Part, state: str | Formula) -> Formula:
        """Such as S(Rain), or with a component and variables Q₂(Rain, x, y)."""
        subjects = "".join(f", {name}" for name in self._subjects(summed.variables, part))
        component = "" if summed.component is None else summed.component + 1
        return symbolic("$letter_{$k}($state$of)", letter=summed.letter[0], k=component, state=state, of=subjects)

    def observed(self, variables: tuple[int, ...], part: Part) -> dict[str, Formula]:
        """What $o and $p stand for, where the emission has several variables to tell apart."""
        names = self._subjects(variables, part) if part.form.width > 1 and variables else []
        symbols = [self.terms.symbol("$name_{$t}", name=name) for name in names or ()]
        symbols = symbols or [self.terms.symbol("$o")]
        return {"o": symbols[0], "p": symbols[-1]} if len(names) < 3 else {}

    def _subjects(self, variables: tuple[int, ...], part: Part) -> list[str]:
        scenario = self.solution.scenario
        if variables and part.form.width > 1:
            return [visible(variable_name(scenario, part.observed.start + each), 40) for each in variables]
        return [part_name(scenario, part)] if scenario.parts[1:] else []

    def _symbol_name(self, column: int) -> str:
        return visible(column_heading(self.solution.scenario, self.cell("emission", 0, column).column), 40)

    def board(self, key: str, row: int, column: int) -> Board:
        solution, board = self.solution, Board(self.solution, self._gamma)
        cell = self.cell(key, row, column)
        if cell.table == "transition":
            return replace(board, arrows=partial(self._flow, row, column))
        if cell.table != "emission":
            when = solution.target_time(-1, cell.row) if cell.table == "start" else solution.length - 1
            return replace(board, lit=lambda time, state: (time, state) == (when, cell.row))

        def counts(time: int, state: int) -> bool:
            times = self.iteration.terms(row, column)[0]
            return state == row and time in times[times.searchsorted(time) :][:1]

        return replace(board, lit=counts)

    def pair_table(self, notation: Notation) -> Table:
        solution, states = self.solution, self.solution.scenario.states
        pairs, times = self._tabled_pairs(), range(solution.first, solution.length - (not solution.model.silent))

        @lru_cache(64)
        def row(number: int) -> list[Entry]:
            time, logs = times[number], cache(partial(solution.pair, times[number]))
            entries = (notation.entry(logs(i)[j]) if time in solution.move_times(i, j) else None for i, j in pairs)
            return [self.terms.time(time), *entries]

        header = [self.terms.book.t, *(f"{states[origin]} → {states[target]}" for origin, target in pairs)]
        whole = not pairs or not solution.model.transition[pairs[-1][0] + 1 :].any()
        title = _("Expected moves ξ") if whole else _("Expected moves ξ, from the first states")
        return Table(solution.titled(notation.labelled(title)), header, len(times), row)

    def _tabled_pairs(self) -> list[list[int]]:
        """Whole rows of the transitions; with silent states, only their arrows."""
        model = self.solution.model
        shown = model.transition > 0 if model.silent else np.ones(model.transition.shape, np.bool_)
        rows = max(1, int(shown.sum(axis=1).cumsum().searchsorted(_MOST_TABLED_PAIRS, "right")))
        pairs: list[list[int]] = np.argwhere(shown[:rows]).tolist()
        return pairs

    def _flow(self, origin: int, target: int, time: int) -> Iterator[Arrow]:
        if time in self.solution.move_times(origin, target):
            yield Arrow(time, origin, target, label=self.terms.notation.text(self.solution.pair(time, origin)[target]))

    def _step(self, key: str, row: int, column: int) -> Step:
        write, iteration, cell = self.terms.write, self.iteration, self.cell(key, row, column)
        summed = self._emission_sum(row, column) if key == "emission" else self._move_sum(cell)
        written = summed.times[: MOST_TERMS if len(summed.times) <= MOST_TERMS else KEPT_TERMS]
        pieces = [summed.term(int(time)) for time in written]
        parts = [formula for formula, _value in pieces]
        if len(written) < len(summed.times):
            own = float(iteration.own[key][row, column])
            rest = own - math.fsum(value for _formula, value in pieces)
            rest = 0.0 if abs(rest) < 1e-13 * abs(own) else rest
            parts.append(folded(write.number(rest), len(summed.times) - len(written)))
        parts += [
            tagged(write.number(float(other[key][row, column])), shorten(iteration.other_name(number), 24))
            for number, other in enumerate(iteration.others)
        ]
        total = float(iteration.total[key][row, column])
        text = format_number(total, self.terms.notation.digits)
        numeric = key == "emission" and not iteration.part_at(column).part.form.symbolic
        others = _("The other sequences add their share, since EM is learning from {data}.")
        others = others.format(data=data_name(self.solution.scenario))
        return Step(
            summed.title,
            sentences(summed.sentence, others if iteration.others else ""),
            (
                equation(self.symbol(key, row, column), summed.general),
                equation(None, plus(*parts)),
                equation(None, bold(write.number(total))),
            ),
            highlight=Highlight(frozenset() if numeric else frozenset({cell}), states=frozenset({cell.row})),
            marks=Marks(int(written[0]) if len(written) else None, row=cell.row),
            answer=Answer(ln(total), text) if total >= 0 else None,
        )

    def _occupancy(self, state: int, time: int) -> tuple[Formula, float]:
        return self.terms.cell(self._gamma, time, state), math.exp(self._gamma.log(time, state))

    def _move_sum(self, cell: Cell) -> _Sum:
        terms, solution, state = self.terms, self.solution, cell.row
        name, gamma = terms.name(state), partial(self._occupancy, state)
        if solution.model.silent and cell.table != "transition":
            return self._edge_sum(cell)
        if cell.table == "start":
            title = _("Expected starts at {state}").format(state=name)
            sentence = _("A sequence starts here as often as it is here at its first step.")
            return _Sum(title, sentence, terms.symbol(terms.book.gamma, 0), [0], gamma)
        if cell.table == "end":
            title, last = _("Expected stops after {state}").format(state=name), solution.length - 1
            sentence = _("A sequence stops here as often as it is here at its last step.")
            return _Sum(title, sentence, terms.symbol(terms.book.gamma, last), [last], gamma)

        def move(time: int) -> tuple[Formula, float]:
            log = float(solution.pair(time, state)[cell.column])
            source = Place(time, state, "xi", cell.column)
            return terms.write.probability(log, source, name=f"ξ({terms.book.t} = {terms.time(time)})"), math.exp(log)

        return _Sum(
            _("Expected moves from {origin} to {target}").format(origin=name, target=terms.name(cell.column)),
            _("Add up the probability of this move at every time."),
            terms.symbol("Σ_{$t} $xi", xi=terms.symbol(terms.book.xi)),
            solution.move_times(state, cell.column),
            move,
        )

    def _edge_sum(self, cell: Cell) -> _Sum:
        """The starts or the stops. With silent states a path can be in the first or last column without either."""
        terms, write, solution, state = self.terms, self.terms.write, self.solution, cell.row
        if cell.table == "start":
            title, time = _("Expected starts at {state}"), solution.target_time(-1, state)
            sentence = _("The paths that begin with this very state, as a share of all paths.")
            table, emitted = Recursion(terms, "beta", solution.beta, direction=-1), terms.emitted(time, state, "i")
            symbols = [terms.quantity(terms.book.start), *emitted.symbols, table.symbol(time)]
            numbers = [terms.start(state), *emitted.factors, table.cell(time, state)]
            log = solution.model.dynamics.log_start[state] + solution.onward(-1)[state]
        else:
            title, time = _("Expected stops after {state}"), solution.length - 1
            sentence = _("The paths that stop straight after this state, as a share of all paths.")
            table = Recursion(terms, "alpha", solution.alpha)
            symbols, numbers = (
                [table.symbol(time), *terms.stop_symbols()],
                [table.cell(time, state), *terms.stops(state)],
            )
            log = solution.alpha[time, state] + solution.model.dynamics.log_end[state]
        general = write.ratio(write.product(*symbols, sign=" · "), terms.quantity(terms.book.total))
        term = write.ratio(write.product(*numbers), write.probability(solution.log_total))
        value = math.exp(log - solution.log_total)
        return _Sum(title.format(state=terms.name(state)), sentence, general, [time], lambda _time: (term, value))

    def _emission_sum(self, state: int, column: int) -> _Sum:
        terms, write = self.terms, self.terms.write
        name, gamma = terms.name(state), terms.symbol(terms.book.gamma)
        counts, (when, values) = self.iteration.part_at(column), self.iteration.terms(state, column)
        if counts.part.form.symbolic:
            symbol = self._symbol_name(column)
            return _Sum(
                _("Expected times that {state} gives “{symbol}”").format(state=name, symbol=symbol),
                _("Add up the probability of {state} at the times when “{symbol}” was seen.").format(
                    state=name, symbol=symbol
                ),
                terms.symbol("Σ_{$t} $gamma · [$o = $k]", k=symbol, gamma=gamma),
                when,
                partial(self._occupancy, state),
            )
        summed, part = counts.sum_at(column), counts.part
        new = self.iteration.model.emitter.parts[part.number].numbers_of(state)
        names = {block.parameter.key: block.parameter.symbol + "′" for block in part.form.blocks}

        def term(time: int) -> tuple[Formula, float]:
            (weight, share), value = self._occupancy(state, time), float(values[np.searchsorted(when, time)])
            step = part.values(self.solution.observations[time : time + 1]).astype(np.float64)
            seen = step.ravel()[list(summed.variables or [0])].tolist()
            given = new | {"o": seen[0], "p": seen[-1]} | (summed.given(step, state) if summed.given else {})
            if summed.numbers and not math.isnan(given["o"] + given["p"]):
                numbers = {key: write.number(each, name=names.get(key, "")) for key, each in given.items()}
                return times(weight, with_numbers(summed.numbers, **numbers)), share * value
            return weight if value == 1 else times(weight, write.number(value)), share * value

        template = f"Σ_{{$t}} [ $gamma · {summed.term} ]" if summed.term else "Σ_{$t} $gamma"
        general = terms.symbol(template, None, "i", "j", gamma=gamma, **self.observed(summed.variables, part))
        title = _(summed.title).format(state=name)
        if summed.component is not None:
            title = _("{title}, in component {number}").format(title=title, number=summed.component + 1)
        if about := self._subjects(summed.variables, part):
            title = _("{name}: {value}").format(name=", ".join(about), value=title)
        return _Sum(title, _(summed.sentence).format(state=name), general, when, term)
