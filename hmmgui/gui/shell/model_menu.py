"""The Model menu, and the models that New offers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from hmmgui import limits
from hmmgui.gui.panels.variable_menu import fill_adding_menu, fill_emissions_menu
from hmmgui.gui.shell.menus import Action, Menu
from hmmgui.gui.state.session import Session
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, templates
from hmmgui.scenario.edits import structure

_MOST_NEW_SYMBOLS = 2_000


def model_items(window: QWidget, session: Session) -> list[Action | Menu | None]:
    def has_end() -> bool:
        return session.scenario.end is not None

    def switch_end() -> None:
        session.edit(_("End state"), partial(structure.set_end, on=not has_end()))

    add_symbol = partial(session.edit, _("Add symbol"), structure.add_symbol)
    return [
        Action(_("Add State"), partial(session.edit, _("Add state"), structure.add_state)),
        Action(_("Add Symbol"), add_symbol, enabled=lambda: session.scenario.symbolic),
        Menu(_("Add Variable"), fill=lambda menu: fill_adding_menu(menu, session, window)),
        None,
        Menu(_("Emissions"), refill=lambda menu: fill_emissions_menu(menu, session, window)),
        Action(_("End State"), switch_end, checked=has_end),
        None,
        Action(_("Title and Description…"), partial(_describe, window, session)),
    ]


def new_items(window: QWidget, session: Session, open_new: Callable[[Scenario], None]) -> list[Action]:
    def sized(title: str, make: Callable[[int, int], Scenario]) -> None:
        states = QSpinBox(minimum=1, maximum=limits.STATES.most, value=3)
        symbols = QSpinBox(minimum=1, maximum=_MOST_NEW_SYMBOLS, value=2)
        states.selectAll()
        if _filled_in(window, title, {_("Number of states"): states, _("Number of symbols"): symbols}):
            open_new(make(states.value(), symbols.value()))

    def from_alignment() -> None:
        from hmmgui.gui.widgets.alignment_dialog import AlignmentDialog

        AlignmentDialog(session, window).open()

    return [
        Action(_("Blank"), lambda: open_new(templates.blank()), ["Ctrl+N"]),
        Action(_("Fully Connected…"), partial(sized, _("Fully connected"), templates.fully_connected)),
        Action(_("Left to Right…"), partial(sized, _("Left to right"), templates.left_to_right)),
        Action(_("Random…"), partial(sized, _("Random"), templates.random)),
        Action(_("Profile from an Alignment…"), from_alignment),
    ]


def _describe(parent: QWidget, session: Session) -> None:
    from hmmgui.learning.comparison import rename_model

    title = QLineEdit(session.scenario.title)
    title.setMinimumWidth(380)
    description = QPlainTextEdit(session.scenario.description, tabChangesFocus=True)
    if _filled_in(parent, _("Title and description"), {_("Title"): title, _("Description"): description}):
        session.edit(
            _("Title and description"),
            lambda scenario: replace(
                rename_model(scenario, 0, title.text().strip()), description=description.toPlainText()
            ),
        )


def _filled_in(parent: QWidget, title: str, fields: dict[str, QWidget]) -> bool:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    form = QFormLayout(dialog)
    for name, field in fields.items():
        field.setAccessibleName(name)
        form.addRow(name, field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted
