"""The check, made for every command, that --output names no file which the command reads."""

from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

import click

from hmmgui.errors import InputError
from hmmgui.i18n import _


def protecting_inputs(command: click.Command) -> click.Command:
    """A copy of the command that checks before it starts. Every path other than --output counts as an input."""

    def checked(**given: Any) -> None:
        if given.get("output") and not _trains_in_place(command, given):
            for name, value in given.items():
                for path in value if isinstance(value, tuple) else [value]:
                    if name != "output" and isinstance(path, Path):
                        _refuse_same_file(given["output"], path)
        if command.callback:
            command.callback(**given)

    protected = copy(command)
    protected.callback = checked
    return protected


def _trains_in_place(command: click.Command, given: dict[str, Any]) -> bool:
    """`train FILE --output FILE` asks for it by name, and keeps all of the file but the numbers that it trains."""
    return command.name == "train" and not given["data"] and given["output"].absolute() == given["file"].absolute()


def _refuse_same_file(output: Path, read: Path) -> None:
    with suppress(OSError):
        if output.samefile(read):
            text = _("--output would write over {path}, which is being read. Choose another name.")
            raise InputError(text.format(path=read))
