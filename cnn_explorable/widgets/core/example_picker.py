"""Picks a data set image as the input: by class, by index or at random."""

import html
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.data.catalogue import data_for
from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.official import official_name
from cnn_explorable.errors import InputError
from cnn_explorable.widgets.core.state import State


class ExamplePicker(ipywidgets.HBox):
    """Picks from `data`, or a Dataset's test images. Without it, from the set with its classes."""

    def __init__(self, state: State, data: Dataset | Examples | None) -> None:
        if not isinstance(data, Dataset | Examples | None):
            raise InputError(f"data must be a data set or Examples, not {type(data).__name__}.")
        self.state, self._data = state, data
        self._rng = np.random.default_rng(0)
        self._quiet = False
        self._class = ipywidgets.Dropdown(tooltip="Show an image of this class")
        self._index = ipywidgets.IntText(description="no.", tooltip="Show the image at this index")
        self._random = ipywidgets.Button(description="Random", tooltip="Another of this class")
        label = ipywidgets.Label("Data set:")
        self._controls = ipywidgets.HBox([label, self._class, self._index, self._random])
        self._controls.add_class("cx-row").add_class("cx-picker")
        self._caption = ipywidgets.HTML().add_class("cx-caption")
        traitlets.dlink((state, "caption"), (self._caption, "value"), html.escape)
        super().__init__([self._controls, self._caption])
        self.add_class("cx-controls")
        self._list_classes()
        state.observe(self._list_classes, "network")
        self._class.observe(lambda _: self._asked(label=self._class.value), "value")
        self._index.observe(lambda _: self._asked(index=self._index.value), "value")
        self._random.on_click(lambda _: self._asked(label=self._class.value))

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
        caption = f"{title} {row}, labelled {examples.classes[examples.labels[row]]}"
        self.state.show(examples.images[row], frame=False, caption=caption)
        self._quietly(self._index, value=row)

    def examples(self) -> tuple[Examples, str]:
        """The images and their title, loaded on first use: a full set takes a second to read."""
        data = data_for(self.state.network.classes) if self._data is None else self._data
        if data is None:
            raise InputError("No built-in data set has this network's classes. Give one as data=.")
        return (
            (data.test, f"{data.title}, test image")
            if isinstance(data, Dataset)
            else (data, "Image")
        )

    def _list_classes(self, _: object = None) -> None:
        given = self._data.test if isinstance(self._data, Dataset) else self._data
        classes = (self.state.network if given is None else given).classes
        options = (("any class", None), *zip(classes, classes, strict=True))
        if options != self._class.options:
            self._quietly(self._class, options=options, index=0)
        self._controls.layout.display = (
            "none" if given is None and not official_name(self.state.network.classes) else None
        )

    def _asked(self, **choice: Any) -> None:
        if not self._quiet:
            with self.state.reporting():
                self.pick(**choice)

    def _quietly(self, control: ipywidgets.Widget, **traits: Any) -> None:
        self._quiet = True
        try:
            for name, value in traits.items():
                setattr(control, name, value)
        finally:
            self._quiet = False
