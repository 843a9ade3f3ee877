"""The menu of a variable: its family and that family's options, its name, and its place among the others."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from hmmgui.core import FAMILIES, Emission
from hmmgui.gui.panels.model_actions import edit_asking, remove_variable_asking, set_family_asking
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, literal
from hmmgui.i18n import _
from hmmgui.scenario import Part, Scenario
from hmmgui.scenario.edits import forms, variables
from hmmgui.scenario.edits.families import CHOICES, family_of
from hmmgui.scenario.labels import described, part_name

_MOST_COMPONENTS = 8  # On offer.

Edit = Callable[[str, Callable[[Scenario], Scenario]], bool]


def fill_adding_menu(menu: QMenu, session: Session, parent: QWidget) -> None:
    def add(family: str) -> None:
        if not session.scenario.hidden:
            set_family_asking(parent, session, family)
        elif edit_asking(parent, session, _("Add variable"), partial(forms.add_variable, family=family)):
            session.naming_requested.emit(len(session.scenario.variables) - 1)

    for key, family in FAMILIES.items():
        if not forms.is_multivariate(family):
            action(menu, described(family), partial(add, key))


def fill_emissions_menu(menu: QMenu, session: Session, parent: QWidget) -> None:
    """The only variable's menu, or one for each."""
    scenario = session.scenario
    if len(scenario.variables) == 1:
        fill_variable_menu(menu, session, parent, 0)
        return
    _empty(menu)
    for part in scenario.parts:
        own = menu.addMenu(literal(part_name(scenario, part)))
        own.aboutToShow.connect(partial(fill_variable_menu, own, session, parent, part.number))
    menu.addSeparator()
    action(menu, _("None (a visible chain)"), partial(set_family_asking, parent, session, None))


def fill_variable_menu(menu: QMenu, session: Session, parent: QWidget, number: int) -> None:
    scenario, edit = session.scenario, partial(edit_asking, parent, session)
    _empty(menu)
    present, count = family_of(scenario, number), len(scenario.variables)
    offered = (key for key in CHOICES if key == present or _suits(CHOICES[key], scenario, number))
    choices: dict[str | None, str] = {key: described(CHOICES[key]) for key in offered}
    for key, text in (choices | ({None: _("None (a visible chain)")} if count == 1 else {})).items():
        action(menu, text, partial(set_family_asking, parent, session, key, number), checked=key == present)
    if not scenario.hidden or scenario.form.family.by_state:
        return
    menu.addSeparator()
    _add_options(menu, scenario.parts[number], edit)
    _add_joins(menu, scenario, scenario.parts[number], edit)
    menu.addSeparator()
    action(menu, _("Rename variable"), partial(session.naming_requested.emit, number))
    if count > 1:
        for text, to in ((_("Move up"), number - 1), (_("Move down"), number + 1)):
            move = partial(variables.move_variable, number=number, to=to)
            action(menu, text, partial(edit, _("Move variable"), move)).setEnabled(0 <= to < count)
        action(menu, _("Remove variable"), partial(remove_variable_asking, parent, session, number))


def _suits(family: type[Emission], scenario: Scenario, number: int) -> bool:
    """A variable of several columns is parted before it takes a family of one, and the reverse."""
    form = scenario.variables[number].form
    if family.by_state:
        return len(scenario.variables) == 1
    return family.joint if form.width > 1 and not form.family.by_state else not forms.is_multivariate(family)


def _add_options(menu: QMenu, part: Part, edit: Edit) -> None:
    form, label = part.form, _("Change emissions")
    for parameter in form.family.parameters:
        if parameter.optional:
            on = parameter.key not in form.omitted
            switch = partial(forms.set_optional, number=part.number, key=parameter.key, on=not on)
            text = _("With a {parameter}").format(parameter=_(parameter.label))
            action(menu, text, partial(edit, label, switch), checked=on)
    if form.children:
        counts = menu.addMenu(_("Number of components"))
        for count in sorted({*range(2, _MOST_COMPONENTS + 1), form.size}):
            resize = partial(forms.set_components, number=part.number, count=count)
            action(counts, str(count), partial(edit, label, resize), checked=count == form.size)
        kinds = menu.addMenu(_("Family of the components"))
        for key in forms.component_families(form):
            change = partial(forms.set_component_family, number=part.number, family=key)
            chosen = form.children[0].family is FAMILIES[key]
            action(kinds, described(FAMILIES[key]), partial(edit, label, change), checked=chosen)


def _add_joins(menu: QMenu, scenario: Scenario, part: Part, edit: Edit) -> None:
    others = [other for other in scenario.parts if other is not part and forms.may_join(other.form)]
    offers = [(part_name(scenario, other), {part.number, other.number}) for other in others]
    if len(others) > 1:
        offers.insert(0, (_("All the other numbers"), {part.number, *(other.number for other in others)}))
    for key, family in FAMILIES.items() if offers and forms.may_join(part.form) else ():
        if forms.is_multivariate(family):
            joins = menu.addMenu(_("Join as a {family} with").format(family=_(family.title)))
            for text, numbers in offers:
                join = partial(forms.join_variables, numbers=numbers, family=key)
                action(joins, text, partial(edit, _("Join variables"), join))
    if part.form.width > 1 and forms.may_join(part.form):
        text = _("Part into independent variables")
        action(menu, text, partial(edit, text, partial(forms.part_variable, number=part.number)))


def _empty(menu: QMenu) -> None:
    """Qt's `clear` leaves the submenus alive."""
    for submenu in (child for child in menu.children() if isinstance(child, QMenu)):
        submenu.deleteLater()
    menu.clear()
