"""The `read` command."""

from pathlib import Path
from typing import Any

import click

from hmmgui.cli.data_options import data_options
from hmmgui.cli.options import FILE, json_option
from hmmgui.cli.output import print_json
from hmmgui.data import ReadOptions, read_dataset
from hmmgui.data.summary import observed, summary
from hmmgui.i18n import _
from hmmgui.scenario import Series
from hmmgui.scenario.series import listed


@click.command(help=_("Say what would be read from a data file."))
@click.argument("data", type=FILE)
@data_options
@json_option
def read(data: Path, read_options: ReadOptions, as_json: bool) -> None:
    dataset = read_dataset(data, read_options)
    if not as_json:
        click.echo(summary(dataset))
        return

    def entry(number: int, series: Series) -> dict[str, Any]:
        name = series.name or _("Sequence {number}").format(number=number)
        tree: dict[str, Any] = {"name": name, "observations": observed(dataset, series.observations)}
        if series.states is not None:
            tree["states"] = [None if code < 0 else dataset.states[code] for code in series.states.tolist()]
        return tree if series.times is None else tree | {"times": listed(series.times)}

    sequences = (entry(*numbered) for numbered in enumerate(dataset.sequences, 1))
    print_json({"variables": [each.name for each in dataset.variables], "sequences": sequences, "notes": dataset.notes})
