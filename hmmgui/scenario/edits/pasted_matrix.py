"""Putting a pasted matrix in its place in the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits import structure
from hmmgui.scenario.edits.reshaping import picked, transposed
from hmmgui.scenario.edits.variables import edit_variable, only_variable
from hmmgui.scenario.grid import Cell, Grid, kept_spelling
from hmmgui.scenario.labels import emission_columns
from hmmgui.scenario.series import Alphabet
from hmmgui.text.arithmetic import parse_value
from hmmgui.text.matrices import Rows, number_in, split_matrix
from hmmgui.text.numerals import format_number, shorten

_TOTALS = {"total", "totals", "sum", "σ", "∑", "合计", "总计", "总和"}  # Case-folded.
_START = re.compile(r"[<⟨] ?(?:s|start|bos) ?[>⟩]|start|begin|initial|π|开始|起始|初始", re.IGNORECASE)
_END = re.compile(r"[<⟨] ?(?:[/\\] ?s|e|end|eos) ?[>⟩]|end|stop|结束|终止", re.IGNORECASE)
_GIVEN_NAME = re.compile(r"[Sv]\d+")  # What a new state or symbol is called until someone names it.


@dataclass(frozen=True)
class Block:
    grid: Grid
    rows: list[str]  # Headings, or none.
    columns: list[str]

    def transposed(self) -> "Block":
        return Block(transposed(self.grid), self.columns, self.rows)


def paste_matrix(scenario: Scenario, text: str, at: Cell, progress: Progress | None = None) -> Scenario:
    """A whole matrix fills its table, which grows if it must; a smaller block begins at `at`.

    Headings put rows and columns in their places, in any order. Nothing is normalised.
    """
    progress = progress or Progress()
    return place_block(scenario, read_block(text, scenario, at, progress), at, progress)


def read_block(text: str, scenario: Scenario, at: Cell, progress: Progress) -> Block:
    rows = _without_trimmings(split_matrix(text), scenario, at.table == "emission")
    return _block_of(rows, scenario, at, progress)


def with_start_and_end(block: Block, scenario: Scenario) -> Block:
    """Transitions as books print them, with a row for <s> and a column for the end, in the table's own layout."""
    rows, columns, values = block.rows, block.columns, block.grid.values
    if not rows or not columns:
        return block

    def find(headings: list[str], pattern: re.Pattern[str]) -> int | None:
        found = (k for k, name in enumerate(headings) if pattern.fullmatch(name) and name not in scenario.states)
        return next(found, None)

    start, unreached, end, final = find(rows, _START), find(columns, _START), find(columns, _END), find(rows, _END)
    if start is not None and unreached is not None and values[:, unreached].any():  # It is a state like any other.
        start = unreached = None
    if final is not None and values[final].any() and rows[final][0] != "<":
        end = final = None
    down = [i for i in range(len(rows)) if i not in (start, final)]
    across = [j for j in range(len(columns)) if j not in (unreached, end)]
    if len(down) != len(across) or not down:
        return block
    states, first = [rows[i] for i in down], []
    if start is not None:
        if end is not None and values[start, end]:
            raise InputError(_("The pasted matrix leads from the start straight to the end, which a model cannot do."))
        order = _places(states, [columns[j] for j in across], 0, len(states)) or []
        first = [transposed(picked(block.grid, [start], [across[k] for k in order]))]
    elif unreached is not None:
        first = [picked(block.grid, down, [unreached])]
    last = [] if end is None else [end]
    headings = [*(_("start") for _grid in first), *(columns[j] for j in across), *(_("end") for _column in last)]
    return Block(Grid.side_by_side([*first, picked(block.grid, down, across + last)]), states, headings)


