"""The wrong answer that each usual mistake gives for a step, computed from the numbers on screen."""

from collections.abc import Iterator

import numpy as np

from hmmgui.core import HMM
from hmmgui.core.arrays import Floats, Indices, log, log_sum
from hmmgui.core.inference.factors import Path
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.books import WITH_LAST_MOVE
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.practice.mistakes import Mistake, Slip
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Trace

Wrong = Iterator[tuple[Mistake, float]]


def trace_slips(trace: Trace, index: int) -> list[Slip]:
    """The likeliest mistakes come first."""
    step, board = trace[index], trace.board(index)
    if step.answer is None or trace.book is WITH_LAST_MOVE:  # The usual mistakes are those of the usual recursions.
        return []
    with np.errstate(invalid="ignore"):
        slips = [Slip(mistake, float(value)) for mistake, value in _values(trace, index, step, board)]
    return slips + [Slip(mistake, state=int(state)) for mistake, state in _states(step, board)]


def path_slips(model: HMM, path: Indices, last: int) -> list[Slip]:
    """For the product of a path's moves, up to the one into step `last`."""
    logs = Path(model, path).arrow_logs(np.arange(last + 1))
    steps = path[: last + 1]
    backwards = model.dynamics.log_transition[steps[1:], steps[:-1]].sum() + logs[0] + logs[len(path) :].sum()
    return [
        Slip(Mistake.NO_START, float(logs[1:].sum())),
        Slip(Mistake.BY_COLUMN, float(backwards)),
        Slip(Mistake.NO_END, float(logs[: len(path)].sum())),
    ]


def iteration_slips(model: HMM, before: Floats, state: int) -> list[Slip]:
    """For one entry of πA."""
    return [Slip(mistake, float(value)) for mistake, value in _arriving(model, log(before), state, best=False)]


def _values(trace: Trace, index: int, step: Step, board: Board) -> Wrong:
    solution, layer, cell = trace.solution, board.layer, step.marks.cell
    if layer.key == "prior" and board.path is not None:
        slips = path_slips(solution.model, board.path, index)
        yield from ((slip.mistake, slip.log) for slip in slips if slip.log is not None)
    elif layer.key in ("likelihood", "joint", "particles", "labels"):
        return
    elif solution.model.silent and layer.key != "product":
        yield from _with_silent(solution, step, board, trace.phase(index).layers)
    elif "xi" in trace.phase(index).layers:
        yield from _pair(solution, *step.marks.arrows[0][:3])
    elif layer.key == "product" and board.path is not None:
        yield from _whole_path(solution, board.path)
    elif cell is None and layer.key in ("alpha", "delta", "beta") and step.marks.time is not None:
        yield from _termination(solution, layer)
    elif cell is None or cell.layer:
        return
    elif layer.key in ("alpha", "delta", "beta"):
        scale = layer.log_factor(cell.time) if layer.scaled else 0.0
        wrong = _backward if layer.key == "beta" else _forward
        yield from ((mistake, value - scale) for mistake, value in wrong(solution, layer, cell))
        if layer.scaled:
            yield Mistake.NOT_NORMALISED, layer.log(cell.time, cell.state) + scale
    elif layer.key == "gamma":
        yield Mistake.NOT_NORMALISED, solution.alpha[cell[:2]] + solution.beta[cell[:2]]
        yield Mistake.FILTERED_FOR_SMOOTHED, solution.alpha[cell[:2]] - log_sum(solution.alpha[cell.time])
        yield Mistake.FILTERED_FOR_SMOOTHED, solution.alpha[cell[:2]] - solution.log_total
    elif layer.key == "filtered" and board.filled(cell.time, cell.state):
        yield from _update(solution, cell)
    elif layer.key in ("filtered", "forecast", "start") and (cell.time or layer.key == "start"):
        yield from _arriving(solution.model, layer.column(cell.time - 1), cell.state, best=False)


