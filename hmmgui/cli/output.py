"""Results on standard output, as JSON or as aligned tables. Both are written a piece at a time."""

import json
import math
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from hmmgui.columns import LARGEST_LOG, Coded, Entry
from hmmgui.table import Table, entry_text, in_blocks, text_width

DIGITS = 6
_CELLS_AT_ONCE = 10_000
_MANY_CELLS = 200_000  # Fewer are written sooner than polars is loaded.
_plain_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@dataclass(frozen=True)
class Exp:
    """A number or a matrix given by its logs. JSON has no smallest number, so 3.1e-456 is written out, never 0."""

    logs: float | NDArray[np.float64]


def print_json(tree: dict[str, Any]) -> None:
    """Takes arrays, iterators, Coded and Exp too. Whatever is not finite, such as the log of zero, becomes null."""
    context = click.get_current_context(silent=True)
    _write(chain(_json(tree | (context.meta.get(__name__, {}) if context else {})), "\n"))


def add_to_json(key: str, value: Any) -> None:
    """For whatever object this command goes on to print."""
    click.get_current_context().meta.setdefault(__name__, {})[key] = value


def print_lines(lines: Iterable[str | Iterable[str]]) -> None:
    """A long line may come in pieces."""
    _write(chain.from_iterable((line + "\n",) if isinstance(line, str) else chain(line, "\n") for line in lines))


def with_commas(column: Coded, spell: Callable[[Entry], str] = str) -> Iterator[str]:
    """Its entries as one list, in pieces."""
    codes, entries = column.used()
    texts = np.array(list(map(spell, entries)), object)
    for first in range(0, len(codes), _CELLS_AT_ONCE):
        yield ", " * bool(first) + ", ".join(texts[codes[first : first + _CELLS_AT_ONCE]].tolist())


def print_table(table: Table, sections: Sequence[tuple[int, str]] = ()) -> None:
    """Columns take their width from the first rows. `sections` divides it into several, by first row and title."""
    starts, titles = zip(*(sections or [(0, table.title)]), strict=True)
    if columns := table.long_columns:
        from hmmgui.export.column_text import aligned_lines

        widths, lines = _aligned(table, range(table.length))
        header = next(lines) + "\n"

        def block(first: int, last: int) -> bytes:
            inside = range(bisect_left(starts, first), bisect_left(starts, last))
            heads = {starts[k] - first: "\n" * bool(k) + (titles[k] and titles[k] + "\n") + header for k in inside}
            text = aligned_lines(columns(first, last), last - first, widths, DIGITS, heads)
            return text if os.linesep == "\n" else text.replace(b"\n", os.linesep.encode())

        _write(chain(in_blocks(block, table.length, len(widths)), "\n"))
        return
    for title, first, last in zip(titles, starts, (*starts[1:], table.length), strict=True):
        print_lines(chain([title] if title else [], _aligned(table, range(first, last))[1], [""]))


def _aligned(table: Table, numbers: range) -> tuple[list[int], Iterator[str]]:
    """The columns' widths, and the lines of the header and these rows."""
    rows = ([entry_text(entry, DIGITS) for entry in row] for row in chain([table.header], map(table.row, numbers)))
    first = list(islice(rows, max(2, min(1000, _CELLS_AT_ONCE // len(table.header)))))
    widths = [max(map(text_width, column)) for column in zip(*first, strict=True)]
    return widths, (
        "  ".join([text + " " * (width - text_width(text)) for text, width in zip(row, widths, strict=True)]).rstrip()
        for row in chain(first, rows)
    )


def _write(pieces: Iterable[str | bytes]) -> None:
    """Short texts are gathered, since each write is flushed. Bytes are UTF-8."""
    batch, size = list[str](), 0
    for piece in chain(pieces, [b""]):
        if isinstance(piece, str):
            batch.append(piece)
            size += len(piece)
        if isinstance(piece, bytes) or size > _CELLS_AT_ONCE:
            click.echo("".join(batch), nl=False)
            batch, size = [], 0
        if piece and isinstance(piece, bytes):
            click.echo(piece, nl=False)


def _json(value: Any) -> Iterator[str | bytes]:
    if isinstance(value, dict):
        with suppress(TypeError, ValueError):
            yield _plain_json(value)
            return
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{', ' if index else ''}{_plain_json(str(key))}: "
            yield from _json(item)
        yield "}"
    elif isinstance(value, Exp):
        yield from _matrix(value.logs, as_logs=True) if isinstance(value.logs, np.ndarray) else [_exp(value.logs)]
    elif isinstance(value, Coded):
        yield from chain("[", with_commas(value, _plain_json), "]")
    elif isinstance(value, float):
        yield _number(float(value))
    elif isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
        yield from _matrix(value, as_logs=False)
    elif isinstance(value, np.ndarray | np.generic):
        yield from _json(value.tolist())
    else:
        try:
            yield _plain_json(value)
        except (TypeError, ValueError):
            yield "["
            for index, item in enumerate(value):
                yield ", " if index else ""
                yield from _json(item)
            yield "]"


def _matrix(values: NDArray[Any], as_logs: bool) -> Iterator[str | bytes]:
    if values.size >= _MANY_CELLS and values.dtype == np.float64:
        from hmmgui.export.column_csv import json_rows

        blocks = in_blocks(lambda first, last: json_rows(values[first:last], as_logs), *values.shape)
        yield from chain.from_iterable(zip(chain("[", repeat(", ")), blocks, strict=False))
        yield "]"
        return
    row = "[" + ", ".join(["%s"] * values.shape[1]) + "]"
    height = max(1, _CELLS_AT_ONCE // values.shape[1])
    for first in range(0, len(values), height):
        block = values[first : first + height]
        texts = tuple(map(_exp if as_logs else _number, block.ravel().tolist()))
        yield (", " if first else "[") + ", ".join([row] * len(block)) % texts
    yield "]"


def _number(value: float) -> str:
    return repr(value) if math.isfinite(value) else "null"


def _exp(log: float) -> str:
    if abs(log) < LARGEST_LOG or log == -math.inf:
        return repr(math.exp(log))
    exponent, fraction = divmod(log / math.log(10), 1)
    return f"{10**fraction:.12g}e{int(exponent)}"
