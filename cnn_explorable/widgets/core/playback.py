"""Ticks that come from the page, and only while it shows the widget."""

from collections.abc import Callable

import ipywidgets

from cnn_explorable.widgets.core.parts import switch_class
from cnn_explorable.widgets.core.view import Pointer

TICKS_A_SECOND = 10  # as in style.css


class PlaybackTimer(ipywidgets.Box):
    """Lies unseen over its parent. While it runs, CSS steps the width that a Pointer reports.

    A timer in the kernel would go on for nobody. A browser reports no sizes from a hidden tab, a
    closed page or a box scrolled far away, and keeps one report in flight, so none pile up.
    """

    def __init__(self, on_tick: Callable[[], None]) -> None:
        self.pointer = Pointer(keys_used=[])
        self.pointer.observe(lambda _: on_tick(), "screen")
        super().__init__([self.pointer])
        self.add_class("cx-timer")

    @property
    def running(self) -> bool:
        return "cx-ticking" in self._dom_classes

    def run(self, running: bool) -> None:
        switch_class(self, "cx-ticking", running)
