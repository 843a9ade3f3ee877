"""Typed observations that have several variables a step: (red, awake), (clear, ?), or a row on each line."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.series import UnknownName
from hmmgui.scenario.typed.numbers import read_numbers
from hmmgui.text.lists import QUOTED, Span, UnreadableText, label_end, quote, unquote
from hmmgui.text.matrices import number_in
from hmmgui.text.numerals import shorten

_OPEN, _CLOSE = re.escape("([（【"), re.escape(")]）】")
_REPEAT = r"(?:\s*+[×*]\s*+(?P<times>\d{1,9}))?"
_BRACKETED = re.compile(
    rf"(?:[{_OPEN}](?P<cells>(?:{QUOTED}|[^{_OPEN}{_CLOSE}])*+)[{_CLOSE}]"
    rf"|(?P<alone>(?:{QUOTED}|[^\s,，、;；→{_OPEN}{_CLOSE}×*])++|[×*])){_REPEAT}"
)
_LINE = re.compile(rf"(?=[^\S\r\n]*+[^\s;；]|(?<![^\r\n])\t)(?P<cells>(?:{QUOTED}|[^\r\n;；×*])++){_REPEAT}")
_MOST_UNKNOWN = 1_000
_MISSING = ("", "?", "？")


class UnknownSymbols(UnreadableText):
    """`columns` has the column of the observations in which each unknown name stands."""

    def __init__(self, first: UnreadableText, found: Collection[tuple[int, str]]) -> None:
        super().__init__(str(first), first.span, [name for _column, name in found])
        self.columns = tuple(column for column, _name in found)


def read_steps(text: str, scenario: Scenario, progress: Progress) -> NDArray[np.float64]:
    """T × D. A lone question mark is a step at which everything is missing.

    A first row of the variables' names gives their order. If the rows begin with those names, each column is a step.
    """
    width, alphabets = scenario.form.width, scenario.alphabets

    @cache
    def value(column: int, cell: str) -> float:
        if cell in _MISSING:
            return np.nan
        if (alphabet := alphabets[column]) is None:
            numbers = read_numbers(cell, scenario.form.supports[column].whole, progress)
            if len(numbers) != 1:
                raise InputError(_("“{text}” is not a number.").format(text=shorten(cell)))
            return numbers[0]
        name = unquote(cell) if re.fullmatch(QUOTED, cell) else cell
        if (code := alphabet.find(name)) is None:
            unknown[column, name] = None
            raise UnknownName(name, length, alphabet.names)
        return code

    rows, repeats, length = [], [], 0
    unknown: dict[tuple[int, str], None] = {}
    first_unknown, order = None, None
    for cells, whole, times in _turned(text, scenario) or _rows(text, width):
        progress.check()
        if len(cells) == 1 and text[slice(*cells[0])] in (*_MISSING, "null", "None"):
            cells = [(0, 0)] * width
        if len(cells) != width:
            names = ", ".join(variable_name(scenario, index) for index in range(width))
            message = _("A step has {count} values, in brackets: ({names}). Write ? for one that is missing.")
            raise UnreadableText(message.format(count=width, names=shorten(names, 80)), whole)
        if order is None and (order := _order([text[slice(*span)] for span in cells], scenario)):
            continue
        row = []
        for column, span in enumerate([cells[place] for place in order] or cells):
            try:
                row.append(value(column, text[slice(*span)]))
            except InputError as error:
                place = variable_name(scenario, column)
                located = UnreadableText(_("{place}: {problem}").format(place=place, problem=error), span)
                if not isinstance(error, UnknownName) or len(unknown) > _MOST_UNKNOWN:
                    raise first_unknown or located from error
                first_unknown = first_unknown or located
        rows.append(row)
        repeats.append(times)
        length += repeats[-1]
        limits.OBSERVATIONS.check(length * width)
    if first_unknown:
        raise UnknownSymbols(first_unknown, unknown)
    return np.array(rows, np.float64).reshape(-1, width).repeat(repeats, axis=0)


class _Row(NamedTuple):
    cells: list[Span]
    whole: Span
    times: int = 1


def _rows(text: str, width: int) -> Iterator[_Row]:
    for step in (_BRACKETED if _is_bracketed(text) else _LINE).finditer(text, label_end(text)):
        cells = [step.span("alone")] if step["cells"] is None else list(_cells(text, *step.span("cells"), width))
        yield _Row(cells, step.span(), int(step["times"] or 1))


def _turned(text: str, scenario: Scenario) -> list[_Row]:
    """The columns of a table that has a row for each variable, perhaps beneath a row of times; else nothing."""
    width = scenario.form.width
    rows = list(islice(_rows(text, width), width + 2))
    body = rows[-width:]
    if not width <= len(rows) <= width + 1 or not all(row.cells and row.times == 1 for row in body):
        return []
    if not _order([text[slice(*row.cells[0])] for row in body], scenario):
        return []
    for row in body:
        if len(row.cells) != len(body[0].cells):
            raise UnreadableText(
                _("Each row needs a value for every step. Write ? for one that is missing."), row.whole
            )
    times = [text[slice(*span)] for span in rows[0].cells[1:]] if len(rows) > width else []
    if not all(re.fullmatch(r"\D*\d*", time) for time in times):
        return []
    return [_Row(list(cells), cells[0]) for cells in zip(*(row.cells for row in body), strict=True)]


def rows_on_one_line(text: str) -> str:
    """Pasted rows as steps in brackets, which read the same."""
    if _is_bracketed(text) or not re.search(r"[\t\r\n]", text):
        return re.sub(r"\s*[\r\n]\s*", " ", text)

    def step(line: str) -> str:
        if "\t" not in line:
            return f"({line.strip()})"
        cells = [cell.strip() or "?" for cell in line.split("\t")]
        cells = [quote(cell) if re.search(f"[;；{_OPEN}{_CLOSE}]", cell) and cell[0] != '"' else cell for cell in cells]
        return f"({('; ' if re.search('[,，、]', line) else ', ').join(cells)})"

    return ", ".join(step(line) for line in text.splitlines() if line.strip(" "))


def _is_bracketed(text: str) -> bool:
    """In a spreadsheet's row, brackets are part of a cell, as in “height (m)”."""
    spreadsheet = re.match(rf"\s*+[^{_OPEN}\s][^\r\n\t]*+\t", text)
    return not spreadsheet and bool(re.match(rf'(?:{QUOTED}|[^"{_OPEN}])*+[{_OPEN}]', text))


