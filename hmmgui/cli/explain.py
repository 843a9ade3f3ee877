"""`hmmgui explain`: the window's steps as text."""

from collections.abc import Iterator
from typing import Any

import click

from hmmgui.cli.options import first_time_option, json_option, scenario_and_data
from hmmgui.cli.output import print_json
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.books import BOOKS
from hmmgui.steps.notation import NUMBER_MODES, Notation
from hmmgui.steps.rendering import step_text
from hmmgui.steps.trace import Options, Trace
from hmmgui.steps.traces import TRACES, build_trace

MOST_STEPS = 100_000


@click.command(help=_("Work through an algorithm, one number at a time."))
@click.argument("algorithm", type=click.Choice(list(TRACES)))
@scenario_and_data(needs_sequences=False)
@click.option("--sequence", type=click.IntRange(1), default=1, help=_("Which sequence, counted from 1."))
@click.option("--from-step", type=click.IntRange(1), default=1, help=_("The first step to print."))
@click.option("--to-step", type=click.IntRange(1), help=_("The last step to print."))
@click.option("--numbers", type=click.Choice(list(NUMBER_MODES)), default="probability", help=_("The number mode."))
@click.option("--digits", type=click.IntRange(1, 15), default=4, help=_("Significant digits."))
@click.option("--book", type=click.Choice(list(BOOKS)), default="rabiner", help=_("Whose notation to use."))
@first_time_option
@click.option("--ahead", type=click.IntRange(1), default=3, help=_("For forecast: how many steps."))
@click.option("--then", default="", help=_("For continuation: the observations that follow."))
@click.option("--length", type=click.IntRange(1), default=10, help=_("For sampling: how many observations."))
@click.option("--seed", type=click.IntRange(0), default=1, help=_("For sampling: the random seed."))
@json_option
def explain(algorithm: str, scenario: Scenario, sequence: int, as_json: bool, **given: Any) -> None:
    if algorithm != "sampling":
        _require_sequence(scenario, sequence)
    notation = Notation(given["numbers"], given["digits"], given["book"], given["first_time"])
    options = Options(given["ahead"], given["then"], given["length"], given["seed"])
    trace = build_trace(algorithm, scenario, sequence - 1, notation, options)
    steps = _described(trace, _chosen(len(trace), given["from_step"], given["to_step"]))
    if as_json:
        print_json({"count": len(trace), "steps": list(steps)})
        return
    if len(scenario.sequences) > 1 and algorithm != "sampling":
        click.echo(scenario.sequence_name(sequence - 1) + "\n")
    for step in steps:
        click.echo("{number}. {title} ({phase})\n{text}\n".format(**step))


def _require_sequence(scenario: Scenario, number: int) -> None:
    if not scenario.sequences:
        raise InputError(_("There are no sequences. Add some to the file, or give --data."))
    if number > len(scenario.sequences):
        message = _("There is no sequence {number}: the last is {count}.")
        raise InputError(message.format(number=number, count=len(scenario.sequences)))
    if not len(scenario.sequences[number - 1]):
        raise InputError(_("{sequence} has no observations.").format(sequence=scenario.sequence_name(number - 1)))


def _chosen(count: int, first: int, last: int | None) -> range:
    chosen = range(count)[first - 1 : last]
    if not chosen:
        message = _("No step lies between --from-step and --to-step: the steps run from 1 to {count:,}.")
        raise InputError(message.format(count=count))
    if len(chosen) > MOST_STEPS:
        message = _("There are {count:,} steps, and the limit is {most:,}. Choose some with --from-step and --to-step.")
        raise InputError(message.format(count=len(chosen), most=MOST_STEPS))
    return chosen


def _described(trace: Trace, indices: range) -> Iterator[dict[str, object]]:
    for index in indices:
        step = trace[index]
        yield {"number": index + 1, "title": step.title, "phase": step.phase, "text": step_text(step)}
