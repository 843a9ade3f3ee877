"""Sequences that have been read, before any model has been put to them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import MISSING
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.document import Transform
from hmmgui.scenario.series import Alphabet


@dataclass(frozen=True)
class DataVariable:
    name: str = ""
    symbols: tuple[str, ...] | None = None  # None for numbers.
    family: str | None = None  # The one that suits it, where a transform knows.


@dataclass(frozen=True)
class Dataset:
    """With one variable, a sequence's observations are T indices of its symbols, or T numbers.

    With D variables they are T × D floats: a symbol is its index, and NaN is missing. True states index `states`.
    """

    sequences: tuple[Series, ...]
    variables: tuple[DataVariable, ...] = (DataVariable(),)
    states: tuple[str, ...] = ()
    title: str = ""
    words: bool = False  # Running words: other text will hold some that this does not.
    notes: tuple[str, ...] = ()  # What was decided in reading it.
    transform: Transform | None = None  # The one that has been applied.

    @classmethod
    def of_symbols(
        cls, sequences: Iterable[Series], symbols: Iterable[str], states: Iterable[str] = (), *, words: bool = False
    ) -> "Dataset":
        return cls(tuple(sequences), (DataVariable(symbols=tuple(symbols)),), tuple(states), words=words)

    @classmethod
    def of(cls, scenario: Scenario) -> "Dataset":
        sequences, symbols = scenario.sequences, None if scenario.numeric else tuple(scenario.alphabet.names)
        if scenario.open_vocabulary:  # The words as written, not the stand-ins that the model has for some.
            codes, symbols = coded(chain.from_iterable(map(scenario.observed, sequences)))
            parts = split(codes, map(len, sequences))
            sequences = tuple(replace(s, observations=p, words=None) for s, p in zip(sequences, parts, strict=True))
        states = scenario.states if any(series.states is not None for series in sequences) else ()
        listed = (
            [symbols] if symbols is not None else [tuple(each.names) if each else None for each in scenario.alphabets]
        )
        variables = tuple(map(DataVariable, scenario.variable_names, listed))
        title = "" if scenario.is_class else scenario.title
        return cls(sequences, variables, states, title, scenario.open_vocabulary, (), scenario.transform)

    @classmethod
    def joined(cls, parts: Sequence["Dataset"]) -> "Dataset":
        """The variables of data sets that have the same steps, side by side. All else is the first one's."""
        if len(parts) == 1:
            return parts[0]
        pooled = np.column_stack([part._floats() for part in parts])
        return parts[0]._with(pooled, tuple(variable for part in parts for variable in part.variables))

    @cached_property
    def alphabets(self) -> list[Alphabet | None]:
        return [None if each.symbols is None else Alphabet(each.symbols) for each in self.variables]

    def variable(self, index: int) -> "Dataset":
        """One of the variables, as a data set of its own."""
        variable = self.variables[index]
        if len(self.variables) == 1:
            return self
        column = np.concatenate([np.empty(0), *(series.observations[:, index] for series in self.sequences)])
        if variable.symbols is not None:
            column = np.nan_to_num(column, nan=MISSING).astype(np.int32)
        return self._with(column, (variable,))

    @property
    def symbols(self) -> tuple[str, ...] | None:
        """Those of the only variable. None for numbers, and for several variables."""
        return self.variables[0].symbols if len(self.variables) == 1 else None

    @property
    def quantity(self) -> str:
        """The name of the only variable."""
        return self.variables[0].name if len(self.variables) == 1 else ""

    @property
    def length(self) -> int:
        return sum(map(len, self.sequences))

    @property
    def missing(self) -> int:
        """How many values are missing; a step has one for each variable."""
        pooled = self.pooled()
        return int(np.count_nonzero(np.isnan(pooled) if self.symbols is None else pooled == MISSING))

    def pooled(self) -> NDArray[Any]:
        """All observations, end to end."""
        shape = (0,) if len(self.variables) == 1 else (0, len(self.variables))
        empty = np.empty(shape, np.float64 if self.symbols is None else np.int32)
        return np.concatenate([empty, *(series.observations for series in self.sequences)])

    def recoded(self, pooled: NDArray[Any], symbols: tuple[str, ...] | None) -> "Dataset":
        """The same sequences with other observations of the only variable, given end to end."""
        (variable,) = self.variables
        return self._with(pooled, (replace(variable, symbols=symbols),))

    def _with(self, pooled: NDArray[Any], variables: tuple[DataVariable, ...]) -> "Dataset":
        parts = zip(self.sequences, split(pooled, map(len, self.sequences)), strict=True)
        sequences = tuple(replace(series, observations=part, words=None) for series, part in parts)
        words = self.words and len(variables) == 1 and variables[0].symbols is not None
        return replace(self, sequences=sequences, variables=variables, words=words)

    def _floats(self) -> NDArray[np.float64]:
        pooled = self.pooled()
        return pooled if self.symbols is None else np.where(pooled == MISSING, np.nan, pooled)

    def sorted(self) -> "Dataset":
        """With the states, and the symbols unless they are words, in the order of a dictionary: 2 before 10."""
        if len(self.variables) > 1:
            return Dataset.joined([self.variable(index).sorted() for index in range(len(self.variables))])
        states, new_states = _in_order(self.states)
        symbols, new_symbols = (self.symbols, None) if self.symbols is None or self.words else _in_order(self.symbols)
        sequences = tuple(
            Series(
                series.observations if new_symbols is None else new_symbols[series.observations],
                series.name,
                None if series.states is None else new_states[series.states],
                series.times,
                label=series.label,
            )
            for series in self.sequences
        )
        variables = (replace(self.variables[0], symbols=symbols),)
        return replace(self, sequences=sequences, variables=variables, states=states)


def class_names(sequences: Iterable[Series]) -> list[str]:
    """In the order of a dictionary."""
    return list(_in_order(tuple({series.label for series in sequences} - {""}))[0])


def _in_order(names: tuple[str, ...]) -> tuple[tuple[str, ...], NDArray[np.int32]]:
    def key(index: int) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), names[index].casefold()), names[index]

    order = sorted(range(len(names)), key=key)
    return tuple(names[index] for index in order), np.append(np.argsort(order), MISSING).astype(np.int32)


class Codebook(dict[str | None, int]):
    """Numbers each name when it is first met; None is missing."""

    def __init__(self, limit: limits.Limit = limits.SYMBOLS) -> None:
        super().__init__({None: MISSING})
        self._limit = limit

    def __missing__(self, name: str) -> int:
        self._limit.check(len(self))
        self[name] = len(self) - 1
        return self[name]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name in self if name is not None)

    def encode(self, names: Iterable[str | None]) -> NDArray[np.int32]:
        # A generator, unlike `map`, lets other threads run meanwhile.
        return np.fromiter((self[name] for name in names), np.int32)


def coded(names: Iterable[str | None]) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    """Names as indices, and the distinct names in the order in which they first come."""
    book = Codebook()
    return book.encode(names), book.names


def renumbered(codes: NDArray[Any], new_codes: Sequence[int] | NDArray[Any]) -> NDArray[np.int32]:
    """Code k becomes new_codes[k]; what is missing stays so."""
    return np.append(new_codes, MISSING).astype(np.int32).take(codes)  # MISSING is −1: the last.


def split(pooled: NDArray[Any], lengths: Iterable[int]) -> list[NDArray[Any]]:
    ends = np.cumsum([0, *lengths]).tolist()
    return [pooled[start:end] for start, end in pairwise(ends)]