def _order(cells: list[str], scenario: Scenario) -> list[int]:
    """The place of each variable, if these are their names and not also their symbols; else nothing."""
    headings = [(unquote(cell) if re.fullmatch(QUOTED, cell) else cell).casefold() for cell in cells]
    given = scenario.states if scenario.form.family.by_state else scenario.variable_names
    names = [name.casefold() for name in given]
    if not all(names) or len(set(names)) < len(names) or set(headings) != set(names):
        return []
    readable = (
        number_in(cell) is not None if alphabet is None else alphabet.find(cell) is not None
        for alphabet, cell in zip(scenario.alphabets, headings, strict=True)
    )
    return [] if all(readable) else [headings.index(name) for name in names]


def _cells(text: str, start: int, end: int, width: int) -> Iterator[Span]:
    """Divided at tabs, or else at semicolons, commas or spaces: the first of these that gives a value a variable."""
    for marks in ("\t", ";；", ",，、", r"\s"):
        cell = re.compile(rf"\s*?(?P<text>(?:{QUOTED}|[^{marks}])*+)(?:[{marks}]|$)")
        spans = [found.span("text") for found in cell.finditer(text, start, end)]
        if marks == r"\s":
            spans = [span for span in spans if span[0] < span[1]]
        elif len(spans) > 1 and not re.match(f"[{marks}]", text[end - 1]):
            spans.pop()  # The empty match at the end.
        if len(spans) == width or (len(spans) > 1 and marks != r"\s"):
            break
    for first, last in spans:
        written = text[first:last]
        yield first + len(written) - len(written.lstrip()), first + len(written.rstrip())
