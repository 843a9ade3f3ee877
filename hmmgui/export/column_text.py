"""Columns as lines of aligned text, by a kernel. `format_number` and `format_exp` define what it writes."""

from collections.abc import Mapping, Sequence

import numpy as np

from hmmgui.columns import Coded, Column, Entry, Probabilities, entries_of, in_decimal, rounded
from hmmgui.core.arrays import Array, Indices, quiet
from hmmgui.core.kernels.jit import Kernel, helper
from hmmgui.table import entry_text, text_width

MOST_DIGITS = 8  # With more, the rounding of a logarithm could change the last.
_GLYPHS = [*"⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", " × 10"]
_RAISED_MINUS, _MINUS, _TIMES_TEN = 10, 11, 12
_TEXT = -1  # In place of the number of decimals, for a cell whose value is an index into the texts.
_LONGEST_NUMBER = 64
_SPACE, _POINT, _ZERO, _NEWLINE = b" .0\n"
_POWERS = 10.0 ** np.arange(-300, 301)


@helper
def _put_text(out: Array, at: int, letters: Array, starts: Indices, index: int) -> int:
    for k in range(starts[index], starts[index + 1]):
        out[np.uintp(at)] = letters[np.uintp(k)]
        at += 1
    return at


@helper
def _spell(value: int, digits: Array) -> int:
    """Writes the digits, the last first, and returns their number."""
    count, left, ten = 0, np.uint64(value), np.uint64(10)
    while left:
        digits[np.uintp(count)] = left % ten
        left //= ten
        count += 1
    return count


@Kernel
def _write(
    cells: tuple[Indices, Array, Indices],
    texts: tuple[Array, Indices, Indices],
    leads: Indices,
    widths: Indices,
    digits: Array,
    out: Array,
) -> int:
    """A cell is a text, or its value × 10^−decimals, followed by any power of ten. Returns the number of bytes."""
    (values, decimals, exponents), (letters, starts, text_widths), at = cells, texts, 0
    for row in range(values.shape[1]):
        if leads[row]:
            at = _put_text(out, at, letters, starts, leads[row])
        for column in range(len(widths)):
            value, places, exponent = values[column, row], int(decimals[column, row]), exponents[column, row]
            if places == _TEXT:
                at, width = _put_text(out, at, letters, starts, value), text_widths[value]
            else:
                if value < 0:
                    at = _put_text(out, at, letters, starts, _MINUS)
                began, count, last = at, _spell(abs(value), digits), 0
                while last < places and (last >= count or digits[last] == 0):
                    last += 1
                for k in range(max(count - 1, places), last - 1, -1):
                    if k == places - 1:
                        out[np.uintp(at)] = _POINT
                        at += 1
                    out[np.uintp(at)] = _ZERO + (digits[np.uintp(k)] if k < count else 0)
                    at += 1
                width = at - began + int(value < 0)
                if exponent:
                    at, count = _put_text(out, at, letters, starts, _TIMES_TEN), _spell(abs(exponent), digits)
                    if exponent < 0:
                        at = _put_text(out, at, letters, starts, _RAISED_MINUS)
                    for k in range(count - 1, -1, -1):
                        at = _put_text(out, at, letters, starts, int(digits[k]))
                    width += text_widths[_TIMES_TEN] + int(exponent < 0) + count
            if column + 1 < len(widths):
                for _space in range(max(widths[column] - width, 0) + 2):
                    out[np.uintp(at)] = _SPACE
                    at += 1
        out[at] = _NEWLINE
        at += 1
    return at


def aligned_lines(
    columns: Sequence[Column], length: int, widths: Sequence[int], digits: int, before: Mapping[int, str] | None = None
) -> bytes:
    """In UTF-8, with two spaces between columns. Floats have so many digits. Some rows have a text `before` them."""
    shape, texts, room = (len(columns), length), list(_GLYPHS), length * (sum(widths) + 2 * len(widths))
    values, decimals, exponents = np.empty(shape, np.int64), np.empty(shape, np.int8), np.zeros(shape, np.int64)
    leads = np.zeros(length, np.intp)
    if before:
        leads[list(before)] = np.arange(len(before)) + len(texts)
        texts += before.values()
    for place, column in enumerate(columns):
        rows: slice | Indices
        if isinstance(column, Coded):
            (codes, entries), rows = column.used(), slice(None)
        else:
            odd = np.flatnonzero(~_fill(column, digits, values[place], decimals[place], exponents[place]))
            codes, entries, rows = *_one_by_one(column, odd), odd
        values[place, rows], decimals[place, rows] = codes.astype(np.int64) + len(texts), _TEXT
        texts += [entry if type(entry) is str else entry_text(entry, digits) for entry in entries]
    if (joined := "".join(texts[len(_GLYPHS) :])).isascii():
        letters = ("".join(_GLYPHS) + joined).encode()
        text_widths = np.fromiter(map(len, texts), np.intp, len(texts))
        sizes = np.append([len(glyph.encode()) for glyph in _GLYPHS], text_widths[len(_GLYPHS) :])
    else:
        encoded = [text.encode("utf-8", "backslashreplace") for text in texts]
        letters, sizes = b"".join(encoded), np.array(list(map(len, encoded)))
        text_widths = np.array(list(map(text_width, texts)), np.intp)
    room += _LONGEST_NUMBER * values.size + int(sizes[values[decimals == _TEXT]].sum() + sizes[leads].sum())
    out, pool = np.empty(room, np.uint8), (np.frombuffer(letters, np.uint8), np.append(0, sizes.cumsum()), text_widths)
    write = _write.for_job(values.size * 2e-5)
    return out[
        : write((values, decimals, exponents), pool, leads, np.array(widths), np.empty(20, np.intp), out)
    ].tobytes()


def _one_by_one(column: Array | Probabilities, rows: Indices) -> tuple[Indices, list[Entry]]:
    found, codes = np.unique((column.logs if isinstance(column, Probabilities) else column)[rows], return_inverse=True)
    return codes, entries_of(Probabilities(found, column.digits) if isinstance(column, Probabilities) else found)


@quiet
def _fill(column: Array | Probabilities, digits: int, values: Indices, decimals: Array, exponents: Indices) -> Array:
    """Returns which cells it could fill."""
    if isinstance(column, Probabilities):
        digits, logs = column.digits, column.logs
        usual = (np.abs(logs) < 10.0 ** (13 - digits)) & (digits <= MOST_DIGITS)
        values[:], powers = in_decimal(np.where(usual, logs, 0), digits)
        usual &= (powers < digits) | (powers > max(digits, 4))
        plain = (powers > -5) & (powers < digits)
    elif column.dtype.kind == "f":
        sizes = np.abs(column)
        usual = (sizes > 1e-280) & (sizes < 1e11) & (digits <= MOST_DIGITS)
        sizes = np.where(usual, sizes, 1)
        powers = np.floor(np.log10(sizes)).astype(np.int64)
        values[:], carried = rounded(sizes * _POWERS[300 + digits - 1 - powers], powers, digits)
        if (whole := powers >= digits).any():  # Whole digits are never dropped.
            values[whole] = sizes[whole] + (0.5 + 0.5 * _POWERS[300 - 11 + powers[whole]])
        usual &= whole | (carried < digits)
        powers = np.minimum(carried, digits - 1)
        plain = powers > -5
        np.negative(values, out=values, where=column < 0)
    else:
        values[:], decimals[:] = column.astype(np.int64), 0
        return np.asarray((values >= 0) & (column.dtype.kind != "M"))
    decimals[:], exponents[:] = digits - 1 - powers * plain, powers * ~plain
    return np.asarray(usual)
