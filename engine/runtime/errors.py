"""The errors that a user is meant to see."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message is one line that names the cause and the fix."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the job that called it."""
