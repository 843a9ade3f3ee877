"""Results on standard output, as JSON or as aligned tables. Both are written a piece at a time."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from hmmgui.table import Table, entry_text, text_width

DIGITS = 6
_CELLS_AT_ONCE = 10_000
_plain_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


@dataclass(frozen=True)
class Exp:
    """A number or a matrix given by its logs. JSON has no smallest number, so 3.1e-456 is written out, never 0."""

    logs: float | NDArray[np.float64]


def print_json(tree: dict[str, Any]) -> None:
    """Takes arrays, iterators and Exp too. Whatever is not finite, such as the log of zero, becomes null."""
    context = click.get_current_context(silent=True)
    _write(chain(_json(tree | (context.meta.get(__name__, {}) if context else {})), "\n"))


def add_to_json(key: str, value: Any) -> None:
    """For whatever object this command goes on to print."""
    click.get_current_context().meta.setdefault(__name__, {})[key] = value


def print_lines(lines: Iterable[str]) -> None:
    _write(line + "\n" for line in lines)


def print_table(table: Table) -> None:
    """Columns take their width from the first rows."""
    rows = ([entry_text(entry, DIGITS) for entry in row] for row in chain([table.header], table))
    first = list(islice(rows, max(2, min(1000, _CELLS_AT_ONCE // len(table.header)))))
    widths = [max(map(text_width, column)) for column in zip(*first, strict=True)]
    lines = (
        "  ".join([text + " " * (width - text_width(text)) for text, width in zip(row, widths, strict=True)]).rstrip()
        for row in chain(first, rows)
    )
    print_lines(chain([table.title] if table.title else [], lines, [""]))


def _write(pieces: Iterator[str]) -> None:
    while batch := list(islice(pieces, 200)):
        click.echo("".join(batch), nl=False)


def _json(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{', ' if index else ''}{_plain_json(str(key))}: "
            yield from _json(item)
        yield "}"
    elif isinstance(value, Exp):
        yield from _matrix(value.logs, as_logs=True) if isinstance(value.logs, np.ndarray) else [_exp(value.logs)]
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


def _matrix(values: NDArray[Any], as_logs: bool) -> Iterator[str]:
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
    if -700 < log < 700 or log == -math.inf:
        return repr(math.exp(log))
    exponent, fraction = divmod(log / math.log(10), 1)
    return f"{10**fraction:.12g}e{int(exponent)}"
