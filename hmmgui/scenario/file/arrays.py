"""The lists of a scenario file as arrays."""

import json
import math
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario.file.json_text import repeated
from hmmgui.scenario.file.schema import keys_of
from hmmgui.scenario.grid import Grid, Index, kept_spelling
from hmmgui.scenario.series import in_blocks
from hmmgui.text.arithmetic import parse_value
from hmmgui.text.numerals import exact_text, parse_number, shorten


def read_list(items: Any, length: int | None = None) -> list[Any]:
    if not isinstance(items, list):
        raise InputError(_("This must be a list in square brackets."))
    if length is not None and len(items) != length:
        raise InputError(_("There are {count} entries where {length} belong.").format(count=len(items), length=length))
    return items


def read_numbers(items: list[Any], names: Sequence[str] = ()) -> NDArray[np.float64]:
    """Entries with names are parameters; those without are observations, and may be missing."""
    if (kinds := _kinds(items)) <= {int, float}:
        with suppress(OverflowError):
            values = np.fromiter(in_blocks(items), np.float64, len(items))
            if np.isfinite(values).all():
                return values
    if names and kinds == {str}:
        with suppress(InputError):  # Below, the error is given its place.
            return np.array(list(map(parse_value, items)))
    values = np.empty(len(items))
    for index, item in enumerate(items):
        if not names and (item is None or item != item):
            values[index] = math.nan
        elif type(item) is float and math.isfinite(item):
            values[index] = item
        else:
            with naming(f"“{names[index]}”" if names else _("position {number}").format(number=index + 1)):
                values[index] = (parse_value if names else parse_number)(_as_text(item))
    return values


def is_silent(entry: Any, state: str, silent: Container[str]) -> bool:
    """Whether this state's entry is to be passed over."""
    if state in silent and entry is not None:
        raise InputError(_("“{state}” is silent, so its entry must be null.").format(state=state))
    return state in silent


def read_moves(rows: Any, states: Sequence[str]) -> Grid:
    """A matrix, or for each state that has arrows their targets and probabilities."""
    if not isinstance(rows, dict):
        return read_matrix(rows, states, states)
    values, places = np.zeros((len(states), len(states))), {state: index for index, state in enumerate(states)}
    typed: dict[Index, str] = {}

    def place(name: str) -> int:
        if name not in places:
            raise InputError(_("“{name}” is not a state.").format(name=shorten(name)))
        return places[name]

    for state, row in rows.items():
        origin = place(state)
        with naming(_("row “{state}”").format(state=state)):
            targets, entries = list(map(place, keys_of(row))), list(row.values())
            values[origin, targets] = read_numbers(entries, list(row))
        typed |= {(origin, targets[index]): text for index, text in _spellings(entries).items()}
    return Grid(values, typed)


def read_matrix(rows: Any, states: Sequence[str], columns: Sequence[str], silent: Container[str] = ()) -> Grid:
    shape = {len(row) if isinstance(row, list) else None for row in read_list(rows)}
    if len(rows) == len(columns) != len(states) and shape == {len(states)}:
        raise InputError(_("There is a column for each state. Transpose the matrix: each state has a row."))
    read_list(rows, len(states))
    values = np.zeros((len(states), len(columns)))
    typed: dict[Index, str] = {}
    for index, row in enumerate(rows):
        if is_silent(row, states[index], silent):
            continue
        with naming(_("row “{state}”").format(state=states[index])):
            values[index] = read_numbers(read_list(row, len(columns)), columns)
        typed |= {(index, column): text for column, text in _spellings(row).items()}
    return Grid(values, typed)


def read_columns(columns: dict[str, Any], states: Sequence[str], silent: Container[str] = ()) -> Grid:
    """Lists with one entry a state, by key."""
    values = np.zeros((len(states), len(columns)))
    typed: dict[Index, str] = {}
    for index, (key, column) in enumerate(columns.items()):
        with naming(f"“{key}”"):
            entries = zip(read_list(column, len(states)), states, strict=True)
            values[:, index] = read_numbers([0 if is_silent(x, state, silent) else x for x, state in entries], states)
        typed |= {(row, index): text for row, text in _spellings(column).items()}
    return Grid(values, typed)


def read_names(items: list[Any]) -> list[str | None]:
    """A die's faces may be written without quotes."""
    if _kinds(items) <= {str, type(None)}:
        return items
    return [None if item is None else _as_text(item) for item in items]


def distinct(names: list[str], key: str) -> tuple[str, ...]:
    if "" in names:
        raise InputError(_("Name {number} of “{key}” is empty.").format(number=names.index("") + 1, key=key))
    if (name := repeated(names)) is not None:
        raise InputError(_("“{name}” stands twice in “{key}”. Each name must differ.").format(name=name, key=key))
    return tuple(names)


def _kinds(items: list[Any]) -> set[type]:
    return set(map(type, in_blocks(items)))


def _spellings(items: list[Any]) -> dict[int, str]:
    if str not in _kinds(items):
        return {}
    return {i: text for i, item in enumerate(items) if isinstance(item, str) and (text := kept_spelling(item))}


def _as_text(item: Any) -> str:
    if isinstance(item, list | dict):
        return "[…]" if isinstance(item, list) else "{…}"
    return item if isinstance(item, str) else exact_text(item) if type(item) is float else shorten(json.dumps(item))
