"""Where rows are scaled for their rounding, an answer worked from the table's own numbers differs a little."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hmmgui.core import interpreted, is_small
from hmmgui.core.arrays import Floats
from hmmgui.errors import InputError
from hmmgui.scenario import Scenario
from hmmgui.steps.trace import Options, Trace

Leeway = tuple[float, float]  # The least and the most by which the answer's log may differ.
NO_LEEWAY: Leeway = 0.0, 0.0


def chain_leeway(scenario: Scenario, moves: int) -> Leeway:
    """For a start probability and so many transitions."""
    low, high = _range(scenario, "start") + moves * _range(scenario, "transition")
    return float(low), float(high)


def trace_leeway(trace: Trace, index: int, options: Options) -> Leeway:
    """This step may be worked from the values on screen, or all the steps from the table, or something between."""
    scenario, step, solution = trace.solution.scenario, trace[index], trace.solution
    if not scenario.review.notices or step.answer is None or step.answer.log is None:
        return NO_LEEWAY
    tables = {cell.summed_in for cell in step.highlight.parameters | step.highlight.rivals}
    gaps = sum((_range(scenario, table) for table in tables), np.zeros(2)).tolist()
    if is_small(solution.n_states, solution.length):
        with interpreted(), suppress(InputError, IndexError):
            kind = type(trace)
            as_typed = kind.solution_for(replace(scenario, partial=True), solution.index, options)
            answer = kind(as_typed, trace.notation)[index].answer
            if answer and answer.log is not None and np.isfinite(gap := answer.log - step.answer.log):
                gaps.append(float(gap))
    return min(gaps), max(gaps)


def _range(scenario: Scenario, table: str) -> Floats:
    """The logs of the table's least and greatest row sums, with 0 between them."""
    logs = np.log([1, *(notice.total or 1 for notice in scenario.review.notices if notice.table == table)])
    return np.array([logs.min(), logs.max()])
