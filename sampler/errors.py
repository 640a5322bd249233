"""The one error that users are meant to read."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message gives the cause and the fix, as plain text."""
