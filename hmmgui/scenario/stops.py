"""Which steps belong to a lesson's stop: those that a clicker goes through before it turns the stop."""

from collections.abc import Callable, Sequence

from hmmgui.scenario.document import Stop

USUAL_STEPS = 12  # After its first, unless the stop says how far it goes.
Neighbour = Callable[[int, int], int]  # (step, +1 or −1) → step.


def step_range(lesson: Sequence[Stop], index: int, count: int, neighbour: Neighbour) -> range:
    """Of a page with `count` steps. It ends before the next stop's step, where that goes on with the same working."""
    stop, end = lesson[index], max(0, count - 1)
    first = last = min(stop.step, end)
    if isinstance(until := stop.settings.get("until"), int):
        return range(first, max(first, min(until - 1, end)) + 1)
    if stop.settings.get("practising"):  # The student moves on by answering.
        return range(first, first + 1)
    for after in lesson[index + 1 : index + 2]:
        same = (after.view, after.sequence, after.scenario) == (stop.view, stop.sequence, stop.scenario)
        if same and after.step >= first:
            end = max(first, min(end, after.step - 1))
    for _press in range(USUAL_STEPS):
        if last < end:
            last = min(neighbour(last, 1), end)
    return range(first, last + 1)


def pressed(steps: range, step: int, direction: int, neighbour: Neighbour) -> int | None:
    """The step that a press leads to, or None if it leaves the stop."""
    if step >= steps[-1] if direction > 0 else step <= steps[0]:
        return None
    return max(steps[0], min(neighbour(step, direction), steps[-1]))
