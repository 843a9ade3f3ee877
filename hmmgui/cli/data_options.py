"""The options of every command that reads a data file."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, get_args

import click

from hmmgui.data.options import ReadOptions, Unit
from hmmgui.i18n import _


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them on as one argument, `read_options`."""

    @wraps(command)
    def with_options(*args: Any, **kwargs: Any) -> Any:
        chosen = {option.name: kwargs.pop(option.name) for option in fields(ReadOptions)}
        return command(*args, read_options=ReadOptions(**chosen), **kwargs)

    options = [
        click.option("--column", metavar="C", help=_("The table's column of observations, by heading or number.")),
        click.option("--state-column", metavar="C", help=_("The column of true states; '' for none.")),
        click.option("--sequence-column", metavar="C", help=_("The column that says which sequence a row is in.")),
        click.option("--time-column", metavar="C", help=_("The column of times.")),
        click.option("--header/--no-header", default=None, help=_("Whether the table has a row of headings.")),
        click.option("--sheet", metavar="S", help=_("The workbook's sheet, by name or number.")),
        click.option("--unit", type=click.Choice(get_args(Unit)), help=_("Read text by letter or by word.")),
        click.option("--encoding", metavar="E", help=_("The file's encoding, such as gb18030, if it is not UTF-8.")),
    ]
    decorated: Callable[..., Any] = with_options
    for option in reversed(options):
        decorated = option(decorated)
    return decorated
