"""What every widget has: the look, a line for screen readers, errors in sight, and a still."""

import html
from typing import Any

import ipywidgets
from PIL import Image

from cnn_explorable.pictures.png import bundle
from cnn_explorable.widgets.core.kernel_patches import acknowledge_every_widget_message
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import STATIC

STILL_NOTE = "This is a picture of the widget. Run the cell to bring it to life."
_STYLE = f"<style>{(STATIC / 'style.css').read_text('utf-8')}</style>"


class Card(ipywidgets.VBox):
    def __init__(self, children: list[ipywidgets.Widget]) -> None:
        acknowledge_every_widget_message()
        self._style = ipywidgets.HTML(_STYLE).add_class("cx-unseen")
        self._summary = ipywidgets.HTML().add_class("cx-unseen")
        super().__init__()
        self.add_class("cx-card").fill(children)

    def fill(self, children: list[ipywidgets.Widget]) -> None:
        self.children = [self._style, *children, self._summary]

    def describe(self, summary: str) -> None:
        """Tell screen readers the widget's state."""
        self._summary.value = f'<p role="status">{html.escape(summary)}</p>'

    def picture(self, note: str = "") -> Image.Image:
        """What the widget shows now, as an image."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # fixed, so that stored notebooks can be compared

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, and a picture of it for readers without a kernel."""
        still, sizes = bundle(self.picture(STILL_NOTE))
        return super()._repr_mimebundle_(**options) | still, sizes


class Problem(ipywidgets.HTML):
    """Shows what went wrong in a callback, and takes no room otherwise."""

    def __init__(self, state: State) -> None:
        super().__init__()
        state.observe(lambda change: self.say(change.new), "problem")

    def say(self, problem: str) -> None:
        self.value = problem and f'<p class="cx-problem" role="alert">{html.escape(problem)}</p>'
