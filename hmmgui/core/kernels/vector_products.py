"""The compiled form of the operations in `rows.py` that take a matrix. The arguments are the same."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from llvmlite import ir

from hmmgui.core.kernels import rows
from hmmgui.core.kernels.rows import LANES
from hmmgui.core.kernels.vectors import DOUBLE, INDEX, INT32, Memory, Variable, Vector, loop, vector_of

_TILE = 4
_NEGLIGIBLE = -45.0


def _tiles(row: Memory) -> Iterator[list[Any]]:
    """Emit a loop over the columns, up to _TILE vectors at a time, so that their sums all stay in registers.

    The body is emitted once for each width of tile, and is given the first column of each vector.
    """
    builder = row.builder
    if row.narrow:
        yield [INDEX(0)]
        return
    for first in loop(builder, INDEX(0), row.n_columns, _TILE * LANES):
        left = builder.udiv(builder.add(builder.sub(row.n_columns, first), INDEX(LANES - 1)), INDEX(LANES))
        for width in range(1, _TILE + 1):
            with builder.if_then(builder.icmp_signed(">=" if width == _TILE else "==", left, INDEX(width))):
                yield [builder.add(first, INDEX(k * LANES)) for k in range(width)]


def _later_states(row: Memory) -> Iterator[Any]:
    """Emit a loop over every state but the first; in a narrow kernel, written out."""
    builder = row.builder
    if not row.narrow:
        yield from loop(builder, INDEX(1), row.n_columns, unroll=4)
        return
    with ExitStack() as nested:
        for state in map(INDEX, range(1, LANES)):
            nested.enter_context(builder.if_then(builder.icmp_signed("<", state, row.n_columns)))
            yield state


def _product(builder: Any, out: Memory, row: Memory, matrix: Memory) -> None:
    for columns in _tiles(out):
        first = Vector(builder, row.item(INDEX(0)))
        # Terms are added to two sums alternately, so that an addition need not wait for the one before it.
        latest = [Variable(builder, (first * matrix.load(column, INDEX(0))).value) for column in columns]
        other = [Variable(builder, -0.0) for _column in columns]
        for i in _later_states(row):
            weight = Vector(builder, row.item(i))
            for one, two, column in zip(latest, other, columns, strict=True):
                total = weight.times_plus(matrix.load(column, i), two.get())
                two.set(one.get())
                one.set(total)
        for one, two, column in zip(latest, other, columns, strict=True):
            out.store(one.get() + two.get(), column)


def _log_of_sum(total: Vector) -> Any:
    """The log of a finite number from 1 up, as k ln 2 + 2 artanh s with |s| < 0.18. LLVM's log goes lane by lane."""
    whole = ir.IntType(64)
    exponent = (total * math.sqrt(2)).emit("bitcast", vector_of(whole)) & whole(0x7FF << 52)
    power = exponent.emit("bitcast", total.value.type)
    k = exponent.emit("lshr", total.like(whole(52)).value).emit("trunc", vector_of(INT32))
    s = (total - power) / (total + power)
    square, series = s * s, s.like(2 / 21)
    for odd in range(19, 0, -2):
        series = series.times_plus(square, 2 / odd)
    return (k.emit("sitofp", total.value.type) - 1023.0).times_plus(math.log(2), series * s)


def _log_product(builder: Any, out: Memory, logs: Memory, sources: Memory, log_weights: Memory) -> None:
    def in_order(column: Any, depth: Any) -> Any:
        return log_weights.load(column, depth) + logs.item(depth)

    def gathered(column: Any, depth: Any) -> Any:
        states, picked = sources.load(column, depth).value, vector_of(DOUBLE)(ir.Undefined)
        for lane in map(INT32, range(LANES)):
            picked = builder.insert_element(picked, logs.item(builder.extract_element(states, lane)), lane)
        return log_weights.load(column, depth) + picked

    for column in out.columns():
        top, total = Variable(builder, -math.inf), Variable(builder, 0.0)
        with builder.if_else(builder.icmp_signed("==", sources.n_rows, logs.n_columns)) as branches:
            for branch, terms in zip(branches, (in_order, gathered), strict=True):
                with branch:
                    for depth in loop(builder, INDEX(0), sources.n_rows):
                        top.set(top.get().maximum(terms(column, depth)))
                    for depth in loop(builder, INDEX(0), sources.n_rows):
                        below_top = terms(column, depth) - top.get()
                        with builder.if_then((below_top > _NEGLIGIBLE).fold(operator.or_)):
                            total.set(total.get() + below_top.exp())
        out.store(top.get() + _log_of_sum(total.get().maximum(1.0)), column)


def _best_product(builder: Any, out: Memory, winners: Memory, logs: Memory, log_matrix: Memory) -> None:
    for columns in _tiles(out):
        first = Vector(builder, logs.item(INDEX(0)))
        tops = [Variable(builder, (first + log_matrix.load(column, INDEX(0))).value) for column in columns]
        argmaxes = [Variable(builder, INT32(0)) for _column in columns]
        for i in _later_states(logs):
            source, state = Vector(builder, logs.item(i)), Vector(builder, builder.trunc(i, INT32))
            for top, argmax, column in zip(tops, argmaxes, columns, strict=True):
                term = source + log_matrix.load(column, i)
                argmax.set((term > top.get()).where(state, argmax.get()))
                top.set(top.get().maximum(term))
        for top, argmax, column in zip(tops, argmaxes, columns, strict=True):
            out.store(top.get(), column)
            winners.store(argmax.get().emit("trunc", vector_of(ir.IntType(16))), column)


def _add_outer(builder: Any, matrix: Memory, column: Memory, row: Memory) -> None:
    for columns in _tiles(row):
        factors = [row.load(j) for j in columns]
        for i in chain([INDEX(0)], _later_states(column)):
            weight = Vector(builder, column.item(i))
            for factor, j in zip(factors, columns, strict=True):
                matrix.store(weight.times_plus(factor, matrix.load(j, i)), j, i)


EMITTERS: dict[Callable[..., None], Callable[..., None]] = {
    rows.product: _product,
    rows.log_product: _log_product,
    rows.best_product: _best_product,
    rows.add_outer: _add_outer,
}
