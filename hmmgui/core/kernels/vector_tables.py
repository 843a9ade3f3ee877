"""The compiled form of the operations in `tables.py`. The arguments are the same."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from hmmgui.core.kernels import tables
from hmmgui.core.kernels.rows import LANES
from hmmgui.core.kernels.tables import FORMULAS, Formula, n_arguments
from hmmgui.core.kernels.vector_products import ROWS_AT_ONCE
from hmmgui.core.kernels.vectors import INDEX, INT32, Memory, Variable, Vector, least, loop

_STEPS_AT_ONCE = 96  # Their values stay in the cache while the variables are gone through.


def _fill(logs: Memory, shifts: Memory, entries: Callable[[Any, Any], Vector]) -> None:
    """Emit the loop that writes entries(t, column) and, unless `shifts` is empty, shifts each row."""
    builder = logs.builder
    shifting, last_column = builder.icmp_signed(">", shifts.n_columns, INDEX(0)), logs.last_column()
    for t in loop(builder, INDEX(0), logs.n_rows):
        last = entries(t, last_column)
        top = Variable(builder, logs.within(last_column).where(last, -math.inf).value)
        for column in logs.whole_columns():
            logs.whole().store(vector := entries(t, column), column, t)
            top.set(top.get().maximum(vector))
        shift = Vector(builder, top.get().fold(Vector.maximum))
        shift = (shift > -math.inf).where(shift, 0.0)
        with builder.if_else(shifting) as (shifted, plain):
            with shifted:
                shifts.set_item(shift.lane(0), t)
                for column in logs.whole_columns():
                    logs.whole().store(logs.whole().load(column, t) - shift, column, t)
                logs.store(last - shift, last_column, t)
            with plain:
                logs.store(last, last_column, t)


def _add_to_rows(builder: Any, logs: Memory, shifts: Memory, table: Memory, row: Memory) -> None:
    _fill(logs, shifts, lambda t, column: table.load(column, t) + row.load(column))


def _over_variables(
    formula: Formula, builder: Any, logs: Memory, shifts: Memory, values: Memory, parameters: Memory
) -> None:
    count = n_arguments(formula) - 1

    def term(t: Any, column: Any, d: Any) -> Any:
        own = [parameters.load(column, builder.add(builder.mul(d, INDEX(count)), INDEX(k))) for k in range(count)]
        return formula(Vector(builder, values.item(d, t)), *own)

    def entries(t: Any, column: Any) -> Vector:
        total = Variable(builder, term(t, column, INDEX(0)).value)
        with builder.if_then(builder.icmp_signed(">", values.n_columns, INDEX(1))):
            for d in loop(builder, INDEX(1), values.n_columns):
                total.set(total.get() + term(t, column, d))
        return total.get()

    _fill(logs, shifts, entries)


def _over_steps(formula: Formula, builder: Any, sums: Memory, values: Memory, weights: Memory, centres: Memory) -> None:
    for first in loop(builder, INDEX(0), values.n_rows, _STEPS_AT_ONCE):
        last = least(builder, builder.add(first, INDEX(_STEPS_AT_ONCE)), values.n_rows)
        for column in weights.columns():
            for d in loop(builder, INDEX(0), values.n_columns):
                centre = centres.load(column, d)
                totals = [Variable(builder, 0.0) for _term in formula(centre, centre, centre)]
                for t in loop(builder, first, last, unroll=2):
                    terms = formula(Vector(builder, values.item(d, t)), weights.load(column, t), centre)
                    for total, term in zip(totals, terms, strict=True):
                        total.set(total.get() + term)
                for k, total in enumerate(totals):
                    row = builder.add(builder.mul(d, INDEX(len(totals))), INDEX(k))
                    sums.store(sums.load(column, row) + total.get(), column, row)


def _normal_logs(
    builder: Any, logs: Memory, values: Memory, means: Memory, white: Memory, peaks: Memory, room: Memory
) -> None:
    """Here the lanes are steps. Past the last step, or the last row of a matrix, that one is worked out again."""
    width = values.n_columns
    last_step, last_row = (builder.sub(count, INDEX(1)) for count in (values.n_rows, width))
    for first in loop(builder, INDEX(0), values.n_rows, LANES):
        steps = [least(builder, builder.add(first, INDEX(lane)), last_step) for lane in range(LANES)]
        for d in loop(builder, INDEX(0), width):
            gathered = Vector(builder, 0.0)
            for lane, t in enumerate(steps):
                gathered = gathered.emit("insert_element", values.item(d, t), INT32(lane))
            room.store(gathered, INDEX(0), d)
        for j in loop(builder, INDEX(0), means.n_rows):
            total = Variable(builder, peaks.item(j))
            for top in loop(builder, INDEX(0), width, ROWS_AT_ONCE):
                rows = [builder.add(top, INDEX(k)) for k in range(ROWS_AT_ONCE)]
                own = [builder.add(builder.mul(j, width), least(builder, row, last_row)) for row in rows]
                sums = [Variable(builder, 0.0) for _row in rows]
                for d in loop(builder, INDEX(0), least(builder, builder.add(top, INDEX(ROWS_AT_ONCE)), width)):
                    gaps = room.load(INDEX(0), d) - means.item(d, j)
                    for z, row in zip(sums, own, strict=True):
                        z.set(gaps.times_plus(white.item(d, row), z.get()))
                for z, row in zip(sums, rows, strict=True):
                    with builder.if_then(builder.icmp_signed("<", row, width)):
                        total.set(total.get() - z.get() * z.get())
            result = total.get().isnan().where(-math.inf, total.get())
            for lane, t in enumerate(steps):
                logs.set_item(result.lane(lane), j, t)


def _weigh_gaps(builder: Any, gaps: Memory, weighted: Memory, values: Memory, centre: Memory, weights: Memory) -> None:
    for column in values.columns():
        own = centre.load(column)
        for t in loop(builder, INDEX(0), values.n_rows):
            gaps.store(gap := values.load(column, t) - own, column, t)
            weighted.store(gap * weights.item(INDEX(0), t), column, t)


EMITTERS: dict[Callable[..., None], Callable[..., None]] = {
    tables.add_to_rows: _add_to_rows,
    tables.normal_logs: _normal_logs,
    tables.weigh_gaps: _weigh_gaps,
}


def emitter(operation: Callable[..., None]) -> Callable[..., None]:
    """Of an operation that was made from a formula."""
    over_steps = operation.__name__ == "over_steps"
    return partial(_over_steps if over_steps else _over_variables, FORMULAS[operation])
