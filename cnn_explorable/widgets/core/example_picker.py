"""Picks a data set image as the input: by class, by index or at random."""

import html

import ipywidgets
import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.networks.default_data import NO_DATA, built_in_set, data_for, fitted
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.state import State


class ExamplePicker(ipywidgets.HBox):
    """Picks from `data`, or a Dataset's test images. By default, from the state's data."""

    def __init__(self, state: State, data: Dataset | Examples | None) -> None:
        self.state, self._data = state, data
        self._rng = np.random.default_rng(0)
        self._class = ipywidgets.Dropdown(description="Data set")
        self._index = ipywidgets.IntText(description="no.")
        self._random = ipywidgets.Button(description="Random", tooltip="Another of this class")
        self._controls = ipywidgets.HBox([self._class, self._index, self._random])
        self._controls.add_class("cx-row").add_class("cx-picker")
        self._caption = ipywidgets.HTML().add_class("cx-caption")
        self._show_caption()
        state.watch(self._show_caption, "caption")
        super().__init__([self._controls, self._caption])
        self.add_class("cx-controls")
        self._list_classes()
        state.watch(self._list_classes, ["network", "data"])
        pick = state.reported(self.pick)
        listen(self._class, lambda label: pick(label=label))
        listen(self._index, lambda index: pick(index=index))
        self._random.on_click(lambda _: pick(label=self._class.value))

    @property
    def data(self) -> Dataset | Examples | None:
        return fitted(self.state.data if self._data is None else self._data, self.state.network)

    def pick(self, *, label: str | None = None, index: int | None = None) -> None:
        """Show the image at `index`, or a random one; with `label`, among that class only."""
        examples, title = self.examples()
        rows = np.arange(len(examples))
        if label is not None:
            if str(label) not in examples.classes:
                raise InputError(f"No class is called {label!r}. Choose from {examples.classes}.")
            rows = rows[examples.labels == examples.classes.index(str(label))]
        if not len(rows):
            raise InputError("There is no such image in this data set. Choose another class.")
        if index is not None and not 0 <= index < len(rows):
            raise InputError(f"There is no image {index}. Choose from 0 to {len(rows) - 1:,}.")
        row = int(self._rng.choice(rows) if index is None else rows[index])
        self.state.show_from(examples, row, title)
        fill(self._index, value=row)

    def examples(self) -> tuple[Examples, str]:
        """The images and their title, loaded on first use: a full set takes a second to read."""
        data = data_for(self.state.network, None) if self.data is None else self.data
        if data is None:
            raise InputError(NO_DATA)
        return (
            (data.test, f"{data.title}, test image")
            if isinstance(data, Dataset)
            else (data, "Image")
        )

    def _list_classes(self, _: object = None) -> None:
        network, data = self.state.network, self.data
        classes = (network if data is None else data).classes
        options = (("any class", None), *zip(classes, classes, strict=True))
        if options != self._class.options:
            fill(self._class, options=options, index=0)
        self._controls.layout.display = (
            "none" if data is None and not built_in_set(network) else None
        )

    def _show_caption(self, _: object = None) -> None:
        self._caption.value = html.escape(self.state.caption)
