"""What the text of one cell means: a missing value, a number or a name, whether typed, pasted or in a file."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.lists import QUOTED, unquote
from hmmgui.text.numerals import exact_text, parse_number, plain_digits, shorten

MISSING_MARKS = ("?", "？")
# Among names the case counts: Na is sodium.
MISSING_WORDS = ("NA", "N/A", "n/a", "#N/A", "n.a.", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "\\N", "缺失")
MISSING_NAMES = frozenset(("", *MISSING_MARKS, *MISSING_WORDS))
MISSING_NUMBERS = frozenset(map(str.casefold, (*MISSING_MARKS, *MISSING_WORDS, "None", "missing", "#NV")))
_NO_NUMBER = MISSING_NUMBERS | {"", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":"}  # These only in a table.
_CURRENCIES = "$€£¥￥"
_NUMERIC = re.compile(
    rf"[-+−－(<>≤≥~{_CURRENCIES} ]{{0,3}}[.,]?\d[\W\d]*+(?:[^\W\d]{{1,4}}+[\W\d]*+){{0,3}}"
    r"|[-+]?[iI]nf(?:inity)?|#[A-Z/0]+[!?]"  # What a calculation leaves where it fails.
)
_WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?%?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}%?")
_FEW_NAMES = 30


class Name(str):
    """A symbol, a state or a sequence in a table that may be read again. It is written `guarded`."""


def guarded(name: str) -> str:
    """Behind an apostrophe, a spreadsheet's mark for text, if it would be taken for anything but itself."""
    if not name.isprintable() or name != tidy(name):
        return "'" + json.dumps(name)
    return "'" + name if _needs_guard(name) else name


def unguarded(cell: str) -> str | None:
    """The name behind a guard, or None if the cell has none: 's is a word like any other."""
    if cell[:1] != "'" or not _needs_guard(cell[1:]):
        return None
    return unquote(cell[1:]) if re.fullmatch(QUOTED, cell[1:]) and guarded(unquote(cell[1:])) == cell else cell[1:]


def _needs_guard(name: str) -> bool:
    name = name.lstrip("'")
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,14})", name, re.ASCII) and name != "-0":
        return False
    return bool(name) and (name in MISSING_NAMES or looks_numeric(name) or (len(name) > 1 and name[0] in '=+-@"'))


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def lacks_number(cell: str) -> bool:
    return cell.casefold() in _NO_NUMBER


def looks_numeric(cell: str) -> bool:
    """A number, perhaps with a unit or a bound, whether or not it can be read."""
    return bool(_NUMERIC.fullmatch(cell))


def holds_numbers(sample: Sequence[str]) -> bool:
    """Mostly numbers, so that any other cell is a slip; not a few names, some of them numerals, as cards have."""
    filled = [cell for cell in sample if not lacks_number(cell)]
    if sum(map(looks_numeric, filled)) * 2 < max(1, len(filled)):
        return False
    counts = Counter(filled)
    named = re.compile(r"(?!#).*(?:[^\W\deE]|\d[-+]|^')")
    others = sum(count for cell, count in counts.items() if named.match(cell))
    return not (len(counts) <= min(_FEW_NAMES, len(filled) / 2) and others >= max(2, len(filled) / 10))


def shown_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if any of these cells proves it."""
    for cell in map(_plain, cells):
        if not _EITHER_WAY.fullmatch(cell) and re.fullmatch(r"[-+]?[\d '’]*[.,][\d.,]+(?:[eE][-+]?\d+)? ?%?", cell):
            marks: list[str] = re.findall("[.,]", cell)
            return {".": ",", ",": "."}[marks[0]] if len(marks) > 1 == len(set(marks)) else marks[-1]
    return None


def likely_mark(cells: Sequence[str]) -> str | None:
    """Where no cell proves it. None if both remain, as when 1.120 stands beside 963."""
    plain = [_plain(cell).lstrip("-+") for cell in cells]
    doubtful = [cell for cell in plain if _EITHER_WAY.fullmatch(cell)]
    hundreds = any(re.fullmatch(r"[1-9]\d\d", cell) for cell in plain)
    thousands = hundreds and bool(doubtful) and all(len(cell.rstrip("%")) < 7 for cell in doubtful)
    return "." if thousands == any("," in cell for cell in doubtful) else None


def cell_number(cell: str, mark: str | None) -> float:
    """With its column's decimal mark. NaN if it is missing."""
    if lacks_number(cell):
        return math.nan
    text = _plain(cell)
    if _EITHER_WAY.fullmatch(text):
        if mark is None:
            problem = _("“{text}” could be {decimal} or {whole}. Save the column without thousands separators.")
            raise InputError(problem.format(text=cell, decimal=text.replace(",", "."), whole=re.sub("[.,]", "", text)))
        text = text.replace(",", ".") if mark in text else re.sub("[.,]", "", text)
    elif grouped := _WITH_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "").replace(",", ".")
    try:
        return parse_number(text)
    except InputError as error:
        problem = _("“{text}” is not a number that can be used. Correct it, or write NA if the value is missing.")
        raise InputError(problem.format(text=shorten(cell))) from error


def spelling_key(name: str) -> str:
    """The same for spellings of one name. Case tells short names apart, as it does the genotypes AA, Aa and aa."""
    plain = unicodedata.normalize("NFKC", name)
    if re.fullmatch(r"-?\d{1,15}\.0+", plain):
        return exact_text(float(plain))
    plain = plain.rstrip(".。") or plain
    return plain.casefold() if len(plain) > 2 else plain


def _plain(cell: str) -> str:
    """Without a currency, and with the minus in front where an accountant has it behind or as brackets."""
    text = cell if cell.isascii() else plain_digits(cell)
    if text[:1] == "(" and text[-1] == ")":
        text = "-" + text[1:-1].strip()
    elif len(text) > 1 and text[-1] == "-":
        text = "-" + text[:-1]
    sign = "-" if text[:1] == "-" else ""
    return sign + text.removeprefix(sign).strip(_CURRENCIES + " ")
