"""A search for each number of states, until BIC has stopped improving."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace

from hmmgui.core import Sequences, cancellable, compiled
from hmmgui.core.kernels.jit import cores
from hmmgui.learning.search.optimum import WORTH_THREADS, Search, SearchSettings, pass_cost, search
from hmmgui.learning.search.restarts import Restart
from hmmgui.learning.search.selection import Candidate, chosen, held_out
from hmmgui.learning.search.structure import Structure
from hmmgui.learning.workers import in_threads, result_of, workers
from hmmgui.progress import Cancelled, Progress

_PATIENCE = 2  # Sizes in a row that bring no better BIC. So many can be searched at once with no work wasted.
_HELD_OUT_SHARE = 0.1  # Of the progress.

Report = Callable[[tuple[Candidate, ...]], object]  # The sizes so far. The last may still be under way.


def search_sizes(
    structures: list[Structure], data: Sequences, settings: SearchSettings, progress: Progress, report: Report
) -> tuple[Candidate, ...]:
    """`structures` has one for each size, the smallest first. Cancelling returns those that have a model."""
    count = int(structures[0].form.present(data.values).sum())
    threaded = pass_cost(structures[-1].like, data) > WORTH_THREADS and cores() > 1
    holding_out = len(structures) > 1 and settings.effort >= 1
    found: list[Candidate] = []
    shares = [0.0] * len(structures)

    def candidate(result: Search) -> Candidate:
        # What even two states cannot avoid: an outlier, or a level that is exact.
        two = next((each for each in (*(c.search for c in found), result) if each.structure.n_states == 2), None)
        return Candidate(result, count, own_spikes=two.winner.collapsed if two and structures[1:] else 0)

    def searched(index: int, smaller: tuple[Candidate, ...]) -> Search:
        structure = structures[index]

        def tell(share: float, restarts: tuple[Restart, ...]) -> None:
            shares[index] = share
            progress.fraction = sum(shares) / len(shares) * (1 - _HELD_OUT_SHARE * holding_out)
            if index == len(found):
                best = max(range(len(restarts)), key=lambda each: restarts[each].merit)
                report((*found[:index], candidate(Search(structure, restarts, best, restarts[best]))))

        rival = (math.log(count) * structure.free_parameters - chosen(smaller).bic) / 2 if smaller else math.nan
        return search(
            structure, data, replace(settings, rival=-math.inf if math.isnan(rival) else rival), progress, tell
        )

    with workers(_PATIENCE if threaded else 1) as pool:
        running: list[Future[Search]] = []
        try:
            while len(found) < (
                wanted := min(len(structures), (found.index(chosen(found)) + 1 if found else 0) + _PATIENCE)
            ):
                # A search knows only of the sizes that end before it begins on any machine.
                running += [
                    pool.submit(copy_context().run, searched, index, tuple(found[: max(index + 1 - _PATIENCE, 0)]))
                    for index in range(len(running), wanted)
                ]
                found.append(candidate(result_of(running[len(found)])))
                report(tuple(found))
        except Cancelled:
            if not found:
                raise
        except KeyboardInterrupt:
            progress.cancelled = True
            raise

    def scored(each: Candidate) -> Candidate:
        collapsed = each.search.winner.collapsed
        return each if collapsed else replace(each, held_out=held_out(each.search, data, settings, progress))

    with suppress(Cancelled), compiled(), cancellable(progress):
        for index, each in enumerate(in_threads(scored, found[:] if holding_out else [], threaded)):
            found[index], progress.fraction = each, 1 - _HELD_OUT_SHARE * (1 - (index + 1) / len(found))
    return tuple(found)
