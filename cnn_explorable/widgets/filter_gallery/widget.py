"""Every filter that a network has learned, what it looks for, and what it is worth."""

from functools import partial
from typing import Any

import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.explain.cells import maps_of, reads_colours
from cnn_explorable.explain.filters import Off, convolutions, ideal_patch, switched_off
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.marks import SHARPNESS, Panel, Picture, Point, Rect, counted, percent
from cnn_explorable.pictures.network.input_and_answer import SQUARE, AnswerSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading
from cnn_explorable.widgets.core.checks import checked_channels, checked_layer
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.filter_gallery.filters_picture import Gallery, large_filter
from cnn_explorable.widgets.filter_gallery.measuring import FilterMeasurer
from cnn_explorable.widgets.filter_gallery.top_patches_picture import (
    HEIGHT,
    PATCHES,
    accuracy_panel,
    ideal_panel,
    map_panel,
    patch_panel,
)

_NO_FILTERS = "This network has no convolution, so it has no filters."


class FilterGallery(InputWidget):
    """The filters of `layer`, with the patches of `data` that excite the chosen `filter` most.

    `off` switches filters off, as in {"conv1": [0, 3]}, in a copy that no other widget sees.
    """

    layer = traitlets.Unicode().tag(redraw=True)
    filter = traitlets.Int(0).tag(redraw=True)
    pointed = traitlets.Int(None, allow_none=True).tag(redraw=True)
    off: Any = traitlets.Dict().tag(redraw=True)

    def __init__(
        self,
        source: Any = None,
        *,
        layer: str | None = None,
        pad: bool | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(source, pad=pad, data=data)
        if layer is not None:
            self.layer = layer
        self._filter_is_of = ""  # the layer
        self._untrained = self.network.with_layers(self.network.layers, self.network.classes)
        self._measurer = FilterMeasurer(self.jobs, self.redraw)
        self._layers = Choice("Layer", self.state, lambda name: setattr(self, "layer", name))
        self._switch = self.button("", self._toggle)
        self._buttons = [
            self._switch,
            self.button(
                "Only this one on", lambda: self._set_off(set(self._all()) - {self.filter})
            ),
            self.button("All on", lambda: setattr(self, "off", {})),
        ]
        labels = ["One filter, and the answer.", "What excites the filter, and the accuracy."]
        labels += ["The filters. Arrow keys choose one; Enter switches it off or on."]
        self.lay_out(labels, [self._layers, *self._buttons])
        self._views[0].add_class("cx-still")
        self._views[1].add_class("cx-inspector").add_class("cx-still")

    @property
    def changed_network(self) -> Network:
        """A copy of the network with the filters of `off` switched off."""
        return switched_off(self.network, self.off)

    @property
    def accuracy(self) -> float | None:
        """With `off` switched off. None while it is being measured, or without labelled images."""
        return self._measurer.accuracy(self.network, self.off)

    def adapt(self, network: Network) -> None:
        self._measurer.use(self.data)
        if network.stages != self._untrained.stages:
            self._untrained, self.off = network.with_layers(network.layers, network.classes), {}
        if self.layer not in (names := list(convolutions(network))):
            self.layer = next(iter(names), "")
        self._answer = AnswerSection(
            network.classes, SQUARE + 2 * GUTTER, BESIDE - SQUARE - 2 * GUTTER
        )

    def pictures(self) -> list[Picture]:
        self._layers.offer(convolutions(self.network), self.layer)
        for button in self._buttons:
            button.disabled = not self.layer
        top = Picture(BESIDE, HEADING + SQUARE + 4, self._answer_panels(), [])
        if not self.layer:
            self._switch.description = "Switch off"
            words = heading(Rect(0, 0, WIDTH, HEADING), _NO_FILTERS, "")
            return [top, Picture.of(WIDTH, HEADING, words), Picture.of(WIDTH, 1, [])]
        kernel = np.asarray(self.network.weights[self.layer]["kernel"])
        self._gallery = self.cached("gallery", self.layer, partial(self._new_gallery, kernel))
        self._measurer.ask(self.network, self.off)
        shown, off = self._shown(), self.off.get(self.layer, ())
        self._switch.description = (
            f"Switch filter {self.filter} {'on' if self.filter in off else 'off'}"
        )
        top.panels.extend(large_filter(kernel, shown, shown in off, self._in_colour()))
        return [top, self._strip(shown), self._gallery.picture(off, self.filter, self.pointed)]

    def summary(self) -> str:
        if not self.layer:
            return _NO_FILTERS
        read = self._changed_reading
        answer = (
            f"Read as {read.label}, {percent(read.confidence)}." if read else "Nothing to read."
        )
        accuracy = "" if self.accuracy is None else f" Accuracy {self.accuracy:.1%}."
        return f"{self.layer}, filter {self._shown()}. {self._off_text()}. {answer}{accuracy}"

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        if self.layer:  # a still cannot wait for a job
            self._measurer.finish(self.network, self.off)
        return super().picture(note, scale)

    def on_point(self, picture: int, place: Point | None) -> None:
        self.pointed = self._gallery.filter_at(*place) if place and self.layer else None

    def on_click(self, picture: int, place: Point) -> None:
        if self.layer and (clicked := self._gallery.filter_at(*place)) is not None:
            if clicked == self.filter:
                self._toggle()
            self.filter = clicked

    def on_key(self, picture: int, key: str) -> None:
        if self.layer and key == "Enter":
            self._toggle()
        elif self.layer and key in ARROWS:
            right, down = ARROWS[key]
            if (ahead := self.filter + right + down * self._gallery.columns) in self._all():
                with self.hold_trait_notifications():
                    self.filter, self.pointed = ahead, None

    def _new_gallery(self, kernel: np.ndarray) -> Gallery:
        if self._filter_is_of != self.layer or self.filter >= kernel.shape[-1]:
            self.filter = int((kernel**2).sum(axis=(0, 1, 2)).argmax())  # never a dead one
        self._filter_is_of, self.pointed = self.layer, None
        untrained = np.asarray(self._untrained.weights[self.layer]["kernel"])
        title = "Trained" if self.network.training else "This network"
        return Gallery(untrained, kernel, self.layer, title, self._in_colour())

    def _read_with_filters_off(self) -> Reading | None:
        if self.reading and self.off:
            return self.changed_network.read(self.reading.image, frame=False)
        return self.reading

    def _answer_panels(self) -> list[Panel]:
        reading = self.reading
        self._changed_reading = self.cached(
            "read", (reading, self.off), self._read_with_filters_off
        )
        head, *panels = self._answer.panels(self._changed_reading)
        note = self._off_text()
        if reading and self.off:
            note += f" · with all on: {reading.label}, {percent(reading.confidence)}"
        return [Panel(head.rect, heading(head.rect, "Its answer", note)), *panels]

    def _strip(self, shown: int) -> Picture:
        done, sample = self._measurer.responses_of(self.network)
        note = "give images as data= to see" if done else "searching the images…"
        patches = sample.patches(self.layer, shown, PATCHES) if sample else []
        rows = [("all filters on", sample.accuracy if sample else None)]
        if self.off:
            rows.append((self._off_text(), self.accuracy))
        measurable = not done or (sample and sample.accuracy is not None)
        ideal = partial(ideal_patch, self.network, self.layer, shown)
        panels = [
            map_panel(maps_of(self.network, self._changed_reading, self.layer)[..., shown]),
            patch_panel(shown, patches, sample.title if sample else note),
            ideal_panel(self.cached("ideal", (self.layer, shown), ideal)),
            accuracy_panel(rows, "measuring…" if measurable else "needs labels"),
        ]
        return Picture(WIDTH, HEIGHT, panels, [])

    def _in_colour(self) -> bool:
        return reads_colours(convolutions(self.network)[self.layer])

    def _shown(self) -> int:
        return self.filter if self.pointed is None else self.pointed

    def _all(self) -> range:
        return range(convolutions(self.network)[self.layer].shape[-1] if self.layer else 0)

    def _off_text(self) -> str:
        count = sum(map(len, self.off.values()))
        return f"{counted(count, 'filter')} off" if count else "all filters on"

    def _toggle(self) -> None:
        self._set_off({*self.off.get(self.layer, ())} ^ {self.filter})

    def _set_off(self, filters: set[int]) -> None:
        self.off = self.off | {self.layer: filters}

    @traitlets.validate("layer")
    def _known(self, proposal: Any) -> str:
        return checked_layer(proposal.value, convolutions(self.network) or [""])

    @traitlets.validate("filter", "pointed")
    def _existing(self, proposal: Any) -> int | None:
        if proposal.value is not None:
            checked_channels(proposal.trait.name, [proposal.value], len(self._all()), 1)
        return proposal.value

    @traitlets.validate("off")
    def _existing_filters(self, proposal: Any) -> Off:
        stages, off = convolutions(self.network), {}
        for layer, filters in proposal.value.items():
            count = stages[checked_layer(layer, stages)].shape[-1]
            if listed := checked_channels(f"off[{layer!r}]", filters, count):
                off[layer] = tuple(sorted(set(listed)))
        return off
