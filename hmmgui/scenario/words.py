"""The symbols that stand in for a word outside an open vocabulary. They know shapes and endings, and no language."""

import unicodedata
from collections.abc import Iterator

ANY_WORD = "‹?›"
LONGEST_ENDING = 4


def stand_ins(word: str) -> Iterator[str]:
    """Most specific first; the first that the model has is used."""
    yield word.lower()
    yield from word_classes(word)


def word_classes(word: str) -> list[str]:
    """From narrow to wide. For “Running”: ‹Aa…ning›, ‹Aa…ing›, ‹Aa…ng›, ‹Aa…g›, ‹Aa›, ‹?›."""
    shape, lower = _shape(word), word.lower()
    endings = (lower[-size:] for size in range(min(LONGEST_ENDING, len(lower) - 1), 0, -1))
    return [*(f"‹{shape}…{ending}›" for ending in endings), f"‹{shape}›", ANY_WORD]


def _shape(word: str) -> str:
    others = {character for character in word if unicodedata.category(character)[0] not in "LM"}
    has_letters = len(others) < len(set(word))
    if any(character.isdigit() for character in others):
        return "9a" if has_letters else "9"
    if not has_letters:
        return "#"
    case = "AA" if word.isupper() and len(word) > 1 else "Aa" if word[0].isupper() else "a"
    return case + ("" if not others else "-" if others == {"-"} else ".")
