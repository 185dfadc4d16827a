"""A dropdown that Python fills, a fold, and what a key does to a choice."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets

from cnn_explorable.widgets.core.checks import stepped
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import ARROWS


class Choice(ipywidgets.Dropdown):
    """A dropdown that is filled from the state, and calls `chosen` only for a person's choice."""

    options: tuple[Any, ...]

    def __init__(self, description: str, state: State, chosen: Callable[[Any], None]) -> None:
        super().__init__(description=description)
        listen(self, state.reported(chosen))

    def offer(self, options: Iterable[Any], value: Any) -> None:
        if (listed := tuple(options)) != self.options:
            fill(self, options=listed)
        fill(self, value=value if listed else None, disabled=len(listed) < 2)


class Fold(ipywidgets.VBox):
    """Shows `content` while `opened` is on. Colab cannot show ipywidgets' Accordion."""

    def __init__(self, title: str, content: ipywidgets.Widget) -> None:
        self.opened = ipywidgets.ToggleButton(description=title).add_class("cx-fold")
        shown = (self.opened, "value"), (content.layout, "display")
        ipywidgets.dlink(*shown, lambda opened: None if opened else "none")
        super().__init__([self.opened, content])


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