def _with_silent(solution: Solution, step: Step, board: Board, layers: tuple[str, ...]) -> Wrong:
    layer, cell = board.layer, step.marks.cell
    if "xi" in layers or layer.key == "gamma":
        if step.answer and step.answer.log is not None and (cell or "xi" in layers):
            yield Mistake.NOT_NORMALISED, step.answer.log + solution.log_total
    elif cell is None:
        if layer.key in ("alpha", "delta") and step.marks.time is not None and solution.known == solution.length:
            yield from _termination(solution, layer)
    elif layer.key in ("alpha", "delta"):
        scale = layer.log_factor(cell.time) if layer.scaled and solution.model.emits[cell.state] else 0.0
        yield from ((mistake, value - scale) for mistake, value in _forward_with_silent(solution, layer, cell))
    elif layer.key == "beta" and cell.time < solution.length - 1:
        emits, moves = solution.model.emits, solution.model.dynamics.log_transition[cell.state]
        scale = layer.log_factor(cell.time) if cell.time >= 0 and layer.scaled else 0.0
        later, here = layer.column(cell.time + 1) - scale, layer.column(cell.time)
        emitted = later + solution.log_emissions(cell.time + 1)
        yield Mistake.NO_EMISSION, log_sum(moves + np.where(emits, later, here))
        yield Mistake.MAXIMUM_FOR_SUM, (moves + np.where(emits, emitted, here)).max()
        yield Mistake.SILENT_FROM_WRONG_COLUMN, log_sum(moves + np.where(emits, emitted, later))
    elif layer.key == "filtered" and board.filled(*cell[:2]) and solution.model.emits[cell.state]:
        yield from _update(solution, cell)


def _forward_with_silent(solution: Solution, layer: Layer, cell: Place) -> Wrong:
    (time, state), dynamics, best = cell[:2], solution.model.dynamics, layer.key == "delta"
    right, wrong = (np.max, log_sum) if best else (log_sum, np.max)

    def ways(source: int) -> Floats:
        start = dynamics.log_start[state] if source < 0 else -np.inf
        return np.append(layer.column(source) + dynamics.log_transition[:, state], start)

    source, emits = solution.source_time(time, state), solution.model.emits[state]
    emitted = solution.log_emissions(time)[state] if emits else 0.0
    if emits:
        yield Mistake.NO_EMISSION, right(ways(source))
    elif time >= 0:
        yield Mistake.SILENT_FROM_WRONG_COLUMN, right(ways(time - 1))
    yield Mistake.SUM_FOR_MAXIMUM if best else Mistake.MAXIMUM_FOR_SUM, wrong(ways(source)) + emitted


def _arriving(model: HMM, before: Floats, state: int, *, best: bool) -> Wrong:
    moves = model.dynamics.log_transition
    right, wrong = (np.max, log_sum) if best else (log_sum, np.max)
    yield Mistake.SUM_FOR_MAXIMUM if best else Mistake.MAXIMUM_FOR_SUM, wrong(before + moves[:, state])
    yield Mistake.BY_COLUMN, right(before + moves[state])
    yield Mistake.NO_TRANSITION, right(before)


def _forward(solution: Solution, layer: Layer, cell: Place) -> Wrong:
    (time, state), dynamics, best = cell[:2], solution.model.dynamics, layer.key == "delta"
    emitted, gather = solution.log_emissions(time), np.max if best else log_sum
    if time == 0:
        arrival = dynamics.log_start[state]
        yield Mistake.NO_START, emitted[state]
        yield Mistake.NO_EMISSION, arrival
    else:
        before = layer.column(time - 1)
        ways = before + dynamics.log_transition[:, state]
        arrival = gather(ways)
        yield Mistake.NO_EMISSION, arrival
        for mistake, value in _arriving(solution.model, before, state, best=best):
            yield mistake, value + emitted[state]
        if best:
            yield Mistake.LARGEST_CELL, ways[before.argmax()] + emitted[state]
    for other in _neighbouring_emissions(solution, time):
        yield Mistake.EMISSION_OF_WRONG_STEP, arrival + other[state]
    if time:
        yield Mistake.EMISSION_OF_WRONG_STATE, gather(ways + emitted)


def _backward(solution: Solution, layer: Layer, cell: Place) -> Wrong:
    (time, state), moves = cell[:2], solution.model.dynamics.log_transition
    if time == solution.length - 1:
        yield Mistake.NO_END, 0.0
        return
    later, emitted = layer.column(time + 1), solution.log_emissions(time + 1)
    yield Mistake.NO_EMISSION, log_sum(moves[state] + later)
    yield Mistake.MAXIMUM_FOR_SUM, (moves[state] + emitted + later).max()
    yield Mistake.BY_COLUMN, log_sum(moves[:, state] + emitted + later)
    for other in _neighbouring_emissions(solution, time + 1):
        yield Mistake.EMISSION_OF_WRONG_STEP, log_sum(moves[state] + other + later)
    yield Mistake.EMISSION_OF_WRONG_STATE, log_sum(moves[state] + later) + emitted[state]
    yield Mistake.NO_TRANSITION, log_sum(emitted + later)


