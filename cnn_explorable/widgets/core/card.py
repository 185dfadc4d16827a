"""What every widget has: the look, a line for screen readers, errors in sight, and a still."""

import html
import weakref
from functools import partial
from typing import Any

import ipywidgets
from anywidget._util import repr_mimebundle
from PIL import Image

from cnn_explorable.ipython.cell_outputs import cell_outputs
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.pictures.png import bundle
from cnn_explorable.widgets.core.jobs import Jobs, call_later
from cnn_explorable.widgets.core.kernel_patches import acknowledge_every_widget_message
from cnn_explorable.widgets.core.parts import free_when_unused, switch_class, with_parts
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import STATIC

STILL_NOTE = "This is a picture of the widget. Run the cell to bring it to life."
_STYLE = f"<style>{(STATIC / 'style.css').read_text('utf-8')}</style>"
_GRACE_SECONDS = 2  # a cell that is moved loses its views for a moment


class Card(ipywidgets.VBox):
    """Works until it is closed, or is neither shown nor referred to. Then it is freed."""

    _ipython_display_ = None  # that of ipywidgets 7 would leave the picture out

    def __init__(self, state: State) -> None:
        self.state, self.jobs = state, Jobs(state)
        acknowledge_every_widget_message()
        self._style = ipywidgets.HTML(_STYLE).add_class("cx-unseen")
        self._summary = ipywidgets.HTML().add_class("cx-unseen")
        super().__init__(_view_count=0)  # from 0, the browser counts the views
        self.add_class("cx-card").observe(self._views_changed, "_view_count")
        free_when_unused(self)
        cell_outputs.note_made(self)
        state.watch(self._fade_if_stale, "stale")
        self._fade_if_stale()

    def fill(self, children: list[ipywidgets.Widget]) -> None:
        self.children = [self._style, *children, self._summary]

    def describe(self, summary: str) -> None:
        """Tell screen readers the widget's state."""
        self._summary.value = f'<p role="status">{html.escape(summary)}</p>'

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        """What the widget shows now, with `scale` pixels to each of the page's."""
        raise NotImplementedError

    def close(self) -> None:
        if self.comm is None:
            return
        self.jobs.close()
        for part in list(with_parts(self))[1:]:
            part.close()
        super().close()
        cell_outputs.release(self)

    def __del__(self) -> None:
        """Python does this in whichever thread frees it, so it must not touch `cell_outputs`."""
        ipywidgets.VBox.close(self)

    def _fade_if_stale(self, _: object = None) -> None:
        switch_class(self, "cx-stale", bool(self.state.stale))

    def _views_changed(self, change: Any) -> None:
        if not change.new:
            call_later(_GRACE_SECONDS, partial(_release_if_unseen, weakref.ref(self)))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # fixed, so that stored notebooks can be compared

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, and a picture of it for readers without a kernel."""
        cell_outputs.keep(self)
        still, sizes = bundle(self.picture(STILL_NOTE))
        live, for_colab = repr_mimebundle(self.model_id, repr(self))
        return live | still, sizes | for_colab


def _release_if_unseen(reference: "weakref.ref[Card]") -> None:
    if (card := reference()) is not None and not card._view_count:
        cell_outputs.release(card)
        del card
        cell_outputs.collect()


class Problem(ipywidgets.HTML):
    """Shows what went wrong in a callback, and takes no room otherwise."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        state.watch(self._say, ["problem", "stale"])
        self._say()

    def _say(self, _: object = None) -> None:
        problem = self._state.stale or self._state.problem
        self.value = problem and f'<p class="cx-problem" role="alert">{html.escape(problem)}</p>'


class Finding(ipywidgets.HTML):
    """Says what was worked out about a model from elsewhere, and takes no room otherwise."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        state.watch(self._say, "network")
        self._say()

    def _say(self, _: object = None) -> None:
        finding = self._state.network.finding
        self.value = finding and f'<p class="cx-finding">{html.escape(finding)}</p>'
