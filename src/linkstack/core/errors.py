"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, a setting or a cached array cannot be used. The message says which, and why."""
