"""What practice needs of a view, and how each kind of view supplies it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, runtime_checkable

from hmmgui.gui.pages.trellis.view import TrellisView
from hmmgui.gui.pages.view import View
from hmmgui.gui.widgets.trellis.canvas import TrellisCanvas
from hmmgui.steps.algorithms.all_paths import PathsTrace
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.practice.mistakes import Slip
from hmmgui.steps.practice.rounding import Leeway, chain_leeway, trace_leeway
from hmmgui.steps.practice.slips import trace_slips
from hmmgui.steps.step import Step


@runtime_checkable
class Concealing(Protocol):
    """A view that passes each step through `conceal` before it shows it, and draws nothing that the result hides."""

    conceal: Callable[[Step], Step] | None

    def show_step(self) -> None: ...


@runtime_checkable
class Diagnosing(Protocol):
    def slips(self) -> list[Slip]: ...


def current_slips(view: View) -> list[Slip]:
    if isinstance(view, TrellisView) and view.trace:
        return trace_slips(view.trace, view.player.index)
    return view.slips() if isinstance(view, Diagnosing) else []


def current_leeway(view: View) -> Leeway:
    if isinstance(view, TrellisView) and view.trace:
        return trace_leeway(view.trace, view.player.index, view.options)
    return chain_leeway(view.session.scenario, view.player.index)


def covering_result(view: View, step: Step) -> Step:
    """A listed path has no cell of its own to hide, but its last cell holds its whole product."""
    if step.marks.hidden and isinstance(view, TrellisView) and isinstance(view.trace, PathsTrace):
        path = view.trace.board(view.player.index).path
        assert path is not None
        return replace(step, marks=replace(step.marks, cell=Place(view.trace.solution.length - 1, int(path[-1]))))
    return step


def already_on_screen(view: View, step: Step) -> bool:
    """Smoothing stands beside filtering, and where nothing follows they are the same number."""
    if not (
        isinstance(view, TrellisView) and view.trace and view.page == "posterior" and step.marks.cell and step.answer
    ):
        return False
    beside = view.trace.board(view.player.index).beside
    return beside is not None and beside.text(*step.marks.cell[:2]) == step.answer.text


def stay_close(canvas: TrellisCanvas) -> None:
    """The heat map shows the best path and the posterior, so it is out of reach while a question is open."""
    layout = canvas.arrangement()
    if canvas.scene and canvas.scene.marks.hidden and layout and layout.mode == "heat":
        canvas.viewport = replace(canvas.viewport, count=None)
        canvas.show_scene(canvas.scene)
