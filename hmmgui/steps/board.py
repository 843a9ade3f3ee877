"""What stands in the trellis at some step: tables of numbers, how far they are filled, pointers and a path."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hmmgui.caching import cached_property
from hmmgui.columns import Coded, Column
from hmmgui.core.arrays import Floats, Indices, Mask, log_sum
from hmmgui.i18n import _
from hmmgui.scenario.observed import observed_texts
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Formula, Place
from hmmgui.steps.marks import Arrow
from hmmgui.steps.rendering import formula_text
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Answer
from hmmgui.table import Entry, Table
from hmmgui.text.names import visible
from hmmgui.text.numerals import without_long_nines

CellTest = Callable[[int, int], bool]


class Layer:
    """One table of the trellis. `logs(time)` gives a column as natural logs, with NaN for a cell left blank.

    Scaled, each column is divided by its sum. `direction` is the way in which the table is filled: +1, or −1.
    Only the `summed` states count in the sum. Time −1 has no scale factor of its own. `stretch` gives the columns of
    many times at once, where that is quicker.
    """

    def __init__(
        self,
        key: str,
        caption: Formula,
        logs: Callable[[int], Floats],
        length: int,
        notation: Notation,
        *,
        scaled: bool = False,
        direction: int = 1,
        summed: Mask | None = None,
        stretch: Callable[[slice], Floats] | None = None,
    ) -> None:
        self.key, self.caption, self.length, self.notation = key, caption, length, notation
        self.scaled, self.direction = scaled, direction
        self._logs = lru_cache(128)(logs)
        self.summed, self._stretch = summed, stretch
        self.log_sum = lru_cache(128)(self._log_sum)

    def _log_sum(self, time: int) -> float:
        return log_sum(self._logs(time) if self.summed is None or time < 0 else self._logs(time)[self.summed])

    def column(self, time: int) -> Floats:
        """The logs of a column, after any scaling."""
        return self._logs(time) - self.log_scale(time) if self.scaled else self._logs(time)

    def columns(self, first: int, last: int) -> Floats:
        if self._stretch and not self.scaled and first >= 0:
            return self._stretch(slice(first, last))
        return np.array([self.column(time) for time in range(first, last)])

    def log(self, time: int, state: int) -> float:
        return float(self._logs(time)[state]) - self.log_scale(time)

    def text(self, time: int, state: int, digits: int | None = None) -> str:
        log = self.log(time, state)
        text = "" if math.isnan(log) else self.notation.text(log, digits)
        return "≈ 1" if self.nearly_one(time, state) else without_long_nines(text, digits or self.notation.digits)

    def nearly_one(self, time: int, state: int) -> bool:
        """Whether it would be shown as 1 only because the rest of its column is so small."""
        if abs(log := self.log(time, state)) > 1e-6 or self.notation.text(log) != "1":
            return False
        others = self._logs(time) if self.summed is None else self._logs(time)[self.summed]
        return self.share(time, state) > 0.999 and int(np.count_nonzero(others > -np.inf)) > 1

    def answer(self, time: int, state: int, states: tuple[int, ...] = ()) -> Answer:
        log = self.log(time, state)
        return Answer(log, self.notation.text(log), states)

    def share(self, time: int, state: int) -> float:
        """A cell's share of its column's sum, for the shading; 1 in a column whose other cells are blank."""
        total = self.log_sum(time)
        return math.exp(float(self._logs(time)[state]) - total) if math.isfinite(total) else float(math.isnan(total))

    def log_scale(self, time: int) -> float:
        """The log of this column's divisor: the product of all scale factors so far. A column of zeros has none."""
        time = max(time, 0) if self.direction < 0 else time
        if not self.scaled or not 0 <= time < self.length or self.log_sum(time) == -math.inf:
            return 0.0
        return self.log_sum(time)

    def log_factor(self, time: int) -> float:
        """The log of this column's own scale factor: its sum when computed from the scaled column before it."""
        return self.log_sum(time) - self.log_scale(time - self.direction)

    @cached_property
    def long_texts(self) -> list[str]:
        """A sample that tells how wide a cell must be, whichever step is on show."""
        times = {min(1, self.length - 1), self.length // 2, self.length - 1, 0}
        return [self.text(time, state) for time in times for state in range(min(6, len(self._logs(time))))]


@dataclass(frozen=True)
class Footer:
    """A row of numbers beneath the states."""

    label: str
    entry: Callable[[int], Entry]  # In full, for a table; None where there is no number.
    shown: Callable[[int], bool]
    place: Callable[[int], Place]


def _always(time: int, state: int) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Board:
    solution: Solution
    layer: Layer
    filled: CellTest = _always
    beside: Layer | None = None  # Written in each cell before the layer's own number.
    beside_filled: CellTest = _always
    joint: str = " → "  # Between the two numbers of a cell.
    compact: bool = False  # No arrow is ever labelled, so the columns may stand close.
    pointers: Callable[[int], Indices] | None = None  # By time. Drawn for the cells that are filled.
    path: Indices | None = None
    path_times: range | None = None  # The places in the path to draw; None is all of it.
    rival: Indices | None = None  # Another path, drawn dashed.
    footers: tuple[Footer, ...] = ()
    start_before: bool = False  # Every state has a cell for the step before the first observation.
    revealed: int | None = None  # The observations from this column on are not shown yet.
    lit: CellTest | None = None  # For sums over time, whose terms are too many for a step's marks.
    arrows: Callable[[int], Iterable[Arrow]] | None = None

    @property
    def first(self) -> int:
        return -1 if self.start_before else self.solution.first

    def has_cell(self, time: int, state: int) -> bool:
        return self.start_before or self.solution.has_cell(time, state)

    @property
    def truth(self) -> Indices | None:
        """The true states, unless they are still being drawn."""
        return self.solution.series.states if self.revealed is None else None

    def observation(self, time: int) -> str:
        if time < 0 or (self.revealed is not None and time >= self.revealed):
            return ""
        return visible(self.solution.observation(time))

    def table(self, title: str) -> Table:
        """Every number, however far the steps have come; one row a time step."""
        states, notation = self.solution.scenario.states, self.layer.notation
        layers = [layer for layer in (self.beside, self.layer) if layer]
        header = [notation.symbols.t, _("Observed")]
        for layer in layers:
            header += [f"{formula_text(layer.caption)}: {state}" for state in states] if self.beside else states
        header += [footer.label for footer in self.footers]
        if self.pointers is not None:
            header += states

        def columns(first: int, last: int) -> list[Column]:
            solution, times = self.solution, np.arange(first, last) + self.solution.first
            first, last = first + solution.first, last + solution.first
            seen = observed_texts(solution.scenario, solution.series, slice(max(first, 0), last))
            if first < 0:
                seen = Coded(np.append(-1, seen.codes), [*seen.entries, None])
            exists = np.ones((len(times), len(states)), np.bool_)
            for time in {first, last - 1} & {-1, solution.length - 1}:  # No other column lacks a cell.
                exists[time - first] = [solution.has_cell(time, state) for state in range(len(states))]
            found: list[Column] = [times + notation.first_time, seen]
            for layer in layers:
                logs = layer.columns(first, last)
                found += map(notation.column, np.where(exists | self.start_before, logs, np.nan).T)
            for footer in self.footers:
                found.append(Coded.of(footer.entry(time) if time >= 0 else None for time in range(first, last)))
            if self.pointers is not None:
                exists &= (logs != -np.inf) & (times[:, None] - solution.model.emits >= solution.first)
                pointers = np.array(list(map(self.pointers, range(first, last))), np.intp)
                found += [Coded(codes, origins) for codes in np.where(exists, pointers, -1).T]
            return found

        origins = [*states, _("start"), None]
        heading = title if self.beside else f"{title}: {formula_text(self.layer.caption)}"
        return Table.of_columns(
            self.solution.titled(heading), header, self.solution.length - self.solution.first, columns
        )

    def pointer(self, time: int, state: int) -> int | None:
        """A cell's backpointer, if it has one; N is the start."""
        if self.pointers is None or not self.solution.has_cell(time, state) or self.layer.log(time, state) == -math.inf:
            return None
        return (
            int(self.pointers(time)[state]) if self.solution.source_time(time, state) >= self.solution.first else None
        )


def filled_up_to(time: int, state: int, direction: int = 1) -> CellTest:
    """A test for the cells up to this one, in the order of filling: by column, and from the top."""
    return lambda when, which: (when * direction, which) <= (time * direction, state)


def filled_in_order(solution: Solution, time: int, state: int, direction: int = 1) -> CellTest:
    """The same in the order of `states_at`. State N stands for the whole column."""
    if not solution.model.silent or state == solution.n_states:
        return filled_up_to(time, state, direction)
    order = solution.states_at(time, direction)
    done = set(order[: order.index(state) + 1])
    return lambda when, which: when * direction < time * direction or (when == time and which in done)
