"""A model from pasted text, where no table was chosen: the headings say what each matrix is."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmgui import limits
from hmmgui.core.checks import MOST_ROUNDING
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.edits.pasted_matrix import Block, place_block, read_block, with_start_and_end
from hmmgui.scenario.edits.reshaping import even_rows, transposed
from hmmgui.scenario.edits.structure import add_state
from hmmgui.scenario.grid import Cell, Grid
from hmmgui.scenario.typed.observations import parse_names, parse_series
from hmmgui.scenario.variables import Variable
from hmmgui.text.cells import looks_numeric
from hmmgui.text.numerals import shorten

_RULE = re.compile(r"^ *-{3,} *$", re.MULTILINE)  # As between the parts of a Rosalind problem.
_GAP = re.compile(r"\n[ \t]*\n")
_SPARE_LINES, _LONGEST_ONE_LINER = 200, 100_000
_MOST_PARTS = 12
_MOST_UNPROVEN_STATES = 100  # A longer table of named rows that are not its columns too is data.
_TRANSITIONS, _EMISSIONS = Cell("transition", 0), Cell("emission", 0)


class PastedModel(NamedTuple):
    scenario: Scenario
    notes: list[str]  # What was read, and what had to be assumed.


def paste_model(scenario: Scenario, text: str, progress: Progress | None = None) -> PastedModel | None:
    """None if the text has no matrix of the model's states. A model with no states takes them from the headings."""
    progress, blank = progress or Progress(), not scenario.states
    parts = _parts(text.replace("\r\n", "\n"))
    blocks = {index: block for index, part in enumerate(parts) if (block := _matrix(part, scenario, progress))}
    moves = next((index for index, block in blocks.items() if _states_of_moves(block, scenario)), None)
    states = _states_of_moves(blocks[moves], scenario) if moves is not None else scenario.states
    emits = next((index for index, block in blocks.items() if index != moves and _emits(block, states)), None)
    if (
        scenario.form.family.by_state
        and states
        and moves is None
        and any(_same(each.rows, states) for each in blocks.values())
    ):
        return PastedModel(_with_sequence(scenario, text, progress), [_("Pasted the likelihoods, a column a step.")])
    if scenario.numeric or (not scenario.hidden and any(map(len, scenario.sequences))):
        emits = None
    if moves is None and emits is None:
        return None
    notes = []
    if blank:
        scenario = _with_states(scenario, states if emits is None or states else tuple(blocks[emits].rows))
    if moves is not None:
        scenario = place_block(scenario, blocks[moves], _TRANSITIONS, progress)
        notes.append(_("Pasted the transitions."))
    if emits is not None:
        scenario = place_block(_with_symbols(scenario, blocks[emits]), blocks[emits], _EMISSIONS, progress)
        notes.append(_("Pasted the emissions."))
    if blank and moves is None:
        notes.append(_("No transitions were given, so they are all equal."))
    elif blank and scenario.start == _even_start(len(states)):
        notes.append(_("Every state is equally likely to start."))
    if not scenario.hidden:
        notes.append(_("If the states are hidden, paste their emissions next."))
    for part in (part for index, part in enumerate(parts) if index not in (moves, emits)):
        if (read := _with_part(scenario, part, progress)) is None:
            notes.append(_("“{text}” was passed over.").format(text=shorten(" ".join(part.split()), 24)))
        scenario = read or scenario
    return PastedModel(scenario, notes)


def _parts(text: str) -> list[str]:
    parts = [part.strip("\n") for part in (_RULE if _RULE.search(text) else _GAP).split(text) if part.strip()]
    return parts if len(parts) <= _MOST_PARTS and not re.search(r"[\[{]", text) else [text]


