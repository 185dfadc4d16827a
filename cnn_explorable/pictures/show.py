"""Arrays as a picture, in one call."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.ink.pixel_range import full_strength_for
from cnn_explorable.pictures.array_grid import LabelledArray, array_grid_picture
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.pictures.png import png_bytes, stacked

KINDS = ("ink", "light", "signed", "colour")
_MOST_ARRAYS, _MOST_VALUES, _MOST_NUMBERS = 256, 4_000_000, 4096


@dataclass(frozen=True, repr=False)
class Shown:
    """Appears as a picture when it is a cell's last value."""

    grids: list[LabelledArray]
    columns: int

    def picture(self, scale: float = SHARPNESS) -> Image.Image:
        return stacked([array_grid_picture(self.grids, self.columns)], scale=scale)

    def __repr__(self) -> str:
        return "<Picture>"  # fixed, so that stored notebooks can be compared

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, object], dict[str, object]]:
        image = self.picture()
        return {"image/png": png_bytes(image)}, {"image/png": {"width": image.width // SHARPNESS}}


def show(
    arrays: Any,
    labels: Iterable[object] | None = None,
    *,
    kind: str | Sequence[str] | None = None,
    shared_scale: bool = False,
    numbers: bool | None = None,
    columns: int | None = None,
) -> Shown:
    """A picture of an array, a list or stack of them, or a dictionary of them by label."""
    listed = _listed(arrays, kind == "colour")
    count = len(listed)
    if labels is None:
        labels = arrays if isinstance(arrays, Mapping) else [""] * count
    names = [labels] if isinstance(labels, str) else [str(label) for label in labels]
    kinds = [kind] * count if kind is None or isinstance(kind, str) else list(kind)
    if not count == len(names) == len(kinds):
        raise InputError(f"Give one label and one kind for each array: there are {count}.")
    if columns is None:
        columns = math.ceil(count / math.ceil(count / 8))
    if not isinstance(columns, int) or not 1 <= columns <= 20:
        raise InputError(f"columns must be a whole number from 1 to 20, not {columns!r}.")
    roomy = columns <= 5
    grids = [_labelled(*each, numbers, roomy) for each in zip(names, listed, kinds, strict=True)]
    if sum(grid.values.size for grid in grids if grid.numbered) > _MOST_NUMBERS:
        raise InputError(f"Over {_MOST_NUMBERS:,} numbers do not fit. Say numbers=False.")
    if shared_scale:
        scale = max((grid.scale for grid in grids if grid.kind == "signed"), default=0)
        grids = [p._replace(scale=scale) if p.kind == "signed" else p for p in grids]
    return Shown(grids, columns)


def _listed(arrays: Any, in_colour: bool) -> list[np.ndarray]:
    try:
        if isinstance(arrays, Mapping):
            listed = [np.asarray(array) for array in arrays.values()]
        elif isinstance(arrays, list | tuple) and arrays and np.ndim(arrays[0]) >= 2:
            listed = [np.asarray(array) for array in arrays]
        else:
            listed = _split(np.asarray(arrays), in_colour)
    except ValueError as error:
        raise InputError(f"These are not arrays that can be shown. {error}") from error
    if not 1 <= len(listed) <= _MOST_ARRAYS or sum(a.size for a in listed) > _MOST_VALUES:
        limits = f"1 to {_MOST_ARRAYS} arrays, with up to {_MOST_VALUES:,} values in all"
        raise InputError(f"A picture holds {limits}. Show a part, such as images[:16].")
    return listed


def _split(array: np.ndarray, in_colour: bool) -> list[np.ndarray]:
    if array.shape[3:] == (3,) and (in_colour or array.dtype == np.uint8):
        return list(array)
    if array.ndim != 3 or (array.shape[2] == 3 and (in_colour or array.dtype == np.uint8)):
        return [array]
    first, middle, last = array.shape
    if (first == middle) == (middle == last):
        raise ValueError(f"Shape {array.shape} can be split in two ways: give a list of arrays.")
    return list(np.moveaxis(array, -1, 0) if first == middle else array)


def _labelled(
    label: str, array: np.ndarray, kind: str | None, numbers: bool | None, roomy: bool
) -> LabelledArray:
    if array.dtype.kind not in "biuf" or not array.size or not np.isfinite(array).all():
        raise InputError("Only arrays of finite numbers can be shown, and not empty ones.")
    values = np.atleast_2d(array).astype(float)
    largest = float(np.abs(values).max())
    if kind is None:
        framed = values.shape == (SIDE, SIDE) and values.min() >= 0 and largest <= 1
        ink = framed or array.dtype in (np.uint8, bool)
        kind = "colour" if values.ndim > 2 else "ink" if ink else "signed"
    if kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(map(repr, KINDS))}, not {kind!r}.")
    if values.shape[2:] != ((3,) if kind == "colour" else ()):
        shapes = "(rows, columns), or (rows, columns, 3) for colours"
        raise InputError(f"Each array must have the shape {shapes}, not {array.shape}.")
    if numbers is None:
        numbers = roomy and len(values) <= 6 and values.shape[1] <= 10
    scale = largest if kind == "signed" else full_strength_for(largest)
    return LabelledArray(label, values, kind, scale, numbers and kind != "colour")
