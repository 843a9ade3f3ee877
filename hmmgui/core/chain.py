"""The long-run behaviour of a Markov chain: its classes, periods, stationary distributions and absorption."""

from dataclasses import dataclass

import numpy as np

from hmmgui.core import checks
from hmmgui.core.arrays import Floats, Mask, Values, quiet
from hmmgui.core.checks import SUM_TOLERANCE
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import check_cancelled

_PANEL = 48
_HUGE = np.finfo(np.float64).max


@dataclass(frozen=True, eq=False)
class ChainAnalysis:
    """Classes are in the order of their first states. A row that sums to less than 1 leaks: its class is not closed."""

    classes: tuple[tuple[int, ...], ...]
    closed: tuple[tuple[int, ...], ...]
    periods: tuple[int, ...]  # one for each closed class
    state_periods: tuple[int | None, ...]  # None for a state that can never be returned to
    stationary: Floats  # closed classes × all states
    absorbing: tuple[int, ...]
    transient: tuple[int, ...]
    absorption: Floats  # transient states × closed classes; what a row lacks of 1 has leaked
    absorption_times: Floats  # for each transient state, the expected steps until a closed class or a leak
    expected_stay: Floats  # for each state, the expected length of a visit
    leaks: Floats  # for each state, the chance that the chain stops there or leaves an excerpt


def _checked(transition: Values) -> Floats:
    matrix = checks.probabilities(transition, "transition", 2)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(_("“transition” must have as many columns as rows."))
    totals = matrix.sum(axis=1)
    if totals.max() > 1 + SUM_TOLERANCE:
        message = _("Row {row} of “{name}” sums to {total:.10g}, not 1.")
        raise InputError(message.format(row=totals.argmax() + 1, name="transition", total=totals.max()))
    return matrix


def leaks_of(transition: Floats) -> Floats:
    """What each row lacks of 1, if that is more than rounding."""
    leaks = 1 - transition.sum(axis=1)
    return np.where(leaks > SUM_TOLERANCE, leaks, 0)


def _classes(edges: Mask) -> list[tuple[int, ...]]:
    """States that reach each other, by Warshall's closure on rows of bits."""
    n = len(edges)
    reach = np.packbits(edges | np.eye(n, dtype=np.bool_), axis=1)
    for k in range(n):
        reach[(reach[:, k >> 3] & (128 >> (k & 7))) > 0] |= reach[k]
    reaches = np.unpackbits(reach, axis=1, count=n)
    lowest_members = (reaches & reaches.T).argmax(axis=1)
    return [tuple(np.flatnonzero(lowest_members == lowest).tolist()) for lowest in np.unique(lowest_members)]


def _period(edges: Mask) -> int:
    """The greatest common divisor of the amounts by which edges skip the levels of a breadth-first search, or 0."""
    levels = np.full(len(edges), -1)
    frontier, level = np.arange(len(edges)) == 0, 0
    while frontier.any():
        levels[frontier] = level
        frontier, level = edges[frontier].any(axis=0) & (levels < 0), level + 1
    sources, targets = np.nonzero(edges)
    return int(np.gcd.reduce(np.flatnonzero(np.bincount(levels[sources] + 1 - levels[targets]))))


def _eliminate(table: Floats, count: int, exits: int) -> Floats:
    """Remove the first `count` states from a chain, in place, after Grassmann, Taksar and Heyman.

    Row k becomes where state k goes next among the later columns. The chance of leaving k, which is returned, is
    summed from columns k + 1 … `exits` and never found by subtraction, so tiny probabilities keep their digits.
    """
    leaving = np.empty(count)
    for first in range(0, count, _PANEL):
        check_cancelled()
        last = min(first + _PANEL, count)
        for k in range(first, last):
            table[k, k + 1 :] += table[k, first:k] @ table[first:k, k + 1 :]
            table[k + 1 :, k] += table[k + 1 :, first:k] @ table[first:k, k]
            leaving[k] = max(table[k, k + 1 : exits].sum(), 5e-324)
            table[k, k + 1 :] /= leaving[k]
        table[last:, last:] += table[last:, first:last] @ table[first:last, last:]
    return leaving


def stationary_of(matrix: Floats) -> Floats:
    """For a chain whose states all reach each other. The matrix is overwritten."""
    n = len(matrix)
    leaving = _eliminate(matrix, n - 1, n)
    weights = np.zeros(n)
    weights[-1] = 1
    for k in range(n - 2, -1, -1):
        inflow = weights[k + 1 :] @ matrix[k + 1 :, k]
        # The largest weight so far stays at 1, so that none overflows.
        if inflow > leaving[k]:
            weights *= leaving[k] / inflow
        weights[k] = min(inflow / leaving[k], 1)
    weights /= weights.sum()
    return weights


