"""The `particles` command."""

from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from hmmgui.cli.options import first_time_option, json_option, scenario_and_data
from hmmgui.cli.output import DIGITS, Exp, print_json, print_table
from hmmgui.columns import LARGEST_LOG, Coded, Column, Probabilities
from hmmgui.core.inference.particles import ParticleFilter, check_size
from hmmgui.core.kernels.jit import chunks
from hmmgui.errors import InputError
from hmmgui.files import naming
from hmmgui.i18n import _
from hmmgui.scenario import Scenario
from hmmgui.scenario.observed import observed_texts
from hmmgui.scenario.typed.particles import DEFAULT_COUNT, parse_initial, parse_randoms, run_particles
from hmmgui.table import Table


@click.command(help=_("Filter with particles: move, weigh, resample."))
@scenario_and_data()
@click.option("--count", type=click.IntRange(1), help=_("How many particles."))
@click.option("--initial", default="", help=_("The particles’ states at the first observation, as A,B,A."))
@click.option("--seed", type=click.IntRange(0), help=_("The random seed."))
@click.option("--randoms", default="", help=_("The random numbers to use in turn, as 0.2,0.7."))
@first_time_option
@json_option
def particles(
    scenario: Scenario, count: int | None, initial: str, seed: int | None, randoms: str, first_time: int, as_json: bool
) -> None:
    with naming("--initial"):
        states = parse_initial(initial, scenario)
        if states is not None and count not in (None, len(states)):
            raise InputError(
                _("It places {placed:,} particles, but --count is {count:,}.").format(placed=len(states), count=count)
            )
    count = (count or DEFAULT_COUNT) if states is None else len(states)
    check_size(count, sum(map(len, scenario.sequences)))
    with naming("--randoms"):
        numbers = parse_randoms(randoms)
        needed = ParticleFilter.draws(max(map(len, scenario.sequences)), count, states)
        if numbers is not None and seed is not None:
            raise InputError(_("Give the random numbers or a seed, not both."))
        if numbers is not None and len(numbers) < needed:
            problem = _("{needed:,} random numbers are needed, and there are only {given:,}.")
            raise InputError(problem.format(needed=needed, given=len(numbers)))
    seed = 1 if seed is None else seed
    runs = [run_particles(scenario, index, count, states, numbers, seed) for index in range(len(scenario.sequences))]
    if as_json:
        named = ({"name": scenario.sequence_name(k), "steps": _steps(scenario, run)} for k, run in enumerate(runs))
        print_json({"states": scenario.states, "sequences": named})
        return
    for index, run in enumerate(runs):
        print_table(_table(scenario, index, run, first_time))


def _steps(scenario: Scenario, run: ParticleFilter) -> Iterator[dict[str, Any]]:
    for first, last in chunks(0, len(run.moved), run.count + len(scenario.states)):
        logs = run.log_weights[first:last]
        held = ((np.abs(logs) < LARGEST_LOG) | (logs == -np.inf)).all()
        columns = {
            "moved": scenario.state_alphabet.decode(run.moved[first:last]),
            "weights": np.exp(logs).tolist() if held else [map(Exp, row) for row in logs.tolist()],
            "resampled": scenario.state_alphabet.decode(run.resampled[first:last]),
            "estimate": run.estimates(slice(first, last)).tolist(),
            "restarted": (logs.max(axis=1) == -np.inf).tolist(),
        }
        yield from (dict(zip(columns, step, strict=True)) for step in zip(*columns.values(), strict=True))


def _table(scenario: Scenario, index: int, run: ParticleFilter, first_time: int) -> Table:
    def columns(first: int, last: int) -> list[Column]:
        times, numbers = np.divmod(np.arange(first, last), run.count)
        seen = observed_texts(scenario, scenario.sequences[index], slice(times[0], times[-1] + 1))
        moved, resampled = (each.ravel()[first:last] for each in (run.moved, run.resampled))
        return [
            times + first_time,
            Coded(seen.codes[times - times[0]], seen.entries),
            numbers + 1,
            Coded(moved, scenario.states),
            Probabilities(run.log_weights.ravel()[first:last], DIGITS),
            Coded(resampled, scenario.states),
        ]

    header = ["t", _("Observed"), _("Particle"), _("Moved"), _("Weight"), _("Resampled")]
    return Table.of_columns(scenario.sequence_name(index), header, run.moved.size, columns)
