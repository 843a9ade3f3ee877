"""The `sample` command."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from hmmgui import core
from hmmgui.cli.options import FILE, json_option, open_scenario
from hmmgui.cli.output import print_json, print_lines
from hmmgui.columns import Column
from hmmgui.core.arrays import Array
from hmmgui.data.headings import SAMPLED
from hmmgui.errors import InputError
from hmmgui.export.tables import csv_pieces
from hmmgui.files import write_bytes
from hmmgui.i18n import _
from hmmgui.scenario import Scenario, Series
from hmmgui.scenario.file.writing import save, series_tree
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.observed import variable_columns
from hmmgui.table import Table

_STEPS_AT_ONCE = 10_000


@click.command(help=_("Generate sequences, with their true states."))
@click.argument("file", type=FILE)
@click.option("--length", type=click.IntRange(1), required=True, help=_("Steps in each; with an end state, the most."))
@click.option("--count", type=click.IntRange(1), default=1, help=_("How many sequences."))
@click.option("--seed", type=click.IntRange(0), help=_("The same seed gives the same sequences."))
@click.option("--output", type=FILE, help=_("Write them with the model (.json), or as a table (.csv, .tsv)."))
@json_option
def sample(file: Path, length: int, count: int, seed: int | None, output: Path | None, as_json: bool) -> None:
    if output and output.suffix.lower() not in (".json", ".csv", ".tsv"):
        raise InputError(_("{path} must end in one of: {known}.").format(path=output, known=".json, .csv, .tsv"))
    scenario = open_scenario(file)
    drawn = core.sample_many(scenario.model, length, count, seed)
    scenario = replace(
        scenario, sequences=tuple(Series(each.observations, states=each.states) for each in drawn), lesson=()
    )
    if output:
        _write(scenario, output)
    if as_json:
        print_json({"sequences": (series_tree(scenario, series) for series in scenario.sequences)})
    elif not output:
        print_lines(_lines(scenario))


def _lines(scenario: Scenario) -> Iterator[Iterable[str]]:
    for index, series in enumerate(scenario.sequences):
        yield scenario.sequence_name(index)
        assert series.states is not None
        yield _listed(_("Observations: {items}"), series.observations, lambda part: scenario.observed(Series(part)))
        yield _listed(_("States: {items}"), series.states, scenario.state_alphabet.decode)


def _listed(sentence: str, values: Array, spell: Callable[[Array], list[Any]]) -> Iterator[str]:
    before, after = sentence.split("{items}")
    yield "  " + before
    for first in range(0, len(values), _STEPS_AT_ONCE):
        yield ", " * bool(first) + ", ".join(map(str, spell(values[first : first + _STEPS_AT_ONCE])))
    yield after


def _write(scenario: Scenario, output: Path) -> None:
    if output.suffix.lower() == ".json":
        save(scenario, output)
        return
    width, ends = scenario.form.width, np.cumsum(list(map(len, scenario.sequences)))
    seen = np.concatenate([series.observations for series in scenario.sequences])
    states = np.concatenate([series.states for series in scenario.sequences if series.states is not None])
    names = [SAMPLED[1]] if width == 1 else [variable_name(scenario, index) for index in range(width)]

    def columns(first: int, last: int) -> list[Column]:
        numbers, part = ends.searchsorted(np.arange(first, last), "right") + 1, slice(first, last)
        return [numbers, *variable_columns(scenario, seen[part]), scenario.state_alphabet.column(states[part])]

    table = Table.of_columns("", [SAMPLED[0], *names, SAMPLED[2]], len(seen), columns)
    write_bytes(output, csv_pieces(table, "," if output.suffix.lower() == ".csv" else "\t"))
