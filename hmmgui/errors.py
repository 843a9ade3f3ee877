"""The errors that users are meant to read."""

from hmmgui.i18n import _


class InputError(ValueError):
    """Bad input. The message is a translated sentence that names the cause and the place."""


def missing_library(error: ImportError | OSError) -> InputError:
    """For a failure to load Qt, whose message begins with the library's name."""
    text = _(
        "Drawing needs a system library that is missing: {library}. Install it with your package manager; "
        "on Debian and Ubuntu, “python3 start.py” in hmmgui’s folder installs all that is needed."
    )
    return InputError(text.format(library=str(error).split(": ")[0]))
