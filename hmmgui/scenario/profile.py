"""A profile HMM as a document: building one, and scoring and aligning sequences against it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmgui import limits
from hmmgui.core import log_likelihoods
from hmmgui.core.arrays import Array, Floats, Indices
from hmmgui.core.inference.profile_paths import profile_paths
from hmmgui.core.profile import GAP, aligned, shares
from hmmgui.core.sequences import prepare
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.alignment import Alignment
from hmmgui.scenario.document import Scenario, profile_states
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.series import Series
from hmmgui.scenario.variables import Variable


def build_profile(alignment: Alignment, title: str = "") -> Scenario:
    """Its sequences are the alignment's. With no pseudocount a state that no path uses has rows of 0."""
    counts = alignment.counts
    n, states = counts.n_states, profile_states(counts.length)
    moves, emissions = counts.weights(alignment.pseudocount, to_shares=alignment.to_shares)
    emissions[2::3] = 1  # A delete state's row is not used.
    totals = moves.sum(axis=1, keepdims=True)
    rows = zip(alignment.names, alignment.codes, strict=True)
    return Scenario(
        states=states,
        silent=frozenset(states[2::3]),
        start=_divided(moves[n, :n, None], np.full((n, 1), totals[n])),
        transition=_divided(moves[:n, :n], totals[:n]),
        end=_divided(moves[:n, n:], totals[:n]),
        emission=_divided(emissions, emissions.sum(axis=1, keepdims=True), unused=range(2, n, 3)),
        variables=(Variable.of_symbols(alignment.letters),),
        partial=not (totals.all() and emissions.any(axis=1).all()),
        sequences=tuple(Series(row[row != GAP].astype(np.int32), name) for name, row in rows if (row != GAP).any()),
        title=title,
        alignment=alignment,
    )


def _divided(weights: Floats, totals: Floats, unused: range = range(0)) -> Grid:
    """Whole counts are kept as fractions."""
    values = weights / np.where(totals > 0, totals, 1)
    spelled = (values > 0) & (values < 1) & (weights % 1 == 0) & (totals % 1 == 0)
    spelled[unused] = False
    return Grid(values, {(i, j): f"{weights[i, j]:.0f}/{totals[i, 0]:.0f}" for i, j in np.argwhere(spelled).tolist()})


def rebuilt(scenario: Scenario, alignment: Alignment) -> Scenario:
    """Counted anew. Sequences that the user has changed or added stay."""
    fresh, old = build_profile(alignment, scenario.title), scenario.alignment
    sequences = fresh.sequences
    if old and (old.rows == alignment.rows or not _are_rows(scenario, old)):
        sequences = tuple(
            replace(each, states=None) if each.states is not None else each for each in scenario.sequences
        )
        if fresh.symbols != scenario.symbols:
            sequences = tuple(fresh.series(scenario.observed(each), name=each.name) for each in sequences)
    kept = {key: getattr(scenario, key) for key in ("description", "notation", "lesson", "models")}
    return replace(fresh, sequences=sequences, **kept)


def _are_rows(scenario: Scenario, alignment: Alignment) -> bool:
    rows = [row[row != GAP].tolist() for row in alignment.codes]
    return [each.observations.tolist() for each in scenario.sequences] == list(filter(None, rows))


def require_profile(scenario: Scenario) -> None:
    if not isinstance(scenario, Scenario) or not scenario.profile_length:
        raise InputError(_("This model is not a profile. Build one from an alignment (hmmgui profile)."))


def background(scenario: Scenario) -> Floats:
    """Each symbol's share of the alignment's letters, with 1 added to its count. With no alignment they are even."""
    counts = scenario.alignment.composition if scenario.alignment else {}
    return np.asarray(shares(np.array([[counts.get(symbol, 0) + 1.0 for symbol in scenario.symbols]]))[0])


def background_logs(scenario: Scenario, sequences: Sequence[Array]) -> Floats:
    """ln P(sequence) with every letter drawn from the background alone. A missing one is left out."""
    logs = np.append(np.log(background(scenario)), 0)
    return np.array([logs[each].sum() for each in sequences])


def log_odds(scenario: Scenario, sequences: Sequence[Array]) -> Floats:
    return log_likelihoods(scenario.model, sequences) - background_logs(scenario, sequences)


def consensus(scenario: Scenario) -> Indices:
    """The likeliest symbol of each match state."""
    return np.asarray(scenario.grids["emission"].values[1::3].argmax(axis=1))


def aligned_rows(scenario: Scenario, sequences: Sequence[Array], paths: Sequence[Indices] | None = None) -> list[str]:
    """Along the best paths, or those given: capitals match, lower case is inserted, and a dash is a delete."""
    data = prepare(scenario.model, sequences)
    if paths is None:
        states, bounds = profile_paths(scenario.model, data)
    else:
        states, bounds = np.concatenate(paths), np.cumsum([0, *map(len, paths)])
    limits.TRELLIS_CELLS.check(len(data) * (scenario.profile_length + int(np.diff(bounds).max())))
    unknown = "N" if set(scenario.symbols) in (set("ACGT"), set("ACGU")) else "X"
    letters = np.frombuffer("".join([*scenario.symbols, unknown]).upper().encode(), np.uint8)
    return [row.tobytes().decode() for row in aligned(states, bounds, letters[data.values], scenario.profile_length)]


def fasta_record(name: str, row: str) -> str:
    return f">{' '.join(name.split())}\n{row}"
