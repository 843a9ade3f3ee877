"""The `chain` command: what the transitions alone imply."""

from pathlib import Path

import click

from hmmgui import core
from hmmgui.cli.options import FILE, json_option, open_scenario
from hmmgui.cli.output import print_json, print_table
from hmmgui.i18n import _
from hmmgui.steps.chain.structure import states_table, structure_summary


@click.command(help=_("Stationary distributions, periods and absorption."))
@click.argument("file", type=FILE)
@json_option
def chain(file: Path, as_json: bool) -> None:
    scenario = open_scenario(file)
    found, names = core.analyse_chain(scenario.model.transition, scenario.model.end), scenario.states
    if as_json:
        print_json(
            {
                "states": names,
                "stationary": found.stationary,
                "periods": found.periods,
                "state_periods": found.state_periods,
                "closed_classes": [[names[state] for state in states] for states in found.closed],
                "transient": [names[state] for state in found.transient],
                "absorption": found.absorption,
                "absorption_times": found.absorption_times,
                "expected_stay": found.expected_stay,
            }
        )
        return
    print_table(states_table(scenario, found))
    click.echo(structure_summary(scenario, found))
