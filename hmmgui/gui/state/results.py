"""A page's result, kept across changes of tab and of sequence."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic, TypeVar

from hmmgui.gui.state.jobs import Jobs
from hmmgui.i18n import keeping_sources, retranslated
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario

R = TypeVar("R")
Inputs = tuple[object, ...]


def model_inputs(scenario: Scenario) -> Inputs:
    flags = scenario.partial, scenario.start_before, scenario.silent
    return scenario.states, scenario.variables, *flags, *scenario.grids.values()


class CachedResult(Generic[R]):
    """The result of a job. It is current whenever `inputs` gives what it gave when the job started."""

    def __init__(self, jobs: Jobs, lane: str, inputs: Callable[[], Inputs], question: str) -> None:
        self._jobs, self._lane, self._inputs = jobs, lane, inputs
        self.question = question  # Untranslated; asked before the result is lost. "" if a page recomputes it unasked.
        self.asked_on = ""  # The page on which the user asked for it, if so. Such a result outlives its view.
        self.kept = False  # Whether it has gone into the document or a file.
        self.for_stop = False  # Whether a lesson's stop asked for it, and can do so again.
        self.fields: Callable[[], Mapping[str, str | int | bool]] = dict  # The page's, as a stop keeps them.
        self.asked_with: Mapping[str, str | int | bool] = {}
        self.on_end: Callable[[], object] = lambda: None
        self.on_stopped_early: Callable[[], object] = lambda: None  # After `on_end`, if it had nothing to give.
        self.on_progress: Callable[[Progress], object] = lambda _progress: None
        self._running_on: Inputs = ()
        self._valid_for: list[Inputs] = []
        self._result: R | None = None
        self._problem = ""

    @property
    def busy(self) -> bool:
        return self._jobs.busy(self._lane) and self._running_on == self._inputs()

    @property
    def result(self) -> R | None:
        return self._result if self._inputs() in self._valid_for else None

    @property
    def problem(self) -> str:
        return str(retranslated(self._problem)) if self._inputs() in self._valid_for else ""

    @property
    def at_risk(self) -> bool:
        unkept = self.busy or (self._result is not None and not self.kept)
        return bool(self.question) and unkept and not self.for_stop

    @property
    def hidden(self) -> bool:
        """Whether there is only a result from before an edit, which undoing that would show again."""
        return not self.busy and self._result is not None and self.result is None

    def start(self, work: Callable[[Progress], R], *, label: str = "", small: bool = False) -> None:
        """A small job ends before this returns, and does not call `on_end`."""
        inputs = self._running_on = self._inputs()
        self.asked_with, self.for_stop = self.fields(), False

        def ended(result: R | None, problem: str = "") -> None:
            now = self._inputs()
            if now != inputs and now in self._valid_for:  # The options are back at those of the cached result.
                return
            if result is not None or problem:
                self._result, self._problem, self._valid_for, self.kept = result, problem, [inputs], False
            if now == inputs and not small:
                self.on_end()
                if result is None and not problem:
                    self.on_stopped_early()

        self._jobs.run(
            self._lane,
            keeping_sources()(work) if self.asked_on else work,
            ended,
            small=small,
            failed=partial(ended, None),
            label=label,
            follows_document=False,
            watch=lambda progress: self.on_progress(progress),
        )

    def stop(self) -> None:
        """The best so far still arrives."""
        self._jobs.cancel(self._lane)

    def also_valid_for(self, inputs: Inputs) -> None:
        self._valid_for.append(inputs)

    def drop_outdated_job(self) -> None:
        if not self.busy:
            self._jobs.drop(self._lane)

    def clear(self) -> None:
        self._jobs.drop(self._lane)
        self._result, self._problem, self._valid_for = None, "", []
