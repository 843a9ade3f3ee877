"""Long jobs in the terminal: a progress line, and Ctrl+C to stop with the best result so far."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from hmmgui.i18n import _
from hmmgui.progress import Cancelled, Progress


@contextmanager
def waiting() -> Iterator[Progress]:
    """The first Ctrl+C cancels the job, which returns what it has. A second aborts."""
    progress, finished = Progress(), threading.Event()

    def interrupt(*_details: object) -> None:
        if progress.cancelled:
            raise KeyboardInterrupt
        progress.cancelled = True

    def report() -> None:
        while sys.stderr.isatty() and not finished.wait(0.25):
            hint = _("Stopping…") if progress.cancelled else _("Ctrl+C stops and keeps the best so far.")
            line = f"{progress.fraction:4.0%}  {progress.message}  {hint}"
            # Wrapping is off meanwhile, since only the last row of a wrapped line could be written over.
            click.echo(f"\r\x1b[K\x1b[?7l{line}\x1b[?7h", nl=False, err=True)
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", nl=False, err=True)

    reporter = threading.Thread(target=report)
    earlier = signal.signal(signal.SIGINT, interrupt)
    stopped = False
    reporter.start()
    try:
        yield progress
    except Cancelled:
        stopped = True
    finally:
        finished.set()
        reporter.join()
        signal.signal(signal.SIGINT, earlier)
    if stopped:
        click.echo("hmmgui: " + _("Stopped before there was a result."), err=True)
        raise click.exceptions.Exit(1)
