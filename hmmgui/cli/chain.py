"""The `chain` command: what the transitions alone imply."""

from pathlib import Path

import click

from hmmgui import core
from hmmgui.cli.options import FILE, json_option, open_scenario
from hmmgui.cli.output import print_json, print_table
from hmmgui.core.long_run import as_chain
from hmmgui.i18n import _
from hmmgui.steps.chain.passage import Passage, first_passage_table, fundamental_tables
from hmmgui.steps.chain.structure import absorption_table, states_table, structure_summary

_MOST_PRINTED = 30


@click.command(help=_("Stationary distributions, periods, absorption and first-passage times."))
@click.argument("file", type=FILE)
@json_option
def chain(file: Path, as_json: bool) -> None:
    scenario = open_scenario(file)
    model, names = as_chain(scenario.model), scenario.states
    found = core.analyse_chain(model.transition, model.end)
    if as_json:
        passage = Passage.of(model.transition, found)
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
                "fundamental": passage.fundamental,
                "first_passage": passage.times,
            }
        )
        return
    print_table(states_table(scenario, found))
    click.echo(structure_summary(scenario, found))
    if len(names) > _MOST_PRINTED:
        click.echo(_("Tables of more than {most} states are given with --json.").format(most=_MOST_PRINTED))
        return
    passage = Passage.of(model.transition, found)
    tables = *fundamental_tables(names, found, passage), absorption_table(scenario, found)
    for table in (*tables, first_passage_table(names, passage)):
        if table.length:
            click.echo(f"\n{table.title}")
            print_table(table)
