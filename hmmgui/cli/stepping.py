"""The options that choose a sequence, a notation and some steps, for `explain` and `export`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import click

from hmmgui.cli.options import Command, first_time_option, require_sequence
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.typed.particles import DEFAULT_COUNT
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.trace import Options, Trace
from hmmgui.steps.traces import build_trace


@dataclass(frozen=True)
class Stepping:
    sequence: int  # From 0.
    notation: Notation
    options: Options
    window: slice
    seed: int | None  # As given: a sample and the lab each have a default of their own.

    def trace(self, algorithm: str, scenario: Scenario) -> Trace:
        if algorithm != "sampling" and not (algorithm == "paths" and self.options.path and not scenario.sequences):
            require_sequence(scenario, self.sequence)
        return build_trace(algorithm, scenario, self.sequence, self.notation, self.options)

    def steps(self, trace: Trace) -> range:
        if chosen := range(len(trace))[self.window]:
            return chosen
        message = _("No step lies between --from-step and --to-step: the steps run from 1 to {count:,}.")
        raise InputError(message.format(count=len(trace)))


def stepping_options(command: Command) -> Command:
    """Add the options, and pass them on as one argument, `stepping`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        kept = given["scenario"].notation if "scenario" in given else ""
        given["book"] = given["book"] or (kept if kept in BOOKS else Notation.book)
        notation = Notation(*map(given.pop, ("numbers", "digits", "book", "first_time")))
        seed = given.pop("seed")
        ahead, then, length, alone = map(given.pop, ("ahead", "then", "length", "alone"))
        options = Options(ahead, then, length, Options.seed if seed is None else seed, alone)
        keys = "path", "best", "particles", "initial", "randoms", "labelled", "pseudocount"
        options = replace(options, **{key: given.pop(key) for key in keys})
        if options.initial or options.randoms:
            options = replace(options, particles=options.particles or DEFAULT_COUNT)
        window = slice(given.pop("from_step") - 1, given.pop("to_step"))
        command(stepping=Stepping(given.pop("sequence") - 1, notation, options, window, seed), **given)

    options: list[Callable[[Command], Command]] = [
        click.option("--sequence", type=click.IntRange(1), default=1, help=_("Which sequence, counted from 1.")),
        click.option("--alone", is_flag=True, help=_("For EM: learn from that sequence alone, not from all.")),
        click.option("--from-step", type=click.IntRange(1), default=1, help=_("The first step.")),
        click.option("--to-step", type=click.IntRange(1), help=_("The last step.")),
        click.option(
            "--numbers", type=click.Choice(list(NUMBER_MODES)), default=Notation.numbers, help=_("The number mode.")
        ),
        click.option("--digits", type=click.IntRange(1, 15), default=Notation.digits, help=_("Significant digits.")),
        click.option(
            "--book",
            type=click.Choice(list(BOOKS), case_sensitive=False),
            help=_("Whose notation to use."),
        ),
        first_time_option,
        click.option("--ahead", type=click.IntRange(1), default=Options.ahead, help=_("For forecast: how many steps.")),
        click.option("--then", default=Options.continuation, help=_("For continuation: the observations that follow.")),
        click.option(
            "--length", type=click.IntRange(1), default=Options.draws, help=_("For sampling: how many observations.")
        ),
        click.option("--path", default="", help=_("For paths: work out this one path, given as A,B,C.")),
        click.option("--best", type=click.IntRange(0, 200), default=0, help=_("For paths: list so many of the best.")),
        click.option("--particles", type=click.IntRange(0), default=0, help=_("For filtering: use so many particles.")),
        click.option("--initial", default="", help=_("The particles’ states at the first observation, as A,B,A.")),
        click.option("--randoms", default="", help=_("The random numbers to use in turn, as 0.2,0.7.")),
        click.option("--labelled", is_flag=True, help=_("For baum-welch: count the true states.")),
        click.option(
            "--pseudocount",
            type=click.FloatRange(0, 1e6),
            default=0.0,
            help=_("With --labelled: added to every count."),
        ),
        click.option("--seed", type=click.IntRange(0), help=_("The random seed.")),
    ]
    decorated: Command = with_options
    for option in reversed(options):
        decorated = option(decorated)
    return decorated
