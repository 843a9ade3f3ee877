"""One sequence of observations, and the step between names and the indices that the core takes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from hmmgui.caching import cached_property
from hmmgui.columns import Coded
from hmmgui.core import MISSING
from hmmgui.core.emissions.evidence import as_rows
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.characters import ANY_CHARACTER, LATER_LETTER, character_stand_ins, with_runs_marked
from hmmgui.scenario.words import stand_ins
from hmmgui.text.numerals import exact_text, shorten

_BLOCK = 10_000


@dataclass(frozen=True, eq=False)
class Series:
    """Observations are indices into the scenario's alphabet (MISSING for none), or numbers (NaN for none)."""

    observations: NDArray[Any]
    name: str = ""
    states: NDArray[Any] | None = None  # The true ones, as indices; MISSING where unknown.
    times: NDArray[Any] | None = None  # Numbers, datetime64 or text: the data's own time axis.
    words: NDArray[Any] | None = None  # As written, where an open vocabulary's stand-ins replace some.
    coordinates: NDArray[Any] | None = None  # T × 2: the positions from which a track's steps and turns came.
    label: str = ""  # Its true class.

    def __post_init__(self) -> None:
        for array in (self.observations, self.states, self.times, self.words, self.coordinates):
            if array is not None:
                array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.observations)

    def time_text(self, step: int) -> str:
        """Its own time there, or "" if it has none."""
        (time,) = [None] if self.times is None else listed(self.times[step : step + 1])
        return time if isinstance(time, str) else "" if time is None else exact_text(time)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.observations, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Series)
            and all(_same(getattr(self, part.name), getattr(other, part.name)) for part in fields(self))
        )


class SymbolIndices(np.ndarray[Any, Any]):
    """Observations that are known to be indices, even for a scenario whose symbols are numerals."""


def in_blocks(items: Any, convert: Callable[[Any], Iterable[Any]] = iter) -> Iterable[Any]:
    """The items of a list or an array, with a turn for other threads between blocks. A loop in C would give none."""
    if len(items) <= _BLOCK:
        return convert(items)
    return chain.from_iterable(convert(items[first : first + _BLOCK]) for first in range(0, len(items), _BLOCK))


def listed(values: NDArray[Any]) -> list[Any]:
    """As people write them: None for NaN, and 3 for 3.0."""
    if values.dtype.kind == "M":
        return [str(time).replace("T", " ") for time in values]
    return [
        None if x != x else int(x) if type(x) is float and x.is_integer() and abs(x) < 1e15 else x
        for x in in_blocks(values, lambda block: block.tolist())
    ]


def _same(left: object, right: object) -> bool:
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        if (left.dtype.kind == "M") != (right.dtype.kind == "M"):  # A scenario file has its dates as text.
            return listed(left) == listed(right)
        return np.array_equal(left, right, equal_nan=left.dtype.kind == right.dtype.kind == "f")
    return type(left) is type(right) and left == right


class UnknownName(InputError):
    def __init__(self, name: str, time: int, known: Sequence[str]) -> None:
        super().__init__(
            _("“{name}” at position {position} is not one of: {known}.").format(
                name=shorten(name), position=time + 1, known=shorten(", ".join(known[:50]), 120)
            )
        )
        self.name = name
        self.time = time


class Alphabet:
    """Finds names: exactly; else in another letter case, width or spacing, where only one name fits."""

    def __init__(self, names: Sequence[str], open_vocabulary: bool = False) -> None:
        self.names = names
        self.open_vocabulary = open_vocabulary

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for index, name in enumerate(self.names):
            key = _loosely(name)
            found[key] = None if key in found else index
        return found

    @property
    def by_character(self) -> bool:
        """Whether it is an open vocabulary of characters, not of words."""
        return self.open_vocabulary and ANY_CHARACTER in self._exact

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        if self.open_vocabulary:
            symbols = character_stand_ins(name) if self.by_character else stand_ins(name)
            return next((self._exact[symbol] for symbol in symbols if symbol in self._exact), None)
        return self._loose.get(_loosely(name))

    def encode(self, names: Iterable[str | None]) -> NDArray[np.int32]:
        names = names if isinstance(names, list) else list(names)
        if self.by_character and LATER_LETTER in self._exact:
            names = with_runs_marked(names)
        codes = {name: MISSING if name is None else self.find(name) for name in dict.fromkeys(in_blocks(names))}
        for name, code in codes.items():
            if code is None:
                raise UnknownName(str(name), names.index(name), self.names)
        return np.fromiter(map(codes.__getitem__, in_blocks(names)), np.int32, len(names))

    def decode(self, indices: NDArray[Any]) -> list[str | None]:
        return list(in_blocks(indices, lambda block: self._with_missing[block].tolist()))

    def column(self, indices: NDArray[Any]) -> Coded:
        return Coded(indices, self._with_missing, named=True)

    @cached_property
    def _with_missing(self) -> NDArray[Any]:
        return np.array([*self.names, None], dtype=object)  # MISSING is −1: the last.


def decoded_columns(observations: NDArray[Any], alphabets: Sequence[Alphabet | None]) -> list[list[Any]]:
    """A list a variable: its names or, where it has no alphabet, its numbers. None is missing."""
    columns = zip(alphabets, observations.reshape(len(observations), len(alphabets)).T, strict=True)
    return [listed(column) if alphabet is None else alphabet.decode(as_rows(column)) for alphabet, column in columns]


def by_step(columns: list[list[Any]]) -> list[Any]:
    return columns[0] if len(columns) == 1 else list(map(list, zip(*map(in_blocks, columns), strict=True)))


def _loosely(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())
