"""What a key does to a chosen class, or to a place in a square."""

from collections.abc import Sequence

from .checks import stepped
from .view import ARROWS


def next_class(classes: Sequence[str], chosen: str, key: str) -> str:
    """An arrow moves along the classes, and Escape chooses none, which is ""."""
    if key not in ARROWS:
        return "" if key == "Escape" else chosen
    place = classes.index(chosen) + sum(ARROWS[key]) if chosen in classes else 0
    return classes[place % len(classes)]


def next_place(place: tuple[int, int] | None, key: str, side: int) -> tuple[int, int] | None:
    """An arrow moves within the square, or starts in its middle. Any other key lets go."""
    if key not in ARROWS:
        return None
    return stepped(place, ARROWS[key], side) if place else (side // 2, side // 2)
