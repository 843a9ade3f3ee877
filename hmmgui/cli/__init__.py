"""The command line. Each command's module is imported only when it is asked for."""

import atexit
import errno
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import hmmgui
from hmmgui.cli.overwriting import protecting_inputs
from hmmgui.errors import InputError
from hmmgui.i18n import _

_COMMANDS = {
    "read": "read",
    "score": "infer",
    "decode": "infer",
    "table": "infer",
    "forecast": "infer",
    "particles": "particles",
    "chain": "chain",
    "sample": "sample",
    "train": "learn",
    "fit": "learn",
    "check": "check",
    "evaluate": "learn",
    "lab": "learn",
    "compare": "compare",
    "profile": "profile",
    "align": "profile",
    "explain": "explain",
    "export": "export",
    "exercise": "export",
}


@click.command(hidden=True)
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
def _open(file: Path) -> None:
    hmmgui.show(file)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return protecting_inputs(getattr(import_module(f"hmmgui.cli.{_COMMANDS[cmd_name]}"), cmd_name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and (Path(args[0]).suffix or Path(args[0]).is_file()):
            return "", _open, args
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            problem = str(error)
        except MemoryError:
            problem = _("There is not enough memory for this job.")
        click.echo(f"hmmgui: {problem}", err=True)
        raise click.exceptions.Exit(2)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[FILE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    help=_("Hidden Markov models, one number at a time. With no command, the window opens."),
)
@click.version_option(package_name="hmmgui")
@click.pass_context
def commands(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        hmmgui.show()


def main() -> None:
    # Imports leave objects that live for ever. Each full collection walks through them, and exiting does so again.
    gc.set_threshold(2_000, 10, 50)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them reads every installed package.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # On Windows, click would take out[1].json for a pattern, and put out1.json in its place.
        commands(prog_name="hmmgui", windows_expand_args=False)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        text = _("{path} cannot be written: {reason}.").format(path=_("The output"), reason=error.strerror)
        click.echo(f"hmmgui: {text}", err=True)
        os._exit(2)  # An ordinary exit would try to write the rest.
