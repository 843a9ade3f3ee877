"""Some of a path's factors as a formula: in their order if they are few, else with equal ones as a power."""

from dataclasses import replace

import numpy as np

from hmmgui.core.arrays import Floats, Indices
from hmmgui.core.inference.factors import Path
from hmmgui.steps.formula.factors import move_cells, move_factors
from hmmgui.steps.formula.terms import Terms, folded
from hmmgui.steps.formula.tree import Binding, Formula, Group, Span, enclosed, mapped, times

WRITTEN_IN_FULL = 4  # A path this short has all its factors shown, and not only those that differ.
_MOST_POWERS = 3  # Of moves, and of emissions.


class Product:
    """The moves into the steps `moves`, and the emissions at the steps `states`."""

    def __init__(self, terms: Terms, path: Path, moves: Indices, states: Indices) -> None:
        self._terms, self._path, solution = terms, path, terms.solution
        moves = moves[moves < path.n_moves]
        states = states[solution.scenario.form.present(solution.observations[states])]
        moved, emitted = path.move_logs(moves), path.emission_logs(solution.observations, states)
        self.log = float(moved.sum() + emitted.sum())
        if len(moves) + len(states) <= 2 * WRITTEN_IN_FULL + 1:
            order = sorted([(time, False) for time in moves.tolist()] + [(time, True) for time in states.tolist()])
            factors = [self._factor(time, emits) for time, emits in order]
            cells = [terms.emitted(time, int(path.emitting[time])).parameters for time in states.tolist()]
        else:
            factors, cells = [*self._powers(moves, moved, emits=False), *self._powers(states, emitted, emits=True)], []
            moves = moves[np.unique(moved, return_index=True)[1][: 2 * _MOST_POWERS]]
        self.formula = terms.write.product(*factors)
        self.cells = frozenset(cell for time in moves.tolist() for cell in move_cells(path, time)).union(*cells)

    def _factor(self, time: int, emits: bool) -> Formula:
        if not emits:
            return self._terms.write.product(*move_factors(self._terms, self._path, time))
        state = int(self._path.emitting[time])
        factor = self._terms.write.product(*self._terms.emitted(time, state, accent=False).factors)
        return mapped(factor, lambda span: replace(span, state=state))

    def _powers(self, steps: Indices, logs: Floats, *, emits: bool) -> list[Formula]:
        """The smallest powers are written out, and the others as one number."""
        values, firsts, counts = np.unique(logs, return_index=True, return_counts=True)
        totals = values * counts
        most = _MOST_POWERS + (len(values) == _MOST_POWERS + 1)  # One power alone is not folded.
        shown = sorted(np.argsort(totals, kind="stable")[:most].tolist(), key=firsts.__getitem__)
        factors = [self._power(self._factor(int(steps[firsts[kind]]), emits), int(counts[kind])) for kind in shown]
        if rest := len(steps) - int(counts[shown].sum()):
            factors.append(folded(self._terms.write.probability(np.delete(totals, shown).sum()), rest))
        return factors

    def _power(self, factor: Formula, count: int) -> Formula:
        if count == 1:
            return factor
        factor = mapped(factor, lambda span: replace(span, source=None, tip=""))  # It may stand for several.
        if self._terms.notation.logarithmic:
            return times(Span(f"{count:,}"), factor)
        base = factor if factor.binding == Binding.ATOM else enclosed("(", factor, ")")
        return Group((base, Span(str(count), "sup")))
