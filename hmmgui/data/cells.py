"""A table's cells as numbers or as names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmgui.data.dataset import Codebook, renumbered
from hmmgui.data.source import at_line
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.scenario.series import Alphabet
from hmmgui.text.numerals import exact_text, parse_number, plain_digits, shorten

Chunks = Iterable[tuple[NDArray[Any], NDArray[Any]]]  # Line numbers, and the cells on those lines.

_MISSING = frozenset(("", "na", "n/a", "#n/a", "n.a.", "<na>", "nan", "null", "?", "？", "缺失"))
_MISSING_NUMBERS = _MISSING | {"none", "missing", "-", "--", "–", "—", ".", "..", "...", "…"}
_CURRENCIES = "$€£¥￥"
_NUMERIC = re.compile(
    rf"[-+−－({_CURRENCIES} ]{{0,3}}[.,]?\d[\W\d]*+(?:[^\W\d]{{1,4}}+[\W\d]*+){{0,3}}"
    r"|[-+]?[iI]nf(?:inity)?|#[A-Z/0]+[!?]"  # What a calculation leaves where it fails.
)
_WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?%?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_GUARDED = re.compile(r"^'(?=[-=+@].)")  # As we write what a spreadsheet would take for a formula.
_FEW_NAMES = 30
_SAMPLE = 1000


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_text(cell: str) -> bool:
    """Neither a number nor the lack of one."""
    return cell.casefold() not in _MISSING_NUMBERS and not looks_numeric(cell)


def looks_numeric(cell: str) -> bool:
    """A number or a date, perhaps with a unit, whether or not it can be read."""
    return bool(_NUMERIC.fullmatch(cell))


def holds_numbers(sample: Sequence[str]) -> bool:
    """Mostly numbers, so that any other cell is a slip; not a few names, some of them numerals, as cards have."""
    filled = [cell for cell in sample if cell.casefold() not in _MISSING_NUMBERS]
    if sum(map(looks_numeric, filled)) * 2 < max(1, len(filled)):
        return False
    counts = Counter(filled)
    others = sum(count for cell, count in counts.items() if re.search(r"[^\W\deE]|\d[-+]", cell) and cell[0] != "#")
    return not (len(counts) <= min(_FEW_NAMES, len(filled) / 2) and others >= max(2, len(filled) / 10))


def first_filled(chunks: Chunks, known: Alphabet | None) -> list[str]:
    """Enough of a column's cells to tell what it holds, however many before them are missing."""
    cells = (cell for _lines, chunk in chunks for cell in chunk.tolist())
    own = set(known.names if known else ())  # Such as Na, for sodium.
    return list(islice((cell for cell in cells if cell in own or not is_missing(cell)), _SAMPLE))


def read_numbers(chunks: Chunks, sample: Sequence[str]) -> NDArray[np.float64]:
    """The sample, the column's first cells, shows whether 1,234 has a decimal comma."""
    plain = [_plain(cell) for cell in sample]
    mark = _decimal_mark(plain)
    parse = _parser(mark)
    parts = []
    for line_numbers, cells in chunks:
        values = _all_at_once(cells, mark)
        if values is None:
            values = np.empty(len(cells))
            for index, cell in enumerate(cells.tolist()):
                try:
                    values[index] = parse(cell)
                except InputError as error:
                    raise at_line(line_numbers[index], error) from error
        parts.append(values)
    return np.concatenate(parts)


def read_names(
    chunks: Chunks, known: Alphabet | None, *, words: bool = False
) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    """Spellings that differ only by a slip of typing are one name, except among running words."""
    book, names = Codebook(), Codebook()
    codes = np.concatenate([book.encode(cells.tolist()) for _lines, cells in chunks])
    written = [_GUARDED.sub("", " ".join(name.split())) for name in book.names]
    if words:
        return renumbered(codes, names.encode(name or None for name in written)), names.names
    own = list(known.names) if known else []
    counts = dict(zip(written, np.bincount(codes).tolist(), strict=True))
    commonest = sorted(counts, key=lambda name: (-counts[name], len(name.encode()), name.isupper()))
    spellings = {_key(name): name for name in reversed(own + commonest)}
    exact = set(own)
    merged = (name if name in exact else None if is_missing(name) else spellings[_key(name)] for name in written)
    return renumbered(codes, names.encode(merged)), names.names


