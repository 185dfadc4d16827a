"""The kernel's end of reporter.js."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

HERE = Path(__file__).parent


def input_module(name: str) -> str:
    return "".join((HERE / part).read_text("utf-8") for part in ("reporter.js", name))


def reported(trait: traitlets.TraitType) -> Any:
    """A trait that the browser reports. An echo would arrive late, and undo newer input."""
    return trait.tag(sync=True, echo_update=False)


class Reporter(anywidget.AnyWidget):
    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._take_report)

    def _take_report(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self.set_state(message.get("traits", {}))
