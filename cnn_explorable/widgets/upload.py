"""A button that brings a file from the learner's computer."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from ..errors import InputError
from .reporter import HERE
from .state import State


class Upload(anywidget.AnyWidget):
    """Calls `on_file(name, content)`. A file over `limit` bytes is refused before it is sent."""

    _esm = (HERE / "upload.js").read_text("utf-8")
    label = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode().tag(sync=True)
    limit = traitlets.Int().tag(sync=True)

    def __init__(self, state: State, on_file: Callable[[str, bytes], None], **traits: Any) -> None:
        super().__init__(**traits)
        self._state, self._on_file, self._received = state, on_file, bytearray()
        self.on_msg(self._receive)

    def _receive(self, _: object, part: dict[str, Any], buffers: list[memoryview]) -> None:
        with self._state.reporting():
            if part["size"] > self.limit:
                limit = f"{self.limit / 1e6:.0f} MB"
                raise InputError(f"{part['name']} is over {limit}. Choose a smaller file.")
            self._received[part["start"] :] = buffers[0]
            if part["last"]:
                content, self._received = bytes(self._received), bytearray()
                self._on_file(part["name"], content)