def place_block(scenario: Scenario, block: Block, at: Cell, progress: Progress) -> Scenario:
    emitting = at.table == "emission"
    if not emitting:
        block = with_start_and_end(block, scenario)
        if _has_end(block):
            scenario = structure.set_end(scenario, True)
    if _lies_on_its_side(block, scenario, at):
        block = block.transposed()
    scenario = _named(_grown(scenario, block, at, progress), block, emitting)
    names = _column_names(scenario, emitting)
    height, width = block.grid.values.shape
    top = at.row if at.row + height <= len(scenario.states) else 0
    rows = _places(block.rows, scenario.states, top, height)
    columns = _places(block.columns, names, _first_column(scenario, width, at), width)
    if rows is None or columns is None:
        message = _("The pasted matrix is {height} × {width}, which does not fit in this table of {rows} × {columns}.")
        across = len(names) if emitting else len(scenario.states)
        raise InputError(message.format(height=height, width=width, rows=len(scenario.states), columns=across))
    return _written(scenario, block.grid, rows, columns, emitting)


def paste_variable(scenario: Scenario, number: int, text: str, at: Cell, progress: Progress | None = None) -> Scenario:
    """Into one variable's table, whose columns `at` counts. States that it adds or names are the whole model's."""
    if len(scenario.variables) > 1:
        states = paste_matrix(only_variable(scenario, number), text, at, progress).states
        while len(scenario.states) < len(states):
            scenario = structure.add_state(scenario)
        for index, name in enumerate(states):
            scenario = structure.rename_state(scenario, index, name)
    return edit_variable(scenario, number, lambda single: paste_matrix(single, text, at, progress))


def _column_names(scenario: Scenario, emitting: bool) -> Sequence[str]:
    if emitting:
        return emission_columns(scenario)
    return [_("start"), *scenario.targets]


def _without_trimmings(rows: Rows, scenario: Scenario, emitting: bool) -> Rows:
    """No empty columns, totals or remarks. In a grid as wide as the table, an empty column is one of zeros."""
    names = {name.casefold() for name in (*scenario.states, *scenario.symbols)}
    totals = _TOTALS - names
    rows = [row for row in rows if row[0].casefold() not in totals]
    width = max(map(len, rows), default=0)
    if len(rows) > 1 and {len(row) for row in rows} == {
        len(emission_columns(scenario) if emitting else scenario.states)
    }:
        return rows
    kept = [j for j in range(width) if any(j < len(row) and row[j] for row in rows)]
    rows = [[row[j] for j in kept if j < len(row)] for row in rows]
    full = [row for row in rows if len(row) == len(kept) and any(row[1:])]
    if len(full) > 1 and len(kept) > 1:
        worded = all(number_in(row[-1]) is None for row in full) and all(row[-1] for row in full[1:])
        if worded and number_in(full[-1][0]) is not None:  # The names stand last.
            return [[row[-1], *row[:-1]] if len(row) == len(kept) else row for row in rows]
        if worded or full[0][-1].casefold() in totals:
            return [row[: len(kept) - 1] for row in rows]
    return rows


def _block_of(rows: Rows, scenario: Scenario, at: Cell, progress: Progress) -> Block:
    def worded(cell: str) -> bool:
        return bool(cell) and number_in(cell) is None

    def has_numbers(row: list[str]) -> bool:
        return any(number_in(cell) is not None for cell in row)

    first = next((index for index, row in enumerate(rows) if has_numbers(row) and not _is_title(row, rows)), None)
    if first is None:
        raise InputError(_("There are no numbers to paste."))
    header, body = rows[first - 1] if first else [], rows[first:]
    while not has_numbers(body[-1]) and sum(map(bool, body[-1])) == 1:  # A note beneath.
        body.pop()
    columns = _column_names(scenario, at.table == "emission")
    if len(body) > 1 and _is_numbered_header(body, columns, scenario.states):
        header, body = body[0], body[1:]
    names = [row[0] for row in body]
    numbered = bool(header) and _counts_up(names, scenario.states)
    labelled = len(body[0]) > 1 and (
        all(map(worded, names)) or (numbered and (len(header) < len(body[0]) or not _is_among(header[0], columns)))
    )
    body = [row[1:] for row in body] if labelled else body
    if labelled and len(body) > 1 and len(body[0]) == len(body[1]) - 1 and _START.fullmatch(names[0]):
        body[0].append("0")  # The start row has no entry for the end.
    width = len(body[0])
    limits.EMISSION_CELLS.check(width * len(body))
    values, typed = np.zeros((len(body), width)), {}
    for i, row in enumerate(body):
        progress.check()
        if len(row) != width:
            message = _("Row {row} of the pasted matrix has {count} entries, and its first row has {width}.")
            raise InputError(message.format(row=i + 1, count=len(row), width=width))
        for j, cell in enumerate(row):
            if (value := number_in(cell)) is None or value < 0:
                with naming(_("Row {row}, column {column} of the pasted matrix").format(row=i + 1, column=j + 1)):
                    value = _unusual(cell, at.table != "emission" or scenario.symbolic)
            values[i, j] = value
            if not cell.replace(".", "").isdecimal() and (spelling := kept_spelling(cell)):
                typed[i, j] = spelling
    header = header[-width:] if len(header) in (width, width + labelled) and all(header[-width:]) else []
    return Block(Grid(values, typed), list(map(_unguarded, names)) if labelled else [], list(map(_unguarded, header)))