def _matrix(text: str, scenario: Scenario, progress: Progress) -> Block | None:
    lines = text.count("\n") + 1
    most_rows = _SPARE_LINES + 2 * len(scenario.states) if scenario.states else 2 * limits.STATES.most
    if lines > most_rows or (lines == 1 and len(text) > _LONGEST_ONE_LINER):  # Long data is not parsed twice.
        return None
    try:
        block = read_block(text, scenario, _TRANSITIONS, progress)
    except InputError:
        return None
    return block if block.grid.values.size > 1 else None


def _states_of_moves(block: Block, scenario: Scenario) -> tuple[str, ...]:
    """The states, if the block is their transitions."""
    block = with_start_and_end(block, scenario)
    height, width = block.grid.values.shape
    if not block.rows:  # Rows of data may have the states' names above them, so the numbers must be proof.
        square = height == width and not scenario.states and _sums_to_one(block)
        names = tuple(block.columns) or tuple(f"S{number + 1}" for number in range(height))
        return names if square and len(set(names)) == height else ()
    states = tuple(scenario.states or block.rows)
    if not block.columns:
        return states if height == width and _same(block.rows, states) and _sums_to_one(block) else ()
    margins = {_("start"), _("end")} - set(states)
    columns = [name for name in block.columns if name not in margins]
    return states if _same(block.rows, states) and _same(columns, states) else ()


def _emits(block: Block, states: tuple[str, ...]) -> bool:
    if not block.rows or not block.columns or block.grid.values.max() > 1:
        return False
    if len(set(block.columns)) < len(block.columns):
        return False
    if not states:
        named = not any(map(looks_numeric, block.rows)) and len(set(block.rows)) == len(block.rows)
        within = block.grid.row_sums.max() <= 1 + MOST_ROUNDING
        return bool(named and within and len(block.columns) > 1 and len(block.rows) <= _MOST_UNPROVEN_STATES)
    return _same(block.rows, states) or (_same(block.columns, states) and _sums_to_one(block.transposed()))


def _same(names: list[str], others: tuple[str, ...]) -> bool:
    return len(set(names)) == len(names) and sorted(map(str.casefold, names)) == sorted(map(str.casefold, others))


def _sums_to_one(block: Block) -> bool:
    return bool(np.abs(block.grid.row_sums - 1).max() <= MOST_ROUNDING)


def _even_start(n: int) -> Grid:
    return transposed(even_rows(1, n))


def _with_states(blank: Scenario, states: tuple[str, ...]) -> Scenario:
    """A visible chain, unless the model already has something to emit."""
    n = len(states)
    limits.STATES.check(n)
    if blank.numeric or blank.symbols or blank.end is not None:
        for name in states:
            blank = add_state(blank, name)
    else:
        blank = replace(blank, states=states, emission=None, sequences=())
    return replace(blank, start=_even_start(n), transition=even_rows(n, n))


def _with_symbols(scenario: Scenario, block: Block) -> Scenario:
    if scenario.symbols:
        return scenario
    symbols = block.columns if _same(block.rows, scenario.states) else block.rows
    limits.SYMBOLS.check(len(symbols))
    variable = Variable.of_symbols(symbols, scenario.variable_names[0])
    return replace(scenario, variables=(variable,), emission=Grid(np.zeros((len(scenario.states), len(symbols)))))


def _with_sequence(scenario: Scenario, text: str, progress: Progress) -> Scenario:
    kept = (series for series in scenario.sequences if len(series))
    return replace(scenario, sequences=(*kept, parse_series(text, scenario, progress)))


def _with_part(scenario: Scenario, text: str, progress: Progress) -> Scenario | None:
    """Beside the matrices may stand the list of states or symbols, a sequence, and its true states."""
    if tuple(text.split()) in (scenario.states, scenario.symbols):
        return scenario
    with suppress(InputError):
        return _with_sequence(scenario, text, progress)
    kept = scenario.sequences
    try:
        path = scenario.state_alphabet.encode(parse_names(text, scenario.state_alphabet, progress))
    except InputError:
        return None
    if not kept or len(kept[-1]) != len(path):
        return None
    return replace(scenario, sequences=(*kept[:-1], replace(kept[-1], states=path)))
