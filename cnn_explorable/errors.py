"""The one error that users are expected to meet."""

from collections.abc import Sequence


class InputError(ValueError):
    """Something given to the package cannot be used. The message names the cause and the cure."""

    def __init__(self, message: str = "") -> None:
        # A message may quote a file, which could hold anything.
        super().__init__("".join(c if c.isprintable() or c == "\n" else " " for c in message))


def listed(items: Sequence[object], most: int = 10, between: str = ", ") -> str:
    more = f"{between}and {len(items) - most:,} more" if len(items) > most else ""
    return between.join(map(str, items[:most])) + more
