"""The emission factor of one state at one time: one number for each variable that is observed then."""

from dataclasses import replace
from typing import NamedTuple

from hmmgui import core
from hmmgui.core.emissions.working import Law
from hmmgui.scenario import Cell, Part
from hmmgui.scenario.labels import parameter_name, part_name
from hmmgui.steps.formula.tree import Formula, Span, enclosed, joined, plus, times
from hmmgui.steps.formula.writer import Writer, used_value
from hmmgui.steps.solution import Solution

_MOST_WRITTEN = 5  # Numbers between a law's brackets, on either side of the semicolon.


class Factor(NamedTuple):
    number: Span
    log: float
    cells: list[Cell]
    law: Formula | None  # How a density was worked out.


def factors_of(solution: Solution, write: Writer, time: int, state: int, name: str, accent: bool) -> list[Factor]:
    """`name` is that of the whole observation's likelihood. A missing variable has no factor."""
    scenario, found = solution.scenario, []
    for part, emission in zip(scenario.parts, solution.model.emitter.parts, strict=True):
        values = part.values(solution.observations[time : time + 1])
        if not part.form.present(values)[0]:
            continue
        with core.interpreted():
            log = float(emission.log_likelihoods(values)[0, state])
        if part.form.symbolic:
            cell = Cell("emission", state, part.columns[int(values[0])])
            own = parameter_name(scenario, cell) if scenario.numeric else name
            found.append(Factor(write.parameter(scenario, cell, accent=accent, name=own), log, [cell], None))
            continue
        cells = [Cell("emission", state, column) for column in part.columns]
        own = f"P({part_name(scenario, part)} | {scenario.states[state]})" if scenario.parts[1:] else name
        number = write.probability(log, next(iter(cells), None), name="p" + own[1:] if part.form.is_density else own)
        observed = [Span("?") if value != value else write.number(value) for value in values.ravel().tolist()]
        laws = [_written(solution, write, part, state, law, observed) for law in emission.laws()]
        law = enclosed("(", plus(*laws), ")") if laws[1:] else laws[0]
        found.append(Factor(replace(number, accent=accent, bold=accent), log, cells, write.logged(law)))
    return found


def _written(solution: Solution, write: Writer, part: Part, state: int, law: Law, observed: list[Span]) -> Formula:
    def number(column: int) -> Span:
        cell = Cell("emission", state, part.columns[column])
        name = parameter_name(solution.scenario, cell)
        return write.number(used_value(solution.scenario, cell), cell, accent=True, name=name)

    parameters = list(map(number, law.parameters[: _MOST_WRITTEN + 1]))
    lists = (each if len(each) <= _MOST_WRITTEN else [*each[:2], Span("…")] for each in (observed, parameters))
    call = enclosed(f"{law.name}(", joined("; ", [joined(", ", each) for each in lists if each]), ")")
    return call if law.weight is None else times(number(law.weight), call)
