"""Tells a page without a toolbar that its kernel or its server has gone."""

from itertools import count
from typing import Any

import ipywidgets

from cnn_explorable.widgets.core.jobs import call_later
from cnn_explorable.widgets.core.view import Pointer

_BEAT_SECONDS = 1
_WORDS = "The connection has ended, so this answer is out of date. Reload the page."


class Heartbeat(ipywidgets.Box):
    """A notice that CSS shows when it is a few seconds old. A live kernel keeps replacing it.

    Each beat waits for the page's answer to the last, so the kernel of a closed page goes idle.
    """

    def __init__(self) -> None:
        self._notice, self._beats = ipywidgets.HTML(), count(1)
        self._pointer = Pointer(self._answered, keys_used=[])
        super().__init__([self._notice, self._pointer])
        self.add_class("cx-heartbeat")

    def _answered(self, message: dict[str, Any]) -> None:
        if "shown" in message or "received" in message:
            call_later(_BEAT_SECONDS, self._beat)

    def _beat(self) -> None:
        beat = next(self._beats)
        self._notice.value = (
            f'<div class="cx-lost" data-beat="{beat}"><p role="alert">{_WORDS}</p></div>'
        )
        self._pointer.send({"receipt": beat})
