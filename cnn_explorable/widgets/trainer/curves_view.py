"""The curves on the page: pointing reads them, and a click or a key moves along the Timeline."""

from collections.abc import Callable, Sequence

import ipywidgets

from cnn_explorable.pictures.marks import Picture, Point
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.widgets.core.view import View
from cnn_explorable.widgets.trainer.curves_picture import Charts, Curve, Marker


class CurvesView(View):
    def __init__(self, on_epoch: Callable[[float], None], on_key: Callable[[str], None]) -> None:
        label = "The loss and the accuracy of each run. Arrow keys move along the Timeline."
        super().__init__(label, self._point, self._click, on_key)
        self.log_scale = ipywidgets.ToggleButton(description="Log scale", tooltip="For the loss")
        self.log_scale.observe(
            lambda _: self.plot(self.charts.curves, self._classes, self._marker), "value"
        )
        self.pointer.keys_used = ["ArrowLeft", "ArrowRight"]
        self._on_epoch = on_epoch
        self._pointer: Point | None = None
        self.plot([], 10, None)

    def plot(self, curves: Sequence[Curve], classes: int, marker: Marker | None) -> None:
        self._classes, self._marker = classes, marker
        self.charts = Charts(curves, classes, self.log_scale.value, self.room)
        self._point(self._pointer)

    def still(self) -> Picture:
        """At the usual width, whatever the page's."""
        charts = Charts(self.charts.curves, self._classes, self.charts.log, WIDTH)
        return charts.picture(self._marker, None)

    def _point(self, place: Point | None) -> None:
        self._pointer = place
        self.show(self.charts.picture(self._marker, place))

    def _click(self, place: Point) -> None:
        if (epoch := self.charts.epoch_at(*place)) is not None:
            self._on_epoch(epoch)
