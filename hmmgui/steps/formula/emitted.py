"""The emission factor of one state at one time: one number for each variable that is observed then."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from hmmgui import core
from hmmgui.core.emissions.parameters import Block
from hmmgui.core.emissions.working import Law
from hmmgui.scenario import Cell, Part
from hmmgui.scenario.labels import parameter_name, part_name
from hmmgui.steps.formula.tree import Formula, Span, enclosed, joined, plus, times
from hmmgui.steps.formula.writer import Writer, used_value
from hmmgui.steps.solution import Solution
from hmmgui.text.names import visible

_MOST_WRITTEN = 5  # Terms, factors, or entries of a vector.
_LARGEST_MATRIX = 3


class Factor(NamedTuple):
    number: Span
    log: float
    law: Formula | None  # How a density was worked out.
    part: Part


def seen_parts(solution: Solution, time: int) -> list[Part]:
    """A missing variable has no factor."""
    step, parts = solution.observations[time : time + 1], solution.scenario.parts
    if parts[1:] and not np.isnan(step).any():
        return list(parts)
    return [part for part in parts if part.form.present(part.values(step))[0]]


def cells_of(solution: Solution, part: Part, time: int, state: int) -> list[Cell]:
    """The parameters that a factor uses."""
    columns: Sequence[int] = part.columns
    if part.form.symbolic:
        columns = [columns[int(part.values(solution.observations[time : time + 1])[0])]]
    return [Cell("emission", state, column) for column in columns]


def log_without(solution: Solution, parts: Sequence[Part], time: int, state: int) -> float:
    """The log of the product of all other variables' factors."""
    step = solution.observations[time : time + 1].copy()
    for part in parts:
        step[:, part.observed] = np.nan
    with core.interpreted():
        return float(solution.model.emitter.log_table(step)[0, state])


def factors_of(
    solution: Solution, write: Writer, parts: Sequence[Part], time: int, state: int, name: str, accent: bool
) -> list[Factor]:
    """`name` is that of the whole observation's likelihood."""
    scenario, emissions, found = solution.scenario, solution.model.emitter.parts, []
    for part in parts:
        values, emission = part.values(solution.observations[time : time + 1]), emissions[part.number]
        cells = cells_of(solution, part, time, state)
        with core.interpreted():
            log = float(emission.log_likelihoods(values)[0, state])
        if part.form.symbolic:
            own = parameter_name(scenario, cells[0]) if scenario.numeric else name
            found.append(Factor(write.parameter(scenario, cells[0], accent=accent, name=own), log, None, part))
            continue
        own = f"P({part_name(scenario, part)} | {scenario.states[state]})" if scenario.parts[1:] else name
        number = write.probability(log, next(iter(cells), None), name="p" + own[1:] if part.form.is_density else own)
        law = _density(emission, partial(_written, solution, write, part, state, values.ravel().tolist()))
        found.append(Factor(replace(number, accent=accent, bold=accent), log, law and write.logged(law), part))
    return found


def factor_symbol(solution: Solution, write: Writer, part: Part, letter: str) -> Formula:
    """P(red eyes | j), which says whose factor a number is."""
    name = part_name(solution.scenario, part)
    return write.logged(Span(f"{'p' if part.form.is_density else 'P'}({name} | {letter})"))


def _density(emission: core.Emission, written: Callable[[Law], Formula | None]) -> Formula | None:
    """A sum of products, either of which is cut short if it is long."""
    terms = []
    for laws in emission.laws()[: _MOST_WRITTEN + 1]:
        factors = islice(filter(None, map(written, laws)), _MOST_WRITTEN + 1)
        terms.append(times(*_shortened(list(factors))))
    return enclosed("(", plus(*_shortened(terms)), ")") if terms[1:] else next(iter(terms), None)


def _shortened(items: Sequence[Formula]) -> Sequence[Formula]:
    return items if len(items) <= _MOST_WRITTEN else [*items[:2], Span("…")]


def _written(
    solution: Solution, write: Writer, part: Part, state: int, observed: list[float], law: Law
) -> Formula | None:
    """None if its variables are missing."""

    def number(column: int) -> Span:
        cell = Cell("emission", state, part.columns[column])
        name = parameter_name(solution.scenario, cell)
        return write.number(used_value(solution.scenario, cell), cell, accent=True, name=name)

    def listed(items: Sequence[Formula]) -> Formula:
        return enclosed("(", joined(", ", _shortened(items)), ")") if items[1:] else items[0]

    def parameter(block: Block) -> Formula:
        """Of a vector or a matrix, only what bears on the variables that are seen."""
        entries = block.unpacked(np.array([block.columns]))[0]
        if block.parameter.shape != "symmetric":
            return listed(list(map(number, np.atleast_1d(entries)[seen[: _MOST_WRITTEN + 1]].tolist())))
        if len(seen) > _LARGEST_MATRIX:
            return Span(f"{block.parameter.symbol}({visible(solution.scenario.states[state], 40)})")
        rows = [joined(", ", map(number, row)) for row in entries[np.ix_(seen, seen)].tolist()]
        return enclosed("[", joined("; ", rows), "]") if rows[1:] else rows[0]

    if not law.name:
        return number(law.parameters[0])
    if not (seen := [place for place, index in enumerate(law.observed) if not math.isnan(observed[index])]):
        return None
    values = listed([write.number(observed[law.observed[place]]) for place in seen[: _MOST_WRITTEN + 1]])
    parameters = (parameter(block) for block in part.form.blocks if block.columns.start in law.parameters)
    return enclosed(f"{law.name}(", joined("; ", [values, joined(", ", parameters)]), ")")
