"""Arguments and options that commands share."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hmmgui.cli.data_options import data_options, read_and_report
from hmmgui.data import ReadOptions, attach
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.file.reading import load

Command = Callable[..., None]
FILE = click.Path(path_type=Path, dir_okay=False)

json_option = click.option("--json", "as_json", is_flag=True, help=_("Print one JSON object."))
first_time_option = click.option(
    "--first-time", type=click.IntRange(0, 1), default=1, help=_("Count time from 0 or from 1.")
)


def open_scenario(file: Path) -> Scenario:
    scenario = load(file)
    for notice in scenario.review.notices:
        click.echo(f"hmmgui: {notice.message}", err=True)
    return scenario


def with_data(scenario: Scenario, data: Path | None, read_options: ReadOptions) -> Scenario:
    if data:
        dataset = read_and_report(data, read_options, scenario)
        with naming(data):
            return attach(scenario, dataset)
    if read_options != ReadOptions():
        raise InputError(_("Options for reading data, such as --column, need --data."))
    return scenario


def scenario_and_data(*, needs_sequences: bool = True, blank_lines: bool = False) -> Callable[[Command], Command]:
    """FILE, --data and the readers' options, which reach the command as one `scenario`.

    With `blank_lines`, those of a text to be segmented are kept, as empty sequences.
    """

    def decorate(command: Command) -> Command:
        @click.argument("file", type=FILE)
        @click.option("--data", type=FILE, help=_("Use this file’s sequences in place of the scenario’s."))
        @data_options
        @wraps(command)
        def loaded(file: Path, data: Path | None, read_options: ReadOptions, **others: Any) -> None:
            scenario = with_data(open_scenario(file), data, read_options)
            if scenario.is_class:
                text = _("This uses the model of class “{name}” alone. The command compare uses all {count}.")
                click.echo("hmmgui: " + text.format(name=scenario.title, count=1 + len(scenario.models)), err=True)
            filled = replace(scenario, sequences=tuple(filter(len, scenario.sequences))) if data else scenario
            if needs_sequences:
                with naming(file):
                    require_sequences(filled)
            command(scenario=scenario if blank_lines else filled, **others)

        return loaded

    return decorate


def require_sequences(scenario: Scenario) -> None:
    for index in range(len(scenario.sequences) or 1):
        require_sequence(scenario, index)


def require_sequence(scenario: Scenario, index: int) -> None:
    if not scenario.sequences:
        raise InputError(_("There are no sequences. Add some to the file, or give --data."))
    if index >= len(scenario.sequences):
        message = _("There is no sequence {number}: the last is {count}.")
        raise InputError(message.format(number=index + 1, count=len(scenario.sequences)))
    if not len(scenario.sequences[index]):
        raise InputError(_("{sequence} has no observations.").format(sequence=scenario.sequence_name(index)))
