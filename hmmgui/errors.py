"""The errors that users are meant to read."""

import sys

from hmmgui.i18n import _


class InputError(ValueError):
    """Bad input. The message is a translated sentence that names the cause and the place."""


def missing_library(error: ImportError | OSError) -> InputError:
    """For a failure to load Qt, whose message on Linux begins with the library's name."""
    if sys.platform != "linux":
        text = _(
            "Drawing needs Qt, which could not be loaded ({reason}). To install it again, delete the .venv folder "
            "beside start.py, or in your own environment run: pip install --force-reinstall PySide6-Essentials"
        )
        return InputError(text.format(reason=str(error).strip().rstrip(".")))
    text = _(
        "Drawing needs a system library that is missing: {library}. Install it with your package manager; "
        "on Debian and Ubuntu, “python3 start.py” in hmmgui’s folder installs all that is needed."
    )
    return InputError(text.format(library=str(error).split(": ")[0]))
