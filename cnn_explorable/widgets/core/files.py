"""Files to and from the learner's computer."""

import base64
import html
from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from cnn_explorable.errors import InputError
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import STATIC


class Upload(anywidget.AnyWidget):
    """Calls `on_file(name, content)`. A file over `limit` bytes is refused before it is sent."""

    _esm = (STATIC / "upload.js").read_text("utf-8")
    label = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode().tag(sync=True)
    limit = traitlets.Int().tag(sync=True)

    def __init__(self, state: State, on_file: Callable[[str, bytes], None], **traits: Any) -> None:
        super().__init__(**traits)
        self._state, self._on_file, self._received = state, on_file, bytearray()
        self.on_msg(self._receive)

    def _receive(self, _: object, part: dict[str, Any], buffers: list[memoryview]) -> None:
        if part["last"]:
            self.send("received")
        self._state.problem = ""
        with self._state.reporting():
            if part["size"] > self.limit:
                limit = f"{self.limit / 1e6:.0f} MB"
                raise InputError(f"{part['name']} is over {limit}. Choose a smaller file.")
            self._received[part["start"] :] = buffers[0]
            if part["last"]:
                content, self._received = bytes(self._received), bytearray()
                self._on_file(part["name"], content)


def download_link(name: str, content: bytes) -> str:
    """HTML for a link that saves `content` as a file."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    kilobytes = max(len(content) / 1e3, 1)
    size = f"{kilobytes / 1e3:.1f} MB" if kilobytes > 100 else f"{kilobytes:.0f} kB"
    name = html.escape(name)
    return f'<a download="{name}" href="{address}">Save {name} ({size})</a>'
