"""Intervals for a model's parameters, by parametric bootstrap: sample data like the real, refit, and match states."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hmmgui.core import HMM, Counts, Sequences, checks, compiled, expected_counts, prepare, sample_many
from hmmgui.core.arrays import Floats, Indices, Mask, quiet
from hmmgui.core.emissions.parameters import ANGLE, wrapped
from hmmgui.core.topology import Topology
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.learning.checking.residuals import column, first_steps
from hmmgui.learning.checking.structure import structure_of
from hmmgui.learning.counting import counted_within
from hmmgui.learning.fitting import Fit
from hmmgui.learning.keeping import has_true_states
from hmmgui.learning.matching import matched_to
from hmmgui.learning.processes import in_processes
from hmmgui.learning.search.restarts import Trainer
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.training import naming_impossible, own_class, sequences_of
from hmmgui.progress import Progress
from hmmgui.scenario import Cell, Scenario
from hmmgui.scenario.file.writing import model_tree
from hmmgui.scenario.grid import Grid
from hmmgui.scenario.labels import parameter_name
from hmmgui.table import Entry, Table

SAMPLES = 200
_TAILS = np.array([0.025, 0.975])
_FEWEST_SAMPLES = 40  # With fewer, a tail holds none.
_MOST_STEPS = 50_000  # Longer data is imitated by shorter samples, whose errors are scaled down.
_FEWEST_VISITS = 100  # To each state, in such a sample.
_MOST_NUMBERS = 50_000_000  # Parameters × samples.


@dataclass(frozen=True, eq=False)
class Intervals:
    """95% intervals. `bounds` has each of the scenario's tables, with a pair for each number, or NaN if it has none."""

    scenario: Scenario
    bounds: Mapping[str, Floats]
    samples: int

    def of(self, cell: Cell) -> tuple[float, float]:
        low, high = self.bounds[cell.table][cell.row, cell.column].tolist()
        return low, high

    @property
    def title(self) -> str:
        if self.scenario.model.silent:
            title = _("95% intervals, from {count:,} bootstrap samples; none for a choice of silent route")
        else:
            title = _("95% intervals, from {count:,} bootstrap samples")
        return title.format(count=self.samples)

    def tree(self) -> dict[str, Any]:
        """Laid out as the model is in a file, with a pair for each number."""
        ends = (replace(self.scenario, **self._grids(end)) for end in (0, 1))
        paired: dict[str, Any] = _paired(*(model_tree(each, spelled=False) for each in ends))
        return paired

    def _grids(self, end: int) -> dict[str, Any]:
        return {table: Grid.of(bounds[..., end]) for table, bounds in self.bounds.items()}

    def table(self) -> Table:
        def row(index: int) -> list[Entry]:
            cell = self.scenario.nth_cell(index)
            return [parameter_name(self.scenario, cell), self.scenario.value(cell), *self.of(cell)]

        return Table(self.title, [_("parameter"), _("estimate"), "2.5%", "97.5%"], self.scenario.n_cells, row)


def _paired(low: Any, high: Any) -> Any:
    if isinstance(low, dict):
        return {key: _paired(low[key], high[key]) for key in low}
    if isinstance(low, list):
        return list(map(_paired, low, high))
    return [low, high] if type(low) in (int, float) else low


def intervals(
    scenario: Scenario,
    samples: int = SAMPLES,
    seed: int = 0,
    *,
    structure: Structure | None = None,
    counted: bool | None = None,
    progress: Progress | None = None,
) -> Intervals:
    """For a model that is fitted to the scenario's sequences. Cancelling uses the samples so far, if they are enough.

    Unless told, the structure is read from the model, and it is taken as counted if the data has true states.
    """
    samples, seed = checks.whole_number(samples, "samples", _FEWEST_SAMPLES), checks.whole_number(seed, "seed", 0)
    scenario = own_class(scenario)
    model, data, progress = scenario.model, sequences_of(scenario), progress or Progress()
    if scenario.open_vocabulary or scenario.start_before or _numbers(model).size * samples > _MOST_NUMBERS:
        raise InputError(
            _("Intervals are not found for a tagger, a start before the first observation, or so many parameters.")
        )
    structure = structure or structure_of(scenario)
    with naming_impossible(scenario):
        counts = expected_counts(model, data)
    visits = (counts.start + counts.transition.sum(axis=0) - counts.transition.diagonal())[counts.occupancy > 1]
    length = max(_MOST_STEPS, int(len(data.values) * _FEWEST_VISITS / visits.min(initial=np.inf).clip(1)))
    pattern = first_steps(data, model, length)
    counted = has_true_states(scenario) if counted is None else counted

    def report(done: float) -> None:
        progress.fraction = done / samples
        progress.message = _("Sample {done:,} of {count:,}").format(done=int(done), count=samples)

    refit, seeds = partial(_refit, model, structure, pattern, counted), np.random.SeedSequence(seed).spawn(samples)
    found = [numbers for numbers in in_processes(refit, seeds, progress, report).values() if numbers is not None]
    if len(found) < _FEWEST_SAMPLES:
        progress.check()
    if 2 * len(found) < samples and not progress.cancelled:
        raise InputError(_("Too few samples could be refitted. The data is too short for intervals."))
    bounds = _percentiles(model, np.array(found), (len(pattern.values) / len(data.values)) ** 0.5)
    return Intervals(scenario, _as_tables(scenario, _widened(bounds, model, structure, counts, data)), len(found))


def intervals_of_fit(found: Fit, samples: int = SAMPLES, seed: int = 0, progress: Progress | None = None) -> Intervals:
    """Each sample is fitted as the data was."""
    structure = found.search.structure if found.search else None
    return intervals(found.scenario, samples, seed, structure=structure, counted=not structure, progress=progress)


