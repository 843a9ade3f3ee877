"""Modelling by keyboard. The plain keys that step through an algorithm are left to the window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from hmmgui.figures.graph.arrows import arrows_of
from hmmgui.gui.panels.graph.commands import Commands
from hmmgui.gui.panels.graph.drags import Link
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.state.session import Session
from hmmgui.i18n import _
from hmmgui.scenario import Cell, Scenario

Key, Modifier = Qt.Key, Qt.KeyboardModifier
Act = Callable[[], object]

ZOOM = 1.25
_WAYS: dict[int, complex] = {Key.Key_Left: -1, Key.Key_Right: 1, Key.Key_Up: -1j, Key.Key_Down: 1j}


class Keys:
    def __init__(self, session: Session, picture: Picture, commands: Commands) -> None:
        self._session, self._picture, self._commands = session, picture, commands
        self.link: Link | None = None  # An arrow whose target is being chosen.
        self._target = 0
        self._run: tuple[object, Scenario, int] | None = None  # Presses in a row are one undo step.

    def act_for(self, event: QKeyEvent) -> Act | None:
        key, held = event.key(), event.modifiers() & ~Modifier.KeypadModifier
        picture, commands = self._picture, self._commands
        if picture.unrolled:
            return None
        if self.link is not None:
            return self._while_linking(key)
        if key in _WAYS and held == Modifier.ControlModifier:
            return partial(self._push, _WAYS[key])
        if key in _WAYS and held == Modifier.AltModifier:
            return partial(picture.pan, -40 * _WAYS[key])
        if key == Key.Key_A and held == Modifier.ControlModifier:
            return partial(picture.select, range(len(self._session.shown.states)))
        if held & ~Modifier.ShiftModifier:
            return None
        if picture.chosen is not None and event.text() and event.text() in "0123456789.,":
            return partial(commands.type_value, picture.chosen, event.text())
        return self._plain(shift=bool(held)).get(key)

    def begin_link(self, source: int) -> None:
        if self._commands.may_edit():
            self._picture.select([source])
            self.link, self._target = Link(self._picture, self._commands, 0, source), source
            self._aim(1)
            self._session.notify(_("Choose where the arrow leads with ↑ and ↓, then press Enter, or click there."))

    def end_link(self, *, drop: bool = False) -> None:
        link, self.link = self.link, None
        if link is not None:
            self._picture.outdated.emit()
            if drop:
                link.drop()

    def end_run(self) -> None:
        self._run = None

    def _plain(self, *, shift: bool) -> dict[int, Act]:
        picture, commands, state = self._picture, self._commands, self._picture.current
        acts: dict[int, Act] = {
            Key.Key_Down: partial(self._next_state, 1, shift),
            Key.Key_Up: partial(self._next_state, -1, shift),
            Key.Key_Insert: commands.add_state,
            Key.Key_N: commands.add_state,
            Key.Key_F: picture.fit,
            Key.Key_Z: partial(picture.zoom, 1 / ZOOM if shift else ZOOM),
        }
        edit: Act | None = None
        if state is not None:
            edit = partial(commands.rename_state, state)
            acts[Key.Key_A] = partial(self.begin_link, state)
            acts[Key.Key_S] = partial(commands.type_value, Cell("start", state))
            acts[Key.Key_T] = partial(self._next_arrow, state, -1 if shift else 1)
        if picture.chosen is not None:
            edit = partial(commands.type_value, picture.chosen)
        if edit is not None:
            acts |= dict.fromkeys((Key.Key_Return, Key.Key_Enter, Key.Key_F2), edit)
            acts |= dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), commands.remove_selection)
            acts[Key.Key_Escape] = partial(picture.select, ())
        return acts

    def _while_linking(self, key: int) -> Act | None:
        acts: dict[int, Act] = {
            Key.Key_Down: partial(self._aim, 1),
            Key.Key_Up: partial(self._aim, -1),
            Key.Key_Return: partial(self.end_link, drop=True),
            Key.Key_Enter: partial(self.end_link, drop=True),
            Key.Key_Escape: self.end_link,
        }
        return acts.get(key)

    def _aim(self, direction: int) -> None:
        assert self.link is not None
        geometry, source = self._picture.geometry, self.link.source
        cells = [Cell.move(source, target, geometry.n) for target in range(len(geometry.centres))]
        cells += [Cell("emission", source, symbol) for symbol in geometry.arrows.symbols]
        self._target = (self._target + direction) % len(cells)
        self.link.cell = cells[self._target]
        self._picture.outdated.emit()

    def _next_state(self, direction: int, extend: bool) -> None:
        picture, n = self._picture, len(self._session.shown.states)
        if n:
            state = (min(0, direction) if picture.current is None else picture.current + direction) % n
            picture.select({state, *(picture.selected if extend else ())}, state)
            picture.bring_into_view(state)

    def _next_arrow(self, state: int, direction: int) -> None:
        """Through the state's arrows, and back to the state itself."""
        own = arrows_of(self._session.shown, [state], self._picture.geometry.arrows.symbols)
        cells = [None, *(cell for cell in own if cell.row == state)]
        place = cells.index(self._picture.chosen) if self._picture.chosen in cells else 0
        self._picture.choose(cells[(place + direction) % len(cells)])

    def _push(self, way: complex) -> None:
        """Changes the chosen value, or else moves the selected states."""
        gesture, before, notches = self._run or (object(), self._session.scenario, 0)
        notches += round(way.real - way.imag)
        if self._picture.chosen is not None:
            self._commands.nudge(before, self._picture.chosen, notches, gesture)
        elif self._picture.selected:
            self._commands.move_states(dict.fromkeys(self._picture.selected, 10 * way), gesture)
        self._run = gesture, before, notches
