"""The compiled form of the operations in `tables.py` that sum over steps. The arguments are the same."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hmmgui.core.kernels import tables
from hmmgui.core.kernels.tables import Formula
from hmmgui.core.kernels.vectors import INDEX, TRUTH, Memory, Variable, Vector, least, loop

_STEPS_AT_ONCE = 96  # Their values stay in the cache while the variables are gone through.
_VARIABLES_AT_ONCE = 2


class _Present(Vector):
    """Values of which none is missing, so that a formula's test for that is left out."""

    def isnan(self) -> Vector:
        return self.like(TRUTH(0))


def _has_gap(values: Memory, first: Any, last: Any) -> Any:
    builder, cells = values.builder, values.cells(first, last)
    missing = Variable(builder, TRUTH(0))
    for column in cells.whole_columns():
        missing.set(missing.get() | cells.whole().load(column).isnan())
    return (missing.get() | cells.load(cells.last_column()).isnan()).fold(operator.or_)


def _over_steps(formula: Formula, builder: Any, sums: Memory, values: Memory, weights: Memory, centres: Memory) -> None:
    def add_terms(kind: type[Vector], variables: list[Any], column: Any, first: Any, last: Any) -> None:
        own = [centres.load(column, d) for d in variables]
        totals = [[Variable(builder, 0.0) for _term in formula(centre, centre, centre)] for centre in own]
        for t in loop(builder, first, last, unroll=2):
            shares = weights.load(column, t)
            for d, centre, row in zip(variables, own, totals, strict=True):
                for total, term in zip(row, formula(kind(builder, values.item(d, t)), shares, centre), strict=True):
                    total.set(total.get() + term)
        for d, row in zip(variables, totals, strict=True):
            for k, total in enumerate(row):
                place = builder.add(builder.mul(d, INDEX(len(row))), INDEX(k))
                sums.store(sums.load(column, place) + total.get(), column, place)

    width = values.n_columns
    with builder.if_then(builder.icmp_signed(">", values.n_rows, INDEX(0))):  # A loop runs at least once.
        for first in loop(builder, INDEX(0), values.n_rows, _STEPS_AT_ONCE):
            last = least(builder, builder.add(first, INDEX(_STEPS_AT_ONCE)), values.n_rows)
            alone = builder.select(_has_gap(values, first, last), width, builder.urem(width, INDEX(_VARIABLES_AT_ONCE)))
            for column in weights.columns():
                for kind, start, stop, count in (
                    (Vector, INDEX(0), alone, 1),
                    (_Present, alone, width, _VARIABLES_AT_ONCE),
                ):
                    with builder.if_then(builder.icmp_signed("<", start, stop)):
                        for d in loop(builder, start, stop, count):
                            add_terms(kind, [builder.add(d, INDEX(k)) for k in range(count)], column, first, last)


def _weigh_gaps(builder: Any, gaps: Memory, weighted: Memory, values: Memory, centre: Memory, weights: Memory) -> None:
    for column in values.columns():
        own = centre.load(column)
        for t in loop(builder, INDEX(0), values.n_rows):
            gaps.store(gap := values.load(column, t) - own, column, t)
            weighted.store(gap * weights.item(INDEX(0), t), column, t)


def emitters() -> dict[Callable[..., Any], Callable[..., Any]]:
    made = {operation: partial(_over_steps, formula) for operation, formula in tables.OVER_STEPS.items()}
    return {tables.weigh_gaps: _weigh_gaps, **made}
