"""A chain's classes, periods and absorption, as sentences and tables."""

from collections.abc import Sequence

import numpy as np

from hmmgui.core import ChainAnalysis
from hmmgui.core.arrays import Floats
from hmmgui.core.chain import leaks_of
from hmmgui.core.long_run import as_chain
from hmmgui.i18n import _, ngettext
from hmmgui.scenario import Scenario
from hmmgui.table import Entry, Table
from hmmgui.text.names import listed, sentences
from hmmgui.text.numerals import shorten

_MOST_NAMED = 4


def long_run_remarks(scenario: Scenario, analysis: ChainAnalysis, *, oscillates: bool = False) -> list[str]:
    """The reasons, if any, why π ← πA does not converge to one distribution from every start."""
    remarks = []
    if as_chain(scenario.model) is not scenario.model:
        remarks.append(_("A row that sums to more than 1 has no long run, so here it is scaled to sum to 1."))
    if _leaks(scenario):
        remarks.append(
            _("The chain can stop at its end state, so probability drains out of π ← πA.")
            if scenario.end is not None
            else _("Some rows sum to less than 1, so probability drains out of π ← πA.")
        )
    if not analysis.closed:
        remarks.append(_("Every walk leaves sooner or later, so there is no stationary distribution."))
    elif len(analysis.closed) > 1:
        text = _(
            "The stationary distribution is not unique: there are {count:,} closed classes ({classes}), and a walk "
            "never leaves the one it enters, so the long run depends on the start."
        )
        classes = _listed([_class_name(scenario, states) for states in analysis.closed[: _MOST_NAMED + 1]])
        remarks.append(text.format(count=len(analysis.closed), classes=classes))
    if (period := max(analysis.periods, default=1)) > 1:
        text = (
            _(
                "π ← πA never settles: {states} has period {period}, so the probability goes round and round. "
                "Its average over a round is the eigenvector."
            )
            if oscillates
            else _("{states} has period {period}, so π ← πA settles only from a start that is balanced over the round.")
        )
        states = _class_name(scenario, analysis.closed[analysis.periods.index(period)])
        remarks.append(text.format(states=states, period=period))
    return remarks


def structure_summary(scenario: Scenario, analysis: ChainAnalysis) -> str:
    if len(analysis.classes) == 1:
        parts = [_("Every state can reach every other: the chain is irreducible.")]
    else:
        text = _("The states fall into {count:,} classes; within a class, each state can reach every other.")
        parts = [text.format(count=len(analysis.classes))]
    if analysis.absorbing:
        text = ngettext(
            "{states} is absorbing: once there, the chain stays.",
            "{states} are absorbing: once there, the chain stays.",
            len(analysis.absorbing),
        )
        parts.append(text.format(states=_names(scenario, analysis.absorbing)))
    settles = _("There is one stationary distribution, and π ← πA settles on it from any start.")
    return sentences(*parts, *(long_run_remarks(scenario, analysis) or [settles]), silent_remark(scenario))


def silent_remark(scenario: Scenario) -> str:
    return _("Here every move is a step, those to silent states too.") if scenario.silent else ""


def states_table(scenario: Scenario, analysis: ChainAnalysis) -> Table:
    classes = {state: number for number, states in enumerate(analysis.classes, 1) for state in states}
    closed = {state: index for index, states in enumerate(analysis.closed) for state in states}

    def row(state: int) -> list[Entry]:
        name, stay = scenario.states[state], float(analysis.expected_stay[state])
        period = analysis.state_periods[state] or _("no return")
        if state not in closed:
            return [name, classes[state], _("transient"), period, stay, 0.0, None]
        kind = _("absorbing") if len(analysis.closed[closed[state]]) == 1 else _("recurrent")
        share = float(analysis.stationary[closed[state], state])
        return [name, classes[state], kind, period, stay, share, 1 / share if share else None]

    share = _("Stationary share") if len(analysis.closed) < 2 else _("Stationary share in its class")
    header = [_("State"), _("Class"), _("Kind"), _("Period"), _("Mean stay"), share, _("Mean return time")]
    return Table(_("States"), header, len(scenario.states), row)


def absorption_table(scenario: Scenario, analysis: ChainAnalysis) -> Table:
    """A row for each transient state: how long until a closed class or the end, and the chance of each."""
    leaks = _leaks(scenario)
    ends = [_("Ends in {states}").format(states=_class_name(scenario, states)) for states in analysis.closed]
    leaving = [_("Stops") if scenario.end is not None else _("Leaves the excerpt")] if leaks else []

    def row(index: int) -> list[Entry]:
        chances = analysis.absorption[index]
        rest = [round(max(0.0, 1 - float(chances.sum())), 14)] if leaks else []
        name = scenario.states[analysis.transient[index]]
        return [name, float(analysis.absorption_times[index]), *chances.tolist(), *rest]

    return Table(_("Absorption"), [_("From"), _("Expected steps"), *ends, *leaving], len(analysis.transient), row)


def n_step_table(scenario: Scenario, power: Floats, steps: int) -> Table:
    title = ngettext("Transitions in {count:,} step", "Transitions in {count:,} steps", steps).format(count=steps)
    return Table(title, [_("From"), *scenario.states], len(power), lambda i: [scenario.states[i], *power[i].tolist()])


def _leaks(scenario: Scenario) -> bool:
    model = scenario.model
    return bool(leaks_of(model.transition).any() or np.any(model.end))


def _class_name(scenario: Scenario, states: Sequence[int]) -> str:
    return _names(scenario, states) if len(states) == 1 else f"{{{_names(scenario, states)}}}"


def _names(scenario: Scenario, states: Sequence[int]) -> str:
    return _listed([shorten(scenario.states[state], 24) for state in states[: _MOST_NAMED + 1]])


def _listed(names: list[str]) -> str:
    return listed(names if len(names) <= _MOST_NAMED else [*names[: _MOST_NAMED - 1], "…"])
