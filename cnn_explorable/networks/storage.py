"""Weight files: safetensors, with the rest of the network as JSON in the header.

docs/networks.md describes the format. Nothing in a file is ever run or unpickled.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from cnn_explorable.data.reading import size_of
from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import USUAL_SHAPE, InputShape
from cnn_explorable.ink.shrinking import PictureFraming
from cnn_explorable.networks.layers import LAYER_TYPES, Layer
from cnn_explorable.networks.stages import MAX_WEIGHTS, Stage, checked_weights

FORMAT_VERSION = 2
MAX_FILE_BYTES = 16 * MAX_WEIGHTS  # room for a checkpoint, which adds the optimiser's memory
HEADER_KEY = "cnn_explorable"
_EXTRA = "run/"  # a checkpoint's arrays, which a network passes over
_DAMAGE = (
    SafetensorError,
    OSError,
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    RecursionError,
)


class Saveable(Protocol):
    """What a file holds of a network."""

    layers: tuple[Layer, ...]
    stages: tuple[Stage, ...]
    classes: tuple[str, ...]
    input_shape: InputShape
    framing: Framing
    finding: str
    training: tuple[dict[str, Any], ...]
    weights: Any


def encode_network(
    network: Saveable, *, half: bool = False, extra: Mapping[str, np.ndarray] | None = None
) -> bytes:
    description: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "layers": [{"type": type(layer).__name__, **asdict(layer)} for layer in network.layers],
        "classes": network.classes,
        "input_shape": network.input_shape,
        "framing": asdict(network.framing),
        "finding": network.finding,
        "training": network.training,
    }
    # `weights` can be edited, and what could not be opened again must not replace a good file.
    weights = checked_weights(network.stages, network.weights)
    tensors = {
        # Only kernels are large enough to matter.
        f"{layer}.{name}": np.ascontiguousarray(
            _in_16_bits(array) if half and name == "kernel" else array
        )
        for layer, arrays in weights.items()
        for name, array in arrays.items()
    }
    tensors |= {_EXTRA + name: np.asarray(a, order="C") for name, a in (extra or {}).items()}
    if extra:  # a run resumes unwatched, so damage to its file must not pass
        description["checksum"] = _checksum(tensors)
    header = json.dumps(description, default=lambda number: number.item())  # NumPy's numbers
    return safetensors.numpy.save(tensors, {HEADER_KEY: header})


def _in_16_bits(array: np.ndarray) -> np.ndarray:
    """Unless it would overflow them, or is so tiny that they would lose its digits."""
    limits = np.finfo(np.float16)
    fits = limits.smallest_normal <= np.abs(array).max() <= limits.max
    return array.astype(np.float16) if fits else array


def save_file(path: Path, content: bytes) -> None:
    try:
        write_atomically(path.expanduser(), content)
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Choose another place.") from error


def read_network(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The arguments that rebuild the saved Network, and the file's extra arrays."""
    check_file_size(path.name, size_of(path))
    try:
        with safe_open(path, "numpy") as file:
            description = _description((file.metadata() or {}).get(HEADER_KEY), path.name)
            arguments = _arguments(description)
            tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if "checksum" in description and description["checksum"] != _checksum(tensors):
            raise ValueError("its checksum is wrong")
        extra = {}
        for key, array in tensors.items():
            if key.startswith(_EXTRA):
                extra[key.removeprefix(_EXTRA)] = array
            else:
                layer, name = key.split(".")
                arguments["weights"].setdefault(layer, {})[name] = array
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} is cut short, damaged or not a safetensors file ({error}). "
            "Copy or save it again."
        ) from error
    return arguments, extra


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")


def _checksum(tensors: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for key, array in sorted(tensors.items()):
        checksum = zlib.crc32(f"{key} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def _description(header: str | None, name: str) -> dict[str, Any]:
    if header is None:
        raise InputError(
            f"{name} holds weights from another program, without their layers. Load them into "
            "their model, and give that to cx.Network(model, classes)."
        )
    description = json.loads(header)
    if (version := description["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade cnn-explorable."
        )
    return description


def _arguments(description: dict[str, Any]) -> dict[str, Any]:
    return {
        "layers": [LAYER_TYPES[layer.pop("type")](**layer) for layer in description["layers"]],
        "classes": description["classes"],
        "input_shape": description.get("input_shape", USUAL_SHAPE),  # format 1 has no other
        "framing": framing_from(description["framing"]),
        "finding": str(description.get("finding", "")),
        "training": [dict(run) for run in description["training"]],
        "weights": {},
    }


def framing_from(fields: dict[str, Any]) -> Framing:
    return (PictureFraming if "kind" in fields else Framing)(**fields)


def file_beside(path: Any, name: str) -> Any:
    """The weights that a model at `path` names. It may name no file elsewhere."""
    name = name.removeprefix("./")
    if "/" in name or "\\" in name or ":" in name or not (path.parent / name).is_file():
        raise InputError(f"{path.name} needs its weights, {name[:80]}, in the same folder.")
    check_file_size(name, size_of(path.parent / name))
    return path.parent / name
