"""The compiled form of the operations that `tables.tabulated` makes. The arguments are the same.

Here the lanes are steps, so that any number of states fills them. A tile of steps is transposed into `room`, where a
row holds one variable or one density at those steps, and the results are transposed back.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from numba.core.registry import cpu_target

from hmmgui.core.kernels import tables
from hmmgui.core.kernels.rows import LANES
from hmmgui.core.kernels.tables import TILE, Formula, n_arguments
from hmmgui.core.kernels.vectors import DOUBLE, INDEX, TRUTH, Memory, Variable, Vector, least, loop, transposed

_PLACES = [INDEX(place) for place in range(0, TILE, LANES)]
# Of a whitening matrix. Only AVX-512 has the registers for the sums of two.
_ROWS_AT_ONCE = 2 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 1


class _Tile(NamedTuple):
    values: Memory
    spare: Memory  # As many rows as the values.
    has_gap: Any


def _any(builder: Any, count: Any) -> Any:
    return builder.icmp_signed(">", count, INDEX(0))


def _read(rows: Memory, table: Memory, first: Any, spare: Memory) -> Any:
    """Transpose a tile of the table into `rows`. Returns whether it holds a NaN, or one follows closely."""
    builder, tile = table.builder, table.padded_rows(first, TILE, spare)
    missing = Variable(builder, TRUTH(0))
    with builder.if_else(builder.icmp_signed("==", table.n_columns, INDEX(1))) as (single, several):
        with single:
            for place in _PLACES:
                rows.store(vector := tile.load(place), place)
                missing.set(missing.get() | vector.isnan())
        with several:
            for place in loop(builder, INDEX(0), INDEX(TILE), LANES):
                for column in tile.columns():
                    vectors = [tile.from_row(place).load(column, INDEX(k)) for k in range(LANES)]
                    for one, other in zip(vectors[::2], vectors[1::2], strict=True):
                        missing.set(missing.get() | (one.isnan() | other.isnan()))
                    for k, vector in enumerate(transposed(vectors)):
                        rows.from_row(column).store(vector, place, INDEX(k))
    return missing.get().fold(operator.or_)


def _write(table: Memory, shifts: Memory, rows: Memory, first: Any) -> None:
    """Transpose `rows` into a tile of the table, shifted unless `shifts` is empty."""
    builder, tops = table.builder, [Variable(table.builder, -math.inf) for _place in _PLACES]
    with builder.if_then(_any(builder, shifts.n_columns)):
        for j in loop(builder, INDEX(0), table.n_columns):
            for place, top in zip(_PLACES, tops, strict=True):
                top.set(top.get().maximum(rows.load(place, j)))
    kept = rows.on_stack(DOUBLE, TILE)
    for place, top in zip(_PLACES, tops, strict=True):
        kept.store((top.get() > -math.inf).where(top.get(), 0.0), place)
    for place in loop(builder, INDEX(0), least(builder, INDEX(TILE), builder.sub(table.n_rows, first)), LANES):
        shift, step = kept.load(place), builder.add(first, place)
        with builder.if_then(_any(builder, shifts.n_columns)):
            shifts.store(shift, step)
        # From right to left and downwards, since a row's last vector runs over into the next row.
        for passed in table.columns():
            column = builder.sub(table.last_column(), passed)
            vectors = [rows.from_row(column).load(place, INDEX(k)) - shift for k in range(LANES)]
            for k, vector in enumerate(transposed(vectors)):
                table.from_row(step).whole().store(vector, column, INDEX(k))


def _mix(terms: Memory, log_weights: Memory, sharing: Any, weights: Memory) -> None:
    """Each state's log density goes to its row of `terms`, or each component's share of the weights to its own."""
    builder, count = terms.builder, log_weights.n_columns
    for j in loop(builder, INDEX(0), log_weights.n_rows):
        own = terms.from_row(builder.mul(j, count))
        tops, totals = ([Variable(builder, start) for _place in _PLACES] for start in (-1e308, 0.0))
        for k in loop(builder, INDEX(0), count):
            for place, top in zip(_PLACES, tops, strict=True):
                own.store(term := own.load(place, k) + log_weights.item(k, j), place, k)
                top.set(top.get().maximum(term))
        for k in loop(builder, INDEX(0), count):
            for place, top, total in zip(_PLACES, tops, totals, strict=True):
                own.store(part := (own.load(place, k) - top.get()).exp(), place, k)
                total.set(total.get() + part)
        with builder.if_else(sharing) as (shares, logs):
            with shares:
                factors = [weights.load(p, j) / t.get().maximum(1.0) for p, t in zip(_PLACES, totals, strict=True)]
                for k in loop(builder, INDEX(0), count):
                    for place, factor in zip(_PLACES, factors, strict=True):
                        own.store(own.load(place, k) * factor, place, k)
            with logs:
                for place, top, total in zip(_PLACES, tops, totals, strict=True):
                    terms.store(top.get() + total.get().log(), place, j)


def _tabulate(
    log_density: Callable[[_Tile, Any, Memory, Any], list[Vector]],
    builder: Any,
    table: Memory,
    scaled: Memory,
    shifts: Memory,
    values: Memory,
    parameters: Memory,
    log_weights: Memory,
    weights: Memory,
    room: Memory,
) -> Any:
    width, count = (builder.add(size, INDEX(LANES - 1)) for size in (values.n_columns, parameters.n_rows))
    x = room.aligned(TILE)
    terms = x.from_row(width)
    tile_weights, sharing = terms.from_row(count), _any(builder, weights.n_rows)
    spare = tile_weights.from_row(builder.add(weights.n_columns, INDEX(LANES - 1)))
    missing = Variable(builder, TRUTH(0))
    for first in loop(builder, INDEX(0), values.n_rows, TILE):
        tile = _Tile(x, spare, _read(x, values, first, spare))
        missing.set(missing.get() | tile.has_gap)
        for j in loop(builder, INDEX(0), parameters.n_rows):
            for place, vector in zip(_PLACES, log_density(tile, values.n_columns, parameters, j), strict=True):
                terms.store(vector, place, j)
        with builder.if_then(_any(builder, log_weights.n_rows)):
            with builder.if_then(sharing):
                _read(tile_weights, weights, first, spare)
            _mix(terms, log_weights, sharing, tile_weights)
        _write(table, shifts, terms, first)
        with builder.if_then(_any(builder, scaled.n_rows)):
            last = least(builder, builder.add(first, INDEX(TILE)), table.n_rows)
            logs, out = (each.cells(first, last).whole() for each in (table, scaled))
            for column in logs.columns():
                out.store(logs.load(column).exp(), column)
    return missing.get().lane(0)


def _over_variables(formula: Formula, tile: _Tile, width: Any, parameters: Memory, j: Any) -> list[Vector]:
    builder, count = parameters.builder, n_arguments(formula)
    logs = [Variable(builder, 0.0) for _place in _PLACES]
    with builder.if_else(tile.has_gap) as branches:
        for branch, has_gap in zip(branches, (True, False), strict=True):
            with branch:
                constants, costs = ([Variable(builder, 0.0) for _place in _PLACES] for _sum in range(2))
                for d in loop(builder, INDEX(0), width):
                    columns = [builder.add(builder.mul(d, INDEX(count)), INDEX(k)) for k in range(count)]
                    constant, *own = (Vector(builder, parameters.item(column, j)) for column in columns)
                    for k, place in enumerate(_PLACES):
                        x = tile.values.load(place, d)
                        for total, term in (constants[k], constant), (costs[k], formula(x, *own)):
                            total.set(total.get() + (x.isnan().where(0.0, term) if has_gap else term))
                for k, log in enumerate(logs):
                    # Without a gap the constants' sums are alike, and one is quicker than all.
                    log.set(constants[k * has_gap].get() - costs[k].get())
    return [log.get() for log in logs]


def _given_logs(tile: _Tile, width: Any, parameters: Memory, j: Any) -> list[Vector]:
    return [tile.values.load(place, j) for place in _PLACES]


def _normal_logs(tile: _Tile, width: Any, parameters: Memory, j: Any) -> list[Vector]:
    builder, gaps = parameters.builder, tile.spare
    for d in loop(builder, INDEX(0), width):
        mean = parameters.item(builder.add(d, INDEX(1)), j)
        for place in _PLACES:
            gaps.store(tile.values.load(place, d) - mean, place, d)
    squares = [Variable(builder, 0.0) for _place in _PLACES]

    def add_squares(first_row: Any, n_rows: int) -> None:
        starts = [
            builder.add(builder.mul(builder.add(first_row, INDEX(k + 1)), width), INDEX(1)) for k in range(n_rows)
        ]
        sums = [[Variable(builder, 0.0) for _place in _PLACES] for _start in starts]
        for d in loop(builder, INDEX(0), builder.add(first_row, INDEX(n_rows))):
            for start, row in zip(starts, sums, strict=True):
                for place, z in zip(_PLACES, row, strict=True):
                    z.set(gaps.load(place, d).times_plus(parameters.item(builder.add(start, d), j), z.get()))
        for row in sums:
            for total, z in zip(squares, row, strict=True):
                total.set(z.get().times_plus(z.get(), total.get()))

    alone = builder.urem(width, INDEX(_ROWS_AT_ONCE))
    for start, stop, count in (INDEX(0), alone, 1), (alone, width, _ROWS_AT_ONCE):
        with builder.if_then(builder.icmp_signed("<", start, stop)):
            for row in loop(builder, start, stop, count):
                add_squares(row, count)
    peak = Vector(builder, parameters.item(INDEX(0), j))
    return [total.get().isnan().where(-math.inf, peak - total.get()) for total in squares]


def emitters() -> dict[Callable[..., Any], Callable[..., Any]]:
    densities: dict[Formula, Any] = {tables.given_logs: _given_logs, tables.normal_logs: _normal_logs}
    densities |= {summed: partial(_over_variables, formula) for summed, formula in tables.OVER_VARIABLES.items()}
    return {operation: partial(_tabulate, densities[source]) for operation, source in tables.TABULATED.items()}