def _key(name: str) -> str:
    """Case tells short names apart, as it does the genotypes AA, Aa and aa."""
    plain = unicodedata.normalize("NFKC", name)
    if re.fullmatch(r"-?\d{1,15}\.0+", plain):
        return exact_text(float(plain))
    plain = plain.rstrip(".。") or plain
    return plain.casefold() if len(plain) > 2 else plain


def _all_at_once(cells: NDArray[Any], mark: str | None) -> NDArray[np.float64] | None:
    """The quick way, where every cell is plain."""
    if mark is None or (mark == "," and (np.strings.find(cells, ".") >= 0).any()):
        return None
    cells = np.strings.replace(cells, ",", ".") if mark == "," else cells
    filled = (cells != "") & (cells != "NA")
    values = np.full(len(cells), np.nan)
    with suppress(ValueError), np.errstate(over="ignore"):
        values[filled] = cells[filled].astype(np.float64)
        if not np.isinf(values).any() and (np.strings.find(cells, "_") < 0).all():
            return np.asarray(values + 0.0)  # Never −0.
    return None


def _plain(cell: str) -> str:
    """Without a currency, and with the minus in front where an accountant has it behind or as brackets."""
    text = cell if cell.isascii() else plain_digits(cell)
    if text[:1] == "(" and text[-1] == ")":
        text = "-" + text[1:-1].strip()
    elif len(text) > 1 and text[-1] == "-":
        text = "-" + text[:-1]
    sign = "-" if text[:1] == "-" else ""
    return sign + text.removeprefix(sign).strip(_CURRENCIES + " ")


def _decimal_mark(sample: Sequence[str]) -> str | None:
    """None where nothing shows it, as when 1.120 stands beside 963."""
    doubtful = [cell for cell in sample if _EITHER_WAY.fullmatch(cell)]
    for cell in sample:
        if not _EITHER_WAY.fullmatch(cell) and (marks := re.findall("[.,]", cell)) and looks_numeric(cell):
            repeated = len(marks) > 1 and len(set(marks)) == 1
            return str({".": ",", ",": "."}[marks[0]] if repeated else marks[-1])
    hundreds = any(re.fullmatch(r"-?[1-9]\d\d", cell) for cell in sample)
    if any("," in cell for cell in doubtful):
        return "." if hundreds and all(cell.lstrip("-").index(",") < 3 for cell in doubtful if "," in cell) else None
    return None if hundreds and doubtful and all(cell.lstrip("-").index(".") < 3 for cell in doubtful) else "."


def _parser(mark: str | None) -> Callable[[str], float]:
    def parse(cell: str) -> float:
        if cell.casefold() in _MISSING_NUMBERS:
            return np.nan
        text = _plain(cell)
        if _EITHER_WAY.fullmatch(text):
            if mark is None:
                problem = _("“{text}” could be {decimal} or {whole}. Save the column without thousands separators.")
                whole = re.sub("[.,]", "", text)
                raise InputError(problem.format(text=cell, decimal=text.replace(",", "."), whole=whole))
            text = text.replace(mark, "\0").replace(",", "").replace(".", "").replace("\0", ".")
        elif grouped := _WITH_THOUSANDS.fullmatch(text):
            text = text.replace(grouped[1], "").replace(",", ".")
        try:
            return parse_number(text)
        except InputError as error:
            problem = _("“{text}” is not a number that can be used. Correct it, or write NA if the value is missing.")
            raise InputError(problem.format(text=shorten(cell))) from error

    return parse
