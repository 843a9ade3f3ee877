"""`hmmgui explain`: the window's steps as text."""

import click

from hmmgui.cli.options import json_option, scenario_and_data
from hmmgui.cli.output import print_json
from hmmgui.cli.stepping import Stepping, stepping_options
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.steps.rendering import step_text
from hmmgui.steps.step import Step
from hmmgui.steps.traces import TRACES

MOST_STEPS = 100_000


@click.command(help=_("Work through an algorithm, one number at a time."))
@click.argument("algorithm", type=click.Choice(list(TRACES), case_sensitive=False))
@scenario_and_data(needs_sequences=False)
@stepping_options
@json_option
def explain(algorithm: str, scenario: Scenario, stepping: Stepping, as_json: bool) -> None:
    trace = stepping.trace(algorithm, scenario)
    chosen = stepping.steps(trace)
    if len(chosen) > MOST_STEPS:
        message = _("There are {count:,} steps, and the limit is {most:,}. Choose some with --from-step and --to-step.")
        raise InputError(message.format(count=len(chosen), most=MOST_STEPS))
    steps = (_described(index + 1, trace[index]) for index in chosen)
    if as_json:
        print_json({"count": len(trace), "steps": steps})
        return
    if len(scenario.sequences) > 1 and algorithm != "sampling":
        click.echo(scenario.sequence_name(stepping.sequence) + "\n")
    for step in steps:
        click.echo("{number}. {title} ({phase})\n{text}\n".format(**step))


def _described(number: int, step: Step) -> dict[str, object]:
    return {"number": number, "title": step.title, "phase": step.phase, "text": step_text(step)}
