"""Typed observations of a numeric family."""

import math
import re
from array import array
from collections.abc import Sequence

from hmmgui.caching import cached_property
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.text.cells import MISSING_NUMBERS
from hmmgui.text.lists import UnreadableText, label_end, read_list, unquote
from hmmgui.text.numerals import parse_number, shorten

_STEP = r"[(\[（][^()\[\]（）]*+[)\]）]"
_TWO_STEPS = re.compile(r"[(\[（]\s*+[^\s,，;()\[\]（）]++[\s,，;]++[^()\[\]（）]++[)\]）][\s,，;]*+[(\[（]")
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?")
_WITH_COMMAS = re.compile(r"[-+−]?\d[\d.]*+(?:,\d[\d.]*+){1,5}+(?![,\d]\d)(?:[eE][-+]?\d+|%)?")
_THOUSANDS = re.compile(r"[-+−]?(?:[1-9]\d?(?:,\d{3})+|[1-9]\d\d,\d{3})(?:\.\d*)?")


def read_numbers(text: str, whole: bool, progress: Progress) -> "array[float]":
    """With `whole`, only counts are let through."""
    if steps := bracketed_steps(text):
        message = _("“{text}” gives one step several values, but this model observes one.")
        raise UnreadableText(message.format(text=shorten(steps[0][0])), steps[0].span())
    reader = _Reader(text, whole)
    numbers = array("d")
    read_list(text, label_end(text), reader.read, numbers, progress)
    return numbers


def bracketed_steps(text: str) -> list[re.Match[str]]:
    """The groups in “(1.0, 2.0) (0.5, 1.5)”. Brackets that enclose the whole list or a repeat make no steps."""
    if not _TWO_STEPS.search(text, 0, 10_000) or re.search(r"[)\]）] *[×*xX]", text):
        return []
    return list(re.finditer(_STEP, text))


class _Reader:
    def __init__(self, text: str, whole: bool) -> None:
        self._text, self._whole = text, whole

    def read(self, kind: str, start: int, end: int) -> tuple[Sequence[float], int] | None:
        if kind not in ("word", "quoted"):
            return None
        text = self._text
        if kind == "word" and text[end : end + 1] == "," and self._spaced:
            end = self._past_decimal_comma(start) or end
        word = unquote(text[start:end]) if kind == "quoted" else text[start:end]
        if word.casefold() in MISSING_NUMBERS:
            return (math.nan,), end
        try:
            value = float(word) + 0.0 if _PLAIN.fullmatch(word) else parse_number(word)
        except InputError as error:
            raise UnreadableText(str(error), (start, end)) from error
        if self._whole and (value < 0 or value % 1):
            message = _("“{text}” is not a count. This model's observations are 0, 1, 2 and so on.")
            raise UnreadableText(message.format(text=shorten(word)), (start, end))
        return (value,), end

    def _past_decimal_comma(self, start: int) -> int | None:
        """In “1,5 2,5” the commas are decimal. In “1,5,2 7,1,3” they separate."""
        match = _WITH_COMMAS.match(self._text, start)
        if not match or (self._text[start - 1 : start] == "," and self._text[max(0, start - 2) : start - 1].isdigit()):
            return None
        word = match[0]
        if not _THOUSANDS.fullmatch(word):
            if word.count(",") > 1 or "." in word or (self._whole and self._commas_separate):
                return None
            if not self._commas_separate:
                return match.end()
        message = _(
            "“{text}” could be one number or several. Write decimals with a point, and thousands with no comma."
        )
        raise UnreadableText(message.format(text=shorten(word)), match.span())

    @cached_property
    def _spaced(self) -> bool:
        return bool(re.search(r"[\s;；]", self._text[label_end(self._text) : 10_000].strip(" \r\n[]()")))

    @cached_property
    def _commas_separate(self) -> bool:
        return bool(re.search(r",\s|\d,\d+,\d|\.\d", self._text[:10_000]))
