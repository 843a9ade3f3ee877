"""An algorithm as a sequence of steps, each made on demand in a time that does not depend on the sequence's length."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self

from hmmgui.caching import cached_property
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.board import Board, Layer
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.terms import Terms
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.solution import Solution
from hmmgui.steps.step import Step
from hmmgui.table import Table


@dataclass(frozen=True)
class Options:
    """Settings that only some algorithms use."""

    ahead: int = 3  # How far to forecast.
    continuation: str = ""  # As typed; none repeats the last observation.
    draws: int = 8  # The length of a sample.
    seed: int = 1
    alone: bool = False  # EM learns from the chosen sequence only.
    path: str = ""  # As typed. With one, that path is worked out in place of the list of paths.
    best: int = 0  # How many of the best paths to list; 0 lists all, where they are few enough.
    particles: int = 0  # How many to filter with; 0 is the exact filter.
    initial: str = ""  # The particles' first states, as typed. They then give the number of particles.
    randoms: str = ""  # As typed, in place of the seed's.
    labelled: bool = False  # An iteration counts the true states.
    pseudocount: float = 0.0


class Task(NamedTuple):
    """What one of a column's steps works out: a Place without its time."""

    state: int
    layer: str
    onward: int | None = None


@dataclass(frozen=True)
class Phase:
    """`width` steps for each of `times`. The functions are given the time, and the step's number within it."""

    name: str
    times: range
    width: int
    step: Callable[[int, int], Step]
    board: Callable[[int, int], Board]
    layers: tuple[str, ...] = ()  # The keys of the tables whose cells it computes, one step a state for each.
    table: Callable[[], Table] | None = None  # Shown and copied in place of the board's table.
    preview: Scenario | None = None  # The model to show meanwhile.
    tasks: Sequence[Task] = ()  # One for each number, where those do not simply run through the states.

    def __len__(self) -> int:
        return len(self.times) * self.width


def single_step(name: str, step: Callable[[], Step], board: Board, time: int = 0, layer: str = "") -> Phase:
    return Phase(name, range(time, time + 1), 1, lambda _time, _k: step(), lambda _time, _k: board, (layer,))


def task_phases(
    name: str,
    times: range,
    tasks_at: Callable[[int], Sequence[Task]],
    step: Callable[[int, Task], Step],
    board: Callable[[int, Task], Board],
) -> list[Phase]:
    """One phase, unless the first or the last column has other tasks than the rest, as with silent states."""

    def phase(part: range, tasks: Sequence[Task]) -> Phase:
        layers = tuple(dict.fromkeys(task.layer for task in tasks))
        return Phase(
            name,
            part,
            len(tasks),
            lambda time, k: step(time, tasks[k]),
            lambda time, k: board(time, tasks[k]),
            layers,
            tasks=tasks,
        )

    edges = sorted({1, len(times) - 1} - {0, len(times)}) if times else []
    cuts = [0, *(k for k in edges if tasks_at(times[k - 1]) != tasks_at(times[k])), len(times)]
    return [phase(times[first:last], tasks_at(times[first])) for first, last in pairwise(cuts) if first < last]


def cell_phases(
    name: str,
    solution: Solution,
    layer: Layer,
    times: range,
    step: Callable[[int, int], Step],
    board: Callable[[int, int], Board],
) -> list[Phase]:
    """A step for each cell of these columns. The functions are given the time and the state."""
    return task_phases(
        name,
        times,
        lambda time: [Task(state, layer.key) for state in solution.states_at(time, layer.direction)],
        lambda time, task: step(time, task.state),
        lambda time, task: board(time, task.state),
    )


class Trace(ABC):
    """The constructor does all the computing, and may raise InputError. Every other method is quick."""

    title: ClassVar[str]

    def __init__(self, solution: Solution, notation: Notation) -> None:
        self.solution, self.notation = solution, notation
        solution.precompute("impossible_at")
        self.terms = Terms(solution, notation)
        self.write, self.book = self.terms.write, self.terms.book
        self.phases = [phase for phase in self.plan() if len(phase)]

    @classmethod
    def solution_for(cls, scenario: Scenario, index: int, options: Options) -> Solution:
        return Solution(scenario, index)

    @classmethod
    def size(cls, scenario: Scenario, index: int, options: Options) -> int:
        """How many time steps there are to compute. Raises InputError for options that make no sense."""
        return len(scenario.sequences[index])

    @abstractmethod
    def plan(self) -> list[Phase]:
        """The phases in order. It must precompute every table of the solution that their steps read."""

    def restyled(self, notation: Notation) -> Self:
        return self if notation == self.notation else type(self)(self.solution, notation)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return sum(map(len, self.phases))

    def __getitem__(self, index: int) -> Step:
        phase, time, number = self._locate(index)
        step = self.terms.finished(phase.step(time, number))
        return step if step.phase else replace(step, phase=phase.name)

    def __iter__(self) -> Iterator[Step]:
        return map(self.__getitem__, range(len(self)))

    def board(self, index: int = -1) -> Board:
        phase, time, number = self._locate(index)
        return phase.board(time, number)

    def table(self, index: int = -1) -> Table:
        """The whole of the table that this step works on."""
        phase = self.phase(index)
        return phase.table() if phase.table else self.board(index).table(_(self.title))

    def side_table(self, index: int) -> Table | None:
        """A list to stand beside the trellis at this step."""
        return None

    def side_row(self, index: int) -> int | None:
        """The row of that list that this step works on."""
        return None

    def side_step(self, row: int) -> int | None:
        """The step to which a click on that row leads."""
        return None

    def tables(self) -> list[Table]:
        return [self.table()]

    def phase(self, index: int) -> Phase:
        return self._locate(index)[0]

    def neighbour(self, index: int, direction: int, stride: str = "cell") -> int:
        """The next or previous step; with the stride "column" or "phase", the last step of one."""
        if stride == "cell" or not 0 <= index + direction < len(self):
            return max(0, min(index + direction, len(self) - 1))
        inside = index + 1 if direction > 0 else index
        phase, time, number = self._locate(inside)
        if stride == "phase":
            number += phase.times.index(time) * phase.width
        first = inside - number
        return first + (len(phase) if stride == "phase" else phase.width) - 1 if direction > 0 else max(0, first - 1)

    def step_of(self, place: Place, near: int = -1) -> int | None:
        """The step that works out a cell. One with no layer is in the table that step `near` shows."""
        layer, start = place.layer or self.board(near).layer.key, 0
        for phase in self.phases:
            if layer in phase.layers and place.time in phase.times:
                n = self.solution.n_states
                number = phase.layers.index(layer) * n + max(0, place.state)
                if place.onward is not None and phase.width == n * n:
                    number = place.state * n + place.onward
                if phase.tasks and place.state >= 0:
                    if (task := Task(place.state, layer, place.onward)) not in phase.tasks:
                        return None
                    number = phase.tasks.index(task)
                elif phase.tasks:
                    number = [task.layer for task in phase.tasks].index(layer)
                return start + phase.times.index(place.time) * phase.width + min(number, phase.width - 1)
            start += len(phase)
        return None

    def _locate(self, index: int) -> tuple[Phase, int, int]:
        rest = index + len(self) if index < 0 else index
        for phase in self.phases:
            if 0 <= rest < len(phase):
                column, number = divmod(rest, phase.width)
                return phase, phase.times[column], number
            rest -= len(phase)
        raise IndexError(index)
