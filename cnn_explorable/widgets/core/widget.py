"""The frame of the widgets that each look closely at one step of a network."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import ipywidgets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.networks.architectures import pretrained
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Point
from cnn_explorable.pictures.network.input_and_answer import SQUARE, InputSection
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import WIDTH, Sheet
from cnn_explorable.widgets.core.card import Card, Finding, Problem
from cnn_explorable.widgets.core.checks import checked_data
from cnn_explorable.widgets.core.example_picker import ExamplePicker
from cnn_explorable.widgets.core.listening import fill, is_muted, listen, muted
from cnn_explorable.widgets.core.pad_input import CharacterPad
from cnn_explorable.widgets.core.parts import free_when_unused
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import View, show_all

Built = TypeVar("Built")


class InputWidget(Card):
    """The input at the top left, a picture beside it, controls, and any more pictures below.

    Given a network, or nothing for the letter network, it has a pad of its own. Given a state, or
    a widget that has one, it follows that input and shows it where the pad would be. It also takes
    that widget's data, unless it is given `data` of its own.

    A subclass gives `pictures` and `summary`, and calls `lay_out` last in its `__init__`. It is
    redrawn whenever the reading changes, or a trait of its own that is tagged `redraw=True`.
    """

    def __init__(
        self,
        source: Any = None,
        *,
        pad: bool | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        data = getattr(source, "_own_data", None) if data is None else checked_data(data)
        source = pretrained("letters") if source is None else getattr(source, "state", source)
        follows = isinstance(source, State)
        super().__init__(source if follows else State(source, data))
        self._own_data = data if follows else None
        own_pad = not follows if pad is None else pad
        self.pad = CharacterPad(self.state, self.jobs) if own_pad else None
        self.picker = ExamplePicker(self.state, self._own_data)
        self._views: list[View] = []
        self._cache: dict[str, tuple[object, Any]] = {}
        self._input = View("The image that the network sees.").add_class("cx-still")
        free_when_unused(self._input)  # these two may never be shown
        free_when_unused(self.picker)
        if self.state.reading is None:
            self.state.show_example()

    @property
    def network(self) -> Network:
        return self.state.network

    @property
    def data(self) -> Dataset | Examples | None:
        """What the user gave, to this widget or to the one that it follows."""
        return self.picker.data

    @property
    def reading(self) -> Reading | None:
        """What the network makes of the input, or None while there is none."""
        return self.state.reading

    def show(self, source: Any, *, frame: bool = True) -> None:
        """Show anything that `Network.read` takes, or with None clear the input."""
        self.state.show(source, frame=frame)

    def pick(self, *, label: str | None = None, index: int | None = None) -> None:
        """Show the data set's image at `index`, or a random one; with `label`, of that class."""
        self.picker.pick(label=label, index=index)

    def pictures(self) -> Sequence[Picture]:
        """The first is `BESIDE` wide and lies by the input; the others are `WIDTH` wide."""
        raise NotImplementedError

    def summary(self) -> str:
        """One line for screen readers."""
        raise NotImplementedError

    def adapt(self, network: Network) -> None:
        """Called before the first drawing and on each new network or data, to fit choices to it."""

    def on_point(self, picture: int, place: Point | None) -> None:
        """The pointer is at `place` on picture number `picture`, or has left it."""

    def on_click(self, picture: int, place: Point) -> None:
        """A click or a tap."""

    def on_drag(self, picture: int, start: Point, place: Point) -> None:
        """The pointer went down at `start`, and is held at `place`."""

    def on_key(self, picture: int, key: str) -> None:
        """An arrow key, Enter or Escape."""

    def lay_out(self, labels: Sequence[str], controls: Sequence[ipywidgets.Widget] = ()) -> None:
        """`labels` tell screen readers what each picture is."""
        self._views = [self._view(number, label) for number, label in enumerate(labels)]
        beside = [self._views[0], self.picker] if self.pad else [self._views[0]]
        left = self.pad or self._input.add_class("cx-pad")
        top = ipywidgets.HBox([left, ipywidgets.VBox(beside).add_class("cx-beside")])
        top.add_class("cx-top")
        rows = (
            [ipywidgets.Box(controls).add_class("cx-row").add_class("cx-options")]
            if controls
            else []
        )
        self.fill([top, Problem(self.state), *rows, *self._views[1:], Finding(self.state)])
        self.state.watch(self._state_changed, ["reading", "network", "data", "stale"])
        self.observe(self.redraw, self.trait_names(redraw=True))
        self.redraw()

    def cached(self, name: str, key: object, build: Callable[[], Built]) -> Built:
        """What `build` last gave under this name, until the key, network or data changes."""
        key = (key, self.network, self.data)
        if name not in self._cache or self._cache[name][0] != key:
            self._cache[name] = (key, build())
        return self._cache[name][1]

    def control(self, trait: str, control: ipywidgets.Widget) -> ipywidgets.Widget:
        """Tie a control's value to a trait. What the trait refuses is reported and undone."""

        def follow(_: object = None) -> None:
            fill(control, value=getattr(self, trait))

        def chosen(value: Any) -> None:
            try:
                setattr(self, trait, value)
            finally:
                follow()

        follow()
        self.observe(follow, trait)
        listen(control, self.state.reported(chosen))
        return control

    def button(self, label: str, action: Callable[[], None]) -> ipywidgets.Button:
        button = ipywidgets.Button(description=label)
        button.on_click(lambda _: self.state.reported(action)())
        return button

    def set_together(self, **traits: Any) -> None:
        """Set several traits, in order, and redraw once."""
        with muted(self.redraw):
            for name, value in traits.items():
                setattr(self, name, value)
        self.redraw()

    def redraw(self, _: object = None) -> None:
        if is_muted(self.redraw) or not self._views:  # not laid out yet
            return
        with muted(self.redraw):  # `adapt` and `pictures` may set traits
            self.cached("adapted", None, lambda: self.adapt(self.network))
            show_all(list(zip(self._views, self.pictures(), strict=True)))
            if self.pad is None:
                sheet = Sheet(SQUARE, [InputSection(0, self.network.input_shape)])
                self._input.show(sheet.picture(sheet.panels(self.reading), None))
            self.describe(self.state.stale or self.summary())

    def still_pictures(self) -> list[Picture]:
        """At the usual width, whatever the page's."""
        return [view.picture for view in self._views]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        pad, (first, *others) = self.pad, self.still_pictures()
        left = pad.still() if pad else self._input.picture
        first = first._replace(height=max(first.height, left.height + 4))
        return stacked([first, Picture.of(WIDTH, 0, []), *others], note, scale, inset=(left, 0))

    def _state_changed(self, change: Any) -> None:
        if change.name != "network" or self.reading is None:  # else a new reading has redrawn it
            self.redraw()

    def _view(self, number: int, label: str) -> View:
        point = self.state.reporting()(partial(self.on_point, number))  # leaves an error in sight
        actions = (self.on_click, self.on_key, self.on_drag)
        return View(label, point, *(self.state.reported(partial(each, number)) for each in actions))
