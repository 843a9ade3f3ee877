"""Text as the characters that a word segmenter observes, and the words that its states mark out.

A character Begins a word, is in its Middle, Ends it, or is a Single-character word.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

TAGS = ("B", "M", "E", "S")
SPACE = " "
ANY_CHARACTER = "‹字›"  # An open vocabulary that has this symbol is one of characters.
ANY_SIGN = "‹#›"
# Numbers and words in Latin, Greek or Cyrillic letters are never cut, so their later characters have symbols apart.
FIRST_DIGIT, FIRST_LETTER, LATER_DIGIT, LATER_LETTER = RUN_SYMBOLS = ("‹9›", "‹a›", "‹…9›", "‹…a›")

_RUN = re.compile(r"(?:[\dA-Za-zＡ-Ｚａ-ｚÀ-ÖØ-öø-ɏΑ-ӿ]|(?<=\d)(?:[.．](?=\d)|,(?=\d{3}(?!\d))))+")


def with_runs_marked(characters: Sequence[str | None]) -> list[str | None]:
    """With one of `RUN_SYMBOLS` in the place of each digit and letter."""
    names = list(characters)
    for run in _RUN.finditer("".join(name if name and len(name) == 1 else SPACE for name in names)):
        first, later = run[0][0], run[0][1:]
        names[run.start() : run.end()] = [
            FIRST_LETTER if first.isalpha() else FIRST_DIGIT,
            *(LATER_LETTER if character.isalpha() else LATER_DIGIT for character in later),
        ]
    return names


def character_stand_ins(character: str) -> Iterator[str]:
    """Most specific first; the first that the model has is used."""
    if len(character) == 1:
        yield SPACE if character.isspace() else ANY_CHARACTER if character.isalnum() else ANY_SIGN
        yield ANY_CHARACTER


def tags_of(words: Iterable[str]) -> str:
    return "".join("S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E" for word in words)


def has_tags(states: Sequence[str]) -> bool:
    return len(states) == len(TAGS) and set(states) == set(TAGS)


def word_spans(tags: Sequence[str | None], spaces: Container[int] = ()) -> list[tuple[int, int]]:
    """Where each word starts and stops. The characters at `spaces` are in none."""
    spans, start = [], 0
    for index, tag in enumerate(tags):
        if index in spaces:
            start = index + 1
        elif tag in ("E", "S") or index + 1 in spaces or index + 1 == len(tags) or tags[index + 1] in ("B", "S"):
            spans.append((start, index + 1))
            start = index + 1
    return spans


def spaces_in(characters: Sequence[str | None]) -> set[int]:
    return {index for index, character in enumerate(characters) if character and character.isspace()}


def words_of(characters: Sequence[str | None], tags: Sequence[str | None]) -> list[str]:
    spans = word_spans(tags, spaces_in(characters))
    return ["".join(character or "?" for character in characters[start:stop]) for start, stop in spans]
