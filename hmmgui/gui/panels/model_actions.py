"""Changes to the model's shape that say first what they would cost."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from hmmgui.errors import InputError
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import action, ask
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Scenario
from hmmgui.scenario.edits import families, structure
from hmmgui.scenario.edits.silence import loops_of, set_silent
from hmmgui.scenario.edits.variables import edit_variable, only_variable, remove_variable
from hmmgui.scenario.labels import part_name
from hmmgui.text.names import visible


def remove_states_asking(parent: QWidget, session: Session, indices: Collection[int]) -> bool:
    used = structure.sequences_with_states(session.scenario, indices)
    label = ngettext("Remove state", "Remove states", len(indices))
    return _may_remove(parent, session.scenario, session.scenario.states, indices, used) and session.edit(
        label, lambda scenario: structure.remove_states(scenario, indices)
    )


def add_silent_action(menu: QMenu, session: Session, states: Collection[int]) -> None:
    silent = not any(map(session.scenario.emits, states))

    def switch() -> None:
        loops = [] if silent else loops_of(session.scenario, states)
        if session.edit(_("Silent state"), partial(set_silent, states=states, silent=not silent)) and loops:
            session.notify(_("A silent state cannot lead to itself, so its loop was removed."))

    action(menu, _("Silent (emits nothing)"), switch, checked=silent).setEnabled(session.scenario.hidden or silent)


def remove_symbols_asking(parent: QWidget, session: Session, indices: Collection[int], variable: int = 0) -> bool:
    single = only_variable(session.scenario, variable)
    used = structure.sequences_with_symbols(single, indices)
    label, remove = (
        ngettext("Remove symbol", "Remove symbols", len(indices)),
        partial(structure.remove_symbols, indices=indices),
    )
    return _may_remove(parent, single, single.symbols, indices, used) and session.edit(
        label, lambda scenario: edit_variable(scenario, variable, remove)
    )


def remove_variable_asking(parent: QWidget, session: Session, number: int) -> bool:
    scenario, costs = session.scenario, []
    part = scenario.parts[number]
    if used := [k for k, each in enumerate(scenario.sequences) if not np.isnan(part.values(each.observations)).all()]:
        text = _("The observations of {names} in {sequences} will be removed.")
        costs.append(text.format(names=_quoted([part_name(scenario, part)]), sequences=_sequence_names(scenario, used)))
    return edit_asking(
        parent, session, _("Remove variable"), partial(remove_variable, number=number), costs, _("Remove")
    )


def edit_asking(
    parent: QWidget,
    session: Session,
    label: str,
    change: Callable[[Scenario], Scenario],
    costs: Sequence[str] = (),
    answer: str = "",
) -> bool:
    """Asks first if there are costs, or if rivals cannot follow the change."""
    before = session.scenario
    try:
        after = change(before)
    except InputError as error:
        session.complain(str(error))
        return False
    if len(after.models) < len(before.models):
        text = _("The further models that cannot follow this change will be removed.")
        costs = [*costs, text if after.models else _("The further models, kept for comparison, will be removed.")]
    if costs and ask(parent, "\n\n".join([*costs, _("Undo brings them back.")]), answer or _("Change"), _("Cancel")):
        return False
    return session.edit(label, lambda now: after if now is before else change(now))


def set_family_asking(parent: QWidget, session: Session, family: str | None, variable: int = 0) -> bool:
    scenario, costs = session.scenario, []
    lost = families.lost_sequences(scenario, family, variable)
    seen = {index for index in lost if family is None and scenario.sequences[index].states is not None}
    if gone := [index for index in lost if index not in seen]:
        text = _("The observations of {sequences} do not fit the new emissions, and will be removed.")
        if family is not None and scenario.variables[1:]:
            text = _("In {sequences}, this variable’s values do not fit, and will become missing (?).")
        costs.append(text.format(sequences=_sequence_names(scenario, gone)))
    if seen:
        text = _("The observations of {sequences} will be replaced by the true states.")
        costs.append(text.format(sequences=_sequence_names(scenario, sorted(seen))))
    change = partial(families.set_family, family=family, variable=variable)
    return edit_asking(parent, session, _("Change emissions"), change, costs)


def _may_remove(
    parent: QWidget, scenario: Scenario, names: Sequence[str], indices: Collection[int], used: Sequence[int]
) -> bool:
    if not used:
        return True
    text = ngettext(
        "{names} is used in {sequences}. There it will become missing (?).",
        "{names} are used in {sequences}. There they will become missing (?).",
        len(indices),
    ).format(names=_quoted([names[index] for index in sorted(indices)]), sequences=_sequence_names(scenario, used))
    return ask(parent, text, _("Remove"), _("Cancel")) == 0


def _sequence_names(scenario: Scenario, indices: Sequence[int]) -> str:
    return _quoted([scenario.sequence_name(index) for index in indices[:5]])


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{visible(name, 40)}”" if place < 4 else "…" for place, name in enumerate(names[:5]))
