"""The pieces from which every algorithm's formulas are put together."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmgui.core.arrays import Floats, log_sum
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Cell
from hmmgui.scenario.characters import words_of
from hmmgui.scenario.labels import parameter_name
from hmmgui.steps.board import Layer
from hmmgui.steps.formula.emitted import cells_of, factor_symbol, factors_of, log_without, seen_parts
from hmmgui.steps.formula.notation import Notation, ln
from hmmgui.steps.formula.path_text import PathText
from hmmgui.steps.formula.stand_ins import stand_in_remark
from hmmgui.steps.formula.tree import Formula, Group, Place, Span, bold, joined, largest, symbolic
from hmmgui.steps.formula.writer import Writer
from hmmgui.steps.marks import Arrow
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Line, Step, equation
from hmmgui.text.names import listed, sentences, visible
from hmmgui.text.numerals import shorten

Which = str | Formula  # A state in a symbol: the letter "i" or "j", or a name.
MOST_TERMS = 6
KEPT_TERMS = 4  # When there are more than the most.
_MOST_FACTORS = 3  # More variables enter a formula as one number, which a note works out.
_MOST_NAMES = 6
_LONGEST_SENTENCE, _LONGEST_TEXT = 80, 300  # In words, and in characters.
_MOST_RUNS_IN_FULL = 30


class Emitted(NamedTuple):
    """The emission factor of one state at one time. A missing observation or a silent state has none."""

    symbols: list[Formula]
    factors: list[Formula]
    parameters: frozenset[Cell]
    note: Formula | None = None  # How a density was worked out.


class Gathered(NamedTuple):
    """A sum or a maximum over states, of which only the largest terms may be written out."""

    formula: Formula
    shown: list[int]
    log: float


class Terms:
    def __init__(self, solution: Solution, notation: Notation) -> None:
        self.solution, self.scenario, self.notation = solution, solution.scenario, notation
        self.write = Writer(notation)
        self.book = notation.symbols

    def time(self, time: int) -> int:
        return time + self.notation.first_time

    def name(self, state: int) -> str:
        """State N is the start, as a backpointer has it."""
        return shorten(self.scenario.states[state], 40) if state < len(self.scenario.states) else _("start")

    def names(self, states: Sequence[int]) -> str:
        shown = states if len(states) <= _MOST_NAMES else states[: _MOST_NAMES - 1]
        return listed([*map(self.name, shown), "…" * (len(shown) < len(states))])

    def decoding(self, path: PathText) -> str:
        """In full unless it is long. A tagger's path is written as word/TAG, and a segmenter's as its tags."""
        if self.scenario.is_segmenter and len(path.path) <= _LONGEST_TEXT:
            return "".join(self.scenario.states[state] for state in path.path)
        if self.scenario.open_vocabulary and len(path.path) <= _LONGEST_SENTENCE:
            states = self.solution.model.emitting(path.path)
            return " ".join(f"{self.observed(time)}/{self.name(state)}" for time, state in enumerate(states))
        # A profile's path has a new state at almost every step.
        return path.text(self.name, whole_up_to=_MOST_RUNS_IN_FULL * (3 if self.scenario.profile_length else 1))

    def words(self, path: PathText) -> list[Line]:
        """The line that gives a segmenter's words; none for another model."""
        if not self.scenario.is_segmenter or len(path.path) > _LONGEST_TEXT:
            return []
        words = words_of(self.scenario.observed(self.solution.series), [self.scenario.states[i] for i in path.path])
        return [equation(Span(_("words")), joined(" / ", [Span(word, bold=True) for word in words]))]

    def observed(self, time: int) -> str:
        """Of many variables the first few, since a number that is cut short reads as another."""
        text = self.solution.observation(time)
        if self.scenario.form.width > 1 and len(text) > 40 and (end := text.rfind(", ", 0, 37)) > 0:
            return text[:end] + ", …)"
        return visible(text, 40)

    def index(self, letter: str) -> Span:
        """The book's letter for the state that we call "i" or "j"."""
        return Span(self.book.states["ij".index(letter)])

    def emitting_index(self, letter: str) -> Formula:
        """For a sum that leaves the silent states out."""
        return joined(" ", [self.index(letter), Span(_("not silent"))]) if self.scenario.silent else self.index(letter)

    def named(self, state: int) -> Span:
        """A state's name, for use in a symbol in place of its letter."""
        return Span(shorten(self.scenario.states[state], 24))

    def symbol(
        self, template: str, time: int | None = None, i: Which = "i", j: Which = "j", **others: str | int | Formula
    ) -> Formula:
        """One of the book's symbols, at a time or at “t”."""
        book = self.book
        t, after, before = (
            (book.t + k for k in ("", "+1", "−1")) if time is None else (self.time(time + k) for k in (0, 1, -1))
        )
        values: dict[str, str | int | Formula] = {"t": t, "next": after, "seen": before}
        values |= {key: self.index(which) if isinstance(which, str) else which for key, which in (("i", i), ("j", j))}
        values |= {"h": book.states[2], "k": book.symbols[0], "m": book.symbols[1]}
        values |= {"first": self.time(0), "last": self.time(self.solution.known - 1)}
        values["o"] = symbolic(book.observation, t=t)
        return symbolic(template, **values | others)

    def quantity(
        self, template: str, time: int | None = None, i: Which = "i", j: Which = "j", **others: str | int | Formula
    ) -> Formula:
        """The symbol of a probability, with “ln” or “log” before it in those number modes."""
        return self.write.logged(self.symbol(template, time, i, j, **others))

    def finished(self, step: Step) -> Step:
        """In the book's letter for time, and with a word on any stand-in whose emission it uses."""
        time, sentence, words = step.marks.time_used, self.book.lettered(step.sentence), self.solution.series.words
        if words is not None and time is not None and 0 <= time < self.solution.known:
            seen = int(self.solution.observations[time])
            if any(cell.table == "emission" and cell.column == seen for cell in step.highlight.parameters):
                word, symbol = str(words[time]), self.scenario.symbols[seen]
                sentence = sentences(sentence, stand_in_remark(word, symbol, self.scenario.alphabet.by_character))
        return replace(step, title=self.book.lettered(step.title), sentence=sentence)

    def cell(self, layer: Layer, time: int, state: int) -> Span:
        name = self.book.lettered(_("{state} at t = {time}")).format(state=self.name(state), time=self.time(time))
        span = self.write.probability(layer.log(time, state), Place(time, state, layer.key), state=state)
        return replace(span, tip=f"{name}: {span.tip}")

    def result(self, log: float) -> Formula:
        return bold(self.write.probability(log))

    def belief(self, layer: Layer, time: int, state: int) -> Formula:
        """As a result, for a layer whose columns sum to 1."""
        span = self.write.probability(layer.log(time, state))
        return bold(replace(span, text="≈ 1") if layer.nearly_one(time, state) else span)

    def parameter(self, cell: Cell, *, accent: bool = True) -> Span:
        return self.write.parameter(self.scenario, cell, accent=accent, name=parameter_name(self.scenario, cell))

    def start(self, state: int, *, accent: bool = True) -> Span:
        name = parameter_name(self.scenario, Cell("start", state))
        if self.scenario.start_before:
            value = float(self.solution.model.start[state])
            span = self.write.probability(ln(value), Place(0, state, "start"), state=state, name=name)
            return self.write.adjusted(span, self.scenario, Cell("start", state), value)
        return self.write.parameter(self.scenario, Cell("start", state), accent=accent, name=name)

    def start_cells(self, states: Iterable[int]) -> frozenset[Cell]:
        return frozenset() if self.scenario.start_before else frozenset(Cell("start", state) for state in states)

    def move(self, origin: int, target: int, *, accent: bool = True) -> Span:
        return self.parameter(Cell("transition", origin, target), accent=accent)

    def stops(self, state: int, *, accent: bool = True) -> list[Formula]:
        """The end probability as a factor, if the model has any."""
        return [self.parameter(cell, accent=accent) for cell in self.stop_cells([state])]

    def stop_symbols(self, i: str = "i") -> list[Formula]:
        return [] if self.solution.model.end is None else [self.quantity(self.book.stop, i=i)]

    def stop_cells(self, states: Iterable[int]) -> frozenset[Cell]:
        return frozenset() if self.solution.model.end is None else frozenset(Cell("end", state) for state in states)

    def emitted(self, time: int, state: int, letter: str = "j", *, accent: bool = True) -> Emitted:
        if not self.scenario.emits(state) or self.solution.missing(time):
            return Emitted([], [], frozenset())
        name = f"P({self.observed(time)} | {self.name(state)})"
        if not self.scenario.hidden:
            certain = self.write.probability(0.0 if self.solution.observations[time] == state else -math.inf, name=name)
            return Emitted([self.quantity("[$o = $i]", time, letter)], [certain], frozenset())
        symbol = self.quantity(self.book.emission, time, letter)
        parts = seen_parts(self.solution, time)
        cells = frozenset(cell for part in parts for cell in cells_of(self.solution, part, time, state))
        written = parts[:KEPT_TERMS] if len(parts) > MOST_TERMS else parts
        factors = factors_of(self.solution, self.write, written, time, state, name, accent)
        numbers: list[Formula] = [factor.number for factor in factors]
        logs = [factor.log for factor in factors]
        if len(parts) > MOST_TERMS:
            logs.append(log_without(self.solution, written, time, state))
            numbers.append(folded(self.write.probability(logs[-1]), len(parts) - KEPT_TERMS))
        whole = self.write.probability(math.fsum(logs), name=name) if parts[1:] else numbers[0]
        if len(parts) > _MOST_FACTORS:
            return Emitted([symbol], [whole], cells, joined(" = ", [symbol, self.write.product(*numbers), whole]))
        if not self.scenario.numeric:
            return Emitted([symbol], numbers, cells)
        worked = self.write.product(*(factor.law or factor.number for factor in factors))
        sides = [*[worked] * (worked != whole), whole]
        if self.scenario.parts[1:]:
            named = (factor_symbol(self.solution, self.write, factor.part, letter) for factor in factors)
            sides.insert(0, self.write.product(*named))
        return Emitted([symbol], numbers, cells, joined(" = ", [symbol, *sides]))

    def along_arrows(self, log_moves: Floats, otherwise: int | None = None) -> list[int] | None:
        """With silent states, a sum has terms only for the moves that exist; without, for all states."""
        if not self.scenario.silent:
            return None
        found: list[int] = np.flatnonzero(log_moves > -math.inf).tolist()
        return found or [self.scenario.emitting_states[0] if otherwise is None else otherwise]

    def total(self, logs: Floats, term: Callable[[int], Formula], among: Sequence[int] | None = None) -> Gathered:
        if among is not None:
            some = self.total(logs[list(among)], lambda k: term(among[k]))
            return some._replace(shown=[among[k] for k in some.shown])
        shown = largest_terms(logs)
        terms = [term(index) for index in shown]
        if len(shown) < len(logs):
            terms.append(folded(self.write.probability(log_sum(np.delete(logs, shown))), len(logs) - len(shown)))
        return Gathered(self.write.total(*terms), shown, log_sum(logs))

    def maximum(
        self, logs: Floats, term: Callable[[int], Formula], winner: int, among: Sequence[int] | None = None
    ) -> Gathered:
        if among is not None:
            some = self.maximum(
                logs[list(among)], lambda k: term(among[k]), among.index(winner) if winner in among else 0
            )
            return some._replace(shown=[among[k] for k in some.shown])
        shown = sorted({*largest_terms(logs), winner})
        alive = logs[winner] > -math.inf
        terms = [bold(term(index)) if index == winner and alive else term(index) for index in shown]
        if len(shown) < len(logs):
            terms.append(folded(Span("…"), len(logs) - len(shown)))
        return Gathered(largest(*terms), shown, float(logs[winner]))

    def arrow(self, time: int, origin: int, target: int, log: float | None = None) -> Arrow:
        """A trellis arrow, labelled with its transition probability and, given `log`, the resulting product."""
        text = self.move(origin, target).text
        label = f"× {text}" if not self.notation.logarithmic else "− " + text[1:] if text[0] == "−" else f"+ {text}"
        return Arrow(time, origin, target, "used", label, "" if log is None else self.notation.text(log))


def largest_terms(logs: Floats) -> list[int]:
    """The indices of the terms to write out, ascending."""
    if len(logs) <= MOST_TERMS:
        return list(range(len(logs)))
    ranked: list[int] = np.argsort(-logs, kind="stable")[:KEPT_TERMS].tolist()
    return sorted(index for index in ranked if logs[index] > -math.inf or index == ranked[0])


def folded(number: Span, count: int) -> Formula:
    """One number that stands for the terms not written out."""
    return tagged(number, ngettext("{count:,} more", "{count:,} more", count).format(count=count))


def tagged(number: Span, tag: str) -> Formula:
    return Group((number, Span(" " + tag, "sub")), number.binding)


def ties(logs: Floats) -> tuple[int, ...]:
    """The indices of the maximum, to within rounding; none if all are impossible."""
    top = float(logs.max())
    return () if top == -math.inf else tuple(np.flatnonzero(logs >= top - 4e-15 * (16 + abs(top))).tolist())
