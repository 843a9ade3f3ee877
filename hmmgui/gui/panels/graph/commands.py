"""What can be done to the model on the graph. The mouse, the keys and the menus all come here."""

import math
from collections.abc import Callable, Mapping
from functools import partial

from hmmgui.figures.drawing import Text
from hmmgui.figures.graph import layout
from hmmgui.figures.graph.marks import WrongSum
from hmmgui.gui.panels.graph.editor import InlineEditor
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.panels.model_actions import remove_states_asking, remove_symbols_asking
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.canvas import Canvas
from hmmgui.gui.widgets.notches import moved_by_notches
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.edits import arrows, structure, values
from hmmgui.scenario.labels import parameter_name

Change = Callable[[Scenario], Scenario]


class Commands:
    def __init__(self, session: Session, picture: Picture, canvas: Canvas) -> None:
        self._session, self._picture, self._canvas = session, picture, canvas
        self.editor = InlineEditor(canvas)
        self.in_gesture = False  # Tells a gesture's own changes from those that must end it.
        for signal in (session.changed, session.previewed, session.restyled):
            signal.connect(self.editor.discard)

    def may_edit(self) -> bool:
        """Says why not, if not. Whatever is being typed is committed first."""
        self.editor.finish()
        if self._session.preview is not None:
            self._session.notify(_("These numbers are a preview. Keep them, or leave this view, to edit the model."))
        return self._session.preview is None

    def edit(self, label: str, change: Change, gesture: object = None) -> bool:
        if not self.may_edit():
            return False
        self.in_gesture = gesture is not None
        try:
            return self._session.edit(label, change, gesture=gesture)
        finally:
            self.in_gesture = False

    def add_state(self, at: complex | None = None) -> None:
        if not self.may_edit():
            return
        if self._picture.unrolled:
            self._session.configure(graph="states")
        scenario, gesture = self._session.scenario, object()
        position = None
        if at is not None:
            self._picture.keep_camera()
            scenario, position = self._pinned({}), self._rounded(self._picture.geometry.camera.to_document(at))
        elif scenario.positions:
            scenario = self._pinned({})
            position = self._rounded(layout.free_spot(self._picture.places, self._picture.places))
        if self.edit(_("Add state"), lambda _now: structure.add_state(scenario, position=position), gesture):
            self._picture.select([len(scenario.states)])
            self.rename_state(len(scenario.states), gesture)

    def rename_state(self, state: int, gesture: object = None) -> None:
        if self.may_edit():
            self._picture.bring_into_view(state)
            centre, name = self._picture.geometry.centres[state], self._session.scenario.states[state]
            rename = partial(structure.rename_state, index=state)
            self.editor.open(centre, _("Name of the state"), name, self._renaming(_("Rename state"), rename, gesture))

    def add_symbol(self) -> None:
        gesture = object()
        if self.edit(_("Add symbol"), structure.add_symbol, gesture):
            self.rename_symbol(len(self._session.scenario.symbols) - 1, gesture)

    def rename_symbol(self, symbol: int, gesture: object = None) -> None:
        if self.may_edit():
            geometry, name = self._picture.geometry, self._session.scenario.symbols[symbol]
            centre = geometry.outputs.get(symbol, geometry.frame.size / 2)
            rename = partial(structure.rename_symbol, index=symbol)
            self.editor.open(centre, _("Name of the symbol"), name, self._renaming(_("Rename symbol"), rename, gesture))

    def remove_symbol(self, symbol: int) -> None:
        if self.may_edit():
            remove_symbols_asking(self._canvas, self._session, [symbol])

    def remove_selection(self) -> None:
        cell, states = self._picture.chosen, self._picture.selected
        if cell is not None:
            if self._session.scenario.is_probability(cell):
                self.edit(_("Remove arrow"), lambda scenario: arrows.disconnect(scenario, cell))
            self._picture.select(())
        elif states and self.may_edit():
            remove_states_asking(self._canvas, self._session, states)

    def move_states(self, shifts: Mapping[int, complex], gesture: object = None) -> None:
        """By pixels."""
        self._picture.keep_camera()
        self.edit(_("Move states"), lambda _now: self._pinned(shifts), gesture)

    def lay_out(self, name: str) -> None:
        if not self.may_edit():
            return
        scenario = self._session.scenario

        def place(places: layout.Places) -> None:
            positions = {
                name: (round(at.real), round(at.imag)) for name, at in zip(scenario.states, places, strict=True)
            }
            self._session.edit(_("Lay out"), lambda now: structure.place_states(now, positions))
            self._picture.fit()

        small, work = len(scenario.states) <= layout.QUICK, layout.LAYOUTS[name]
        self._session.jobs.run(
            "graph layout", lambda _progress: work(scenario), place, small=small, label=_("Laying out")
        )

    def draw_arrow(self, cell: Cell) -> None:
        """It appears at once with a fair share, and what is typed next takes that share's place."""
        if not self.may_edit():
            return
        before, gesture, label = self._session.scenario, object(), _("Add arrow")
        if before.value(cell) or cell.table == "emission":
            self.type_value(cell)
            return
        self.edit(label, lambda scenario: arrows.connect(scenario, cell), gesture)
        self._type(
            cell,
            lambda text: self._session.edit(label, lambda _now: arrows.connect(before, cell, text), gesture=gesture),
        )

    def type_value(self, cell: Cell, first: str = "") -> None:
        """`first` is a key that has been typed already."""

        def commit(text: str) -> bool:
            return self._session.edit(_("Edit value"), lambda scenario: values.set_entries(scenario, {cell: text}))

        if self.may_edit():
            self._type(cell, commit)
            if first:
                self.editor.insert(first)

    def nudge(self, before: Scenario, cell: Cell, notches: float, gesture: object) -> None:
        self.edit(_("Drag value"), lambda _now: moved_by_notches(before, cell, notches), gesture)

    def normalise(self, wrong: WrongSum) -> None:
        self.edit(_("Normalise"), lambda scenario: values.normalise(scenario, wrong.table, wrong.row))

    def start_in(self, state: int) -> None:
        entries = {Cell("start", row): float(row == state) for row in range(len(self._session.scenario.states))}
        self.edit(_("Start here"), lambda scenario: values.set_entries(scenario, entries))

    def _renaming(self, label: str, rename: Callable[..., Scenario], gesture: object) -> Callable[[str], bool]:
        return lambda text: self._session.edit(label, partial(rename, name=text), gesture=gesture)

    def _type(self, cell: Cell, commit: Callable[[str], bool]) -> None:
        self._picture.choose(cell)
        self._picture.bring_into_view(cell.row)
        scenario, drawing = self._session.scenario, self._canvas.drawing
        labels = (
            shape for shape in (drawing.shapes if drawing else ()) if isinstance(shape, Text) and shape.target == cell
        )
        centre = next((complex(label.x, label.y) for label in labels), self._picture.geometry.centres[cell.row])
        self.editor.open(centre, parameter_name(scenario, cell), scenario.grids[cell.table].text(*cell[1:]), commit)

    def _pinned(self, shifts: Mapping[int, complex]) -> Scenario:
        """Once one state is placed by hand, the others stay where they are seen."""
        scenario, camera = self._session.scenario, self._picture.geometry.camera
        positions = {
            name: self._rounded(place + camera.to_document(camera.origin + shifts.get(state, 0)))
            for state, (name, place) in enumerate(zip(scenario.states, self._picture.places.tolist(), strict=True))
            if state in shifts or name not in scenario.positions
        }
        return structure.place_states(scenario, positions)

    def _rounded(self, place: complex) -> tuple[float, float]:
        """To about a pixel."""
        places = max(0, round(math.log10(self._picture.geometry.camera.across)))
        return round(place.real, places), round(place.imag, places)
