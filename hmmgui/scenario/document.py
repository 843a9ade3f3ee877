"""The frozen document. An edit is a function from one Scenario to the next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hmmgui.core import FAMILIES, HMM, MISSING, ImpossibleSequence
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.grid import Cell, Grid, TableName
from hmmgui.scenario.review import Review, review
from hmmgui.scenario.series import Alphabet, Series, listed
from hmmgui.text.numerals import exact_text

Point = tuple[float, float]
TABLES: tuple[TableName, ...] = ("start", "transition", "end", "emission")


def _grids_of(model: HMM) -> dict[str, Any]:
    arrays = model.start, model.transition, model.end, None if model.emission is None else model.emission.table
    return {table: Grid.of(array) for table, array in zip(TABLES, arrays, strict=True) if array is not None}


def _checked(key: str, given: Iterable[str], count: int) -> tuple[str, ...]:
    names = tuple(map(str, given))
    if names and not len(names) == len(set(names) - {""}) == count:
        raise InputError(_("The model needs {count} different names in “{key}”.").format(count=count, key=key))
    return names


@dataclass(frozen=True)
class Stop:
    """One stop of a lesson: the screen as the teacher left it, and a few sentences."""

    view: str
    text: str
    scenario: "Scenario"  # The model and sequences shown here, with no lesson of their own.
    title: str = ""
    step: int = 0
    sequence: int = 0
    settings: Mapping[str, str | int | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    """May hold a model that is not valid yet, as when a row is half typed: see `review`."""

    states: tuple[str, ...]
    start: Grid  # N × 1
    transition: Grid  # N × N
    family: str | None = None  # A key of FAMILIES; None is a visible chain.
    emission: Grid | None = None  # N × symbols, or one column for each of the family's keys.
    symbols: tuple[str, ...] = ()
    end: Grid | None = None  # N × 1
    partial: bool = False
    start_before: bool = False  # `start` is for the step before the first observation.
    open_vocabulary: bool = False
    sequences: tuple[Series, ...] = ()
    title: str = ""
    description: str = ""
    positions: Mapping[str, Point] = field(default_factory=dict)  # By state; only those placed by hand.
    models: tuple["Scenario", ...] = ()  # Rivals of this one, with no sequences of their own.
    lesson: tuple[Stop, ...] = ()
    quantity: str = ""  # What is observed, as the data's column was headed.
    guessed: tuple[Grid, ...] = field(default=(), compare=False)  # The tables as an import made them up.

    @classmethod
    def of(cls, model: HMM, states: Iterable[str] = (), symbols: Iterable[str] = ()) -> "Scenario":
        """A core model as a document; what has no name is numbered."""
        emission = model.emission
        n_symbols = emission.table.shape[1] if emission is not None and emission.family == "categorical" else 0
        return cls(
            states=_checked("states", states, model.n_states) or tuple(f"S{i + 1}" for i in range(model.n_states)),
            family=None if emission is None else emission.family,
            symbols=_checked("symbols", symbols, n_symbols) or tuple(map(str, range(n_symbols))),
            partial=model.partial,
            **_grids_of(model),
        )

    def with_model(self, model: HMM) -> "Scenario":
        """New numbers of the same shape, as after training. Locks stay, and the spelling of what did not move."""
        fresh = _grids_of(model)
        if {t: grid.values.shape for t, grid in fresh.items()} != {t: g.values.shape for t, g in self.grids.items()}:
            raise InputError(_("The model must have the same states, symbols and tables as the scenario."))
        grids: dict[str, Any] = {}
        for table, old in self.grids.items():
            values = fresh[table].values
            typed = {index: text for index, text in old.typed.items() if values[index] == old.values[index]}
            grids[table] = Grid(values, typed, old.locked)
        return replace(self, **grids, partial=model.partial, start_before=False)

    @property
    def grids(self) -> dict[TableName, Grid]:
        return {table: grid for table in TABLES if (grid := getattr(self, table)) is not None}

    @property
    def first_guess(self) -> bool:
        """Whether the model only holds a place until one is fitted. Any change to its numbers ends that."""
        return self.guessed == tuple(self.grids.values())

    def as_first_guess(self) -> "Scenario":
        return replace(self, guessed=tuple(self.grids.values()))

    def value(self, cell: Cell) -> float:
        return float(self.grids[cell.table].values[cell.row, cell.column])

    @cached_property
    def review(self) -> Review:
        return review(self)

    @cached_property
    def model(self) -> HMM:
        """Raises InputError with the first problem, if there is one."""
        if self.review.problems:
            raise InputError(self.review.problems[0].message)
        values = {table: self.review.scaled(table, grid) for table, grid in self.grids.items()}
        start = values["start"][:, 0]
        return HMM(
            start @ values["transition"] if self.start_before else start,
            values["transition"],
            None if self.family is None else FAMILIES[self.family].from_table(values["emission"]),
            end=values["end"][:, 0] if "end" in values else None,
            partial=self.partial,
        )

    @property
    def numeric(self) -> bool:
        return self.family not in (None, "categorical")

    @cached_property
    def state_alphabet(self) -> Alphabet:
        return Alphabet(self.states)

    @cached_property
    def alphabet(self) -> Alphabet:
        """What observations index: the symbols, or the states of a visible chain."""
        return self.state_alphabet if self.family is None else Alphabet(self.symbols, self.open_vocabulary)

    def series(self, names: list[str | None], **details: Any) -> Series:
        """A sequence from the names of its observations."""
        words = np.array(names, dtype=object) if self.open_vocabulary else None
        return Series(self.alphabet.encode(names), words=words, **details)

    def check_emittable(self, sequences: Iterable[Series]) -> None:
        """Refuse a number that the family cannot emit. Any parameters will do, since the model's may be unfinished."""
        if self.family and self.numeric:
            family = FAMILIES[self.family]
            emission = family.from_table(np.ones((1, len(family.keys))))
            for series in sequences:
                emission.check(series.observations)

    def observed(self, series: Series) -> list[Any]:
        """Names or numbers, with None for the missing: the inverse of `series`."""
        if self.numeric:
            return listed(series.observations)
        return self.alphabet.decode(series.observations) if series.words is None else list(series.words)

    def observation_text(self, series: Series, time: int) -> str:
        value = series.observations[time]
        if self.numeric:
            return "?" if np.isnan(value) else exact_text(value)
        if value == MISSING:
            return "?"
        return str(self.alphabet.names[value] if series.words is None else series.words[time])

    def sequence_name(self, index: int) -> str:
        return self.sequences[index].name or _("Sequence {number}").format(number=index + 1)

    def why_impossible(self, index: int, time: int, first_time: int = 1) -> str:
        series, name = self.sequences[index], self.sequence_name(index)
        if time < len(series):
            text = _("{sequence} is impossible under this model: no path explains “{observation}” at t = {time}.")
        else:
            text = _("{sequence} is impossible under this model: no path can stop after “{observation}” at t = {time}.")
            time -= 1
        return text.format(sequence=name, observation=self.observation_text(series, time), time=time + first_time)

    @contextmanager
    def naming_impossible(self, indices: Sequence[int] | None = None, first_time: int = 1) -> Iterator[None]:
        """Reword the core's refusal with names. Give the indices where the core saw only those sequences."""
        try:
            yield
        except ImpossibleSequence as error:
            index = error.sequence if indices is None else indices[error.sequence]
            raise InputError(self.why_impossible(index, error.time, first_time)) from error
