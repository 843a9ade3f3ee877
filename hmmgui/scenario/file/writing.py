"""A document as JSON that a person can read and diff."""

import json
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hmmgui.core import HMM
from hmmgui.files import naming, write_bytes
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import Scenario, Stop
from hmmgui.scenario.file.emissions import emission_tree
from hmmgui.scenario.file.json_text import check_size
from hmmgui.scenario.file.schema import FORMAT, SceneKeys
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.groups import members
from hmmgui.scenario.series import Series, listed

_CHUNK = 2_000  # Entries a line, so that other threads get their turn while a long list is written.
_MOST_DENSE = 12  # States whose matrix is easy to read, whatever its zeros.
_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class _Line(dict[str, Any]):
    """Keys that are written on one line."""


def save(scenario: Scenario | HMM, path: str | PathLike[str]) -> None:
    scenario = Scenario.of(scenario) if isinstance(scenario, HMM) else scenario
    # A stray surrogate becomes its JSON escape.
    content = [piece.encode("utf-8", "backslashreplace") for piece in _pieces(scenario)]
    with naming(path):
        check_size(content)  # What could not be opened again is not called saved.
    write_bytes(Path(path), content)


def to_json(scenario: Scenario) -> str:
    return "".join(_pieces(scenario))


def _pieces(scenario: Scenario) -> Iterator[str]:
    scene = _scene_tree(scenario)
    extras = {
        "models": [_scene_tree(model) for model in scenario.models],
        "lesson": [_stop_tree(stop, scenario, scene) for stop in scenario.lesson],
    }
    head = {"format": FORMAT, **_given({"draft": bool(scenario.review.problems), "notation": scenario.notation})}
    yield from _layout(head | scene | _given(extras), "")
    yield "\n"


def model_tree(scenario: Scenario, *, spelled: bool = True, sparse: bool = False) -> dict[str, Any]:
    """The model's keys; fractions stay as typed unless `spelled` is off. With `sparse`, arrows stand for the matrix."""
    grids = scenario.grids.items()
    rows = {table: _rows(grid, spelled) for table, grid in grids if not (sparse and table == "transition")}
    tree: dict[str, Any] = {"states": list(scenario.states)}
    tree |= _given({"silent": [scenario.states[state] for state in scenario.silent_states]})
    tree["start"] = [row[0] for row in rows["start"]]
    tree |= _given({"start_before": scenario.start_before, "partial": scenario.partial})
    tree["transition"] = _arrows(scenario) if sparse else rows["transition"]
    if "end" in rows:
        tree["end"] = [row[0] for row in rows["end"]]
    if "emission" in rows:
        # The name of an only variable is written as `quantity`, which a visible chain can have too.
        variables = scenario.variables if scenario.form.width > 1 else [replace(scenario.variables[0], names=("",))]
        tree["emission"] = emission_tree(variables, rows["emission"], scenario.silent_states)
    return tree


def series_tree(scenario: Scenario, series: Series) -> dict[str, Any]:
    tree = _given({"name": series.name, "class": series.label}) | {"observations": scenario.observed(series)}
    if series.states is not None:
        tree["states"] = scenario.state_alphabet.decode(series.states)
    if series.times is not None:
        tree["times"] = listed(series.times)
    if series.coordinates is not None:
        tree["coordinates"] = list(map(list, zip(*map(listed, series.coordinates.T), strict=True)))
    return tree


