"""Edits to the shape of a model: its states, its symbols, its end state, and where its states stand."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui import limits
from hmmgui.core import MISSING
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.document import Point, Scenario
from hmmgui.scenario.edits.families import further_state, set_family
from hmmgui.scenario.edits.reshaping import NEW, even_rows, picked, scaled, split, transposed
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.series import Series
from hmmgui.text.numerals import shorten

__all__ = [
    "add_state", "add_symbol", "move_state", "move_symbol", "place_states", "remove_states", "remove_symbols",
    "rename_state", "rename_symbol", "sequences_with_states", "sequences_with_symbols", "set_end",
    "set_family",
]  # fmt: skip

FIRST_END = 0.1  # With no chance of stopping, every sequence would be impossible.
FURTHEST = 1e6


def add_state(scenario: Scenario, name: str | None = None, position: Point | None = None) -> Scenario:
    """Nothing leads to the new state yet, and it stays where it is, so no result changes."""
    name = _free_name(scenario.states, "S") if name is None else _checked_name(name, scenario.states)
    grown = _with_states(scenario, (*scenario.states, name), [*range(len(scenario.states)), NEW])
    return grown if position is None else place_states(grown, {name: position})


def rename_state(scenario: Scenario, index: int, name: str) -> Scenario:
    return _with_states(scenario, _renamed(scenario.states, index, name), range(len(scenario.states)))


def remove_states(scenario: Scenario, indices: Collection[int]) -> Scenario:
    """What led to them is shared among the rest. In sequences they become missing."""
    return _with_states(scenario, *_without(scenario.states, indices))


def move_state(scenario: Scenario, index: int, to: int) -> Scenario:
    return _with_states(scenario, *_moved(scenario.states, index, to))


def add_symbol(scenario: Scenario, name: str | None = None) -> Scenario:
    """No state emits it yet, unless all the emissions are still even: those stay even."""
    if not scenario.symbolic:
        raise InputError(_("Only a model that emits symbols can be given another."))
    name = _free_name(scenario.symbols, "v") if name is None else _checked_name(name, scenario.symbols)
    return _with_symbols(scenario, (*scenario.symbols, name), [*range(len(scenario.symbols)), NEW])


def rename_symbol(scenario: Scenario, index: int, name: str) -> Scenario:
    return _with_symbols(scenario, _renamed(scenario.symbols, index, name), range(len(scenario.symbols)))


def remove_symbols(scenario: Scenario, indices: Collection[int]) -> Scenario:
    return _with_symbols(scenario, *_without(scenario.symbols, indices))


def move_symbol(scenario: Scenario, index: int, to: int) -> Scenario:
    return _with_symbols(scenario, *_moved(scenario.symbols, index, to))


def place_states(scenario: Scenario, positions: Mapping[str, Point]) -> Scenario:
    tidy = {name: (_coordinate(x), _coordinate(y)) for name, (x, y) in positions.items()}
    return replace(scenario, positions={**scenario.positions, **tidy})


def set_end(scenario: Scenario, on: bool) -> Scenario:
    """Rows that fall short of 1 stop with what they lack. If none does, every row makes room."""
    if on == (scenario.end is not None):
        return scenario
    transition = scenario.transition
    if not on:
        whole = _whole_rows(scenario, "transition", len(scenario.states))
        return replace(scenario, end=None, transition=scaled(transition, whole, stay=True))
    if scenario.start_before:
        raise InputError(_("A start before the first observation cannot be combined with an end state."))
    lacking = np.round(np.clip(1 - transition.row_sums, 0, 1), 12)
    whole = _whole_rows(replace(scenario, partial=False), "transition", len(scenario.states))
    if (lacking[~whole] > 0).any():
        return replace(scenario, end=Grid.of(np.where(whole, 0, lacking)))
    return replace(scenario, end=Grid.of(whole * FIRST_END), transition=scaled(transition, whole, 1 - FIRST_END))


def sequences_with_states(scenario: Scenario, indices: Collection[int]) -> list[int]:
    """Those that have any of these among their true states or, in a visible chain, their observations."""
    return [
        number
        for number, series in enumerate(scenario.sequences)
        if _holds(series.states, indices) or (not scenario.hidden and _holds(series.observations, indices))
    ]


def sequences_with_symbols(scenario: Scenario, indices: Collection[int]) -> list[int]:
    return [number for number, series in enumerate(scenario.sequences) if _holds(series.observations, indices)]


def _holds(codes: NDArray[Any] | None, indices: Collection[int]) -> bool:
    return codes is not None and any((codes == index).any() for index in indices)


def _coordinate(value: float) -> float:
    return round(min(FURTHEST, max(-FURTHEST, float(value))), 4) + 0.0


def _free_name(names: Sequence[str], stem: str) -> str:
    taken = {name.casefold() for name in names}
    return next(name for number in count(len(names) + 1) if (name := f"{stem}{number}").casefold() not in taken)


def _checked_name(name: str, others: Iterable[str]) -> str:
    name = " ".join(name.strip().splitlines())
    if not name:
        raise InputError(_("A name cannot be empty."))
    if name in others:
        raise InputError(_("The name “{name}” is taken. Each name must differ.").format(name=shorten(name)))
    return name


def _renamed(names: tuple[str, ...], index: int, name: str) -> tuple[str, ...]:
    before, after = names[:index], names[index + 1 :]
    return names if name == names[index] else (*before, _checked_name(name, before + after), *after)


def _without(names: tuple[str, ...], indices: Collection[int]) -> tuple[tuple[str, ...], list[int]]:
    kept = sorted(set(range(len(names))).difference(indices))
    return tuple(names[index] for index in kept), kept


def _moved(names: tuple[str, ...], index: int, to: int) -> tuple[tuple[str, ...], list[int]]:
    order = list(range(len(names)))
    order.insert(max(0, to), order.pop(index))
    return tuple(names[source] for source in order), order


def _with_states(scenario: Scenario, names: tuple[str, ...], sources: Sequence[int]) -> Scenario:
    """`sources` gives each state's former index. A NEW one comes last."""
    if names == scenario.states:
        return scenario
    limits.STATES.check(len(names))
    limits.EMISSION_CELLS.check(len(names) * scenario.form.n_columns * scenario.hidden)
    old = scenario.states
    renamed = {old[source]: name for name, source in zip(names, sources, strict=True) if source != NEW}
    positions = {renamed[name]: point for name, point in scenario.positions.items() if name in renamed}
    groups = {renamed[name]: group for name, group in scenario.groups.items() if name in renamed}
    grids: dict[Any, Any] = {
        table: picked(grid, sources, sources if table == "transition" else None)
        for table, grid in scenario.grids.items()
    }
    silent = frozenset(renamed[name] for name in scenario.silent if name in renamed)
    after = replace(scenario, states=names, positions=positions, groups=groups, silent=silent, **grids)
    if len(names) > len(old):
        after = _with_last_state_filled(after)
    elif 0 < len(names) < len(old):
        start = transposed(scaled(transposed(after.start), _whole_rows(scenario, "start", 1)))
        whole = _whole_rows(scenario, "transition", len(old))[list(sources)]
        transition, end = split(scaled(after.moves, whole, stay=True), len(names))
        after = replace(after, start=start, transition=transition, end=end)
    if (codes := _new_codes(len(old), sources)) is not None:
        sequences = (s if s.states is None else replace(s, states=codes[s.states]) for s in after.sequences)
        after = replace(after, sequences=tuple(sequences))
    if scenario.form.family.by_state:
        return _following_states(after, sources)
    return after if scenario.hidden else _following_alphabet(scenario, after, sources)


