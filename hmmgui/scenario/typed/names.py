"""Typed names of symbols or states, as indices into their alphabet."""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

from hmmgui import limits
from hmmgui.caching import cached_property
from hmmgui.core import MISSING
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario.series import Alphabet, UnknownName
from hmmgui.text.cells import MISSING_MARKS, MISSING_WORDS
from hmmgui.text.lists import (
    BOUNDARY,
    CLOSING,
    OPENING,
    SEPARATORS,
    TOKEN,
    Span,
    UnreadableText,
    label_end,
    read_list,
    unquote,
)
from hmmgui.text.numerals import plain_digits, shorten

_MOST_UNKNOWN = 1000  # Past this, the text is not for this model at all.
_FILLERS = "-–—>/·.:"  # Between names, as in H-T-T, unless they are names.
_PUNCTUATION = SEPARATORS + OPENING + CLOSING
_SEPARATOR = re.compile(f"[{re.escape(SEPARATORS)}\t\n]")
_PHRASE_REST = re.compile(rf"(?: +[^\s{re.escape(_PUNCTUATION)}×*\"=>-]+){{0,8}}")
_LOOSE_PUNCTUATION = re.compile(r"\W")


def read_codes(text: str, alphabet: Alphabet, progress: Progress) -> "array[int]":
    reader = _Reader(text, _spelling(alphabet))
    if reader.spelling.literal:
        reader.read_characters(progress)
    else:
        start = label_end(text)
        read_list(text, 0 if start and reader.spelling.has_equals else start, reader.read, reader.codes, progress)
    if reader.unknown:
        raise reader.refusal()
    return reader.codes


