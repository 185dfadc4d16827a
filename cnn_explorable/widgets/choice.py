"""A dropdown whose range depends on the network."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets

from .state import State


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