def _following_states(after: Scenario, sources: Sequence[int]) -> Scenario:
    """Observations that have a column a state. A new state's likelihoods are 0, so that no result changes."""
    n, (variable,) = len(sources), after.variables
    variable = replace(variable, form=replace(variable.form, width=n or 1), names=after.states or ("",))
    if list(sources) == list(range(after.form.width)):
        return replace(after, variables=(variable,))

    def followed(series: Series) -> Series:
        old = series.observations.reshape(len(series), after.form.width)
        new = np.column_stack([old, 0 * old[:, 0]])[:, sources]  # A missing step stays missing.
        return replace(series, observations=new if n > 1 else new[:, 0])

    return replace(
        after, variables=(variable,), sequences=tuple(map(followed, after.sequences if n else ())), models=()
    )


def _with_last_state_filled(scenario: Scenario) -> Scenario:
    last, end, emission = len(scenario.states) - 1, scenario.end, scenario.emission
    stop = 0 if end is None else FIRST_END
    if emission is not None and emission.values.size:
        emitting = list(scenario.emitting_states[:-1])
        row = Grid.side_by_side(
            [further_state(p.form, emission.values[emitting][:, p.columns]) for p in scenario.parts]
        )
        entries = {(last, j): row.typed.get((0, j), value) for j, value in enumerate(row.values[0].tolist())}
        emission = emission.with_entries(entries)
    return replace(
        scenario,
        start=scenario.start if last else Grid.of([1]),
        transition=scenario.transition.with_entries({(last, last): 1 - stop}),
        end=None if end is None else end.with_entries({(last, 0): stop}),
        emission=emission,
    )


