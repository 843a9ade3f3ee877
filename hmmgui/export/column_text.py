"""Columns as lines of aligned text, by a kernel. `entry_text` and `entries_of` define what it writes."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from hmmgui.columns import Coded, Column, Entry, Probabilities, entries_of, in_decimal, rounded
from hmmgui.core.arrays import Array, Floats, Indices, quiet
from hmmgui.core.kernels.jit import Kernel, helper
from hmmgui.table import entry_text, text_width
from hmmgui.text.numerals import SUM_NOISE

MOST_DIGITS = 8  # With more, the rounding of a logarithm could change the last.
# A row holds three bytes, and how many of them count.
_GLYPHS = np.array([[*text.encode().ljust(3), len(text.encode())] for text in [*"⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", " ×", " 10"]], np.uint8)
_RAISED_MINUS, _MINUS, _TIMES, _TEN = 10, 11, 12, 13
_TIMES_TEN_WIDTH = len(" × 10")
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
def _put_glyph(out: Array, at: int, glyphs: Array, index: int) -> int:
    for k in range(3):
        out[np.uintp(at + k)] = glyphs[np.uintp(index), k]
    return at + int(glyphs[np.uintp(index), 3])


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
    frame: tuple[Array, Indices, bool],
    spelling: tuple[Array, Indices],
    widths: Indices,
    out: Array,
) -> int:
    """A cell is a text, or its value × 10^−decimals, followed by any power of ten. Returns the number of bytes."""
    (values, decimals, exponents), (letters, starts, text_widths), at = cells, texts, 0
    (around, places_around, newlines), (glyphs, digits) = frame, spelling
    for row in range(values.shape[1]):
        at = _put_text(out, at, around, places_around, row)
        for column in range(len(widths)):
            value, places, exponent = values[column, row], int(decimals[column, row]), exponents[column, row]
            if places == _TEXT:
                at, width = _put_text(out, at, letters, starts, value), text_widths[value]
            else:
                if value < 0:
                    at = _put_glyph(out, at, glyphs, _MINUS)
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
                    at = _put_glyph(out, _put_glyph(out, at, glyphs, _TIMES), glyphs, _TEN)
                    count = _spell(abs(exponent), digits)
                    if exponent < 0:
                        at = _put_glyph(out, at, glyphs, _RAISED_MINUS)
                    for k in range(count - 1, -1, -1):
                        at = _put_glyph(out, at, glyphs, int(digits[np.uintp(k)]))
                    width += _TIMES_TEN_WIDTH + int(exponent < 0) + count
            if column + 1 < len(widths):
                for _space in range(max(widths[column] - width, 0) + 2):
                    out[np.uintp(at)] = _SPACE
                    at += 1
        out[at] = _NEWLINE
        at += int(newlines)
    return _put_text(out, at, around, places_around, values.shape[1])


def aligned_lines(
    columns: Sequence[Column], length: int, widths: Sequence[int], digits: int, before: Mapping[int, str]
) -> bytes:
    """In UTF-8, with two spaces between columns. Floats have so many digits. Some rows have a text `before` them."""
    leads, ends = [_encoded(before[row]) for row in sorted(before)], np.zeros(length, np.intp)
    ends[sorted(before)] = list(map(len, leads))
    return _rows(columns, widths, digits, (b"".join(leads), ends.cumsum()), newlines=True)


def inserted(text: bytes, places: Indices, column: Probabilities) -> bytes:
    """The text, with one of the column's cells at each of these rising places."""
    return _rows([column], [0], column.digits, (text, places), newlines=False)


