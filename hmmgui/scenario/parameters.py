"""A model as it was typed: its names and its tables, which need not be valid yet."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from hmmgui.caching import cached_property
from hmmgui.core.arrays import Floats
from hmmgui.core.emissions import Form, symbols_form
from hmmgui.core.emissions.independent import joint_form
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.characters import has_tags
from hmmgui.scenario.grid import Cell, Grid, TableName
from hmmgui.scenario.series import Alphabet
from hmmgui.scenario.variables import Part, Variable

TABLES: tuple[TableName, ...] = ("start", "transition", "end", "emission")


@dataclass(frozen=True)
class Parameters:
    states: tuple[str, ...]
    start: Grid  # N × 1
    transition: Grid  # N × N
    emission: Grid | None = None  # The variables' parameters, side by side. None is a visible chain.
    variables: tuple[Variable, ...] = (Variable.of_symbols(),)  # A visible chain's one has only its name.
    end: Grid | None = None  # N × 1
    partial: bool = False
    start_before: bool = False  # `start` is for the step before the first observation.
    silent: frozenset[str] = frozenset()  # The states that emit nothing. Their rows of `emission` are not used.

    @cached_property
    def silent_states(self) -> tuple[int, ...]:
        return tuple(index for index, state in enumerate(self.states) if state in self.silent)

    @cached_property
    def emitting_states(self) -> tuple[int, ...]:
        return tuple(index for index, state in enumerate(self.states) if state not in self.silent)

    def emits(self, state: int) -> bool:
        return self.states[state] not in self.silent

    @property
    def n_cells(self) -> int:
        """Those of all tables, without the emissions of silent states."""
        return sum(len(self._used_rows(table)) * grid.values.shape[1] for table, grid in self.grids.items())

    def nth_cell(self, number: int) -> Cell:
        for table, grid in self.grids.items():
            rows, width = self._used_rows(table), grid.values.shape[1]
            if number < len(rows) * width:
                return Cell(table, rows[number // width], number % width)
            number -= len(rows) * width
        raise IndexError(number)

    def _used_rows(self, table: TableName) -> Sequence[int]:
        return self.emitting_states if table == "emission" else range(len(self.states))

    def is_unused(self, cell: Cell) -> bool:
        """Whether it is an emission of a silent state."""
        return cell.table == "emission" and not self.emits(cell.row)

    def require_used(self, cell: Cell) -> None:
        if self.is_unused(cell):
            raise InputError(_("“{state}” is silent, so it has no emissions.").format(state=self.states[cell.row]))

    def with_neutral_silent(self, table: Floats) -> Floats:
        """An emission table with valid rows for the silent states."""
        if self.silent and table.size:
            table = table.copy()
            table[list(self.silent_states)] = self.form.neutral(1).table
        return table

    @property
    def grids(self) -> dict[TableName, Grid]:
        return {table: grid for table in TABLES if (grid := getattr(self, table)) is not None}

    @cached_property
    def moves(self) -> Grid:
        """The transitions, with the end as a last column if there is one."""
        return self.transition if self.end is None else Grid.side_by_side([self.transition, self.end])

    @property
    def targets(self) -> tuple[str, ...]:
        """The names of the columns of `moves`."""
        return self.states if self.end is None else (*self.states, _("end"))

    def end_cells(self, state: int) -> list[Cell]:
        """One, or none."""
        return [] if self.end is None else [Cell("end", state)]

    def value(self, cell: Cell) -> float:
        return float(self.grids[cell.table].values[cell.row, cell.column])

    @property
    def hidden(self) -> bool:
        """Whether the states emit. If not, they are themselves observed."""
        return self.emission is not None

    @cached_property
    def form(self) -> Form:
        """That of the model's `emitter`, whether or not the numbers are valid."""
        return joint_form([each.form for each in self.variables]) if self.hidden else symbols_form(len(self.states))

    @property
    def numeric(self) -> bool:
        """Whether observations are held as floats: they are numbers, or there are several a step."""
        return not self.form.symbolic

    @property
    def symbolic(self) -> bool:
        """Whether the states emit one symbol a step."""
        return self.hidden and self.form.symbolic

    @property
    def symbols(self) -> tuple[str, ...]:
        return self.variables[0].symbols if self.symbolic else ()

    @property
    def open_vocabulary(self) -> bool:
        return self.variables[0].open_vocabulary

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The variables that are emitted, each in its place."""
        form = self.form
        places = form.places if self.variables[1:] else [(slice(0, form.n_columns), slice(0, form.width))]
        return tuple(
            Part(number, variable, range(columns.start, columns.stop), observed)
            for number, (variable, (columns, observed)) in enumerate(zip(self.variables, places, strict=True))
            if self.hidden
        )

    def part_at(self, column: int) -> Part:
        """The one that has this column of the emission table."""
        return self.parts[bisect_right(self.parts, column, key=lambda part: part.columns.stop)]

    @cached_property
    def variable_names(self) -> tuple[str, ...]:
        """One for each column of the observations; empty where it has none."""
        return tuple(name for variable in self.variables for name in variable.names)

    def with_variable_names(self, names: Iterable[str]) -> Self:
        """An empty name leaves the present one."""
        new = iter(names)
        variables = (replace(each, names=tuple(next(new) or old for old in each.names)) for each in self.variables)
        return replace(self, variables=tuple(variables))

    def has_names_of(self, other: "Parameters") -> bool:
        """Whether sequences are written and read alike under both."""
        return (self.states, self.variables, self.hidden) == (other.states, other.variables, other.hidden)

    def is_probability(self, cell: Cell) -> bool:
        return cell.table != "emission" or self.symbolic or self.form.block_at(cell.column).parameter.is_probability

    def as_good_as_infinite(self, cell: Cell, value: float) -> bool:
        return not self.is_probability(cell) and value >= self.form.block_at(cell.column).parameter.as_infinite

    @cached_property
    def state_alphabet(self) -> Alphabet:
        return Alphabet(self.states)

    @cached_property
    def alphabet(self) -> Alphabet:
        """What observations index: the symbols, or the states of a visible chain."""
        if self.numeric:
            return Alphabet(())
        return self.variables[0].alphabet if self.hidden else self.state_alphabet

    @property
    def is_segmenter(self) -> bool:
        return self.alphabet.by_character and has_tags(self.states) and not self.silent

    @property
    def alphabets(self) -> list[Alphabet | None]:
        """For each column of the observations; None where it holds numbers."""
        if not self.numeric:
            return [self.alphabet]
        return [each.alphabet if each.form.symbolic else None for each in self.variables for _name in each.names]
