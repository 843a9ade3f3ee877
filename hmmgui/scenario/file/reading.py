"""A scenario file as a document."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.files import naming, read_bytes
from hmmgui.i18n import _
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import Scenario, Stop, Transform
from hmmgui.scenario.file import schema
from hmmgui.scenario.file.arrays import distinct, read_columns, read_list, read_moves, read_names, read_numbers
from hmmgui.scenario.file.emissions import read_emission
from hmmgui.scenario.file.json_text import parse_json
from hmmgui.scenario.groups import from_members
from hmmgui.scenario.labels import variable_name
from hmmgui.scenario.series import Series
from hmmgui.text.numerals import shorten


def is_scenario_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def load(path: str | PathLike[str], *, drafts: bool = False) -> Scenario:
    """Read a scenario file. With `drafts`, one that was saved with its model unfinished is let through."""
    with naming(path):
        return from_json(read_bytes(Path(path)), drafts=drafts)


def from_json(content: bytes | str, *, drafts: bool = False) -> Scenario:
    return from_tree(parse_json(content), drafts=drafts)


def from_tree(tree: dict[str, Any], *, drafts: bool = False) -> Scenario:
    _check_format(tree.get("format", schema.FORMAT))
    keys = schema.validate(schema.FileKeys, tree)
    scene = _with_sequences(_read_model(keys), keys.sequences or [])
    models, lesson = [], []
    for number, model in enumerate(keys.models, 1):
        with naming(_("further model {number}").format(number=number)):
            models.append(_read_model(schema.validate(schema.ModelKeys, model)))
    for number, stop in enumerate(keys.lesson, 1):
        with naming(_("stop {number} of the lesson").format(number=number)):
            lesson.append(_read_stop(schema.validate(schema.StopKeys, stop), tree, scene))
    scenario = replace(scene, models=tuple(models), lesson=tuple(lesson), notation=keys.notation)
    if scenario.review.problems and not (drafts and keys.draft):
        raise InputError(scenario.review.problems[0].message)
    return scenario


def from_data_tree(tree: dict[str, Any], scenario: Scenario | None) -> Scenario:
    """For its sequences: a whole scenario, or only the sequences, or a single one, meant for the scenario given."""
    if scenario is None or "transition" in tree:
        return from_tree(tree, drafts=True)
    listed = {"sequences": [tree]} if "observations" in tree else tree
    return _with_sequences(scenario, schema.validate(schema.DataKeys, listed).sequences)


def _check_format(version: object) -> None:
    if str(version) in ("1", "1.0", "2", "2.0"):
        return
    if isinstance(version, int | float) and version > schema.FORMAT:
        text = _("This file has format {version}, and this hmmgui reads format {known}. Upgrade hmmgui to open it.")
    else:
        text = _("The format {version} is unknown. This hmmgui reads format {known}.")
    raise InputError(text.format(version=shorten(str(version)), known=schema.FORMAT))


def _read_stop(keys: schema.StopKeys, tree: dict[str, Any], scene: Scenario) -> Stop:
    if keys.edit:
        base = {key: value for key, value in tree.items() if key in schema.SceneKeys.model_fields}
        own = schema.validate(schema.SceneKeys, base | keys.edit)
        model = _read_model(own)
        shared = "sequences" not in keys.edit and model.has_names_of(scene)
        scene = replace(model, sequences=scene.sequences) if shared else _with_sequences(model, own.sequences or [])
    return Stop(keys.view, keys.text, scene, keys.title, keys.step - 1, keys.sequence - 1, keys.settings)


def _with_sequences(scenario: Scenario, trees: list[dict[str, Any]]) -> Scenario:
    sequences, total = [], 0
    limits.SEQUENCES.check(len(trees))
    for number, tree in enumerate(trees, 1):
        with naming(_("Sequence {number}").format(number=number)):
            sequence = schema.validate(schema.SequenceKeys, tree)
            with naming("“observations”"):
                total += len(read_list(sequence.observations))
            limits.OBSERVATIONS.check(total)
            sequences.append(_read_series(sequence, scenario))
    return replace(scenario, sequences=tuple(sequences))


def _read_series(keys: schema.SequenceKeys, scenario: Scenario) -> Series:
    length = len(keys.observations)
    details: dict[str, Any] = {"name": keys.name or "", "label": keys.label or ""}
    if keys.states is not None:
        with naming("“states”"):
            details["states"] = scenario.state_alphabet.encode(read_names(read_list(keys.states, length)))
    if keys.times is not None:
        with naming("“times”"):
            times = read_list(keys.times, length)
            worded = any(isinstance(time, str) for time in times)
            details["times"] = np.array(read_names(times), dtype=object) if worded else read_numbers(times)
    if keys.coordinates is not None:
        with naming("“coordinates”"):
            points = [read_list(point, 2) for point in read_list(keys.coordinates, length)]
            details["coordinates"] = np.column_stack([read_numbers([point[k] for point in points]) for k in (0, 1)])
    if scenario.numeric:
        series = Series(_read_values(keys.observations, scenario), **details)
        scenario.check_emittable([series])
        return series
    return scenario.series(read_names(keys.observations), **details)


def _read_values(steps: list[Any], scenario: Scenario) -> NDArray[np.float64]:
    width = scenario.form.width
    if width == 1:
        return read_numbers([step[0] if type(step) is list and len(step) == 1 else step for step in steps])
    limits.OBSERVATIONS.check(len(steps) * width)
    rows = [[None] * width if step is None else step for step in steps]
    for number, row in enumerate(rows, 1):
        if type(row) is not list or len(row) != width:
            with naming(_("position {number}").format(number=number)):
                read_list(row, width)
    values = np.empty((len(rows), width))
    for index, alphabet in enumerate(scenario.alphabets):
        items = [row[index] for row in rows]
        with naming(f"“{variable_name(scenario, index)}”"):
            codes = None if alphabet is None else alphabet.encode(read_names(items))
            values[:, index] = read_numbers(items) if codes is None else np.where(codes < 0, np.nan, codes)
    return values


def _read_model(keys: schema.ModelKeys) -> Scenario:
    limits.STATES.check(len(keys.states))
    states = distinct(keys.states, "states")
    with naming("“transition”"):
        transition = read_moves(keys.transition, states)
    silent = frozenset(distinct(keys.silent, "silent"))
    if stray := set(silent) - set(states):
        raise InputError(_("“silent” names “{name}”, which is not a state.").format(name=shorten(min(stray))))
    with naming("“emission”"):
        variables, emission = (
            (Scenario.variables, None) if keys.emission is None else read_emission(keys.emission, states, silent)
        )
    if stray := keys.positions.keys() - set(states):
        raise InputError(_("“positions” names “{name}”, which is not a state.").format(name=shorten(min(stray))))
    with naming("“groups”"):
        groups = from_members(states, keys.groups)
    scenario = Scenario(
        states=states,
        silent=silent,
        start=read_columns({"start": keys.start}, states),
        transition=transition,
        end=None if keys.end is None else read_columns({"end": keys.end}, states),
        partial=keys.partial,
        start_before=keys.start_before,
        title=keys.title or "",
        description=keys.description or "",
        positions=keys.positions,
        groups=groups,
        alignment=None if keys.alignment is None else _read_alignment(keys.alignment),
        emission=emission,
        variables=variables,
        transform=Transform(keys.transform, tuple(keys.transform_columns)) if keys.transform else None,
    )
    if scenario.variable_names == ("",):
        scenario = scenario.with_variable_names([keys.quantity])
    if silent and emission is not None:
        scenario = replace(scenario, emission=replace(emission, values=scenario.with_neutral_silent(emission.values)))
    scenario = _with_locks(scenario, keys.locked)
    scenario = scenario.as_estimated() if keys.estimated_zeros else scenario
    return scenario.as_first_guess() if keys.first_guess else scenario


def _read_alignment(tree: dict[str, Any]) -> Alignment:
    with naming("“alignment”"):
        keys = schema.validate(schema.AlignmentKeys, tree)
        names, rows = (tuple(pair[k] for pair in keys.rows) for k in (0, 1))
        return Alignment(names, rows, keys.alphabet, keys.threshold, keys.pseudocount, keys.to_shares)


def _with_locks(scenario: Scenario, locked: list[tuple[str, int, int]]) -> Scenario:
    grids: dict[Any, Any] = dict(scenario.grids)
    for table, row, column in locked:
        if table not in grids or row > grids[table].values.shape[0] or column > grids[table].values.shape[1]:
            text = _("“locked” names row {row}, column {column} of “{table}”, and there is no such cell.")
            raise InputError(text.format(table=shorten(table), row=row, column=column))
    for table, grid in grids.items():
        cells = frozenset((row - 1, column - 1) for name, row, column in locked if name == table)
        grids[table] = replace(grid, locked=cells)
    return replace(scenario, **grids)
