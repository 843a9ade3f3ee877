"""Parameters and names as the graph writes them."""

import math
from functools import lru_cache

from hmmgui.figures.drawing import elide, text_width
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.labels import parameter_name
from hmmgui.steps.formula.writer import value_before
from hmmgui.text.numerals import exact_text

_NEGLIGIBLE, _NEGLIGIBLE_IN_TRAINING = 1e-9, 1e-4


def cell_label(scenario: Scenario, before: Scenario | None, cell: Cell, digits: int) -> str:
    """Training drives some probabilities towards 0, and their powers of ten would crowd the picture."""
    least = _NEGLIGIBLE if before is None else _NEGLIGIBLE_IN_TRAINING
    vanishing = 0 < scenario.value(cell) < least and scenario.is_probability(cell)
    text = "≈ 0" if vanishing else scenario.grids[cell.table].label(cell.row, cell.column, digits)
    return text + trend(scenario, before, cell)


def cell_tip(scenario: Scenario, before: Scenario | None, cell: Cell) -> str:
    words = {"name": parameter_name(scenario, cell), "value": scenario.grids[cell.table].text(cell.row, cell.column)}
    if before is None or not trend(scenario, before, cell):
        return _("{name}: {value}").format(**words)
    return _("{name}: {value}, was {old}").format(**words, old=exact_text(value_before(before, cell)))


def trend(scenario: Scenario, before: Scenario | None, cell: Cell) -> str:
    if before is None or math.isclose(scenario.value(cell), value_before(before, cell), rel_tol=5e-5):
        return ""
    return "▲" if scenario.value(cell) > value_before(before, cell) else "▼"


@lru_cache(4096)
def fitted_name(name: str, radius: float, largest: float) -> tuple[tuple[str, ...], float]:
    """One or two lines for a circle, and their type size. No lines where not even a few letters fit."""
    name = name[:80]
    cuts = [place for place, letter in enumerate(name) if place and (letter == " " or text_width(letter, 1) == 1)]
    cut = min(cuts, key=lambda place: abs(place - len(name) / 2), default=0)
    halves = name[:cut].rstrip(), name[cut:].lstrip()
    two_lines = bool(cut) and radius >= 17
    for size in range(round(largest), 8 if len(name) > 4 else 7, -1):
        if text_width(name, size, True) <= 2 * radius - min(4, radius / 4) and size <= 1.3 * radius:
            return (name,), size
        if two_lines and max(text_width(half, size, True) for half in halves) <= 1.8 * radius - 4:
            return halves, size
    if two_lines:
        return tuple(elide(half, 1.8 * radius - 4, 10, True) for half in halves), 10
    return ((elide(name, 2 * radius - 3, 9, True),) if radius >= 20 else ()), 9
