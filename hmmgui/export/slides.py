"""A run of steps, each as one page: the graph, the trellis and the worked formula."""

from collections.abc import Callable
from typing import NamedTuple

from hmmgui.errors import InputError
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import graph_drawing, layout
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import natural_size, trellis_drawing
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.steps.rendering import step_html
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Trace

MOST_SLIDES = 1_000
_GRAPH_WIDTH, _LEAST_HEIGHT, _LEAST_WIDTH = 360, 280, 620


class Slide(NamedTuple):
    drawings: tuple[Drawing, ...]  # Side by side, and of one height.
    html: str


def check_count(count: int) -> None:
    if count > MOST_SLIDES:
        text = _("That is {count:,} steps, and the limit is {most:,}. Choose a shorter run of them.")
        raise InputError(text.format(count=count, most=MOST_SLIDES))


def graph_of_step(trace: Trace, width: float, height: float) -> Callable[[Scenario, Step], Drawing]:
    """The states are placed once, for all steps."""
    scenario = trace.solution.scenario
    places = layout.with_manual_positions(scenario, lambda: layout.automatic(scenario))
    return lambda shown, step: graph_drawing(
        shown, LIGHT, width, height, notation=trace.notation, highlight=step.highlight, places=places
    )


def make_slides(trace: Trace, steps: range, progress: Progress) -> list[Slide]:
    check_count(len(steps))
    width, height = natural_size(trace.board(steps[-1]))
    width, height = max(width, _LEAST_WIDTH), max(height, _LEAST_HEIGHT)
    graph, slides = graph_of_step(trace, _GRAPH_WIDTH, height), []
    for index in steps:
        progress.check()
        step, shown = trace[index], trace.phase(index).preview or trace.solution.scenario
        drawings = graph(shown, step), trellis_drawing(trace, index, LIGHT, width, height)
        slides.append(Slide(drawings, step_html(step, LIGHT, 15)))
    return slides
