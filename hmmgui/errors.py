"""The errors that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message is a translated sentence that names the cause and the place."""
