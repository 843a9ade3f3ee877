"""Changes to the model's shape that say first what they would cost."""

from collections.abc import Collection, Sequence

from PySide6.QtWidgets import QWidget

from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import ask
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Scenario
from hmmgui.scenario.edits import families, structure
from hmmgui.steps.formula.names import visible


def remove_states_asking(parent: QWidget, session: Session, indices: Collection[int]) -> bool:
    used = structure.sequences_with_states(session.scenario, indices)
    label = ngettext("Remove state", "Remove states", len(indices))
    return _may_remove(parent, session.scenario, session.scenario.states, indices, used) and session.edit(
        label, lambda scenario: structure.remove_states(scenario, indices)
    )


def remove_symbols_asking(parent: QWidget, session: Session, indices: Collection[int]) -> bool:
    used = structure.sequences_with_symbols(session.scenario, indices)
    label = ngettext("Remove symbol", "Remove symbols", len(indices))
    return _may_remove(parent, session.scenario, session.scenario.symbols, indices, used) and session.edit(
        label, lambda scenario: structure.remove_symbols(scenario, indices)
    )


def set_family_asking(parent: QWidget, session: Session, family: str | None) -> bool:
    scenario, costs = session.scenario, []
    if family == families.family_of(scenario):
        return True
    lost = families.lost_sequences(scenario, family)
    seen = {index for index in lost if family is None and scenario.sequences[index].states is not None}
    if gone := [index for index in lost if index not in seen]:
        text = _("The observations of {sequences} do not fit the new emissions, and will be removed.")
        costs.append(text.format(sequences=_sequence_names(scenario, gone)))
    if seen:
        text = _("The observations of {sequences} will be replaced by the true states.")
        costs.append(text.format(sequences=_sequence_names(scenario, sorted(seen))))
    if scenario.models and not families.keeps_rivals(scenario, family):
        costs.append(_("The further models, kept for comparison, will be removed."))
    if costs and ask(parent, "\n\n".join([*costs, _("Undo brings them back.")]), _("Change"), _("Cancel")):
        return False
    return session.edit(_("Change emissions"), lambda scenario: structure.set_family(scenario, family))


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
