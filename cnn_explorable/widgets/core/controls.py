"""A dropdown that Python fills, and what a key does to a choice."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets

from cnn_explorable.widgets.core.checks import stepped
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import ARROWS


class Choice(ipywidgets.Dropdown):
    """A dropdown that is filled from the state, and calls `chosen` only for a person's choice."""

    options: tuple[Any, ...]

    def __init__(self, description: str, state: State, chosen: Callable[[Any], None]) -> None:
        super().__init__(description=description)
        self._state, self._chosen, self._filling = state, chosen, False
        self.observe(self._changed, "value")

    def offer(self, options: Iterable[Any], value: Any) -> None:
        self._filling = True
        try:
            if (listed := tuple(options)) != self.options:
                self.options = listed
            self.value, self.disabled = value if listed else None, len(listed) < 2
        finally:
            self._filling = False

    def _changed(self, change: Any) -> None:
        if not self._filling:
            with self._state.reporting():
                self._chosen(change.new)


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
