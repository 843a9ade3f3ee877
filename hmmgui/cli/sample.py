"""The `sample` command."""

from dataclasses import replace
from pathlib import Path

import click

from hmmgui import core
from hmmgui.cli.options import FILE, json_option, open_scenario
from hmmgui.cli.output import print_json
from hmmgui.errors import InputError
from hmmgui.export.tables import csv_bytes
from hmmgui.files import write_bytes
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.writing import save, series_tree
from hmmgui.table import Table


@click.command(help=_("Generate sequences, with their true states."))
@click.argument("file", type=FILE)
@click.option("--length", type=click.IntRange(1), required=True, help=_("Steps in each; with an end state, the most."))
@click.option("--count", type=click.IntRange(1), default=1, help=_("How many sequences."))
@click.option("--seed", type=click.IntRange(0), help=_("The same seed gives the same sequences."))
@click.option("--output", type=FILE, help=_("Write them with the model (.json), or as a table (.csv, .tsv)."))
@json_option
def sample(file: Path, length: int, count: int, seed: int | None, output: Path | None, as_json: bool) -> None:
    scenario = open_scenario(file)
    drawn = core.sample_many(scenario.model, length, count, seed)
    scenario = replace(
        scenario, sequences=tuple(Series(each.observations, states=each.states) for each in drawn), lesson=()
    )
    if output:
        _write(scenario, output)
    if as_json:
        print_json({"sequences": [series_tree(scenario, series) for series in scenario.sequences]})
    elif not output:
        for index, series in enumerate(scenario.sequences):
            tree = series_tree(scenario, series)
            click.echo(scenario.sequence_name(index))
            click.echo("  " + _("Observations: {items}").format(items=", ".join(map(str, tree["observations"]))))
            click.echo("  " + _("States: {items}").format(items=", ".join(tree["states"])))


def _write(scenario: Scenario, output: Path) -> None:
    suffix = output.suffix.lower()
    if suffix == ".json":
        save(scenario, output)
    elif suffix in (".csv", ".tsv"):
        trees = [series_tree(scenario, series) for series in scenario.sequences]
        rows = [
            (number, *pair)
            for number, tree in enumerate(trees, 1)
            for pair in zip(tree["observations"], tree["states"], strict=True)
        ]
        write_bytes(
            output,
            csv_bytes(Table.of("", ["sequence", "observation", "state"], rows), "," if suffix == ".csv" else "\t"),
        )
    else:
        raise InputError(_("{path} must end in one of: {known}.").format(path=output, known=".json, .csv, .tsv"))
