"""Results on standard output, as JSON or as aligned tables."""

import json
import math
import unicodedata
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import click
import numpy as np
from numpy.typing import ArrayLike

from hmmgui.table import Table, entry_text

DIGITS = 6


@dataclass(frozen=True)
class Exp:
    """Numbers given by their logs. JSON has no smallest number, so 3.1e-456 is written out, never 0."""

    logs: ArrayLike


def print_json(tree: dict[str, Any]) -> None:
    """Takes arrays and Exp too. Whatever is not finite, such as the log of zero, becomes null."""
    click.echo(_json(tree))


def _json(value: Any) -> str:
    if isinstance(value, Exp):
        logs = np.asarray(value.logs)
        if ((np.abs(logs) < 700) | (logs == -np.inf)).all():
            return json.dumps(np.exp(logs).tolist())
        return _exp_json(logs.tolist())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(str(key))}: {_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return "null" if isinstance(value, float) else "[" + ", ".join(map(_json, value)) + "]"


def _exp_json(log: Any) -> str:
    if isinstance(log, list):
        return "[" + ", ".join(map(_exp_json, log)) + "]"
    if abs(log) < 700 or log == -math.inf:
        return repr(math.exp(log))
    exponent, fraction = divmod(log / math.log(10), 1)
    return f"{10**fraction:.9g}e{int(exponent)}"


def print_table(table: Table) -> None:
    """Columns take their width from the first rows, so that a long table streams."""
    rows = ([entry_text(entry, DIGITS) for entry in row] for row in chain([table.header], table))
    first = list(islice(rows, 1000))
    widths = [max(map(_width, column)) for column in zip(*first, strict=True)]
    if table.title:
        click.echo(table.title)
    lines = (
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip()
        for row in chain(first, rows)
    )
    while batch := list(islice(lines, 1000)):
        click.echo("\n".join(batch))
    click.echo()


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
