"""Names as they are drawn, and the joining of names and of sentences."""

from collections.abc import Iterable, Sequence
from functools import reduce

from hmmgui.i18n import _
from hmmgui.text.numerals import shorten


def visible(name: str, most: int = 400) -> str:
    """Prose read letter by letter has a space among its symbols, which would be drawn as nothing."""
    return shorten("␣" * len(name) if name.isspace() else name, most)


def initials(names: Sequence[str]) -> Sequence[str]:
    """“HV” for “Happy Valley”; or the names themselves, if two would have the same."""
    short = ["".join(word[0] for word in name.split()).upper() for name in names]
    return short if len({*short}) == len(names) else names


def listed(names: Iterable[str]) -> str:
    pair = _("{name}, {next_name}").format(name="{}", next_name="{}")
    return reduce(pair.format, [name for name in names if name] or [""])


def sentences(*parts: str) -> str:
    """Chinese puts no space between them."""
    pair = _("{sentence} {next_sentence}")
    return reduce(lambda text, part: pair.format(sentence=text, next_sentence=part), [*filter(None, parts)] or [""])
