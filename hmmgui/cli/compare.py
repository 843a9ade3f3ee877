"""The command that compares models, and classifies sequences by them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hmmgui.cli.data_options import data_options
from hmmgui.cli.options import FILE, json_option, open_scenario, require_sequences, with_data
from hmmgui.cli.output import print_json, print_table
from hmmgui.data import ReadOptions
from hmmgui.data.dataset import class_names
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.learning import comparison
from hmmgui.learning.comparison import Comparison, model_names
from hmmgui.steps.formula.notation import Notation
from hmmgui.text.numerals import shorten


@click.command(help=_("Which model explains each sequence best: the file’s, its further models, or the OTHERS."))
@click.argument("file", type=FILE)
@click.argument("others", type=FILE, nargs=-1)
@click.option("--data", type=FILE, help=_("Use this file’s sequences in place of the scenario’s."))
@data_options
@json_option
def compare(file: Path, others: tuple[Path, ...], data: Path | None, read_options: ReadOptions, as_json: bool) -> None:
    scenario = open_scenario(file)
    for path in others:
        other = open_scenario(path)
        with naming(path):
            scenario = comparison.add_rival(scenario, other, path.stem)
    if not scenario.models:
        raise InputError(_("There is only one model. Name further scenario files, or add “models” to this one."))
    scenario = with_data(scenario, data, read_options)
    scenario = replace(scenario, sequences=tuple(filter(len, scenario.sequences))) if data else scenario
    with naming(file):
        require_sequences(scenario)
    result = comparison.compare(scenario)
    if read_options.by and not result.classification:
        text = _("No class is the name of a model. The classes are: {classes}. The models are: {models}.")
        classes, models = (shorten(", ".join(x), 80) for x in (class_names(scenario.sequences), model_names(scenario)))
        raise InputError(text.format(classes=classes, models=models))
    if as_json:
        print_json(_tree(result))
        return
    table = result.table()
    print_table(Notation().log_columns(table, range(len(table.header))[-1 - len(scenario.models) :]))
    if result.classification:
        print_table(result.classification.table())
        click.echo(result.classification.sentence())


def _tree(result: Comparison) -> dict[str, Any]:
    scenario, names = result.scenario, model_names(result.scenario)
    sequences = [
        {
            "name": scenario.sequence_name(index),
            **({"class": series.label} if series.label else {}),
            "log_likelihoods": result.log_likelihoods[index],
            "probabilities": result.shares(index),
            "best": [names[winner] for winner in result.winners(index)],
        }
        for index, series in enumerate(scenario.sequences)
    ]
    keys = ("accuracy", "correct", "total", "classes", "confusion", "undecided") if result.classification else ()
    return {"models": names, **{key: getattr(result.classification, key) for key in keys}, "sequences": sequences}
