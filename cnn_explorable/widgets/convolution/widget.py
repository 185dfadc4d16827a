"""Slide one filter over the image, and watch its map fill in."""

from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT, maps_of
from cnn_explorable.explain.sliding import PRESETS, Slide, learned_filters
from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, Point, number
from cnn_explorable.pictures.network.layer_names import pixel_word
from cnn_explorable.widgets.convolution.filter_traits import OWN, FilterTraits
from cnn_explorable.widgets.convolution.picture import SlideLayout, slide_picture, sum_picture
from cnn_explorable.widgets.convolution.presets_picture import FilterPresets
from cnn_explorable.widgets.core.checks import checked_place, stepped
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.playback import TICKS_A_SECOND, PlaybackTimer
from cnn_explorable.widgets.core.view import ARROWS

_SLIDE, _SUM, _PRESETS = range(3)
_FASTEST = 100
_DRAG = 40  # pixels that change a weight by the filter's largest
_LABELS = [
    "The image, the filter and the map. Arrow keys move the window; Enter switches to the weights.",
    "The products and their sum.",
    "Filters to pick from. Arrow keys pick the next.",
]


class Convolution(FilterTraits):
    """A window to drag or play across the image, with its products, their sum and the map.

    `filter` is a preset's name, or the index of a filter in the network's first layer.
    """

    position = traitlets.Any((0, 0), help="The window's (row, column) in the map.").tag(redraw=True)
    weight = traitlets.Any((1, 1), help="The (row, column) of the weight to edit.").tag(redraw=True)
    grey = traitlets.Bool(False, help="Draw weights from black to white.").tag(redraw=True)
    whole = traitlets.Bool(True, help="Draw the map past the window too.").tag(redraw=True)
    playing = traitlets.Bool(False).tag(redraw=True)
    speed = traitlets.CInt(10, help="Places a second, over ink.")

    def __init__(self, source: Any = None, *, filter: str | int = "top", **options: Any) -> None:
        super().__init__(source, **options)
        self._menu = Choice("filter", self.state, partial(setattr, self, "filter"))
        self._channels = Choice("colour", self.state, partial(setattr, self, "channel"))
        self._value, self._bias = _number_box("weight"), _number_box("bias")
        self._steps = {
            name: ipywidgets.BoundedIntText(min=least, description=name)
            for name, least in (("stride", 1), ("padding", 0))
        }
        self._play = self.button("Play", lambda: setattr(self, "playing", not self.playing))
        self._timer = PlaybackTimer(self.state.reporting()(self._tick))
        self._spare_time, self._keys_on_weights = 0.0, False
        self._grabbed: dict[Point, np.ndarray] = {}  # the weights when a drag began
        self.adapt(self.network)
        self.filter = filter
        self.position = np.unravel_index(self.map.argmax(), self.map.shape)
        controls = [
            self._play.add_class("cx-play"),
            self.control("speed", ipywidgets.IntSlider(min=1, max=_FASTEST, description="speed")),
            *(self.control(name, box) for name, box in self._steps.items()),
            self.control("whole", ipywidgets.Checkbox(description="whole map")),
            ipywidgets.Box().add_class("cx-break"),
            *(self._channels, self._menu, self._value, self._bias),
            self.control(
                "grey", ipywidgets.Checkbox(description="weights in black, grey and white")
            ),
        ]
        self.lay_out(_LABELS, controls)
        listen(self._value, self.state.reported(self._set_weight))
        listen(self._bias, self.state.reported(partial(setattr, self, "bias")))
        self._views[_SLIDE].add_class("cx-drags").children += (self._timer,)
        self._views[_SUM].add_class("cx-still")

    @property
    def slide(self) -> Slide:
        image = maps_of(self.network, self.reading, INPUT)[..., self.channel]
        return Slide(image, np.array(self.weights), self.bias, self.stride, self.padding)

    @property
    def map(self) -> np.ndarray:
        """The sum at every place of the window."""
        return self.slide.map

    def adapt(self, network: Network) -> None:
        self._learned = learned_filters(network)
        self._channels.layout.display = None if network.input_shape[2] == 3 else "none"
        for name, box in self._steps.items():
            box.max = self._most(name)
        super().adapt(network)
        self._presets = FilterPresets(self._learned, _about_learned(network, self.channel))
        learned = [(f"learned {index}", index) for index in range(len(self._learned))]
        self._named = [*zip(PRESETS, PRESETS, strict=True), *learned]

    def pictures(self) -> list[Picture]:
        self.cached("channel", self.channel, partial(self.adapt, self.network))
        self._channels.offer(zip(CHANNEL_NAMES, range(3), strict=True), self.channel)
        slide, size = self.slide, len(self.weights)
        self.position = stepped(self.position, (0, 0), slide.side)
        self.weight = stepped(self.weight, (0, 0), size)
        own = [("your own", OWN)] if self._own else []
        self._menu.offer([*own, *self._named], self.filter)
        self.cached("map", self.reading, self._new_map)
        fill(self._value, value=round(slide.weights[self.weight], 3))
        fill(self._bias, value=round(self.bias, 3))
        self._value.description = "weight [{}, {}]".format(*self.weight)
        presets = self.cached(
            "presets",
            (self.reading, self.grey, self.channel),
            lambda: self._presets.panels(slide.image, self.grey),
        )
        unit = pixel_word(self.network, self.channel)
        tall = max([size, *(len(each.weights) for each in self._learned[:1])]) > 3
        return [
            slide_picture(slide, self.position, self.weight, self.whole, self.grey, unit),
            sum_picture(slide, self.position, self.grey, tall, unit),
            self._presets.picture(presets, self.filter),
        ]

    def summary(self) -> str:
        values, (row, column) = self.map, self.position
        start = f"Filter {self.filter}, a map of {len(values)} × {len(values)}."
        if self.playing:  # or a screen reader would be given ten lines a second
            return f"{start} Playing."
        return f"{start} Row {row}, column {column}: {number(values[row, column])}."

    def on_click(self, picture: int, place: Point) -> None:
        if picture == _SLIDE:
            self._take_hold(place, place, whole=self.whole)
        elif (choice := self._presets.choice_at(*place)) is not None:
            self.filter = choice

    def on_drag(self, picture: int, start: Point, place: Point) -> None:
        if picture == _SLIDE and self._take_hold(start, place, whole=False):
            before = self._grabbed.get(start, np.array(self.weights))
            change = (start[1] - place[1]) / _DRAG * (np.abs(before).max() or 1)
            self._set_weight(round(before[self.weight] + change, 2))
            self._grabbed = {start: before}

    def on_key(self, picture: int, key: str) -> None:
        if key == "Escape":
            self.playing = False
        elif key == "Enter":
            self._keys_on_weights = not self._keys_on_weights
        elif picture == _PRESETS:
            choices = list(self._presets.slots)
            now = choices.index(self.filter) if self.filter in choices else -1
            self.filter = choices[(now + sum(ARROWS[key])) % len(choices)]
        elif self._keys_on_weights:
            self.weight = stepped(self.weight, ARROWS[key], len(self.weights))
        else:
            position = stepped(self.position, ARROWS[key], self.slide.side)
            self.set_together(position=position, playing=False)

    def _take_hold(self, start: Point, place: Point, whole: bool) -> bool:
        """Choose the weight at `start` and say so, or else move the window to `place`."""
        slide = self.slide
        layout = SlideLayout.of(slide)
        if weight := layout.filter.index_at(*start):
            self.weight = weight[:2]
        elif position := layout.window_at(slide, start, place):
            self.set_together(position=position, whole=whole, playing=False)
        self._keys_on_weights = weight is not None
        return self._keys_on_weights

    def _set_weight(self, value: float) -> None:
        weights = np.array(self.weights)
        weights[self.weight] = value
        self.set_together(weights=weights)

    def _tick(self) -> None:
        if self.playing:
            slide, time = self.slide, self._spare_time + self.speed / TICKS_A_SECOND
            position, self._spare_time = slide.advance(self.position, time)
            self.set_together(position=position, playing=min(position) < slide.side - 1)

    @traitlets.observe("playing")
    def _started_or_stopped(self, _: object) -> None:
        self._play.description, self._spare_time = "Pause" if self.playing else "Play", 0.0
        self._timer.run(self.playing)
        last = self.slide.side - 1
        if self.playing and (self.whole or self.position == (last, last)):
            self.set_together(position=(0, 0), whole=False)

    @traitlets.observe("weights", "stride", "padding")
    def _new_map(self, _: object = None) -> None:
        self._grabbed, self.whole = {}, self.whole or not self.playing

    @traitlets.validate("position", "weight")
    def _inside(self, proposal: Any) -> tuple[int, int]:
        name = proposal.trait.name
        side = self.slide.side if name == "position" else len(self.weights)
        return checked_place(name, proposal.value, side)

    @traitlets.validate("speed")
    def _playable(self, proposal: Any) -> int:
        if not 1 <= proposal.value <= _FASTEST:
            raise InputError(f"speed must be from 1 to {_FASTEST}, not {proposal.value}.")
        return proposal.value


def _about_learned(network: Network, channel: int) -> str:
    """What the learned filters are."""
    words = "conv1 · the filters that this network slides over the image"
    if network.input_shape[2] == 3:
        words = f"conv1 · the weights for {CHANNEL_NAMES[channel]}; a filter adds up all three"
    return words + (" · rescaled for pixels of 0 to 1" if network.stages[0].name != "conv1" else "")


def _number_box(name: str) -> ipywidgets.FloatText:
    return ipywidgets.FloatText(description=name, step=0.1).add_class("cx-number")
