"""The punctuation of a typed list, whatever its items are: separators, brackets, quotes and repeats."""

import json
import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.progress import Progress

Span = tuple[int, int]

SEPARATORS = ",，、;；。|→⇒⟶➔➜\u200b\ufeff"
OPENING, CLOSING = "([{（【⟨", ")]}）】⟩"
QUOTED = r'"(?:[^"\\]|\\.)*+"'
_BREAKS = re.escape(SEPARATORS + OPENING + CLOSING + "×*")
BOUNDARY = rf"(?=[\s{_BREAKS}]|[-=]+>|\Z)"
# Every piece is bounded, so that a worker reading millions of characters lets the window run between pieces.
TOKEN = re.compile(
    rf"(?:[\s{re.escape(SEPARATORS)}]|[-=]{{1,2}}>){{0,50000}}+(?:"
    rf"(?P<quoted>(?:{QUOTED}|'[^']{{0,999}}+'|“[^”]{{0,999}}+”|‘[^’]{{0,999}}+’|「[^」]{{0,999}}+」){BOUNDARY})"
    rf"|(?P<repeat>[×*xX]\s*+(?P<times>\d++){BOUNDARY})"
    rf"|(?P<open>(?:(?:np\.|numpy\.)?array(?=\())?[{re.escape(OPENING)}])"
    rf"|(?P<close>[{re.escape(CLOSING)}])"
    rf"|(?P<word>(?:[^\s{_BREAKS}=-]|[-=](?![-=]?>)){{1,50000}}+|[×*]))?",
    re.DOTALL,
)
_LABEL = re.compile(r"\s*+[^\W\d]\w{0,20}\s*+[=＝](?!>)")  # O = (red, white, red)


class UnreadableText(InputError):
    """`span` is where the trouble is. `unknown` has the names that are not in the alphabet, in order."""

    def __init__(self, message: str, span: Span, unknown: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.span = span
        self.unknown = tuple(unknown)


# Given a token's kind and place: its values and where it really ends, or None to leave it to the punctuation.
ItemReader = Callable[[str, int, int], tuple[Iterable[Any], int] | None]


def label_end(text: str) -> int:
    match = _LABEL.match(text)
    return match.end() if match else 0


def read_list(text: str, position: int, read: ItemReader, items: "array[Any]", progress: Progress) -> None:
    """Append to `items`. A repeat applies to the word or the bracketed group before it."""
    groups: list[int] = []
    last: int | None = None
    next_report, length = 0, len(text)
    while position < length:
        token = TOKEN.match(text, position)
        assert token is not None
        kind, position = token.lastgroup, token.end()
        if position > next_report:
            progress.check()
            limits.OBSERVATIONS.check(len(items))
            progress.fraction, next_report = position / length, position + 20_000
        if kind is None:
            continue
        if found := read(kind, token.start(kind), position):
            last, position = len(items), found[1]
            items.extend(found[0])
        elif kind == "open":
            groups.append(len(items))
            last = None
        elif kind == "close":
            last = groups.pop() if groups else None
        else:
            _repeat(items, last, token)
    limits.OBSERVATIONS.check(len(items))


def unquote(text: str) -> str:
    if text[0] == '"':
        with suppress(ValueError):
            return str(json.loads(text, strict=False))
    return text[1:-1]


def quote(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())


def _repeat(items: "array[Any]", start: int | None, token: re.Match[str]) -> None:
    span = token.span("repeat")
    times = int(token["times"].lstrip("0")[:18] or 0)
    if start is None or not times:
        raise UnreadableText(_("A repeat follows what it repeats and counts from 1, as in H × 10."), span)
    try:
        limits.OBSERVATIONS.check(start + (len(items) - start) * times)
    except InputError as error:
        raise UnreadableText(str(error), span) from error
    items.extend(items[start:] * (times - 1))
