"""What widgets share: one network, its data, one input, and the one reading of it."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.resizing import resized_image
from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import CHARACTERS, forms
from cnn_explorable.ink.sample_scene import sample_scene
from cnn_explorable.ink.sources import content_of
from cnn_explorable.networks.default_data import fitted
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.widgets.core.checks import checked_data


class State(traitlets.HasTraits):
    """Observe `reading`, which is None while there is nothing to read."""

    network = traitlets.Instance(Network)
    data = traitlets.Any(None, help="The Dataset or Examples that the user gave, if any.")
    reading = traitlets.Instance(Reading, allow_none=True, read_only=True)
    caption = traitlets.Unicode(help="Where the input is from.")
    problem = traitlets.Unicode(help="What went wrong in the last callback, if anything.")
    stale = traitlets.Unicode(help="Why `network` is not the current one, while it is not.")

    def __init__(self, network: Network, data: Dataset | Examples | None = None) -> None:
        if not isinstance(network, Network):
            raise InputError(f'Give a network, such as cx.pretrained("digits"), not {network!r}.')
        self.source: Any = None
        self._frame, self._next_example = True, 0
        super().__init__(network=network, data=checked_data(data))

    def check_current(self) -> None:
        if self.stale:
            raise InputError(self.stale)

    def watch(self, method: Callable[[Any], None], names: str | list[str]) -> None:
        """`observe`, for a widget's method: it ends with the widget, and does not keep it alive."""
        reference = weakref.WeakMethod(method)

        def call(change: Any) -> None:
            live: Any = reference()
            if live is None or live.__self__.comm is None:
                with suppress(ValueError):  # a change made within this one has done so
                    self.unobserve(call, names)
            else:
                live(change)

        self.observe(call, names)

    def show(
        self,
        source: Any,
        *,
        frame: bool = True,
        caption: str = "",
        framed: np.ndarray | None = None,
    ) -> None:
        """Read anything that `Network.read` takes. Bad input raises, and changes nothing.

        `framed` is the source's image, if that has been worked out already.
        """
        source = content_of(source)  # a file may be closed before it is read again
        blank = source is None or (isinstance(source, Drawing) and not source)
        seen = source if framed is None else framed
        reading = None if blank else self.network.read(seen, frame=frame and framed is None)
        self.source, self._frame = source, frame
        self.caption, self.problem = caption, ""
        self.set_trait("reading", reading)

    @property
    def reframed(self) -> bool:
        """Whether the source was framed for the network, rather than taken as it is."""
        return self._frame

    def show_example(self) -> None:
        """The next of the built-in drawings: each class in turn, then their other forms."""
        if self.network.reads_photographs:
            return self._show_photograph()
        classes = [name for name in self.network.classes if name in CHARACTERS] or ["A", "7"]
        classes.sort(key=lambda name: name not in "A7")  # their straight strokes teach best
        lap, place = divmod(self._next_example, len(classes))
        self._next_example += 1
        choices = [*forms(classes[place]), *forms(classes[place].swapcase())]
        caption = "Showing an example. Draw your own on the pad."
        return self.show(choices[lap % len(choices)], caption=caption)

    def show_from(self, examples: Examples, row: int, title: str) -> None:
        """One of a set's images, which is framed already."""
        caption = f"{title} {row}, labelled {examples.classes[examples.labels[row]]}"
        self.show(examples.images[row] / 255, frame=False, caption=caption)

    def _show_photograph(self) -> None:
        """The next of the data's or, without any, one that is made up."""
        data = fitted(self.data, self.network)
        examples, title = data, "Image"
        if isinstance(data, Dataset):  # the others are for measuring, so Teach would refuse them
            examples, title = data.train, f"{data.title}, training image"
        if not examples:
            return self.show(sample_scene(), caption="A made-up picture. Press Photo for your own.")
        rows = np.random.default_rng(0).permutation(len(examples))
        self._next_example += 1
        return self.show_from(examples, int(rows[self._next_example % len(rows)]), title)

    @traitlets.observe("network")
    def _read_again(self, change: Any) -> None:
        self.problem = ""
        if self.reading is None:
            return
        network, old, image = self.network, change.old, self.reading.image
        alike = (old.framing, old.input_shape) == (network.framing, network.input_shape)
        if self._frame and not alike:  # only then, since photos are slow
            image = network.image_of(self.source)
        elif old.input_shape != network.input_shape:
            image = resized_image(np.rint(255 * image).astype(np.uint8), network.input_shape) / 255
        self.set_trait("reading", network.read(image, frame=False))

    def reported(self, action: Callable[..., None]) -> Callable[..., None]:
        """`action` as a callback. Its error shows in the widget, in place of the last one."""

        def call(*arguments: Any, **options: Any) -> None:
            self.problem = ""
            with self.reporting():
                action(*arguments, **options)

        return call

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a callback's error in the widget; Jupyter would only put it in a hidden log."""
        try:
            yield
        except InputError as error:
            self.problem = str(error)
        except Exception as error:
            self.problem = f"{type(error).__name__}: {error}"
            raise
