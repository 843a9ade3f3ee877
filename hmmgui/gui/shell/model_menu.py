"""The Model menu, and the models that New offers."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from hmmgui import limits
from hmmgui.gui.panels.model_actions import remove_states_asking, remove_symbols_asking
from hmmgui.gui.panels.variable_menu import fill_adding_menu, fill_emissions_menu
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, templates
from hmmgui.scenario.edits import structure

__all__ = ["fill_model_menu", "fill_new_menu", "remove_states_asking", "remove_symbols_asking"]

_MOST_NEW_SYMBOLS = 2_000


def fill_model_menu(menu: QMenu, session: Session) -> None:
    action(menu, _("Add State"), lambda: session.edit(_("Add state"), structure.add_state))
    add_symbol = action(menu, _("Add Symbol"), lambda: session.edit(_("Add symbol"), structure.add_symbol))
    add_variable = menu.addMenu(_("Add Variable"))
    fill_adding_menu(add_variable, session, _window_of(menu))
    menu.addSeparator()
    emissions = menu.addMenu(_("Emissions"))

    def switch_end() -> None:
        session.edit(_("End state"), lambda scenario: structure.set_end(scenario, scenario.end is None))
        show_choices()

    def show_variables() -> None:
        fill_emissions_menu(emissions, session, _window_of(menu))

    end = action(menu, _("End State"), switch_end, checked=False)
    menu.addSeparator()
    action(menu, _("Title and Description…"), lambda: _describe(_window_of(menu), session))

    def show_choices() -> None:
        add_symbol.setEnabled(session.scenario.symbolic)
        end.setChecked(session.scenario.end is not None)

    emissions.aboutToShow.connect(show_variables)
    menu.aboutToShow.connect(show_choices)
    show_choices()


def fill_new_menu(menu: QMenu, session: Session, open_new: Callable[[Scenario], None]) -> None:
    def sized(title: str, make: Callable[[int, int], Scenario]) -> None:
        states = QSpinBox(minimum=1, maximum=limits.STATES.most, value=3)
        symbols = QSpinBox(minimum=1, maximum=_MOST_NEW_SYMBOLS, value=2)
        states.selectAll()
        if _filled_in(_window_of(menu), title, {_("Number of states"): states, _("Number of symbols"): symbols}):
            open_new(make(states.value(), symbols.value()))

    def from_alignment() -> None:
        from hmmgui.gui.widgets.alignment_dialog import AlignmentDialog

        AlignmentDialog(session, _window_of(menu)).open()

    action(menu, _("Blank"), lambda: open_new(templates.blank()), "Ctrl+N")
    action(menu, _("Fully Connected…"), lambda: sized(_("Fully connected"), templates.fully_connected))
    action(menu, _("Left to Right…"), lambda: sized(_("Left to right"), templates.left_to_right))
    action(menu, _("Random…"), lambda: sized(_("Random"), templates.random))
    action(menu, _("Profile from an Alignment…"), from_alignment)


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
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted


def _window_of(menu: QMenu) -> QWidget:
    widget: QWidget = menu
    while (parent := widget.parentWidget()) is not None:
        widget = parent
    return widget
