"""A run of steps, each as one page: the graph, the trellis and the worked formula."""

from collections.abc import Iterator
from typing import NamedTuple

from hmmgui.errors import InputError
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import graph_drawing, layout
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.trellis import natural_size, trellis_drawing
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.steps.rendering import step_html
from hmmgui.steps.trace import Trace

MOST_SLIDES = 1_000
_GRAPH_WIDTH, _LEAST_HEIGHT, _LEAST_WIDTH = 360, 280, 620


class Slide(NamedTuple):
    drawings: tuple[Drawing, ...]  # Side by side, and of one height.
    html: str


def make_slides(trace: Trace, steps: range, progress: Progress) -> list[Slide]:
    if len(steps) > MOST_SLIDES:
        text = _("That is {count:,} steps, and the limit is {most:,}. Choose a shorter run of them.")
        raise InputError(text.format(count=len(steps), most=MOST_SLIDES))
    return list(_slides(trace, steps, progress))


def _slides(trace: Trace, steps: range, progress: Progress) -> Iterator[Slide]:
    scenario = trace.solution.scenario
    places = layout.with_manual_positions(scenario, lambda: layout.automatic(scenario))
    width, height = natural_size(trace.board(steps[-1]))
    width, height = max(width, _LEAST_WIDTH), max(height, _LEAST_HEIGHT)
    for index in steps:
        progress.check()
        step, shown = trace[index], trace.phase(index).preview or scenario
        graph = graph_drawing(
            shown, LIGHT, _GRAPH_WIDTH, height, notation=trace.notation, highlight=step.highlight, places=places
        )
        yield Slide((graph, trellis_drawing(trace, index, LIGHT, width, height)), step_html(step, LIGHT, 15))
