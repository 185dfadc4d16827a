"""Edit a list of layers, and see its shapes and costs change."""

import ast
import html
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any

import ipywidgets
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.networks.editing import classes_code, network_code, shape_code
from cnn_explorable.networks.layers import LAYER_TYPES, Conv, Dense, Flatten, Layer, MaxPool, ReLU
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage, shape_text, walk
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Text
from cnn_explorable.pictures.network.diagram import diagram
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.widgets.core.card import Card, Problem
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import View

_USUAL = {"Conv": Conv(16, 3), "Dense": Dense(64)}


class Builder(Card):
    """Starts from `network`, or from a small one for digits.

    Any edit draws fresh weights. While the stack is impossible, `network` and `code` raise.
    """

    def __init__(self, network: Network | None = None) -> None:
        small = [Conv(8, 3), ReLU(), MaxPool(2), Flatten(), Dense(10)]
        super().__init__(State(Network(small, "0123456789") if network is None else network))
        self._rows, self._code = ipywidgets.VBox(), ipywidgets.HTML()
        self._view = View("A diagram of the network.").add_class("cx-still")
        titles = "<span>layer</span>" + _figures("output", "parameters", "multiplications")
        head = ipywidgets.HTML(titles).add_class("cx-figures").add_class("cx-head")
        self.fill([self._view, head, self._rows, Problem(self.state), self._code])
        self.add_class("cx-builder")
        self._rows.children = [self._row(layer) for layer in self.network.layers]
        self._update()

    @property
    def network(self) -> Network:
        self.state.check_current()
        return self.state.network

    @property
    def code(self) -> str:
        """The Python that builds these layers."""
        return network_code(
            self.network.layers,
            classes_code(self.network.classes),
            *shape_code(self.network.input_shape),
        )

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        problem = Picture.of(WIDTH, 30, [Text(0, 18, self.state.stale).within(WIDTH)])
        return stacked([problem if self.state.stale else self._view.picture], note, scale)

    def _row(self, layer: Layer) -> "_Row":
        return _Row(layer, self._update, {"↑": self._raise, "+": self._insert, "×": self._remove})

    def _raise(self, rows: list["_Row"], place: int) -> None:
        rows.insert(max(place - 1, 0), rows.pop(place))

    def _insert(self, rows: list["_Row"], place: int) -> None:
        rows.insert(place + 1, self._row(ReLU()))

    def _remove(self, rows: list["_Row"], place: int) -> None:
        if len(rows) > 1:
            del rows[place]

    def _update(self, edit: Callable[..., None] | None = None, row: "_Row | None" = None) -> None:
        if edit and row in self._rows.children:
            rows = list(self._rows.children)
            edit(rows, rows.index(row))
            self._rows.children = rows
        for number, each in enumerate(self._rows.children, 1):
            each.number.value = str(number)
        stages: list[Stage] = []
        before = self.state.network
        try:
            layers = tuple(row.layer() for row in self._rows.children)
            for stage in walk(layers, before.input_shape):  # the shapes are shown as far as they go
                stages.append(stage)
            if layers != before.layers:
                self.state.network = before.with_layers(layers, before.classes)
            self.state.stale = ""
        except InputError as error:
            self.state.stale = str(error)
        for place, each in enumerate(self._rows.children):
            each.show(stages[place] if place < len(stages) else None)
        self._view.show(diagram(self.state.network.stages, self.state.network.finding))
        self._code.value = "" if self.state.stale else f"<pre>{html.escape(self.code)}</pre>"
        self.describe(self.state.stale or f"{self.network.parameters:,} parameters.")


class _Row(ipywidgets.HBox):
    _TIPS = {"↑": "Move up", "+": "Add a layer below", "×": "Remove"}  # noqa: RUF012

    def __init__(self, layer: Layer, changed: Callable[..., None], edits: dict[str, Any]) -> None:
        self._changed = changed
        self._kind = ipywidgets.Dropdown(options=list(LAYER_TYPES), value=type(layer).__name__)
        self._kind.observe(self._change_kind, "value")
        self._numbers = ipywidgets.HBox().add_class("cx-row").add_class("cx-numbers")
        self.number = ipywidgets.Label().add_class("cx-place")
        self._figures = ipywidgets.HTML().add_class("cx-figures")
        buttons = [ipywidgets.Button(description=sign, tooltip=self._TIPS[sign]) for sign in edits]
        for button, edit in zip(buttons, edits.values(), strict=True):
            button.on_click(lambda _, edit=edit: changed(edit, self))
        super().__init__([self.number, self._kind, self._numbers, self._figures, *buttons])
        self.add_class("cx-row")
        self._offer(layer)

    def layer(self) -> Layer:
        numbers = {
            box.description.replace(" ", "_"): _value_in(box) for box in self._numbers.children
        }
        try:
            return LAYER_TYPES[self._kind.value](**numbers)
        except InputError as error:
            raise InputError(f"Layer {self.number.value}, {error}") from error

    def show(self, stage: Stage | None) -> None:
        self._figures.value = (
            _figures(shape_text(stage.shape), f"{stage.parameters:,}", f"{stage.multiplications:,}")
            if stage
            else _figures("?", "", "")
        )

    def _change_kind(self, change: Any) -> None:
        self._offer(_USUAL.get(change.new) or LAYER_TYPES[change.new]())
        self._changed()

    def _offer(self, layer: Layer) -> None:
        boxes = [_box_for(field, getattr(layer, field.name)) for field in fields(layer)]
        for box in boxes:
            box.observe(lambda _: self._changed(), "value")
        self._numbers.children = boxes


def _box_for(field: Field[Any], value: Any) -> ipywidgets.Widget:
    """A field that may hold a word or several numbers, as padding does, is typed as in Python."""
    boxes = {int: ipywidgets.IntText, float: ipywidgets.FloatText, bool: ipywidgets.Checkbox}
    name = field.name.replace("_", " ")
    if field.type is bool and value == field.default:  # a rare option would crowd every row
        return ipywidgets.Checkbox(value, description=name, layout={"display": "none"})
    if field.type in boxes:
        return boxes[field.type](value=value, description=name)
    text, hint = "" if value is None else str(value), "size" if field.name == "stride" else ""
    box = ipywidgets.Text(text, description=name, placeholder=hint, continuous_update=False)
    return box.add_class("cx-typed")


def _value_in(box: ipywidgets.Widget) -> Any:
    if not isinstance(box.value, str):
        return box.value
    try:
        return ast.literal_eval(box.value.strip()[:200] or "None")
    except (SyntaxError, ValueError):
        return box.value.strip()  # a word, such as same


def _figures(*texts: str) -> str:
    return "".join(f"<span>{text}</span>" for text in texts)
