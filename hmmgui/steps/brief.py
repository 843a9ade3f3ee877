"""Steps as they are written out by hand: each general formula once, and then one line for each value."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from hmmgui.steps.formula.tree import Group, Span, joined, spans
from hmmgui.steps.step import Line, Step

_FEW_STATES = 4  # With more, a cell that is impossible is given without its working.


def briefly(steps: Iterable[Step]) -> Iterator[Step]:
    """The cells of one column become one step with no title. Other steps keep their title and their sentence."""
    known: set[str] = set()
    for (cells, _phase, _time), group in groupby(steps, lambda step: (_is_cell(step), step.phase, step.marks.time)):
        if not cells:
            yield from (replace(step, lines=_run_on(step.lines)) for step in group)
            continue
        lines, column = [], list(group)
        for step in column:
            general, *worked = step.lines
            if (form := _form(general)) not in known:
                known.add(form)
                lines.append(general)
            if len(column) > _FEW_STATES and step.answer and step.answer.log == -math.inf:
                lines.append(Line(worked[0].left, (Span(step.answer.text),)))
            else:
                lines += _run_on(worked)
        yield Step("", lines=tuple(lines))


def _is_cell(step: Step) -> bool:
    return len(step.lines) > 1 and step.lines[1].restates


def _form(line: Line) -> str:
    """The same for one formula at any time."""
    return re.sub(r"\d+", "", "".join(span.text for span in spans(Group((*filter(None, [line.left]), line.right)))))


def _run_on(lines: Iterable[Line]) -> tuple[Line, ...]:
    """A line that continues the one above joins it."""
    whole: list[Line] = []
    for line in lines:
        if line.left is None and whole and whole[-1].sides:
            notes = [note for note in (whole[-1].note, line.note) if note]
            whole[-1] = Line(whole[-1].left, whole[-1].sides + line.sides, joined(",  ", notes) if notes else None)
        else:
            whole.append(line)
    return tuple(whole)
