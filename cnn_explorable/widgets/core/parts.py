"""The small widgets that a card is made of live as long as the card does."""

from collections.abc import Iterator
from typing import Any

import ipywidgets

from cnn_explorable.widgets.core.kernel_patches import register_weakly


def with_parts(widget: ipywidgets.Widget) -> Iterator[ipywidgets.Widget]:
    """It, and every widget that the page needs in order to show it."""
    yield widget
    for value in (getattr(widget, name) for name in widget.keys):
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, ipywidgets.Widget):
                yield from with_parts(part)


def free_when_unused(widget: ipywidgets.Widget) -> None:
    """Also its parts, and any that it gets later."""
    for part in with_parts(widget):
        register_weakly(part)
        if isinstance(part, ipywidgets.Box):
            part.observe(_free_new_children, "children")


def _free_new_children(change: Any) -> None:
    for child in change.new:
        if child not in change.old:
            free_when_unused(child)


def switch_class(widget: ipywidgets.DOMWidget, name: str, on: bool) -> None:
    (widget.add_class if on else widget.remove_class)(name)
