"""Keys as this system's keyboard names them."""

import sys


def native_keys(text: str) -> str:
    """What Qt calls Ctrl is the ⌘ key on a Mac."""
    return text.replace("Ctrl+", "⌘") if sys.platform == "darwin" else text
