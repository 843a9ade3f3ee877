"""A formula as a tree. Its leaves are pieces of text that know which parameter or trellis cell they stand for.

Symbols come from `symbolic`; numbers, and arithmetic that follows the reader's number mode, from `writer.Writer`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple

from hmmgui.scenario import Cell

Script = Literal["", "sub", "sup"]
WHOLE_COLUMN = -1
_MARKUP = re.compile(r"([_^])\{([^{}]*)\}")
_EXPONENT = re.compile("(?<=10)([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")
_PLACEHOLDER = re.compile(r"\$([A-Za-z]+)")


class Place(NamedTuple):
    """A cell of the trellis, counted from 0. A layer is the key of a table, such as "alpha"; "" is the one in view."""

    time: int
    state: int  # WHOLE_COLUMN for a number that sums the column up.
    layer: str = ""
    onward: int | None = None  # Makes it the arrow from this cell to that state.


class Binding(IntEnum):
    """How tightly a formula holds together, which decides where brackets are needed."""

    SIGNED = 0
    SUM = 1
    PRODUCT = 2
    ATOM = 3


@dataclass(frozen=True, slots=True)
class Span:
    """A leaf: plain text, never markup."""

    text: str
    script: Script = ""
    bold: bool = False
    accent: bool = False
    state: int | None = None  # Written in this state's colour, unless accented.
    source: Cell | Place | None = None
    tip: str = ""  # What the number is, with its full value.
    binding: Binding = Binding.ATOM
    # Where a parameter is not the table's: a sentence that says why, and what goes into its {values}.
    adjusted: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Group:
    """Parts written one after another, operators and brackets among them."""

    parts: tuple["Formula", ...]
    binding: Binding = Binding.ATOM


Formula = Span | Group


def spans(formula: Formula) -> Iterator[Span]:
    if isinstance(formula, Span):
        yield formula
    else:
        for part in formula.parts:
            yield from spans(part)


def parameters_in(formula: Formula) -> frozenset[Cell]:
    return frozenset(span.source for span in spans(formula) if isinstance(span.source, Cell))


def with_exponents(text: str) -> Iterator[tuple[str, Script]]:
    """Powers of ten as raised runs of plain digits: few fonts have all the superscript ones."""
    for index, piece in enumerate(_EXPONENT.split(text)):
        if piece:
            yield (piece.translate(_LOWERED), "sup") if index % 2 else (piece, "")


def symbolic(template: str, **values: "str | int | Formula") -> Formula:
    """`symbolic("α_{$t}($name)", t=3, name=state)`. The template may have _{sub} and ^{sup}; values stay literal."""
    pieces = _MARKUP.split(template)
    parts = list(_filled(pieces[0], "", values))
    for mark, raised, following in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += _filled(raised, "sub" if mark == "_" else "sup", values)
        parts += _filled(following, "", values)
    return Group(tuple(parts))


def with_numbers(template: str, **numbers: Formula) -> Formula:
    """Like `symbolic`, with brackets around a number that has a sign or a power of ten, unless it opens a bracket."""
    values = {key: _bracketed(number, Binding.ATOM) for key, number in numbers.items()}
    return symbolic(template.replace("($", "($first"), **values, **{"first" + key: n for key, n in numbers.items()})


def _filled(text: str, script: Script, values: dict[str, str | int | Formula]) -> Iterator[Formula]:
    for index, piece in enumerate(_PLACEHOLDER.split(text)):
        value = values[piece] if index % 2 else piece
        if isinstance(value, Span | Group):
            yield mapped(value, lambda span: replace(span, script=script)) if script else value
        elif value != "":
            yield Span(str(value), script)


def mapped(formula: Formula, change: Callable[[Span], Span]) -> Formula:
    if isinstance(formula, Span):
        return change(formula)
    return Group(tuple(mapped(part, change) for part in formula.parts), formula.binding)


def bold(formula: Formula) -> Formula:
    return mapped(formula, lambda span: replace(span, bold=True))


def joined(separator: str, items: Iterable[Formula], binding: Binding = Binding.SUM) -> Formula:
    parts = [part for item in items for part in (Span(separator), item)][1:]
    return parts[0] if len(parts) == 1 else Group(tuple(parts), binding)


def enclosed(opening: str, formula: Formula, closing: str) -> Formula:
    return Group((Span(opening), formula, Span(closing)))


def plus(*terms: Formula) -> Formula:
    return joined(" + ", [terms[0], *(_bracketed(term, Binding.SUM) for term in terms[1:])]) if terms else Span("0")


def minus(left: Formula, right: Formula) -> Formula:
    return joined(" − ", [left, _bracketed(right, Binding.PRODUCT)])


def times(*factors: Formula, sign: str = " × ") -> Formula:
    if len(factors) < 2:
        return factors[0] if factors else Span("1")
    return joined(sign, [_bracketed(factor, Binding.PRODUCT) for factor in factors], Binding.PRODUCT)


def over(top: Formula, bottom: Formula) -> Formula:
    return joined(" / ", [_bracketed(top, Binding.PRODUCT), _bracketed(bottom, Binding.ATOM)], Binding.PRODUCT)


def largest(*candidates: Formula) -> Formula:
    return enclosed("max [ ", joined(",  ", candidates), " ]")


def _bracketed(formula: Formula, least: Binding) -> Formula:
    if formula.binding >= least:
        return formula
    return enclosed("(", formula, ")") if isinstance(formula, Span) else enclosed("( ", formula, " )")
