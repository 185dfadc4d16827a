"""Telling a person's change to a control from one that our own code makes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import traitlets

_muted: list[object] = []  # widgets are touched only from the event loop


@contextmanager
def muted(source: object) -> Iterator[None]:
    """Meanwhile `listen` ignores this control, or does not call this method."""
    _muted.append(source)
    try:
        yield
    finally:
        _muted.pop()


def is_muted(source: object) -> bool:
    return source in _muted


def listen(
    control: traitlets.HasTraits, action: Callable[[Any], None], names: str | list[str] = "value"
) -> None:
    """Call `action` with each new value, except those that `fill` sets."""

    def changed(change: Any) -> None:
        if not (is_muted(control) or is_muted(action)):
            action(change.new)

    control.observe(changed, names)


def fill(control: traitlets.HasTraits, **traits: Any) -> None:
    with muted(control):
        for name, value in traits.items():
            setattr(control, name, value)
