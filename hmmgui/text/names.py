"""Names as they are drawn, and the joining of names and of sentences."""

from hmmgui.text.numerals import shorten


def visible(name: str, most: int = 400) -> str:
    """Prose read letter by letter has a space among its symbols, which would be drawn as nothing."""
    return shorten("␣" * len(name) if name.isspace() else name, most)
