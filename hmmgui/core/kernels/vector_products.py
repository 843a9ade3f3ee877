"""The compiled form of the operations in `rows.py` that take a matrix. The arguments are the same."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from hmmgui import limits
from hmmgui.core.kernels import rows
from hmmgui.core.kernels.rows import LANES
from hmmgui.core.kernels.vectors import DOUBLE, INDEX, INT32, Memory, Variable, Vector, least, loop, vector_of

_TILE = 4
_NEGLIGIBLE = -45.0
_LONG = 64  # States.
_GROUP = 4
_ROWS_AT_ONCE = 6  # Their sums fill the registers of AVX2 or NEON.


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


def _by_length(row: Memory) -> Iterator[bool]:
    """Emit the body for a long row, and for a short one."""
    builder = row.builder
    if row.narrow:
        yield False
        return
    with builder.if_else(builder.icmp_signed(">", row.n_columns, INDEX(_LONG))) as branches:
        for branch, long in zip(branches, (True, False), strict=True):
            with branch:
                yield long


def _groups_above(row: Memory, floor: Any, nothing: float, *, rising: bool) -> Iterator[list[tuple[Any, Any]]]:
    """Emit a loop over the (state, entry) above the floor, _GROUP at a time, and fill the last group with `nothing`.

    A matrix that outgrows the first cache is read quickest a few whole rows at a time. Unless the states must come
    `rising`, each member of a group goes through its own part of the list, which prefetching follows better.
    """
    builder, count = row.builder, cgutils.alloca_once_value(row.builder, INDEX(0))
    states = cgutils.alloca_once(builder, INT32, limits.STATES.most)
    for i in loop(builder, INDEX(0), row.n_columns, unroll=4):
        builder.store(builder.trunc(i, INT32), builder.gep(states, [so_far := builder.load(count)]))
        builder.store(builder.add(so_far, builder.zext(builder.fcmp_ordered(">", row.item(i), floor), INDEX)), count)
    n_groups = builder.udiv(builder.add(builder.load(count), INDEX(_GROUP - 1)), INDEX(_GROUP))
    for number in loop(builder, INDEX(0), n_groups):
        group, first = [], builder.mul(number, INDEX(_GROUP)) if rising else number
        for k in map(INDEX, range(_GROUP)):
            place = builder.add(first, k if rising else builder.mul(k, n_groups))
            listed = builder.icmp_signed("<", place, builder.load(count))
            i = builder.zext(builder.load(builder.gep(states, [builder.select(listed, place, first)])), INDEX)
            group.append((i, builder.select(listed, row.item(i), DOUBLE(nothing))))
        yield group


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


def _product(builder: Any, out: Memory, row: Memory, matrix: Memory, floor: Any) -> None:
    for long in _by_length(row):
        if not long:
            _short_product(builder, out, row, matrix)
            continue
        for column in out.columns():
            out.store(Vector(builder, 0.0), column)
        for group in _groups_above(row, floor, 0.0, rising=False):
            for column in out.columns():
                total = out.load(column)
                for i, weight in group:
                    total = matrix.load(column, i).times_plus(weight, total)
                out.store(total, column)


def _short_product(builder: Any, out: Memory, row: Memory, matrix: Memory) -> None:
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


def _log_product(builder: Any, out: Memory, logs: Memory, sources: Memory, log_weights: Memory) -> None:
    def in_order(column: Any, depth: Any) -> Any:
        return log_weights.load(column, depth) + logs.item(depth)

    def gathered(column: Any, depth: Any) -> Any:
        states, picked = sources.load(column, depth).value, vector_of(DOUBLE)(ir.Undefined)
        for lane in map(INT32, range(LANES)):
            picked = builder.insert_element(picked, logs.item(builder.extract_element(states, lane)), lane)
        terms.store(term := log_weights.load(column, depth) + picked, builder.mul(depth, INDEX(LANES)))
        return term

    # Dynamics lists sources only for a third of the states or fewer.
    terms = out.on_stack(DOUBLE, LANES * (LANES if out.narrow else limits.STATES.most // 3 + 1))

    def kept(column: Any, depth: Any) -> Any:
        return terms.load(builder.mul(depth, INDEX(LANES)))

    for column in out.columns():
        top, total = Variable(builder, -math.inf), Variable(builder, 0.0)
        with builder.if_else(builder.icmp_signed("==", sources.n_rows, logs.n_columns)) as branches:
            for branch, (first, again) in zip(branches, [(in_order, in_order), (gathered, kept)], strict=True):
                with branch:
                    for depth in loop(builder, INDEX(0), sources.n_rows):
                        top.set(top.get().maximum(first(column, depth)))
                    for depth in loop(builder, INDEX(0), sources.n_rows):
                        below_top = again(column, depth) - top.get()
                        with builder.if_then((below_top > _NEGLIGIBLE).fold(operator.or_)):
                            total.set(total.get() + below_top.exp())
        out.store(top.get() + total.get().maximum(1.0).log(), column)


def _best_product(builder: Any, out: Memory, winners: Memory, logs: Memory, log_matrix: Memory, floor: Any) -> None:
    for long in _by_length(logs):
        if not long:
            _short_best_product(builder, out, winners, logs, log_matrix)
            continue
        best = out.on_stack(INT32, limits.STATES.most + LANES)
        for column in out.columns():
            out.store(Vector(builder, -math.inf), column)
            best.store(Vector(builder, INT32(0)), column)
        for group in _groups_above(logs, floor, -math.inf, rising=True):
            for column in out.columns():
                top, argmax = out.load(column), best.load(column)
                for i, source in group:
                    term = log_matrix.load(column, i) + source
                    top, argmax = top.maximum(term), (term > top).where(builder.trunc(i, INT32), argmax)
                out.store(top, column)
                best.store(argmax, column)
        for column in out.columns():
            winners.store(best.load(column).emit("trunc", vector_of(ir.IntType(16))), column)


def _short_best_product(builder: Any, out: Memory, winners: Memory, logs: Memory, log_matrix: Memory) -> None:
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


def _add_products(builder: Any, out: Memory, left: Memory, right: Memory) -> None:
    last = builder.sub(out.n_rows, INDEX(1))
    for first in loop(builder, INDEX(0), out.n_rows, _ROWS_AT_ONCE):
        # What is worked out past the end goes to the last row, before that row's own sums.
        own = [least(builder, builder.add(first, INDEX(k)), last) for k in range(_ROWS_AT_ONCE)]
        for column in out.columns():
            sums = [Variable(builder, out.load(column, i).value) for i in own]
            for t in loop(builder, INDEX(0), left.n_rows, unroll=2):
                factors = right.load(column, t)
                for k, total in enumerate(sums):
                    total.set(factors.times_plus(left.item(builder.add(first, INDEX(k)), t), total.get()))
            for total, i in zip(sums[::-1], own[::-1], strict=True):
                out.store(total.get(), column, i)


EMITTERS: dict[Callable[..., None], Callable[..., None]] = {
    rows.product: _product,
    rows.log_product: _log_product,
    rows.best_product: _best_product,
    rows.add_products: _add_products,
}
