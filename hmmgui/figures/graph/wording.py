"""Parameters and names as the graph writes them."""

import math
from functools import lru_cache

from hmmgui.figures.drawing import SMALLEST_TEXT, elide, text_width
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.labels import parameter_name
from hmmgui.steps.formula.writer import value_before
from hmmgui.text.numerals import exact_text, without_long_nines

_NEGLIGIBLE, _NEGLIGIBLE_IN_TRAINING = 1e-9, 1e-4
_LAST_BITS = 1e-15


def value_label(scenario: Scenario, cell: Cell, digits: int, training: bool) -> str:
    """Training drives some probabilities towards 0 or 1, and their digits would crowd the picture."""
    least = _NEGLIGIBLE_IN_TRAINING if training else _NEGLIGIBLE
    value = scenario.value(cell)
    if scenario.as_good_as_infinite(cell, value):
        return "≈ ∞"
    if scenario.is_probability(cell) and min(value, 1 - value) < least and 0 < value < 1 - _LAST_BITS:
        return f"≈ {round(value)}"
    return without_long_nines(scenario.grids[cell.table].label(cell.row, cell.column, digits), digits)


def cell_label(scenario: Scenario, before: Scenario | None, cell: Cell, digits: int) -> str:
    return value_label(scenario, cell, digits, before is not None) + trend(scenario, before, cell)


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
def fitted_name(name: str, radius: float, largest: float) -> tuple[tuple[str, ...], float, bool]:
    """One or two lines for a circle, their type size, and whether bold. No lines where not even a few letters fit.

    A word is never divided. Like any line that is too wide, it overhangs the circle a little before it is cut short.
    """
    name = name[:80]
    cuts = [
        place
        for place, letter in enumerate(name[1:], 1)
        if letter == " " or text_width(letter, 1) == 1 or (name[place - 1] in "-_/" and 2 < place < len(name) - 1)
    ]
    cut = min(cuts, key=lambda place: abs(place - len(name) / 2), default=0)
    halves = name[:cut].rstrip(), name[cut:].lstrip()
    whole, room = text_width(name, SMALLEST_TEXT), (2.9 if radius >= 20 else 2.2) * radius
    # After a sign, a name is broken only if it must be.
    two_lines = bool(cut) and radius >= 17 and whole > {"-": 2 * radius, "_": room, "/": room}.get(name[cut - 1], 0)
    for size in range(max(SMALLEST_TEXT, round(largest)), SMALLEST_TEXT - 1, -1):
        if text_width(name, size, True) <= 2 * radius - min(6, radius / 4) and size <= 1.3 * radius:
            return (name,), size, True
        if two_lines and max(text_width(half, size, True) for half in halves) <= 1.8 * radius - 4:
            return halves, size, True
    size = SMALLEST_TEXT
    if whole <= (2 * radius if two_lines else room) and radius >= 6:
        return (name,), size, False
    if two_lines:
        return tuple(elide(half, room, size) for half in halves), size, False
    return ((elide(name, room, size),) if radius >= 20 else ()), size, False
