"""The options of every command that reads a data file, and the line that says what was read."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from hmmgui.cli.output import add_to_json
from hmmgui.data import Dataset, ReadOptions, read_dataset
from hmmgui.data.options import Unit
from hmmgui.data.summary import summary
from hmmgui.data.transforms import TRANSFORMS
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario

_REPEATABLE = ("column", "sequence_column", "time_column", "missing")


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them on as one argument, `read_options`."""

    @wraps(command)
    def gathering(*args: Any, **kwargs: Any) -> Any:
        chosen = {option.name: _value(option.name, kwargs.pop(option.name)) for option in fields(ReadOptions)}
        return command(*args, read_options=ReadOptions(**chosen), **kwargs)

    def option(name: str, tip: str, **details: Any) -> Any:
        return click.option(name, multiple=True, help=tip, **details)

    options = [
        option("--column", _("A column of observations, by heading or number. Repeat it for several."), metavar="C"),
        option("--wide", _("Each row is a sequence, and these columns are its steps."), metavar="FIRST:LAST"),
        option("--state-column", _("The column of true states; '' for none."), metavar="C"),
        option("--sequence-column", _("The column that says which sequence a row is in."), metavar="C"),
        option("--time-column", _("The column of times."), metavar="C"),
        option("--by", _("The column of each sequence’s class."), metavar="C"),
        option(
            "--transform",
            _("What to observe in place of the numbers themselves."),
            type=click.Choice([*TRANSFORMS, "none"]),
        ),
        option("--missing", _("A cell that stands for a missing value, such as -999, or none."), metavar="VALUE"),
        option("--decimal", _("The decimal mark, where the table does not show it."), type=click.Choice([".", ","])),
        option("--header/--no-header", _("Whether the table has a row of headings."), default=()),
        option("--sheet", _("The workbook's sheet, by name or number."), metavar="S"),
        option(
            "--unit",
            _("Read text by letter or by word."),
            type=click.Choice(get_args(Unit)),
        ),
        option("--encoding", _("The file's encoding, such as gb18030, if it is not UTF-8."), metavar="E"),
    ]
    decorated: Callable[..., Any] = gathering
    for each in reversed(options):
        decorated = each(decorated)
    return decorated


def read_and_report(path: Path, options: ReadOptions, scenario: Scenario | None = None) -> Dataset:
    """What was read goes into the command's JSON or its text; to standard error if its result is a file, or words."""
    dataset = read_dataset(path, options, scenario)
    as_json = click.get_current_context().params.get("as_json")
    if as_json:
        counts = {"sequences": len(dataset.sequences), "observations": dataset.length}
        add_to_json("read", {"variables": [each.name for each in dataset.variables], **counts, "notes": dataset.notes})
    else:
        click.echo(summary(dataset), err=as_json is None or bool(scenario and scenario.alphabet.by_character))
    return dataset


def _value(name: str, given: tuple[Any, ...]) -> Any:
    if len(set(given)) > 1 and name not in _REPEATABLE:
        raise InputError(_("{option} can be given only once.").format(option="--" + name.replace("_", "-")))
    return None if not given else given if name in _REPEATABLE else given[0]