class _Spelling:
    """What an alphabet's names ask of the reader."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.longest = max(map(len, alphabet.names), default=0)
        # Running text, whose spaces are symbols too.
        self.literal = self.longest == 1 and any(name.isspace() or name in SEPARATORS for name in alphabet.names)
        self._patterns: dict[str, re.Pattern[str]] = {}

    @cached_property
    def has_equals(self) -> bool:
        return any("=" in name or "＝" in name for name in self.alphabet.names)

    @cached_property
    def compounds(self) -> dict[str, list[str]]:
        """Names that are not one plain word, by their first token."""
        found: dict[str, list[str]] = {}
        for name in filter(_LOOSE_PUNCTUATION.search, self.alphabet.names):
            token = TOKEN.match(name)
            if token and (kind := token.lastgroup) and token.start(kind) == 0 and token["word"] != name:
                pieces = [piece.strip() for piece in _SEPARATOR.split(name)]
                if len(pieces) == 1 or any(self.find(piece) is None for piece in pieces if piece):
                    found.setdefault(token[0].casefold(), []).append(name)
        return found

    def compound(self, first: str, text: str, start: int) -> tuple[int, int] | None:
        """The longest such name at this place, and its end."""
        if first not in self._patterns:
            names = sorted(self.compounds[first], key=len, reverse=True)
            choices = "|".join(r"[^\S\t\n]+".join(map(re.escape, name.split(" "))) for name in names)
            self._patterns[first] = re.compile(f"(?:{choices}){BOUNDARY}", re.IGNORECASE)
        match = self._patterns[first].match(text, start)
        code = self.find(match[0]) if match else None
        return None if match is None or code is None else (code, match.end())

    def find(self, name: str) -> int | None:
        if len(name) > 3 * self.longest + 20:
            return None
        code = self.alphabet.find(name)
        return self.alphabet.find(plain_digits(name)) if code is None and not name.isascii() else code


_spelling = lru_cache(4)(_Spelling)


class _Reader:
    def __init__(self, text: str, spelling: _Spelling) -> None:
        self.text, self.spelling = text, spelling
        self.codes = array("i")
        self.unknown: dict[str, tuple[Span, int]] = {}
        self._known: dict[str, Sequence[int]] = dict.fromkeys(MISSING_MARKS, (MISSING,))

    def read(self, kind: str, start: int, end: int) -> tuple[Sequence[int], int] | None:
        word, spelling = self.text[start:end], self.spelling
        if kind == "quoted" and (code := spelling.find(unquote(word))) is not None:
            return (code,), end
        if (first := word.casefold()) in spelling.compounds and (found := spelling.compound(first, self.text, start)):
            return (found[0],), found[1]
        if kind == "repeat" and (spelling.find(word[0]) is not None or spelling.find(word) is not None):
            word = word.split()[0]  # x is a symbol here.
            end = start + len(word)
        elif kind == "quoted":
            word, start = word[1:-1], start + 1
            codes = self._word(word, start) if word and not _LOOSE_PUNCTUATION.search(word) else None
            return codes or self._note(unquote(self.text[start - 1 : end]), start - 1, end), end
        elif kind != "word":
            return None
        codes = self._known.get(word)
        if codes is None and (codes := self._word(word, start)) is None:
            return self._unknown(word, start)
        return codes, end

    def refusal(self) -> UnreadableText:
        name, (span, time) = next(iter(self.unknown.items()))
        message = str(UnknownName(name, time, self.spelling.alphabet.names))
        if not self.spelling.alphabet.names:
            message = _("“{name}” is not in the model yet.").format(name=shorten(name))
        return UnreadableText(message, span, list(filter(None, self.unknown)))

    def read_characters(self, progress: Progress) -> None:
        """Every character that is a symbol counts. Spaces beside a separator that is no symbol belong to it."""
        text, find = self.text, self.spelling.alphabet.find
        marks = re.escape("".join(mark for mark in SEPARATORS if find(mark) is None)) or "\ufeff"
        pieces = re.compile(rf"\s?[{marks}]\s?|\r(?=\n)|((?:[^{marks}\s]|[^\S\r](?![{marks}])){{1,50000}}+|\s)")
        for piece in pieces.finditer(text):
            progress.check()
            run = piece[1] or ""
            table = {character: self._character(character) for character in dict.fromkeys(run)}
            for character in [character for character, codes in table.items() if codes is None]:
                place = piece.start() + run.index(character)
                self._note(character, place, place + 1, run.index(character))
            self.codes.extend(code for character in run for code in table[character] or ())
            limits.OBSERVATIONS.check(len(self.codes))

    def _character(self, character: str) -> Sequence[int] | None:
        if (code := self.spelling.find(character)) is not None:
            return (code,)
        if character in MISSING_MARKS:
            return (MISSING,)
        return () if character.isspace() or (character in _FILLERS and not self.spelling.literal) else None

    def _word(self, word: str, start: int) -> Sequence[int] | None:
        codes: Sequence[int] | None
        if (code := self.spelling.find(word)) is not None:
            codes = (code,)
        elif word in (*MISSING_WORDS, "None") and self._one_by_one:
            codes = (MISSING,)
        elif self._is_one_number(word):
            code = self.spelling.find(re.sub(r"\.0*$", "", word))
            codes = None if code is None else (code,)
        elif self.spelling.longest == 1:
            table = {character: self._character(character) for character in set(word)}
            codes = None if None in table.values() else [code for each in word for code in table[each] or ()]
        else:
            codes = self._run_together(word, start)
        if codes is not None and len(word) < 100:
            self._known[word] = codes
        return codes

    def _is_one_number(self, word: str) -> bool:
        """In “3, 1, 12” the last is twelve, and 1.5 is never 1 and 5."""
        if re.fullmatch(r"\d{2,3}", word):
            return self._one_by_one
        return bool(re.fullmatch(r"-\d+|-?\d+\.\d+|\d\.", word))

    def _run_together(self, word: str, start: int) -> Sequence[int] | None:
        """Names with nothing between them, where they can be told apart in one way only."""
        ways = {0: 1}
        steps: dict[int, tuple[int, Sequence[int]]] = {}
        for begin in range(len(word)):
            if begin not in ways:
                continue
            for end in range(begin + 1, min(len(word), begin + max(1, self.spelling.longest)) + 1):
                code = self.spelling.find(word[begin:end])
                codes = (code,) if code is not None else self._character(word[begin]) if end == begin + 1 else None
                if codes is not None:
                    ways[end], steps[end] = min(2, ways.get(end, 0) + ways[begin]), (begin, codes)
        if len(word) not in ways:
            return None
        if ways[len(word)] > 1:
            text = _("“{text}” can be split into names in more than one way. Put commas between them.")
            raise UnreadableText(text.format(text=shorten(word)), (start, start + len(word)))
        backwards: list[int] = []
        place = len(word)
        while place:
            place, codes = steps[place]
            backwards += codes
        return backwards[::-1]

    def _unknown(self, word: str, start: int) -> tuple[Sequence[int], int]:
        """The name that was meant: a stray letter in a run, or else the words up to the next comma, or else one."""
        end = start + len(word)
        strays = {character for character in set(word) if self._character(character) is None}
        few = sum(map(word.count, strays)) * 2 <= len(word) or len(word) > 30
        if self.spelling.longest == 1 and strays and few and not self._one_by_one and not self._is_one_number(word):
            for index in sorted(map(word.index, strays)):
                self._note(word[index], start + index, start + index + 1, index)
            return [MISSING] * len(word), end
        if self._has_separators and (rest := _PHRASE_REST.match(self.text, end)):
            end = rest.end()
        return self._note(self.text[start:end], start, end), end

    def _note(self, name: str, start: int, end: int, offset: int = 0) -> Sequence[int]:
        self.unknown.setdefault(name, ((start, end), len(self.codes) + offset))
        if len(self.unknown) > _MOST_UNKNOWN:
            raise self.refusal()
        return (MISSING,)

    @cached_property
    def _has_separators(self) -> bool:
        return bool(_SEPARATOR.search(self.text, 0, 2000))

    @cached_property
    def _one_by_one(self) -> bool:
        """Whether the text lists its names singly, as against in runs."""
        tokens = TOKEN.finditer(self.text, 0, 2000)
        words = [token["word"] or unquote(token["quoted"]) for token in tokens if token["word"] or token["quoted"]]
        single = sum(self.spelling.find(word) is not None for word in words)
        return single >= 2 or (single > 0 and self._has_separators) or self.spelling.longest > 1
