"""The one error that users are expected to meet."""


class InputError(ValueError):
    """Something given to the package cannot be used. The message names the cause and the cure."""
