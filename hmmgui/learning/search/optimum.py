"""The best model of a structure: successive halving of many restarts, then rearranging the best.

The effort follows from the size of the problem and never from the clock, so a seed always gives the same result.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from hmmgui.core import HMM, Sequences, cancellable, compiled
from hmmgui.core.kernels.rows import LANES, padded_width
from hmmgui.learning.search.excerpts import excerpt
from hmmgui.learning.search.guesses import Guesser, blank_model, doubled
from hmmgui.learning.search.rare_states import SLIGHT, best_merge, rare_state_guesses
from hmmgui.learning.search.restarts import (
    SAME_OPTIMUM,
    Restart,
    Trainer,
    best_restart,
    leaders,
    mostly_collapsed,
    ranking,
)
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.workers import in_threads, one_blas_thread
from hmmgui.progress import Cancelled, Progress

_ROUNDS = ((12, 1 / 2), (24, 1 / 4), (60, 1 / 8))  # Passes, and the share of all restarts that goes on after them.
_FINALISTS, _MOST_RESTARTS = 3, 96
_COARSE, _ROUGH, _FINE = 0.3, 1e-3, 1e-10  # Tolerances. The last is for each observation.
_BUDGET = 6.0  # In the units of `pass_cost`.
_HIDES_RARE = 10_000  # In fewer steps, the usual guesses meet even a rare state.
# Of long data, most guesses are first tried on a sample, of so many steps or so many for each parameter.
_SAMPLE_STEPS, _SAMPLE_STEPS_EACH, _SAMPLE_PIECES = 5000, 40, 20
_SAMPLE_SHARE = 1 / 8  # A larger sample would save too little.
_PROMOTED, _FRESH = 13, 3  # On all the data: the most fits from the sample, and the fewest new guesses.
WORTH_THREADS = 6e-4  # A shorter pass is mostly Python, and threads would only wait for each other.


@dataclass(frozen=True)
class SearchSettings:
    seed: int = 0
    restarts: int | None = None  # None goes by the size of the problem.
    pseudocount: float = 0.0
    viterbi: bool = False
    effort: float = 1.0  # Scales the number of restarts that the size of the problem calls for.
    rival: float = -np.inf  # The log-likelihood below which the result will not be chosen, and so gets less effort.


@dataclass(frozen=True, eq=False)
class Search:
    structure: Structure
    restarts: tuple[Restart, ...]
    best: int
    winner: Restart  # The best restart, trained on all the data where the restarts saw an excerpt.
    excerpt: int = 0  # Its length, if there was one.
    cancelled: bool = False

    def finished(self) -> list[Restart]:
        """The restarts that converged without collapsing."""
        return [restart for restart in self.restarts if restart.converged and not restart.collapsed]

    def agrees(self, restart: Restart) -> bool:
        return abs(restart.log_likelihood - self.restarts[self.best].log_likelihood) < 10 * SAME_OPTIMUM


Report = Callable[[float, tuple[Restart, ...]], object]


def _no_report(share: float, restarts: tuple[Restart, ...]) -> None:
    pass


def search(
    structure: Structure, data: Sequences, settings: SearchSettings, progress: Progress, report: Report = _no_report
) -> Search:
    """`report` gets the share done and the restarts so far."""
    seen = excerpt(structure, data)
    settings = settings if seen is data else replace(settings, rival=-np.inf)
    with compiled(), one_blas_thread():
        searcher = _Searcher(structure, seen, settings, progress, report)
        with suppress(Cancelled):
            searcher.run(final=seen is data)
        if not (restarts := tuple(searcher.restarts)):
            raise Cancelled
        best = best_restart(restarts, structure, seen)
        winner = restarts[best]
        if seen is not data:
            winner = _Searcher(structure, data, settings, progress, _no_report).carried_over(winner.model)
    return Search(structure, restarts, best, winner, 0 if seen is data else len(seen.values), progress.cancelled)


def pass_cost(like: HMM, data: Sequences) -> float:
    """Roughly the seconds that one pass takes."""
    n = like.n_states
    moves = 15 * int(np.count_nonzero(like.transition)) if like.silent else 0.4 * n * n
    form = like.emitter.form
    # A symbol is one look-up, and a density takes about as long as it has parameters.
    each = 4 if form.width == 1 else 2 + 1.3 * sum(1 if part.symbolic else part.n_columns for part in form.parts)
    return 2e-4 + 1e-9 * (len(data.values) * (10 + each * n + moves) + 30 * like.emitter.table.size)


class _Searcher:
    def __init__(
        self, structure: Structure, data: Sequences, settings: SearchSettings, progress: Progress, report: Report
    ) -> None:
        self.restarts: list[Restart] = []
        self._structure, self._data, self._n = structure, data, structure.n_states
        self._guesser = Guesser(structure, data)
        self._trainer = Trainer(structure, data, settings.pseudocount, settings.viterbi)
        self._merged = lru_cache(1)(partial(best_merge, trainer=self._trainer, guesser=self._guesser))
        self._settings, self._progress, self._report = settings, progress, report
        cost = pass_cost(structure.like, data)
        usual = min(max(_BUDGET / (60 * cost), 12), 16 + 12 * self._n, _MOST_RESTARTS)
        self._count = 1 if self._n == 1 else settings.restarts or min(round(settings.effort * usual), _MOST_RESTARTS)
        self._final_passes = min(max(int(_BUDGET / (2 * cost)), 150), 1500)
        self._threaded = cost > WORTH_THREADS
        self._done = 0.0  # The share of the progress.
        self._pace = 1  # What a round's passes and survivors are divided by.

    @property
    def _leader(self) -> Restart:
        return max(self.restarts, key=lambda restart: restart.merit)

    def run(self, final: bool) -> None:
        """Unless it is `final`, the data is an excerpt, and the last touches are left to `carried_over`."""
        self._explore()
        if final and len(self._data.values) > _HIDES_RARE:
            self._seek_rare_states()
        tolerance = _FINE * len(self._data.values) if final and self._contends() else _ROUGH
        self._finish(leaders(self.restarts, self._structure), 1, tolerance, 1 - self._done)
        if self.restarts[spike := best_restart(self.restarts, self._structure, self._data)].collapsed:
            self._resume([spike], self._final_passes, _ROUGH, 0, -np.inf)

    def carried_over(self, model: HMM) -> Restart:
        """The best fit to an excerpt, trained on all the data for as long as that is not cancelled."""
        self.restarts, self._pace = [self._trainer.train(self._guesser.softened(model, 0.01), 0, _ROUGH)], 2
        with suppress(Cancelled):
            self._train_leader(_COARSE)
            if not self._leader.collapsed:  # Else the spike is the data's own.
                self._seek_rare_states()
            self._train_leader(_ROUGH)
        return self._leader

    def _train_leader(self, tolerance: float) -> None:
        """A few passes at a time, so that cancelling loses few."""
        index = ranking(self.restarts)[0]
        self.restarts[index] = replace(self.restarts[index], converged=False)
        for _round in range(7):
            self._resume([index], 15, tolerance, 0, -np.inf)

    def _contends(self) -> bool:
        return self._leader.log_likelihood >= self._settings.rival

    def _explore(self) -> None:
        if promoted := self._from_sample():
            self._count, self._pace = padded_width(len(promoted) + _FRESH), 2

        def guess(number: int, random: np.random.Generator) -> HMM:
            if number < len(promoted):
                return promoted[number]
            # A sample hides states that are rare or last long. Even numbers are the guesses that look for those.
            return self._guesser.any((number - len(promoted)) * (2 if promoted else 1), random)

        self._successive_halving(guess, self._count, 1 if promoted else _FINALISTS, 0.6 - self._done)
        if self._n > 2 and not self._structure.drawn and mostly_collapsed(self.restarts):
            self._grow_from_fewer()
        if promoted:
            self._settle_slight_differences()
        rounds, failures = 0, 0
        most_rounds, patience = (8, min(self._n - 1, 3)) if self._count > 24 else (3, min(self._n - 1, 2))
        patience = min(self._n - 2, 1) if self._pace > 1 else patience
        while (
            self._count > 1 and failures < (patience if self._contends() else min(patience, 1)) and rounds < most_rounds
        ):
            best = self._leader
            count = LANES if promoted else max(self._count // (4 if self._n > 2 else 12), 2)
            self._successive_halving(partial(self._rearranged, best), count, 1, (1 - self._done) / 3)
            improved = self._leader.merit > (-best.collapsed, best.log_likelihood + SAME_OPTIMUM)
            rounds, failures = rounds + 1, 0 if improved else failures + 1

    def _seek_rare_states(self) -> None:
        """For as long as one is found. Where arrows are forbidden, a state cannot be put just anywhere."""
        guesses: list[HMM] = []
        for _round in range(self._n if self._count > 1 and not self._structure.ordered else 0):
            best = self._leader
            with cancellable(self._progress):
                guesses[:] = rare_state_guesses(best, self._merged(best), self._data, self._guesser)
            if guesses:
                self._successive_halving(lambda number, _random: guesses[number], len(guesses), 1, 0)
            if self._leader.merit <= (-best.collapsed, best.log_likelihood + 1):
                break

    def _settle_slight_differences(self) -> None:
        """They do not show in a sample, or in a few passes."""
        least = self._leader.log_likelihood - SLIGHT
        near = [index for index in ranking(self.restarts) if self.restarts[index].log_likelihood > least]
        self._finish([index for index in near if not self.restarts[index].converged], LANES, _ROUGH, 0)
        if self._is_flat():
            self._pace = 1
            if self._contends():
                self._successive_halving(lambda number, random: self._guesser.any(number + 1, random), 2 * LANES, 1, 0)

    def _is_flat(self) -> bool:
        """Whether a state is hardly needed, so that many optima are nearly as good. Forbidden arrows hide that."""
        best = self._leader
        with cancellable(self._progress):
            return self._structure.ordered or best.log_likelihood - self._merged(best).log_likelihood < SLIGHT

    def _from_sample(self) -> list[HMM]:
        """The best distinct fits to a small part of long data. Most passes of a search go on leaving plateaus."""
        structure, length = self._structure, len(self._data.values)
        steps = max(_SAMPLE_STEPS, _SAMPLE_STEPS_EACH * structure.free_parameters)
        count = int(structure.form.present(self._data.values).sum())
        if self._settings.restarts or self._n == 1 or steps > _SAMPLE_SHARE * count:
            return []
        if (sample := excerpt(structure, self._data, steps * length // count, _SAMPLE_PIECES)) is self._data:
            return []
        settings = replace(self._settings, effort=2 * self._settings.effort, rival=np.inf)
        searcher = _Searcher(structure, sample, settings, self._progress, _no_report)
        searcher._explore()
        self._done = 0.2
        distinct: list[Restart] = []
        for restart in (searcher.restarts[index] for index in ranking(searcher.restarts)):
            # Further behind than this, it is no accident of the sample.
            close = not distinct or distinct[0].log_likelihood - restart.log_likelihood < steps**0.5
            if close and all(abs(restart.log_likelihood - other.log_likelihood) > 1 for other in distinct):
                distinct.append(restart)
        return [self._guesser.softened(restart.model, 0.01) for restart in distinct[:_PROMOTED]]

    def _grow_from_fewer(self) -> None:
        """Add a fit of fewer states with some doubled, so that more states never fit worse than fewer."""
        fewer = replace(self._structure, like=blank_model(self._structure.form, self._n - max(self._n // 4, 1)))
        settings = replace(self._settings, effort=0.5, rival=-np.inf)
        found = search(fewer, self._data, settings, self._progress).winner
        self._progress.check()
        if not found.collapsed:
            self.restarts.append(self._trainer.train(doubled(found.model, found.occupancy, self._n), 12, _ROUGH))

    def _rearranged(self, best: Restart, number: int, random: np.random.Generator) -> HMM:
        if not number:  # A probability that has sunk to nearly 0 gets another chance.
            return self._guesser.softened(best.model, 0.05)
        return self._guesser.rearranged(best.model, best.occupancy, random)

    def _successive_halving(
        self, guess: Callable[[int, np.random.Generator], HMM], count: int, finalists: int, share: float
    ) -> None:
        """Start `count` restarts, drop the worse after each round, and finish the last. `share` is of the progress."""
        first, seed = len(self.restarts), self._settings.seed

        def begin(batch: Sequence[int]) -> list[Restart]:
            models = [guess(index - first, np.random.default_rng([seed, self._n, index])) for index in batch]
            return self._trainer.train_all(models, _ROUNDS[0][0] // self._pace, _ROUGH)

        begun = alive = list(range(first, first + count))
        for number, (passes, going_on) in enumerate(_ROUNDS):
            if number:
                self._resume(alive, passes // self._pace, _ROUGH, share / 4)
            else:
                self._each(begin, alive, share / 4)
            alive = ranking(self.restarts, alive)[: max(round(count * going_on / self._pace), finalists + 1)]
        self._finish([*alive, *ranking(self.restarts, set(begun) - set(alive))], finalists, _ROUGH, share / 4)

    def _finish(self, queue: list[int], wanted: int, tolerance: float, share: float) -> None:
        """Run the leaders to their end. Each that collapses on the way makes room for the next."""
        while wanted and (queue := [index for index in queue if not self.restarts[index].collapsed]):
            batch, queue = queue[:wanted], queue[wanted:]
            if tolerance < _ROUGH:
                self.restarts[batch[0]] = replace(self.restarts[batch[0]], converged=False)
            self._resume(batch, self._final_passes, tolerance, share)
            wanted, share = sum(bool(self.restarts[index].collapsed) for index in batch), 0

    def _resume(
        self, indices: list[int], passes: int, tolerance: float, share: float, best: float | None = None
    ) -> None:
        if best is None:
            best = -np.inf if (leader := self._leader).collapsed else leader.log_likelihood

        def resume(batch: Sequence[int]) -> list[Restart]:
            return self._trainer.resume([self.restarts[index] for index in batch], passes, tolerance, best)

        self._each(resume, [index for index in indices if not self.restarts[index].converged], share)

    def _each(self, work: Callable[[Sequence[int]], list[Restart]], indices: list[int], share: float) -> None:
        batches, done = self._trainer.batches(indices), self._done
        with cancellable(self._progress):
            for batch, restarts in zip(batches, in_threads(work, batches, self._threaded), strict=True):
                for index, restart in zip(batch, restarts, strict=True):
                    self.restarts[index : index + 1] = [restart]
                done += share / len(batches)
                self._report(done, tuple(self.restarts))
        self._done += share
