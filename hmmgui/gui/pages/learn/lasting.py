"""A result that outlives a change of tab or of sequence."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from hmmgui.gui.pages.view import View
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario

R = TypeVar("R")
Basis = tuple[object, ...]


def model_basis(scenario: Scenario) -> Basis:
    flags = scenario.family, scenario.partial, scenario.start_before, scenario.open_vocabulary
    return scenario.states, scenario.symbols, *flags, *scenario.grids.values()


class Lasting(Generic[R]):
    """`basis` picks what the result rests on from a document. It is current only while that stays, or is back by undo.

    The view is refreshed when its job ends, if it has the stage.
    """

    def __init__(self, view: View, basis: Callable[[Scenario], Basis]) -> None:
        self._view, self._basis, self._jobs = view, basis, view.session.jobs
        self._lane = f"{view.lane}, lasting"  # The stage drops the job of a view's own lane when it veils the view.
        self._running: Basis = ()
        self._bases: list[Basis] = []
        self._result: R | None = None
        self._problem = ""
        view.session.revised.connect(self._drop_outdated)
        view.session.opened.connect(self._forget)
        view.destroyed.connect(partial(self._jobs.drop, self._lane))

    @property
    def busy(self) -> bool:
        return self._jobs.busy(self._lane) and self._running == self._now

    @property
    def result(self) -> R | None:
        return self._result if self._now in self._bases else None

    @property
    def problem(self) -> str:
        return self._problem if self._now in self._bases else ""

    def start(
        self,
        work: Callable[[Progress], R],
        *,
        label: str = "",
        small: bool = False,
        watch: Callable[[Progress], object] | None = None,
        arrived: Callable[[R], object] | None = None,
    ) -> None:
        """`arrived` hears of a current result, whichever view has the stage."""
        basis = self._running = self._now

        def ended(result: R | None, problem: str = "") -> None:
            if self._now != basis and self._now in self._bases:  # The reader is back at the result that is kept.
                return
            if result is not None or problem:
                self._result, self._problem, self._bases = result, problem, [basis]
            if arrived and result is not None and self._now == basis:
                arrived(result)
            view = self._view
            if view.page and not small and not view.session.typing_problem and self._now == basis:
                view.veil()
                view.refresh()

        failed = partial(ended, None)
        self._jobs.run(
            self._lane, work, ended, small=small, failed=failed, label=label, follows_document=False, watch=watch
        )

    def stop(self) -> None:
        """The best so far still arrives."""
        self._jobs.cancel(self._lane)

    def also_for(self, scenario: Scenario) -> None:
        self._bases.append(self._basis(scenario))

    @property
    def _now(self) -> Basis:
        return self._basis(self._view.session.scenario)

    def _drop_outdated(self) -> None:
        if not self.busy:
            self._jobs.drop(self._lane)

    def _forget(self) -> None:
        self._result, self._problem, self._bases = None, "", []
