"""Observations as people type or paste them, and back."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.progress import Progress
from hmmgui.scenario.document import Scenario
from hmmgui.scenario.series import Alphabet, Series, UnknownName
from hmmgui.scenario.typed.names import read_codes
from hmmgui.scenario.typed.numbers import read_numbers
from hmmgui.scenario.typed.sentences import split_sentence
from hmmgui.scenario.typed.steps import read_steps
from hmmgui.text.lists import QUOTED, Span, UnreadableText, quote, unquote
from hmmgui.text.numerals import exact_text

__all__ = ["UnreadableText", "names_text", "parse_names", "parse_series", "series_text"]

# ["a", ?, "b"] means the same under every alphabet, so anything can be written that way.
_EXACT_ITEM = re.compile(rf"{QUOTED}|\?", re.DOTALL)
_EXACT_LIST = re.compile(rf"\s*+\[(?:(?:{_EXACT_ITEM.pattern})(?:, ?|(?=\])))++\]\s*+", re.DOTALL)
_BARE = re.compile(r"""(?!["'“‘「?？])[^\s,，、;；。|→×*()\[\]{}]+(?: [^\s,，、;；。|→×*()\[\]{}]+)*""")
_LONGEST_LISTED = 12  # More single letters than this are run together.


def parse_names(text: str, alphabet: Alphabet, progress: Progress | None = None) -> list[str | None]:
    """None is a missing one. An open vocabulary takes a sentence, and gives its words as they were written.

    Raises UnreadableText, which carries the span of the bad text.
    """
    progress = progress or Progress()
    spelled: Iterator[tuple[str | None, Span]]
    if _EXACT_LIST.fullmatch(text):
        items = _EXACT_ITEM.finditer(text)
        spelled = ((None if item[0] == "?" else unquote(item[0]), item.span()) for item in items)
    elif alphabet.by_character:
        spelled = ((character, (index, index + 1)) for index, character in enumerate(text))
    elif alphabet.open_vocabulary:
        spelled = _sentence(text, alphabet)
    else:
        return alphabet.decode(np.asarray(read_codes(text, alphabet, progress)))
    names: list[str | None] = []
    for name, span in spelled:
        progress.check()
        code = None if name is None else alphabet.find(name)
        if name is not None and code is None:
            raise UnreadableText(str(UnknownName(name, len(names), alphabet.names)), span, [name] if name else [])
        names.append(name if code is None or alphabet.open_vocabulary else alphabet.names[code])
    limits.OBSERVATIONS.check(len(names))
    return names


def parse_series(text: str, scenario: Scenario, progress: Progress | None = None) -> Series:
    progress = progress or Progress()
    if scenario.numeric:
        several, whole = scenario.form.width > 1, scenario.form.supports[0].whole
        series = Series(
            np.asarray(read_steps(text, scenario, progress) if several else read_numbers(text, whole, progress))
        )
        scenario.check_emittable([series])
        return series
    if scenario.open_vocabulary or _EXACT_LIST.fullmatch(text):
        return scenario.series(parse_names(text, scenario.alphabet, progress))
    return Series(np.asarray(read_codes(text, scenario.alphabet, progress)))


def series_text(series: Series, scenario: Scenario) -> str:
    """The plainest text that `parse_series` reads back as these observations."""
    observed = scenario.observed(series)
    if scenario.form.width > 1:
        return ", ".join(f"({', '.join(map(_value_text, step))})" for step in observed)
    if scenario.numeric:
        return ", ".join(map(_value_text, observed))
    return names_text(observed, scenario.alphabet)


def _value_text(value: str | float | None) -> str:
    if isinstance(value, str):
        return value if _BARE.fullmatch(value) and value.isprintable() else quote(value)
    return "?" if value is None else exact_text(value)


def names_text(names: Sequence[str | None], alphabet: Alphabet) -> str:
    """The plainest text that `parse_names` reads back as these names."""
    for text in _plain_spellings(names, alphabet):
        with suppress(InputError):
            if parse_names(text, alphabet) == list(names) and text.replace("\u3000", " ").isprintable():
                return text
    return "[" + ", ".join("?" if name is None else quote(name) for name in names) + "]"


def _plain_spellings(names: Sequence[str | None], alphabet: Alphabet) -> Iterator[str]:
    words = ["?" if name is None else name for name in names]
    if alphabet.open_vocabulary:
        yield ("" if alphabet.by_character else " ").join(words)
        return
    letters = all(len(name) == 1 for name in alphabet.names)
    if letters and (len(names) > _LONGEST_LISTED or " " in alphabet.names):
        yield "".join(words)
    spelled: dict[Any, str] = {name: name if _BARE.fullmatch(name) else quote(name) for name in set(words)}
    yield ", ".join(spelled.get(name, "?") for name in names)
    if letters:
        yield "".join(words)


def _sentence(text: str, vocabulary: Alphabet) -> Iterator[tuple[str | None, Span]]:
    """A question mark is punctuation to a tagger that knows it, and a missing word to any other."""
    index = vocabulary.find("?")
    punctuates = index is not None and vocabulary.names[index] == "?"
    for start, end in split_sentence(text, vocabulary):
        word = text[start:end]
        missing = word == "?" and not punctuates and not text[start - 1 : start].strip()
        yield None if missing else word, (start, end)