def _with_symbols(scenario: Scenario, names: tuple[str, ...], sources: Sequence[int]) -> Scenario:
    old, emission, n = scenario.symbols, scenario.emission, len(scenario.states)
    if names == old or emission is None:
        return scenario
    limits.SYMBOLS.check(len(names))
    limits.EMISSION_CELLS.check(len(names) * n)
    untouched = not emission.locked and (not old or bool((emission.values == 1 / len(old)).all()))
    emission = picked(emission, range(n), sources)
    if len(names) > len(old) and untouched:
        emission = even_rows(n, len(names))
    elif 0 < len(names) < len(old):
        emission = scaled(emission, _whole_rows(scenario, "emission", n))
    variables = (scenario.variables[0].with_symbols(names),)
    return _following_alphabet(scenario, replace(scenario, variables=variables, emission=emission), sources)


def _following_alphabet(before: Scenario, after: Scenario, sources: Sequence[int]) -> Scenario:
    """Observations, and the rivals that read the same ones, follow a change to what can be observed."""
    old, names = tuple(before.alphabet.names), tuple(after.alphabet.names)
    codes = _new_codes(len(old), sources)

    def followed(series: Series) -> Series:
        observations = series.observations if codes is None else codes[series.observations]
        if series.words is None:
            return series if codes is None else replace(series, observations=observations)
        # A word keeps its spelling for as long as that still finds its symbol, or finds the one just added.
        spelling = {
            word: None if code == MISSING else word if _finds(after, word, code, sources) else names[code]
            for word, code in dict(zip(series.words.tolist(), observations.tolist(), strict=True)).items()
        }
        fresh = after.series([spelling[word] for word in series.words.tolist()])
        return replace(series, observations=fresh.observations, words=fresh.words)

    models = (
        (_with_symbols if rival.hidden else _with_states)(rival, names, sources)
        if not rival.numeric and tuple(rival.alphabet.names) == old
        else rival
        for rival in after.models
    )
    return replace(after, sequences=tuple(map(followed, after.sequences)), models=tuple(models))


def _finds(scenario: Scenario, word: str, code: int, sources: Sequence[int]) -> bool:
    found = scenario.alphabet.find(word)
    return found is not None and (found == code or sources[found] == NEW)


def _new_codes(length: int, sources: Sequence[int]) -> NDArray[np.int32] | None:
    """By old index, with MISSING last; None if every index stays as it is."""
    kept = [source for source in sources if source != NEW]
    if kept == list(range(length)):
        return None
    codes = np.full(length + 1, MISSING, np.int32)
    codes[kept] = np.arange(len(kept))
    return codes


def _whole_rows(scenario: Scenario, table: str, length: int) -> NDArray[np.bool_]:
    """Which rows sum to 1, and so should go on doing so. The rest are being typed, or are an excerpt."""
    whole = np.full(length, not scenario.partial)
    if scenario.states:
        whole[[problem.row for problem in scenario.review.problems if problem.table == table]] = False
    return whole
