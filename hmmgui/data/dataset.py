"""Sequences that have been read, before any model has been put to them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.scenario import Scenario, Series


@dataclass(frozen=True)
class Dataset:
    """Observations index `symbols`, or are numbers where that is None. True states index `states`."""

    sequences: tuple[Series, ...]
    symbols: tuple[str, ...] | None = None
    states: tuple[str, ...] = ()
    title: str = ""
    words: bool = False  # Running words: other text will hold some that this does not.
    quantity: str = ""  # The heading of the observations' column, if it says what they are.

    @classmethod
    def of(cls, scenario: Scenario) -> "Dataset":
        sequences, symbols = scenario.sequences, None if scenario.numeric else tuple(scenario.alphabet.names)
        if scenario.open_vocabulary:  # The words as written, not the stand-ins that the model has for some.
            codes, symbols = coded(chain.from_iterable(map(scenario.observed, sequences)))
            parts = split(codes, map(len, sequences))
            sequences = tuple(replace(s, observations=p, words=None) for s, p in zip(sequences, parts, strict=True))
        states = scenario.states if any(series.states is not None for series in sequences) else ()
        return cls(sequences, symbols, states, scenario.title, scenario.open_vocabulary, scenario.quantity)

    @property
    def length(self) -> int:
        return sum(map(len, self.sequences))

    @property
    def missing(self) -> int:
        pooled = self.pooled()
        return int(np.count_nonzero(np.isnan(pooled) if self.symbols is None else pooled == MISSING))

    def pooled(self) -> NDArray[Any]:
        """All observations, end to end."""
        empty = np.empty(0, np.float64 if self.symbols is None else np.int32)
        return np.concatenate([empty, *(series.observations for series in self.sequences)])

    def recoded(self, pooled: NDArray[Any], symbols: tuple[str, ...] | None) -> "Dataset":
        """The same sequences with other observations, given end to end."""
        parts = zip(self.sequences, split(pooled, map(len, self.sequences)), strict=True)
        sequences = tuple(Series(part, series.name, series.states, series.times) for series, part in parts)
        return replace(self, sequences=sequences, symbols=symbols, words=self.words and symbols is not None)

    def sorted(self) -> "Dataset":
        """With the states, and the symbols unless they are words, in the order of a dictionary: 2 before 10."""
        states, new_states = _in_order(self.states)
        symbols, new_symbols = (self.symbols, None) if self.symbols is None or self.words else _in_order(self.symbols)
        sequences = tuple(
            Series(
                series.observations if new_symbols is None else new_symbols[series.observations],
                series.name,
                None if series.states is None else new_states[series.states],
                series.times,
            )
            for series in self.sequences
        )
        return replace(self, sequences=sequences, symbols=symbols, states=states)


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