def _rows(
    columns: Sequence[Column], widths: Sequence[int], digits: int, around: tuple[bytes, Indices], *, newlines: bool
) -> bytes:
    """`around` is a text, and each row's place in it."""
    shape, texts = (len(columns), len(around[1])), list[str]()
    values, decimals, exponents = np.empty(shape, np.int64), np.empty(shape, np.int8), np.zeros(shape, np.int64)
    for place, column in enumerate(columns):
        rows: slice | Indices
        if isinstance(column, Coded):
            (codes, entries), rows = column.used(), slice(None)
        else:
            odd = np.flatnonzero(~_fill(column, digits, values[place], decimals[place], exponents[place]))
            codes, entries, rows = *_one_by_one(column, odd), odd
        values[place, rows], decimals[place, rows] = codes.astype(np.int64) + len(texts), _TEXT
        plain = set(map(type, entries)) == {str}
        texts += cast(list[str], entries) if plain else [entry_text(entry, digits) for entry in entries]
    if (joined := "".join(texts)).isascii():
        letters = joined.encode()
        sizes = text_widths = np.fromiter(map(len, texts), np.intp, len(texts))
    else:
        encoded = list(map(_encoded, texts))
        letters, sizes = b"".join(encoded), np.array(list(map(len, encoded)))
        text_widths = np.array(list(map(text_width, texts)), np.intp)
    room = len(around[0]) + shape[1] * (sum(widths) + 2 * len(widths)) + _LONGEST_NUMBER * values.size
    out = np.empty(room + int(sizes[values[decimals == _TEXT]].sum()), np.uint8)
    pool = np.frombuffer(letters, np.uint8), np.append(0, sizes.cumsum()), text_widths
    frame = np.frombuffer(around[0], np.uint8), np.concatenate([[0], around[1], [len(around[0])]]), newlines
    write = _write.for_job(values.size * 2e-5)
    size = write((values, decimals, exponents), pool, frame, (_GLYPHS, np.empty(20, np.intp)), np.array(widths), out)
    return out[:size].tobytes()


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _one_by_one(column: Array | Probabilities, rows: Indices) -> tuple[Indices, list[Entry]]:
    found, codes = np.unique((column.logs if isinstance(column, Probabilities) else column)[rows], return_inverse=True)
    return codes, entries_of(Probabilities(found, column.digits) if isinstance(column, Probabilities) else found)


@quiet
def _fill(column: Array | Probabilities, digits: int, values: Indices, decimals: Array, exponents: Indices) -> Array:
    """Returns which cells it could fill."""
    if isinstance(column, Probabilities):
        digits, logs = column.digits, column.logs
        usual = np.abs(logs) < (10.0 ** (13 - digits) if digits <= MOST_DIGITS else 0)
        values[:], powers = in_decimal(np.where(usual, logs, 0), digits)
        usual &= (powers < digits) | (powers > max(digits, 4))
        plain = (powers > -5) & (powers < digits)
    elif column.dtype.kind == "f":
        sizes = np.abs(column)
        usual = (sizes > 1e-280) & (sizes < (1e11 if digits <= MOST_DIGITS else 0))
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
    np.multiply(powers, ~plain, out=exponents)
    decimals[:] = exponents - powers
    decimals += digits - 1
    ones = np.flatnonzero(values == 10 ** min(digits - 1, MOST_DIGITS))
    ones = ones[(powers[ones] == 0) & usual[ones]]
    exact = np.exp(column.logs[ones]) if isinstance(column, Probabilities) else column[ones]
    values[ones], decimals[ones] = _told_from_one(exact, digits)
    return np.asarray(usual)


def _told_from_one(numbers: Floats, digits: int) -> tuple[Indices, Indices]:
    """The values and decimals of numbers that so many digits round to 1, as `format_probability` writes them."""
    values, decimals = np.ones(len(numbers), np.int64), np.zeros(len(numbers), np.int64)
    left = np.flatnonzero(np.abs(numbers - 1) > SUM_NOISE)
    while left.size:
        digits += 1
        places = digits - (numbers[left] > 1)
        found = np.floor(numbers[left] * _POWERS[300 + places] + (0.5 + 0.5 * 10.0 ** (digits - 12)))
        values[left], decimals[left] = found, places
        left = left[found == _POWERS[300 + places]]
    return values, decimals
