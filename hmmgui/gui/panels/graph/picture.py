"""How the graph is being looked at: places, camera and selection. A step only recolours what is kept here."""

from collections.abc import Iterable, Mapping

import numpy as np
from PySide6.QtCore import QObject, Signal

from hmmgui.figures.drawing import Drawing
from hmmgui.figures.graph import layout
from hmmgui.figures.graph.arrows import Arrows, choose_arrows
from hmmgui.figures.graph.camera import Camera
from hmmgui.figures.graph.geometry import Frame, Geometry
from hmmgui.figures.graph.marks import Marks
from hmmgui.figures.graph.profile import ProfileGeometry, profile_arrows, profile_drawing
from hmmgui.figures.graph.states import states_drawing
from hmmgui.figures.graph.unrolled import unrolled_drawing
from hmmgui.gui.state.kept import Kept, Value, integers, packed, unpacked
from hmmgui.gui.state.session import Session
from hmmgui.scenario import Cell, Scenario, Series

_LANE = "graph places"


class Picture(QObject):
    outdated = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.selected: frozenset[int] = frozenset()
        self.current: int | None = None  # The state that the keys act on.
        self.chosen: Cell | None = None
        self.held = False  # While a value is dragged, no arrow or label may come, go or move.
        self._size = (400, 300)
        self._camera: Camera | None = None  # None fits.
        self._carried: Mapping[int, complex] = {}
        self._automatic: layout.Places | None = None
        self._places: layout.Places | None = None
        self._arrows: Arrows | None = None
        self._geometry: Geometry | None = None
        self._focus = 0  # A long profile shows the columns around this state.
        self._seen = session.shown
        self._step_seen = session.revision, ""
        session.opened.connect(self._start_over)
        session.explained.connect(self._yield_to_step)
        session.explained.connect(self._follow_step)
        for signal in (session.changed, session.previewed):
            signal.connect(self._follow)
        for signal in (session.explained, session.pointed, session.restyled):
            signal.connect(self.outdated)
        session.revealed.connect(self._reveal)

    @property
    def unrolled(self) -> bool:
        return self._session.settings.graph == "unrolled"

    @property
    def places(self) -> layout.Places:
        if self._places is None:
            self._places = layout.with_manual_positions(self._placed, self._laid_out)
        return self._places

    @property
    def geometry(self) -> Geometry:
        scenario, frame = self._session.shown, self._frame
        if self._geometry is not None and self._geometry.frame != frame:
            if self._geometry.frame.with_emissions != frame.with_emissions:
                self._arrows = self._camera = None
            self._camera = self._camera if self.zoomed else None
            self._geometry = None
        if self._arrows is None:
            profile = scenario.profile_length
            self._arrows = profile_arrows(scenario) if profile else choose_arrows(scenario, frame.with_emissions)
            if self._geometry is not None and self._geometry.arrows != self._arrows:
                self._geometry = None
        if self._geometry is None:
            parts = scenario, self.places, self._arrows, frame, self._camera, self._carried
            self._geometry = ProfileGeometry(*parts, self._focus) if scenario.profile_length else Geometry(*parts)
        self._geometry.held = self.held
        return self._geometry

    @property
    def zoomed(self) -> bool:
        return self._camera is not None and self._camera.zoom != 1

    def resize(self, width: int, height: int) -> None:
        self._size = width, height

    def drawing(self) -> Drawing:
        session, notation = self._session, self._session.settings.notation
        if self.unrolled:
            details = (
                session.palette,
                notation,
                session.highlight,
                session.step.marks.time_used if session.step else None,
            )
            return unrolled_drawing(session.shown, self._series, self._frame, *details)
        before = session.preview_before
        before = before if before is not None and _shape(before) == _shape(session.shown) else None
        marks = Marks(session.highlight, session.pointed_cell, before, self.selected, self.chosen)
        if _shape(session.shown) != _shape(session.scenario):  # A preview of some other model.
            marks = Marks(before=before, selected=self.selected, chosen=self.chosen)
        if isinstance(geometry := self.geometry, ProfileGeometry):
            return profile_drawing(session.shown, geometry, session.palette, marks, notation.digits)
        return states_drawing(session.shown, geometry, session.palette, marks, notation.digits)

    def select(self, states: Iterable[int], current: int | None = None) -> None:
        self.selected, self.chosen = frozenset(states), None
        self.current = min(self.selected, default=None) if current is None else current
        self.outdated.emit()

    def kept(self) -> dict[str, Kept]:
        """The selection, and the zoom with the document's point that is in the middle."""

        def camera() -> Value | None:
            if self._camera is None or self.unrolled:
                return None
            middle = self._camera.to_document(self._frame.size / 2)
            return packed(self._camera.zoom, middle.real, middle.imag)

        def look(value: Value | None) -> None:
            self.fit()
            if (given := unpacked(value, 3)) and self._session.shown.states:
                self.zoom(given[0])
                self.pan(self._frame.size / 2 - self.geometry.camera.to_screen(np.array([complex(*given[1:])]))[0])

        def select(value: Value | None) -> None:
            self.select(state for state in integers(value) if 0 <= state < len(self._session.shown.states))

        def choose(value: Value | None) -> None:
            name, _space, place = str(value).partition(" ")
            for table, grid in self._session.shown.grids.items():
                if (
                    table == name
                    and (at := integers(place, 2))
                    and min(at) >= 0
                    and np.less(at, grid.values.shape).all()
                ):
                    self.choose(Cell(table, *at))

        return {
            "graph_zoom": Kept(camera, look, late=True),
            "graph_states": Kept(lambda: packed(*sorted(self.selected)) or None, select, late=True),
            "graph_arrow": Kept(lambda: " ".join(map(str, self.chosen)) if self.chosen else None, choose, late=True),
        }

    def choose(self, cell: Cell | None) -> None:
        self.chosen = cell
        self.outdated.emit()

    def hold(self, held: bool) -> None:
        if held != self.held:
            self.held = held
            if not held:
                self._arrows = None
                self.outdated.emit()

    def carry(self, shifts: Mapping[int, complex]) -> None:
        """Show states away from their places, by pixels, without changing the document."""
        if shifts != self._carried:
            self.keep_camera()
            self._carried = shifts
            self._look(self._camera)

    def keep_camera(self) -> None:
        """So that what is put somewhere by hand stays under the pointer."""
        self._camera = self.geometry.camera

    def fit(self) -> None:
        self._look(None)

    def zoom(self, factor: float, about: complex | None = None) -> None:
        self._look(self.geometry.camera.zoomed(factor, self._frame.size / 2 if about is None else about))

    def pan(self, shift: complex) -> None:
        self._look(self.geometry.camera.panned(shift))

    def bring_into_view(self, state: int) -> None:
        if not self.geometry.inside(-self.geometry.radius)[state]:
            if self.zoomed:
                self.pan(self._frame.size / 2 - self.geometry.centres[state])
            else:
                self._focus = state
                self.fit()

    @property
    def _frame(self) -> Frame:
        settings = self._session.settings
        return Frame(*self._size, settings.text_scale, settings.graph == "emissions")

    @property
    def _series(self) -> Series | None:
        """A fitted model may code the observations in another way, so a preview has its own."""
        session, sequences = self._session, self._session.shown.sequences
        if session.step and session.step.series is not None and session.shown.variables == session.scenario.variables:
            return session.step.series
        return sequences[session.sequence_index] if 0 < len(sequences) == len(session.scenario.sequences) else None

    @property
    def _placed(self) -> Scenario:
        """A preview of the same states stands where the document's do."""
        session = self._session
        return session.scenario if session.shown.states == session.scenario.states else session.shown

    def _look(self, camera: Camera | None) -> None:
        self._camera, self._geometry = camera, None
        self.outdated.emit()

    def _laid_out(self) -> layout.Places:
        """Kept until the number of states changes, so that editing arrows moves nothing."""
        scenario = self._placed
        n = len(scenario.states)
        if scenario.profile_length:
            return layout.automatic(scenario)
        if self._automatic is None or len(self._automatic) != n:
            self._automatic = layout.in_rows(range(n))
            work, small = lambda _progress: layout.automatic(scenario), n <= layout.QUICK
            self._session.jobs.run(_LANE, work, self._take_layout, small=small, follows_document=False)
        return self._automatic

    def _take_layout(self, places: layout.Places) -> None:
        if self._automatic is not None and len(places) == len(self._automatic):
            self._automatic, self._places, self._geometry = places, None, None
            if len(places) > layout.QUICK:
                self.outdated.emit()

    def _start_over(self) -> None:
        self._seen, self._carried, self.held, self._focus = self._session.shown, {}, False, 0
        self._automatic = self._places = self._arrows = self._camera = self._geometry = None
        self.select(())

    def _follow(self) -> None:
        before, now = self._seen, self._session.shown
        self._seen = now
        reshaped = _shape(before) != _shape(now)
        if reshaped:
            self._keep_selection(before, now)
        if reshaped or before.positions != now.positions or _ending(before) != _ending(now):
            self._places = self._arrows = self._geometry = None
            if self._camera and not self.zoomed and not (now.positions and self.geometry.inside(-8).all()):
                self._camera = self._geometry = None
        elif not self.held and any(grid is not before.grids[table] for table, grid in now.grids.items()):
            self._arrows = None
        self.outdated.emit()

    def _yield_to_step(self) -> None:
        """Stepping ends a selection, whose colours would compete. A step that an edit has changed does not."""
        if step := self._session.step:
            (revision, title), self._step_seen = self._step_seen, (self._session.revision, step.title)
            if revision == self._session.revision and title != step.title and not (self.held or self._carried):
                self.select(())

    def _follow_step(self) -> None:
        """Along a profile, to the first state that the step is about."""
        shown, lit = self._session.shown, self._session.highlight
        states = lit.states or {cell.row for cell in lit.parameters}
        if not (shown.profile_length and states) or max(states) >= len(shown.states) or self.held or self._carried:
            return
        self._focus = min(states)
        if self.zoomed:
            self.bring_into_view(self._focus)
        elif not self.geometry.inside(-self.geometry.radius)[self._focus : self._focus + 4 : 3].all():
            self.fit()  # The next column is in view too, since the arrows lead there.

    def _keep_selection(self, before: Scenario, now: Scenario) -> None:
        """By name; a renamed state keeps its index."""
        index = {name: state for state, name in enumerate(now.states)}
        if len(before.states) == len(now.states):
            index = {name: state for state, name in enumerate(before.states)} | index
        self.selected = frozenset(index[name] for state in self.selected if (name := before.states[state]) in index)
        self.current, self.chosen, self._carried = min(self.selected, default=None), None, {}

    def _reveal(self, cell: Cell) -> None:
        self.selected, self.current = frozenset(), None
        self.choose(cell)
        self.bring_into_view(cell.row)


def _shape(scenario: Scenario) -> object:
    return scenario.states, scenario.variables, scenario.hidden, scenario.targets, scenario.silent


def _ending(scenario: Scenario) -> bytes:
    """The end state stands near the states that lead to it."""
    return b"" if scenario.end is None else (scenario.end.values > 0).tobytes()
