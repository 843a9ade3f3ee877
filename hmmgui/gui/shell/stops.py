"""What is on screen as a stop, and a stop on screen."""

from collections.abc import Callable, Mapping
from functools import partial

from hmmgui.gui.pages import PAGES
from hmmgui.gui.shell.stage import Stage
from hmmgui.gui.state.kept import Kept, Restorer, scrolled, values_of
from hmmgui.gui.state.session import Session
from hmmgui.gui.state.settings import settings_of_stop, stop_settings
from hmmgui.gui.state.snapshot import Snapshot, scene_of
from hmmgui.i18n import _
from hmmgui.scenario import Stop
from hmmgui.scenario.stops import pressed, step_range


class Stops:
    """`panels` gives what a stop keeps beside the stage."""

    def __init__(self, session: Session, stage: Stage, panels: Callable[[], Mapping[str, Kept]]) -> None:
        self._session, self._stage, self._panels = session, stage, panels
        self.restorer = Restorer(session.jobs, stage)
        self._watched: set[object] = set()
        self._showing = False
        for signal in (session.opened, session.changed, stage.page_changed):
            signal.connect(self._give_way)

    def on_screen(self) -> Stop:
        session, stage = self._session, self._stage
        return Stop(
            view=stage.page.key,
            text="",
            scenario=scene_of(session.scenario),
            step=stage.view.player.index,
            sequence=session.sequence_index,
            settings=stop_settings(session.settings) | values_of(self._kept()),
        )

    def show(self, index: int, *, at_end: bool = False) -> None:
        session, stage = self._session, self._stage
        stop = session.document.lesson[index]
        self.restorer.stop()
        session.restore(Snapshot.at_stop(session.document, index))
        session.impose(settings_of_stop(stop.settings))
        page, values = stop.view, stop.settings
        if page == "chain-path":  # Format 1 had this page, and it showed a path of its own choosing.
            from hmmgui.steps.algorithms.named_path import suggested_path

            path = "" if session.scenario.review.problems else suggested_path(session.scenario, session.series)
            page, values = "paths", {"path": path}
        if page not in PAGES:
            session.complain(_("This stop is on the page “{page}”, and there is no such page.").format(page=page))
            return
        stage.from_alignment.setChecked(values.get("from_alignment") is not False)
        stage.open(page)
        view = stage.view
        if view not in self._watched:
            self._watched.add(view)
            view.player.moved.connect(self._give_way)

        def go(*, renew: bool) -> bool:
            """The answer is whether it is at the step to which the stop's scrolls and selections belong."""
            self._showing = True
            try:
                if renew and not view.player.held:
                    view.set_overlay()
                    view.renew()
                step = self.steps[-1] if at_end and view.player.count else stop.step
                if renew or step != view.player.index:
                    view.player.jump(step)
            finally:
                self._showing = False
            return step == stop.step

        self.restorer.restore(self._kept(), values, partial(go, renew=True), partial(go, renew=False))

    @property
    def steps(self) -> range:
        """Those of the present stop."""
        session, player = self._session, self._stage.view.player
        assert session.visit
        count = player.count if self._stage.page.stepped else 0
        return step_range(session.scenario.lesson, session.visit.stop, count, player.neighbour)

    def step(self, direction: int) -> bool:
        """One press of a clicker. False if the stop has no further step that way."""
        session, stage, player = self._session, self._stage, self._stage.view.player
        assert session.visit
        page = session.scenario.lesson[session.visit.stop].view
        if stage.page.key != ("paths" if page == "chain-path" else page) or not stage.current:
            return False
        if not stage.page.stepped:
            return False
        if (index := pressed(self.steps, player.index, direction, player.neighbour)) is not None:
            player.jump(index)
        return index is not None

    def _kept(self) -> dict[str, Kept]:
        stage = self._stage
        building = Kept(lambda: None if stage.from_alignment.isChecked() else False, lambda _value: None)
        own = {"from_alignment": building, **scrolled("explanation", stage.explanation)}
        return {**stage.view.kept(), **own, **self._panels()}

    def _give_way(self) -> None:
        """The user has moved on before everything was put back."""
        if not self._showing:
            self.restorer.stop()