def _termination(solution: Solution, layer: Layer) -> Wrong:
    dynamics, last = solution.model.dynamics, solution.length - 1
    if layer.key == "beta":
        beta, emitted = solution.beta[0], solution.log_emissions(0)
        yield Mistake.NO_START, log_sum(emitted + beta)
        yield Mistake.NO_EMISSION, log_sum(dynamics.log_start + beta)
        yield Mistake.MAXIMUM_FOR_SUM, (dynamics.log_start + emitted + beta).max()
        return
    column = layer.column(last) + layer.log_scale(last)
    if solution.known < solution.length:  # A continuation, which is a share of what came before.
        yield Mistake.NOT_NORMALISED, log_sum(column)
    elif layer.key == "delta":
        yield Mistake.SUM_FOR_MAXIMUM, log_sum(column + dynamics.log_end)
        yield Mistake.NO_END, column.max()
    else:
        yield Mistake.MAXIMUM_FOR_SUM, (column + dynamics.log_end).max()
        yield Mistake.NO_END, log_sum(column)


def _update(solution: Solution, cell: Place) -> Wrong:
    predicted, state = solution.predicted(cell.time), cell.state
    yield Mistake.NOT_NORMALISED, predicted[state] + solution.log_emissions(cell.time)[state]
    yield Mistake.NO_EMISSION, predicted[state]
    for other in _neighbouring_emissions(solution, cell.time):
        yield Mistake.EMISSION_OF_WRONG_STEP, predicted[state] + other[state] - log_sum(predicted + other)


def _pair(solution: Solution, time: int, origin: int, target: int) -> Wrong:
    moves, emitted = solution.model.dynamics.log_transition, solution.log_emissions(time + 1)
    ends = solution.alpha[time, origin] + solution.beta[time + 1, target] - solution.log_total
    yield Mistake.NOT_NORMALISED, ends + moves[origin, target] + emitted[target] + solution.log_total
    yield Mistake.NO_EMISSION, ends + moves[origin, target]
    yield Mistake.BY_COLUMN, ends + moves[target, origin] + emitted[target]
    yield Mistake.EMISSION_OF_WRONG_STEP, ends + moves[origin, target] + solution.log_emissions(time)[target]
    yield Mistake.EMISSION_OF_WRONG_STATE, ends + moves[origin, target] + emitted[origin]


def _whole_path(solution: Solution, path: Indices) -> Wrong:
    model, whole = solution.model, Path(solution.model, path)
    emitted = whole.emission_logs(solution.observations, whole.times).sum()
    yield Mistake.NO_EMISSION, whole.move_logs(whole.moves).sum()
    yield from (
        (slip.mistake, slip.log + emitted) for slip in path_slips(model, path, len(path)) if slip.log is not None
    )


def _neighbouring_emissions(solution: Solution, time: int) -> list[Floats]:
    return [solution.log_emissions(other) for other in (time - 1, time + 1) if 0 <= other < solution.length]


def _states(step: Step, board: Board) -> Iterator[tuple[Mistake, int | np.intp]]:
    cell, layer, moves = step.marks.cell, board.layer, board.solution.model.dynamics.log_transition
    if step.answer is None or not step.answer.states or board.pointers is None:
        return
    if cell is None:
        yield Mistake.NO_END, layer.column(layer.length - 1).argmax()
    elif board.path is not None:
        yield Mistake.GREEDY, layer.column(cell.time).argmax()
        if cell.time and not board.solution.model.silent:
            yield Mistake.POINTER_OF_WRONG_STEP, board.pointers(cell.time)[board.path[cell.time + 1]]
    else:
        before = layer.column(board.solution.source_time(*cell[:2]))
        yield Mistake.LARGEST_CELL, before.argmax()
        yield Mistake.BY_COLUMN, (before + moves[cell.state]).argmax()
        yield Mistake.LARGEST_TRANSITION, moves[:, cell.state].argmax()
