"""The error that users' input can cause."""


class InputError(ValueError):
    """Input that cannot be analysed. The message is one line that names the cause."""
