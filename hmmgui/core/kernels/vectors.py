"""Vector instructions for the operations of `rows.py`. Importing this module imports Numba.

LLVM vectorises a loop well only if it is long or of known length, and a row of 2 or 17 states is neither. So these
classes write LLVM's portable vector code directly, while Numba compiles a kernel: using a Vector emits instructions.
"""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any, get_args, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.extending import as_numba_type, type_callable

from hmmgui.core.kernels.rows import LANES, Number, Padded, Truth, new_row

DOUBLE, INDEX, INT32, TRUTH = ir.DoubleType(), cgutils.intp_t, ir.IntType(32), ir.IntType(1)
# Ends the name of a kernel's version for up to LANES states.
NARROW = "_narrow"
_LOG_2_HIGH, _LOG_2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_EXP_IS_ZERO_BELOW = -650.0


def vector_of(element: Any) -> Any:
    return ir.VectorType(element, LANES)


def call(builder: Any, name: str, returned: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    signature = ir.FunctionType(returned, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values, fastmath=flags)


def least(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.icmp_signed("<", one, other), one, other)


def _arithmetic(instruction: str) -> Callable[["Vector", Any], "Vector"]:
    return lambda self, other: self.emit(instruction, self.like(other).value)


def _comparison(sign: str) -> Callable[["Vector", Any], "Vector"]:
    return lambda self, other: self.like(self.builder.fcmp_ordered(sign, self.value, self.like(other).value))


class Vector:
    """LANES numbers in a register."""

    def __init__(self, builder: Any, value: Any) -> None:
        """A single number is repeated in every lane."""
        if isinstance(value, float):
            value = DOUBLE(value)
        if not isinstance(value.type, ir.VectorType):
            first = builder.insert_element(vector_of(value.type)(ir.Undefined), value, INT32(0))
            value = builder.shuffle_vector(first, first, vector_of(INT32)(None))
        self.builder, self.value = builder, value

    def like(self, value: Any) -> "Vector":
        return value if isinstance(value, Vector) else Vector(self.builder, value)

    def emit(self, instruction: str, *operands: Any) -> "Vector":
        return self.like(getattr(self.builder, instruction)(self.value, *operands))

    def intrinsic(self, name: str, *others: Any, flags: tuple[str, ...] = ()) -> "Vector":
        values = [self.like(operand).value for operand in (self, *others)]
        return self.like(call(self.builder, f"llvm.{name}.v{LANES}f64", self.value.type, *values, flags=flags))

    __add__, __sub__, __mul__, __truediv__ = map(_arithmetic, ("fadd", "fsub", "fmul", "fdiv"))
    __and__, __or__ = map(_arithmetic, ("and_", "or_"))
    __lt__, __gt__ = map(_comparison, "<>")

    def __rtruediv__(self, other: float) -> "Vector":
        return self.like(other) / self

    def times_plus(self, factor: Any, term: Any) -> "Vector":
        return self.intrinsic("fmuladd", factor, term)

    def maximum(self, other: Any) -> "Vector":
        return self.intrinsic("maxnum", other, flags=("nnan", "nsz"))

    def where(self, chosen: Any, otherwise: Any) -> "Vector":
        return self.emit("select", self.like(chosen).value, self.like(otherwise).value)

    def isnan(self) -> "Vector":
        return self.like(self.builder.fcmp_unordered("uno", self.value, self.value))

    def log(self) -> "Vector":
        """k ln 2 + 2 artanh s with |s| < 0.18, for numbers from 0 up. LLVM's log goes lane by lane."""
        whole, tiny = ir.IntType(64), self < 1e-300
        x = self * tiny.where(2.0**100, 0.5)
        exponent = (x * math.sqrt(2)).emit("bitcast", vector_of(whole)) & whole(0x7FF << 52)
        power = exponent.emit("bitcast", x.value.type)
        k = exponent.emit("lshr", x.like(whole(52)).value).emit("trunc", vector_of(INT32)).emit("sitofp", x.value.type)
        s = (x - power) / (x + power)
        square, series = s * s, s.like(2 / 21)
        for odd in range(19, 0, -2):
            series = series.times_plus(square, 2 / odd)
        logs = (k - tiny.where(1123.0, 1022.0)).times_plus(math.log(2), series * s)
        return (self < math.inf).where((self > 0.0).where(logs, -math.inf), self)

    def exp(self) -> "Vector":
        """2^k · e^r with |r| ≤ ln 2 / 2, where Taylor's series is exact to the last place after 14 terms."""
        # Adding 1.5 · 2^52 rounds to a whole number, which then stands, with the exponent's bias, in the lowest bits.
        rounder = 1.5 * 2**52 + 1023
        rounded = self.times_plus(1 / math.log(2), rounder)
        k = rounded - rounder
        r = k.times_plus(-_LOG_2_LOW, k.times_plus(-_LOG_2_HIGH, self))
        square, even, odd = r * r, self.like(1 / math.factorial(12)), self.like(1 / math.factorial(13))
        for power in range(10, 0, -2):
            even = even.times_plus(square, 1 / math.factorial(power))
            odd = odd.times_plus(square, 1 / math.factorial(power + 1))
        series = odd.times_plus(r, even).times_plus(square, r) + 1.0
        bits = rounded.emit("bitcast", vector_of(ir.IntType(64))).emit("shl", self.like(ir.IntType(64)(52)).value)
        return (self > _EXP_IS_ZERO_BELOW).where(series * bits.emit("bitcast", self.value.type), 0.0)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> Any:
        return getattr(self, ufunc.__name__)(*operands[1:])

    def __array_function__(self, function: Any, kinds: Any, operands: Any, keywords: Any) -> Any:
        return getattr(operands[0], function.__name__)(*operands[1:])

    # A reduction runs over the whole row, so it is left to `trace`.
    def sum(self) -> tuple["Vector", Any, Any]:
        return self, operator.add, 0.0

    def max(self) -> tuple["Vector", Any, Any]:
        return self, Vector.maximum, -math.inf

    def any(self) -> tuple["Vector", Any, Any]:
        return self, operator.or_, TRUTH(0)

    def fold(self, combine: Callable[["Vector", "Vector"], "Vector"]) -> Any:
        """All lanes combined into one number."""
        if combine is operator.or_:
            return call(self.builder, f"llvm.vector.reduce.or.v{LANES}i1", TRUTH, self.value)
        folded, distance = self, LANES // 2
        while distance:
            partners = vector_of(INT32)([lane ^ distance for lane in range(LANES)])
            folded, distance = combine(folded, folded.emit("shuffle_vector", folded.value, partners)), distance // 2
        return folded.lane(0)

    def lane(self, index: int) -> Any:
        return self.builder.extract_element(self.value, INT32(index))


def transposed(vectors: list[Vector]) -> list[Vector]:
    """Of LANES vectors, by exchanging single lanes, then pairs, and so on."""
    for size in (1 << bit for bit in range(LANES.bit_length() - 1)):
        lower = [lane + (LANES - size if lane & size else 0) for lane in range(LANES)]
        vectors = [
            vectors[k & ~size].emit(
                "shuffle_vector", vectors[k | size].value, vector_of(INT32)([lane + (k & size) for lane in lower])
            )
            for k in range(LANES)
        ]
    return vectors


class Variable:
    """A Vector that changes within a loop."""

    def __init__(self, builder: Any, initial: Any) -> None:
        self._builder = builder
        self._slot = cgutils.alloca_once_value(builder, Vector(builder, initial).value)

    def get(self) -> Vector:
        return Vector(self._builder, self._builder.load(self._slot))

    def set(self, vector: Vector) -> None:
        self._builder.store(vector.value, self._slot)


class Memory:
    """An array of one or two dimensions whose rows are contiguous. Only a padded one is touched past a row's end.

    In a narrow kernel every row is a single vector.
    """

    def __init__(self, builder: Any, array: Any, *, padded: bool, narrow: bool) -> None:
        self.builder, self._data, self._padded, self.narrow = builder, array.data, padded, narrow
        self.n_rows, self.n_columns = (cgutils.unpack_tuple(builder, array.shape)[axis] for axis in (0, -1))
        self._stride = cgutils.unpack_tuple(builder, array.strides)[0]
        self._vector = vector_of(self._data.type.pointee)

    def _address(self, column: Any, row: Any) -> Any:
        first = self._data
        if row is not None:
            raw = self.builder.bitcast(first, cgutils.voidptr_t)
            first = self.builder.bitcast(self.builder.gep(raw, [self.builder.mul(row, self._stride)]), first.type)
        return self.builder.gep(first, [column])

    def within(self, column: Any) -> Vector:
        """Which lanes of the vector at this column lie inside the row."""
        left = Vector(self.builder, self.builder.sub(self.n_columns, column))
        return left.like(self.builder.icmp_signed("<", vector_of(INDEX)(list(range(LANES))), left.value))

    def columns(self) -> Iterable[Any]:
        """Emit a loop over a row's vectors, giving the first column of each."""
        return [INDEX(0)] if self.narrow else loop(self.builder, INDEX(0), self.n_columns, LANES)

    def last_column(self) -> Any:
        """The first column of a row's last vector."""
        return INDEX(0) if self.narrow else self.builder.and_(self.builder.sub(self.n_columns, INDEX(1)), INDEX(-LANES))

    def whole_columns(self) -> Iterator[Any]:
        """Emit a loop over the vectors before that one."""
        if not self.narrow:
            last = self.last_column()
            with self.builder.if_then(self.builder.icmp_signed(">", last, INDEX(0)), likely=True):
                yield from loop(self.builder, INDEX(0), last, LANES)

    def whole(self) -> "Memory":
        """For vectors that are known to lie inside the row. Masks are slow on most processors."""
        whole = copy(self)
        whole._padded = True
        return whole

    def from_row(self, row: Any) -> "Memory":
        """The rows from this one on. It does not know how many they are."""
        rest = copy(self)
        rest._data = self._address(INDEX(0), row)
        return rest

    def aligned(self, width: int) -> "Memory":
        """As rows of this known width that begin at the next cache line, which takes a row to spare."""
        moved, address = self.whole(), self.builder.ptrtoint(self._data, INDEX)
        skipped = self.builder.udiv(self.builder.and_(self.builder.neg(address), INDEX(8 * LANES - 1)), INDEX(8))
        moved._data, moved._stride = self._address(skipped, None), INDEX(8 * width)
        return moved

    def cells(self, first: Any, last: Any) -> "Memory":
        """These rows of a contiguous table, as one row."""
        row = self.from_row(first)
        row.n_columns, row.narrow = self.builder.mul(self.builder.sub(last, first), self.n_columns), False
        return row

    def padded_rows(self, first: Any, count: int, spare: "Memory") -> "Memory":
        """So many rows of a contiguous table, to be read in whole vectors. Near its end they are copied to `spare`,
        with zeros after them.
        """
        builder, rows, cells = self.builder, self.from_row(first).whole(), self.cells(first, self.n_rows)
        needed = builder.add(builder.mul(INDEX(count), self.n_columns), INDEX(LANES))
        with builder.if_then(near_end := builder.icmp_signed("<", cells.n_columns, needed), likely=False):
            for column in loop(builder, INDEX(0), needed, LANES):
                spare.store(cells.load(column), column)
        rows._data = builder.select(near_end, spare._data, rows._data)
        rows._stride = builder.mul(self.n_columns, INDEX(8))  # NumPy lets a table of one row have any stride.
        return rows

    def on_stack(self, element: Any, size: int) -> "Memory":
        """Another row of this length."""
        other = self.whole()
        other._data, other._vector = cgutils.alloca_once(self.builder, element, size), vector_of(element)
        return other

    def item(self, column: Any, row: Any = None) -> Any:
        if self.narrow and row is None:
            return self.builder.extract_element(self.load(INDEX(0)).value, column)
        return self.builder.load(self._address(column, row))

    def _masked(self, verb: str, returned: Any, *values: Any) -> Any:
        element = self._vector.element
        kind = "f64" if element == DOUBLE else str(element)
        return call(self.builder, f"llvm.masked.{verb}.v{LANES}{kind}.p0", returned, *values)

    def load(self, column: Any, row: Any = None) -> Vector:
        pointer = self.builder.bitcast(self._address(column, row), self._vector.as_pointer())
        if self._padded:
            return Vector(self.builder, self.builder.load(pointer, align=1))
        mask = self.within(column).value
        return Vector(self.builder, self._masked("load", self._vector, pointer, INT32(1), mask, self._vector(None)))

    def store(self, vector: Vector, column: Any, row: Any = None) -> None:
        pointer = self.builder.bitcast(self._address(column, row), self._vector.as_pointer())
        if self._padded:
            self.builder.store(vector.value, pointer, align=1)
        else:
            self._masked("store", ir.VoidType(), vector.value, pointer, INT32(1), self.within(column).value)


def loop(builder: Any, first: Any, last: Any, step: int = 1, unroll: int = 1) -> Iterator[Any]:
    """Emit a loop that runs at least once. The body of the `for` that takes the index is emitted inside it."""
    before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    index = builder.phi(INDEX)
    index.add_incoming(first, before)
    yield index
    following = builder.add(index, INDEX(step), flags=["nsw"])
    index.add_incoming(following, builder.block)
    branch = builder.cbranch(builder.icmp_signed("<", following, last), body, after)
    # Most of these loops run a few times, where the unrolling that LLVM would choose costs more than it saves.
    module = builder.module
    hints = ir.MDValue(module, [], name=str(len(module.metadata)))
    hints.operands = hints, module.add_metadata(["llvm.loop.unroll.count", INT32(unroll)])
    branch.set_metadata("llvm.loop", hints)
    builder.position_at_end(after)


class _Block(Vector):
    """Stands for a row within one iteration of the loop over its vectors."""

    def __init__(self, memory: Memory, column: Any) -> None:
        super().__init__(memory.builder, memory.load(column).value)
        self._memory, self._column = memory, column

    def __setitem__(self, everything: slice, vector: Vector) -> None:
        self._memory.store(vector, self._column)


def trace(function: Callable[..., Any]) -> Callable[..., Any]:
    """The emitter of a `rowwise` function: its body, run once on Vectors, inside a loop over the row."""

    def emit(builder: Any, *arguments: Any) -> Any:
        row = arguments[0]

        def iteration(column: Any, whole: bool) -> Any:
            blocks = [
                _Block(each.whole() if whole else each, column) if isinstance(each, Memory) else Vector(builder, each)
                for each in arguments
            ]
            if reduction := function(*blocks):
                vector, combine, neutral = reduction
                return vector if whole else row.within(column).where(vector, neutral), combine
            return None

        last = iteration(row.last_column(), False)
        total = Variable(builder, last[0].value if last else 0.0)
        for column in row.whole_columns():
            if earlier := iteration(column, True):
                total.set(last[1](total.get(), earlier[0]))
        return total.get().fold(last[1]) if last else None

    return emit


def is_narrow(context: Any) -> bool:
    return bool(context.fndesc.qualname.endswith(NARROW))


def declare(function: Callable[..., Any], lower: Callable[..., Any]) -> None:
    """Have Numba take the type of `function`'s result from its annotation, and compile calls of it by `lower`."""
    hint = get_type_hints(function, include_extras=True)["return"]
    plain = {Number: float, Truth: bool}.get(hint, hint)
    returned = types.Tuple([*map(as_numba_type, get_args(plain))]) if get_args(plain) else as_numba_type(plain)

    def typer(*kinds: Any) -> Any:
        return returned

    typer.pysig = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def register(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Have Numba compile calls of `function` by `emit(builder, *arguments)`, with a Memory for each array."""
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            Memory(
                builder,
                context.make_array(kind)(context, builder, value),
                padded=hint == Padded,
                narrow=is_narrow(context),
            )
            if isinstance(kind, types.Array)
            else value
            for kind, value, hint in zip(signature.args, values, hints.values(), strict=True)
        ]
        result = emit(builder, *arguments)
        return context.get_dummy_value() if result is None else result

    declare(function, lower)


@type_callable(new_row)  # type: ignore[untyped-decorator]
def _type_new_row(context: Any) -> Any:
    return lambda n_states: types.float64[::1]


@lower_builtin(new_row, types.intp)  # type: ignore[untyped-decorator]
def _lower_new_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if is_narrow(context):
        memory = cgutils.alloca_once_value(builder, vector_of(DOUBLE)(None))
    else:
        memory = builder.alloca(vector_of(DOUBLE), builder.add(builder.udiv(values[0], INDEX(LANES)), INDEX(1)))
    row = context.make_array(signature.return_type)(context, builder)
    data = builder.bitcast(memory, DOUBLE.as_pointer())
    context.populate_array(row, data=data, shape=list(values), strides=[INDEX(8)], itemsize=INDEX(8), meminfo=None)
    return row._getvalue()
