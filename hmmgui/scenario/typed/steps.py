"""Typed observations that have several variables a step: (red, awake), (clear, ?), or a row on each line."""

import re
from collections.abc import Iterator
from functools import cache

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
from hmmgui.text.lists import QUOTED, Span, UnreadableText, label_end, unquote
from hmmgui.text.numerals import shorten

_OPEN, _CLOSE = re.escape("([（【"), re.escape(")]）】")
_REPEAT = r"(?:\s*+[×*]\s*+(?P<times>\d{1,9}))?"
_BRACKETED = re.compile(
    rf"(?:[{_OPEN}](?P<cells>(?:{QUOTED}|[^{_OPEN}{_CLOSE}])*+)[{_CLOSE}]"
    rf"|(?P<alone>(?:{QUOTED}|[^\s,，、;；→{_OPEN}{_CLOSE}×*])++|[×*])){_REPEAT}"
)
_LINE = re.compile(rf"(?=\s*?[^\s;；])(?P<cells>(?:{QUOTED}|[^\r\n;；×*])++){_REPEAT}")
_MISSING = ("", "?", "？")


def read_steps(text: str, scenario: Scenario, progress: Progress) -> NDArray[np.float64]:
    """T × D. A lone question mark is a step at which everything is missing."""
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
            raise UnknownName(name, length, alphabet.names)
        return code

    rows, repeats, length = [], [], 0
    bracketed = re.match(rf'(?:{QUOTED}|[^"{_OPEN}])*+[{_OPEN}]', text)
    for step in (_BRACKETED if bracketed else _LINE).finditer(text, label_end(text)):
        progress.check()
        cells = [step.span("alone")] if step["cells"] is None else list(_cells(text, *step.span("cells"), width))
        if not step[0].strip():
            continue
        if len(cells) == 1 and text[slice(*cells[0])] in (*_MISSING, "null", "None"):
            cells = [(0, 0)] * width
        if len(cells) != width:
            names = ", ".join(variable_name(scenario, index) for index in range(width))
            message = _("A step has {count} values, in brackets: ({names}). Write ? for one that is missing.")
            raise UnreadableText(message.format(count=width, names=shorten(names, 80)), step.span())
        row = []
        for column, span in enumerate(cells):
            try:
                row.append(value(column, text[slice(*span)]))
            except InputError as error:
                place = variable_name(scenario, column)
                raise UnreadableText(_("{place}: {problem}").format(place=place, problem=error), span) from error
        rows.append(row)
        repeats.append(int(step["times"] or 1))
        length += repeats[-1]
        limits.OBSERVATIONS.check(length * width)
    return np.array(rows, np.float64).reshape(-1, width).repeat(repeats, axis=0)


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