def solve_transient(q: Floats, exits: Floats, rewards: Floats) -> Floats:
    """(I − Q)⁻¹ [exits, rewards], where the columns of `exits` hold all that each row of Q lacks of 1."""
    count = len(q)
    table = np.hstack([q, exits, rewards])
    _eliminate(table, count, count + exits.shape[1])
    # An overflow is held at the largest float, since inf would become NaN once multiplied by a zero.
    result = np.fmin(table[:, count:], _HUGE)
    for last in range(count, 0, -_PANEL):
        check_cancelled()
        first = max(0, last - _PANEL)
        result[first:last] += table[first:last, last:count] @ result[last:]
        for k in range(last - 1, first - 1, -1):
            result[k] = np.fmin(result[k] + table[k, k + 1 : last] @ result[k + 1 : last], _HUGE)
    return np.where(result < _HUGE, result, np.inf)


def _absorption(matrix: Floats, leaks: Floats, transient: list[int], closed: list[tuple[int, ...]]) -> Floats:
    """For each transient state: its chance of ending in each closed class, of leaking, and its expected time."""
    rows = matrix[transient]
    exits = np.column_stack([*(rows[:, states].sum(axis=1) for states in closed), leaks[transient]])
    return solve_transient(rows[:, transient], exits, np.ones((len(transient), 1)))


@quiet
def analyse_chain(transition: Values, end: Values | None = None) -> ChainAnalysis:
    """With `end`, the leaks are known exactly, even those too small to show in a row's sum."""
    matrix = _checked(transition)
    n, edges = len(matrix), matrix > 0
    leaks = leaks_of(matrix)
    if end is not None:
        stops = checks.probabilities(end, "end", 1)
        if len(stops) != n:
            raise InputError(_("“{name}” must be a list of numbers, one for each state.").format(name="end"))
        leaks = np.where(leaks > stops + SUM_TOLERANCE, leaks, stops)
    classes, degrees = _classes(edges), edges.sum(axis=1)
    closed = [
        states
        for states in classes
        if not leaks[list(states)].any() and edges[np.ix_(states, states)].sum() == degrees[list(states)].sum()
    ]
    stationary = np.zeros((len(closed), n))
    for row, states in zip(stationary, closed, strict=True):
        row[list(states)] = stationary_of(matrix[np.ix_(states, states)])
    transient = sorted(set(range(n)).difference(*closed))
    absorption = _absorption(matrix, leaks, transient, closed)
    periods: dict[int, int] = {}
    for states in classes:
        periods |= dict.fromkeys(states, _period(edges[np.ix_(states, states)]))
    return ChainAnalysis(
        classes=tuple(classes),
        closed=tuple(closed),
        periods=tuple(periods[states[0]] for states in closed),
        state_periods=tuple(periods[state] or None for state in range(n)),
        stationary=stationary,
        absorbing=tuple(states[0] for states in closed if len(states) == 1),
        transient=tuple(transient),
        absorption=absorption[:, :-2],
        absorption_times=absorption[:, -1],
        expected_stay=1 / (matrix.sum(axis=1, where=~np.eye(n, dtype=np.bool_)) + leaks),
        leaks=leaks,
    )


def with_leak_state(transition: Floats, leaks: Floats) -> Floats:
    """With a last state that collects the leaks, so that every row of every power sums to 1."""
    matrix = np.eye(len(transition) + 1)
    matrix[:-1, :-1], matrix[:-1, -1] = transition, leaks
    return matrix


@quiet
def power_of(matrix: Floats, n: int) -> Floats:
    """By repeated squaring. The rows sum to 1, and are scaled to keep rounding from compounding."""
    result = None
    while n:
        check_cancelled()
        if n & 1:
            result = matrix if result is None else result @ matrix
        n >>= 1
        if n:
            matrix = matrix @ matrix
            matrix /= matrix.sum(axis=1, keepdims=True)
    return np.eye(len(matrix)) if result is None else result


def n_step(transition: Values, n: int) -> Floats:
    """P(state j after n steps | state i)."""
    matrix, n = _checked(transition), checks.whole_number(n, "n", 0)
    return power_of(with_leak_state(matrix, leaks_of(matrix)), n)[:-1, :-1].copy()
