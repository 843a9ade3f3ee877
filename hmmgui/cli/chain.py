"""The `chain` command: what the transitions alone imply."""

from pathlib import Path

import click

from hmmgui import core
from hmmgui.cli.options import FILE, json_option, open_scenario
from hmmgui.cli.output import print_json, print_table
from hmmgui.i18n import _
from hmmgui.table import Table


@click.command(help=_("Stationary distributions, periods and absorption."))
@click.argument("file", type=FILE)
@json_option
def chain(file: Path, as_json: bool) -> None:
    scenario = open_scenario(file)
    found, names = core.analyse_chain(scenario.model.transition), scenario.states
    if as_json:
        print_json(
            {
                "states": names,
                "stationary": found.stationary,
                "periods": found.periods,
                "closed_classes": [[names[state] for state in states] for states in found.closed],
                "transient": [names[state] for state in found.transient],
                "absorption": found.absorption,
                "absorption_times": found.absorption_times,
                "expected_stay": found.expected_stay,
            }
        )
        return
    if not found.closed:
        click.echo(_("Every state leaks probability out of the chain, so there is no stationary distribution."))
    for stationary, period, states in zip(found.stationary, found.periods, found.closed, strict=True):
        rows = [(names[state], float(stationary[state]), float(found.expected_stay[state])) for state in states]
        title = _("A closed class of period {period}").format(period=period)
        print_table(Table.of(title, [_("state"), _("stationary"), _("expected stay")], rows))
