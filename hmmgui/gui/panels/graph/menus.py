"""The graph's context menu, and the menus above it."""

from functools import partial

from PySide6.QtWidgets import QMenu

from hmmgui.figures.graph.marks import End, Symbol
from hmmgui.gui.panels.graph.commands import Commands
from hmmgui.gui.panels.graph.keys import ZOOM, Keys
from hmmgui.gui.panels.graph.picture import Picture
from hmmgui.gui.panels.model_actions import add_silent_action
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action
from hmmgui.gui.widgets.key_names import native_keys
from hmmgui.i18n import N_, _, ngettext
from hmmgui.scenario import Cell
from hmmgui.scenario.edits import structure, values

_LAYOUTS = {"circular": N_("Circular"), "force": N_("Force"), "left to right": N_("Left to right")}


def fill_layout_menu(menu: QMenu, commands: Commands) -> None:
    for name, text in _LAYOUTS.items():
        action(menu, _(text), partial(commands.lay_out, name))


class ContextMenu(QMenu):
    """For the selection, or else for what was clicked. The text after a tab is the key that does the same."""

    def fill(
        self, session: Session, picture: Picture, commands: Commands, keys: Keys, target: object, at: complex | None
    ) -> None:
        self._session, self._picture, self._commands = session, picture, commands
        if isinstance(target, Symbol):
            self._for_symbol(target.index)
        elif isinstance(target, End):
            switch_off = partial(structure.set_end, on=False)
            action(self, _("Remove the end state"), partial(commands.edit, _("End state"), switch_off))
        elif picture.chosen is not None:
            self._for_value(picture.chosen)
        elif picture.current is not None:
            self._for_states(picture.current, keys)
        else:
            self._for_canvas(at)

    def _for_canvas(self, at: complex | None) -> None:
        picture, commands = self._picture, self._commands
        action(self, _("Add state") + "\tN", partial(commands.add_state, at))
        if picture.geometry.emitting and not self._session.scenario.numeric:
            action(self, _("Add symbol"), commands.add_symbol)
        action(self, _("Select all") + native_keys("\tCtrl+A"), partial(picture.select, range(picture.geometry.n)))
        self.addSeparator()
        fill_layout_menu(self.addMenu(_("Layout")), commands)
        action(self, _("Zoom in") + "\tZ", partial(picture.zoom, ZOOM, at))
        action(self, _("Zoom out") + "\tShift+Z", partial(picture.zoom, 1 / ZOOM, at))
        action(self, _("Fit view") + "\tF", picture.fit)

    def _for_states(self, state: int, keys: Keys) -> None:
        commands, count = self._commands, len(self._picture.selected)
        if count == 1:
            action(self, _("Rename") + "\tF2", partial(commands.rename_state, state))
            action(self, _("Add an arrow from here") + "\tA", partial(keys.begin_link, state))
            action(self, _("Start probability") + "\tS", partial(commands.type_value, Cell("start", state)))
            action(self, _("Always start here"), partial(commands.start_in, state))
        if self._session.preview is None:
            add_silent_action(self, self._session, self._picture.selected)
        self.addSeparator()
        action(self, ngettext("Remove state", "Remove states", count) + "\tDel", commands.remove_selection)

    def _for_value(self, cell: Cell) -> None:
        commands, locked = self._commands, values.is_locked(self._session.scenario, cell)
        action(self, _("Type a value") + "\tEnter", partial(commands.type_value, cell))
        lock = partial(values.set_locked, cells=[cell], locked=not locked)
        action(self, _("Locked"), partial(commands.edit, _("Unlock") if locked else _("Lock"), lock), checked=locked)
        if self._picture.geometry.has_arrow(cell):
            action(self, _("Remove arrow") + "\tDel", commands.remove_selection)

    def _for_symbol(self, symbol: int) -> None:
        commands = self._commands
        action(self, _("Rename"), partial(commands.rename_symbol, symbol))
        for text, to in ((_("Move left"), symbol - 1), (_("Move right"), symbol + 1)):
            move = partial(commands.edit, _("Move symbol"), partial(structure.move_symbol, index=symbol, to=to))
            action(self, text, move).setEnabled(0 <= to < len(self._session.scenario.symbols))
        action(self, _("Remove symbol"), partial(commands.remove_symbol, symbol))