def _unusual(cell: str, probability: bool) -> float:
    if probability and not cell:
        return 0.0
    value = parse_value(cell)
    if probability and value < 0:
        message = _("A probability lies between 0 and 1, and {value} does not.")
        raise InputError(message.format(value=format_number(value, 12)))
    return value


def _unguarded(name: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=\s*[-=+@].)", "", name)


def _is_title(row: list[str], rows: Rows) -> bool:
    """Such as “Table 2”."""
    return number_in(row[0]) is None and bool(row[0]) and len(row) < len(rows[-1]) - 1


def _is_among(name: str, names: Sequence[str]) -> bool:
    return Alphabet(names).find(name) is not None


def _counts_up(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether these are headings that look like numbers: the table's own names, or 0, 1, 2 or 1, 2, 3."""
    runs = ([str(start + index) for index in range(len(cells))] for start in (0, 1))
    return list(cells) in runs or (len(set(cells)) == len(cells) and set(cells) <= set(names))


def _is_numbered_header(body: Rows, columns: Sequence[str], states: Sequence[str]) -> bool:
    first, second = body[0], body[1]
    if any(cell and number_in(cell) is None for cell in first[1:]):
        return set(map(_unguarded, first[1:])) <= set(columns)
    if len(first) == len(second) - 1:
        return _counts_up(first, columns)
    labelled = number_in(second[0]) is None or _counts_up([row[0] for row in body[1:]], states)
    if not first[0] and labelled and second[0]:
        return _counts_up(first[1:], columns)
    headings = first[1:] if number_in(first[0]) is None else first
    extra = len(body) == len(states) + 1 and not set(headings) <= {"0", "1"}
    return extra and _counts_up(headings, columns)


def _lies_on_its_side(block: Block, scenario: Scenario, at: Cell) -> bool:
    """A square matrix is left as it is unless its headings tell: the table then offers to transpose it."""
    (height, width), n = block.grid.values.shape, len(scenario.states)
    if at.table != "emission":
        return at.table != "transition" and height == 1 and width == n > 1 and not block.rows
    symbols, states = set(emission_columns(scenario)), set(scenario.states)
    if (block.rows and set(block.rows) <= symbols - states) or (
        block.columns and set(block.columns) <= states - symbols
    ):
        return True
    if width != n or height == n:
        return False
    sums = block.grid.values.sum(axis=0)
    return height == len(symbols) or (not scenario.numeric and height > 1 and np.allclose(sums, 1, atol=0.011))


def _grown(scenario: Scenario, block: Block, at: Cell, progress: Progress) -> Scenario:
    height, width = block.grid.values.shape
    emitting = at.table == "emission"
    whole = (
        width >= len(emission_columns(scenario)) if emitting else width - _has_start(block) - _has_end(block) == height
    )
    if not whole or height < len(scenario.states):
        return scenario
    limits.STATES.check(height)
    limits.SYMBOLS.check(width)
    while len(scenario.states) < height:
        progress.check()
        scenario = structure.add_state(scenario)
    while emitting and not scenario.numeric and len(scenario.symbols) < width:
        progress.check()
        scenario = structure.add_symbol(scenario)
    return scenario


def _has_start(block: Block) -> bool:
    return block.columns[:1] == [_("start")] and len(block.columns) > len(block.rows) > 0


def _has_end(block: Block) -> bool:
    return block.columns[-1:] == [_("end")] and len(block.columns) > len(block.rows) > 0 and _("end") not in block.rows


def _named(scenario: Scenario, block: Block, emitting: bool) -> Scenario:
    """States and symbols that nobody has named yet take the headings that are new."""

    def adopted(headings: Sequence[str], names: Sequence[str]) -> list[tuple[int, str]]:
        known = Alphabet(names)
        if len(set(headings)) != len(headings) or len(headings) != len(names) or headings[0] == "0":
            return []
        unnamed = [index for index, name in enumerate(names) if _GIVEN_NAME.fullmatch(name) and name not in headings]
        new = [heading for heading in headings if known.find(heading) is None]
        return list(zip(unnamed, new, strict=True)) if len(unnamed) == len(new) else []

    if states := block.rows or ([] if emitting else block.columns):
        for index, name in adopted(states, scenario.states):
            scenario = structure.rename_state(scenario, index, name)
    if emitting and block.columns and scenario.symbolic:
        for index, name in adopted(block.columns, scenario.symbols):
            scenario = structure.rename_symbol(scenario, index, name)
    return scenario


def _first_column(scenario: Scenario, width: int, at: Cell) -> int:
    """Counted across the whole table, whose first column is the start."""
    n = len(scenario.states)
    if at.table == "emission":
        return at.column if at.column + width <= len(emission_columns(scenario)) else 0
    if width == n and (n > 1 or at.table == "transition"):
        return 1
    if width > n:
        return 0 if width == n + 2 or (at.table == "start" and scenario.end is None) else 1
    return 0 if at.table == "start" else at.target(n) + 1


def _places(headings: Sequence[str], names: Sequence[str], first: int, count: int) -> list[int] | None:
    """By name where every heading is known; else in order, unless that goes against a heading that is known."""
    if list(headings) == list(names[first : first + count]) and headings:  # A state may itself be called “end”.
        return list(range(first, first + count))
    known = Alphabet(names)
    found = [known.find(heading) for heading in headings]
    named = [index for index in found if index is not None]
    if len(set(named)) == count:
        return named
    places = list(range(first, first + count))
    if places[-1] >= len(names):
        return None
    if any(index not in (None, place) for index, place in zip(found, places, strict=False)):
        if None not in found:
            raise InputError(_("Two headings of the pasted matrix are the same."))
        message = _("The pasted matrix has the heading “{name}”, which is not in this table.")
        raise InputError(message.format(name=shorten(headings[found.index(None)])))
    return places


def _written(scenario: Scenario, block: Grid, rows: list[int], columns: list[int], emitting: bool) -> Scenario:
    offsets = {"emission": 0} if emitting else {"start": 0, "transition": 1, "end": len(scenario.states) + 1}
    grids: dict[Any, Any] = {}
    for table, grid in scenario.grids.items():
        targets: NDArray[np.intp] = np.array(columns) - offsets.get(table, 0)
        inside = (targets >= 0) & (targets < grid.values.shape[1])
        if table not in offsets or not inside.any():
            continue
        values = grid.values.copy()
        values[np.ix_(rows, targets[inside])] = block.values[:, inside]
        down, across = set(rows), set(targets[inside].tolist())
        typed = {(i, j): text for (i, j), text in grid.typed.items() if i not in down or j not in across}
        typed |= {(rows[i], int(targets[j])): text for (i, j), text in block.typed.items() if inside[j]}
        grids[table] = Grid(values, typed, grid.locked)
    return replace(scenario, **grids)