def _numbers(model: HMM) -> Floats:
    """A row a state: the start, the moves and the emission."""
    return np.column_stack([model.start, model.topology.moves, *([model.emission.table] if model.emission else [])])


def _refit(
    model: HMM, structure: Structure, pattern: Sequences, counted: bool, seed: np.random.SeedSequence, _own: Progress
) -> Floats | None:
    """None if a state collapsed that had not. A state that the sample never shows has NaN for its emission."""
    with compiled():
        data, states = _sample_like(model, pattern, np.random.default_rng(seed))
        if counted:
            refitted = counted_within(structure, data, states, 0.0)
        else:
            run = Trainer(structure, data).train(model, 300, 0.01)
            if run.collapsed and not model.emitter.collapsed(run.occupancy, data.floors).any():
                return None
            matched = matched_to(run.model, data, states)
            refitted = matched if structure.holds(matched) else run.model
    numbers = _numbers(refitted)
    seen = np.bincount(states[model.emitter.form.present(data.values)], minlength=model.n_states)
    numbers[seen == 0, 1 + model.topology.n_targets :] = np.nan
    return numbers


def _sample_like(model: HMM, pattern: Sequences, random: np.random.Generator) -> tuple[Sequences, Indices]:
    """As many sequences, with the same values missing; as long too, unless the model decides when they end."""
    lengths = np.diff(pattern.bounds)
    if model.topology.stops:
        drawn = sample_many(model, 100 * int(lengths.max()), len(lengths), random)
    else:
        sizes = zip(*np.unique(lengths, return_counts=True), strict=True)
        by_length = {size: iter(sample_many(model, int(size), int(count), random)) for size, count in sizes}
        drawn = [next(by_length[size]) for size in lengths]
    values = np.concatenate([each.observations for each in drawn]).astype(np.float64)
    for variable, own in enumerate(values.reshape(len(values), -1).T):
        own[np.resize(np.isnan(column(pattern, variable)), len(own))] = np.nan
    ends = np.cumsum([len(each.states) for each in drawn])[:-1]
    return prepare(model, np.split(values, ends)), np.concatenate([each.states for each in drawn])


def _percentiles(model: HMM, found: Floats, scale: float) -> Floats:
    """N × columns × 2. An angle's interval lies round its estimate, and may pass ±π. NaN if most samples are."""
    estimates, first = _numbers(model), 1 + model.topology.n_targets
    errors = found - estimates
    for block in model.emission.form.blocks if model.emission else ():
        if block.parameter.constraint is ANGLE:
            errors[:, :, first:][:, :, block.slice] = wrapped(errors[:, :, first:][:, :, block.slice])
    ranks = np.multiply.outer(_TAILS, (counts := np.count_nonzero(~np.isnan(errors), axis=0)) + 1) - 1
    ranks = np.rint(ranks).astype(np.intp).clip(0, np.maximum(counts - 1, 0))
    low, high = (
        np.where(2 * counts < len(errors), np.nan, np.take_along_axis(np.sort(errors, axis=0), ranks, 0)) * scale
    )
    return np.stack([estimates + np.minimum(low, 0), estimates + np.maximum(high, 0)], axis=-1)


@quiet
def _widened(bounds: Floats, model: HMM, structure: Structure, counts: Counts, data: Sequences) -> Floats:
    """A probability is at least as uncertain as it would be with the states in view (Jeffreys's interval).

    Samples alone would call an estimate of 0 or 1 certain, since they can never contradict it.
    """
    from scipy.special import betaincinv

    estimates, targets = _numbers(model), model.topology.n_targets
    trials = np.full(estimates.shape, np.nan)
    trials[:, 0] = np.nan if structure.stationary else len(data)
    trials[:, 1 : 1 + targets] = model.topology.rows(counts.transition, counts.end).sum(axis=1, keepdims=True)
    for block in model.emission.form.blocks if model.emission else ():
        if block.parameter.is_probability:
            seen = np.mean(~np.isnan(column(data, block.variables[0])))
            trials[:, 1 + targets :][:, block.slice] = seen * counts.occupancy[:, None]
    start, moves, table = structure.held
    held = np.column_stack([start, moves, *([table] if model.emission else [])])
    # What the other entries of a distribution leave is held too.
    held[:, 0] |= (~start).sum() == 1
    held[:, 1 : 1 + targets] |= (~moves).sum(axis=1, keepdims=True) == 1
    trials[held] = np.nan
    successes = (trials * estimates)[..., None]
    least = betaincinv(successes + 0.5, trials[..., None] - successes + 0.5, _TAILS)
    widened = np.stack([np.fmin(bounds[..., 0], least[..., 0]), np.fmax(bounds[..., 1], least[..., 1])], axis=-1)
    widened[:, : 1 + targets][_choosing_routes(model.topology)] = np.nan
    return np.where(held[..., None], estimates[..., None], widened)


def _choosing_routes(topology: Topology) -> Mask:
    """N × (start and moves): the distributions of silent states, and those that lead to one.

    The data shows only the sum over the routes between two emitting states. Refitting leaves the shares of the routes
    where they began, so their spread would pass for certainty.
    """
    silent = np.isin(np.arange(topology.n_states), topology.silent)
    rows = silent | topology.transition[:, silent].any(axis=1)
    return np.column_stack([np.full_like(rows, topology.start[silent].any()), *[rows] * topology.n_targets])


def _as_tables(scenario: Scenario, bounds: Floats) -> dict[str, Floats]:
    n = len(scenario.states)
    parts = np.split(bounds, [1, 1 + n, 1 + scenario.model.topology.n_targets], axis=1)
    tables = dict(zip(("start", "transition", "end", "emission"), parts, strict=True))
    return {table: tables[table] for table in scenario.grids}
