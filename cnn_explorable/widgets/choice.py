"""Choices whose range depends on the network: a layer, or some of its maps."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import ipywidgets

from ..errors import InputError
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


def checked_layer(name: str, names: Iterable[str]) -> str:
    if name not in (known := list(names)):
        choices = f"Choose from {', '.join(known)}." if known else "This network has none to show."
        raise InputError(f"The layer cannot be {name!r}. {choices}")
    return name


def checked_channels(
    name: str, channels: Any, count: int, length: int | None = None
) -> tuple[int, ...]:
    """A tuple of numbers below `count`, and `length` of them if that is given."""
    listed = tuple(channels) if isinstance(channels, Iterable) else (None,)
    valid = all(isinstance(each, Integral) and 0 <= int(each) < count for each in listed)
    if not valid or length not in (None, len(listed)):
        what = f"{length or 'whole'} number{'s' * (length != 1)} from 0 to {count - 1}"
        raise InputError(f"{name} takes {what}, not {channels!r}.")
    return tuple(int(each) for each in listed if each is not None)