def _scene_tree(scenario: Scenario, sequences: list[Any] | None = None) -> dict[str, Any]:
    locked = [[table, i + 1, j + 1] for table, grid in scenario.grids.items() for i, j in sorted(grid.locked)]
    rest = {
        "quantity": scenario.variable_names[0] if scenario.form.width == 1 else "",
        "transform": scenario.transform and scenario.transform.name,
        "transform_columns": scenario.transform and list(scenario.transform.columns),
        "first_guess": scenario.first_guess,
        "estimated_zeros": bool(scenario.estimated) and not scenario.has_drawn_zeros,
        "locked": locked,
        "positions": {name: listed(np.array(point, dtype=float)) for name, point in scenario.positions.items()},
        "groups": members(scenario.states, scenario.groups),
        "alignment": scenario.alignment and _alignment_tree(scenario.alignment),
        "sequences": sequences or [series_tree(scenario, series) for series in scenario.sequences],
    }
    model = model_tree(scenario, sparse=bool(scenario.silent) and _mostly_zeros(scenario.transition))
    return _given({"title": scenario.title, "description": scenario.description}) | model | _given(rest)


def _alignment_tree(alignment: Alignment) -> dict[str, Any]:
    threshold, pseudocount = float(alignment.threshold), float(alignment.pseudocount)  # As they will be read.
    choices = {"alphabet": alignment.letters, "threshold": threshold, "pseudocount": pseudocount}
    rows = list(map(list, zip(alignment.names, alignment.rows, strict=True)))
    return choices | _given({"to_shares": alignment.to_shares}) | {"rows": rows}


def _stop_tree(stop: Stop, scenario: Scenario, base: dict[str, Any]) -> dict[str, Any]:
    """The stop's own scenario is written as its difference from the file's."""
    shared = stop.scenario.has_names_of(scenario) and stop.scenario.sequences == scenario.sequences
    scene = _scene_tree(stop.scenario, base.get("sequences") if shared else None)
    edit = {
        key: scene.get(key, about.default)
        for key, about in SceneKeys.model_fields.items()
        if scene.get(key) != base.get(key)
    }
    place = {"view": stop.view, "step": stop.step + 1, "sequence": stop.sequence + 1}
    return (
        _given({"title": stop.title, "text": stop.text})
        | place
        | _given({"settings": dict(stop.settings), "edit": edit})
    )


def _rows(grid: Grid, spelled: bool) -> list[list[Any]]:
    rows = [listed(row) for row in grid.values]
    for (row, column), text in grid.typed.items() if spelled else ():
        rows[row][column] = text
    return rows


def _mostly_zeros(grid: Grid) -> bool:
    return len(grid.values) > _MOST_DENSE and 4 * int(np.count_nonzero(grid.values)) < grid.values.size


def _arrows(scenario: Scenario) -> dict[str, _Line]:
    grid, states = scenario.transition, scenario.states
    rows = {state: _Line() for state in states}
    origins, targets = np.nonzero(grid.values)
    for i, j, value in zip(origins.tolist(), targets.tolist(), listed(grid.values[origins, targets]), strict=True):
        rows[states[i]][states[j]] = grid.typed.get((i, j), value)
    return rows


def _given(tree: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in tree.items() if value}


def _layout(value: Any, indent: str) -> Iterator[str]:
    """One key a line, and one matrix row a line. In pieces, since joining a long text keeps other threads waiting."""
    inner = indent + "  "
    comma = f",\n{inner}"
    first = next((item for item in value if item is not None), None) if isinstance(value, list) else None
    if isinstance(value, dict) and value and not isinstance(value, _Line):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}\n{inner}{_compact(key)}: "
            yield from _layout(item, inner)
        yield f"\n{indent}}}"
    elif isinstance(first, list) and len(value) > _CHUNK:  # Steps of several variables.
        for i in range(0, len(value), _CHUNK):
            yield f"{',' if i else '['}\n{inner}" + comma.join(map(_compact, value[i : i + _CHUNK]))
        yield f"\n{indent}]"
    elif isinstance(first, list | dict):
        for number, item in enumerate(value):
            yield f"{',' if number else '['}\n{inner}"
            yield from _layout(item, inner)
        yield f"\n{indent}]"
    elif isinstance(value, list) and len(value) > _CHUNK:
        for i in range(0, len(value), _CHUNK):
            yield (comma if i else "[") + _compact(value[i : i + _CHUNK])[1:-1]
        yield "]"
    else:
        yield _compact(value)
