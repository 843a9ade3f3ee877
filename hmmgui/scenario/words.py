"""The symbols that stand in for a word outside an open vocabulary."""

from collections.abc import Iterator


def stand_ins(word: str) -> Iterator[str]:
    """Most specific first; the first that the model has is used."""
    yield word.lower()
    yield "‹?›"
