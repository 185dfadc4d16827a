"""Weight files: safetensors, with the rest of the network as JSON in the header.

docs/networks.md describes the format. Nothing in a file is ever run or unpickled.
"""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.shrinking import PictureFraming
from cnn_explorable.networks.layers import LAYER_TYPES, Layer
from cnn_explorable.networks.stages import MAX_WEIGHTS, Stage, checked_weights

FORMAT_VERSION = 1
MAX_FILE_BYTES = 16 * MAX_WEIGHTS  # room for a checkpoint, which adds the optimiser's memory
_HEADER_KEY = "cnn_explorable"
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
    framing: Framing
    training: tuple[dict[str, Any], ...]
    weights: Any


def encode_network(
    network: Saveable, *, half: bool = False, extra: Mapping[str, np.ndarray] | None = None
) -> bytes:
    description: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "layers": [{"type": type(layer).__name__, **asdict(layer)} for layer in network.layers],
        "classes": network.classes,
        "framing": asdict(network.framing),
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
    return safetensors.numpy.save(tensors, {_HEADER_KEY: header})


def _in_16_bits(array: np.ndarray) -> np.ndarray:
    """Unless it would overflow them, or is so tiny that they would lose its digits."""
    limits = np.finfo(np.float16)
    fits = limits.smallest_normal <= np.abs(array).max() <= limits.max
    return array.astype(np.float16) if fits else array


def save_network(network: Saveable, path: Path, **options: Any) -> None:
    try:
        write_atomically(path.expanduser(), encode_network(network, **options))
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Choose another place.") from error


def read_network(path: str | PathLike[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The arguments that rebuild the saved Network, and the file's extra arrays."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the path of a .safetensors file, not a {type(path).__name__}.")
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    try:
        with safe_open(path, "numpy") as file:
            description = _description((file.metadata() or {}).get(_HEADER_KEY), path.name)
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


def _checksum(tensors: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for key, array in sorted(tensors.items()):
        checksum = zlib.crc32(f"{key} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def _description(header: str | None, name: str) -> dict[str, Any]:
    if header is None:
        raise InputError(
            f"{name} holds weights from another program. Give a file that network.save() wrote."
        )
    description = json.loads(header)
    if (version := description["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade cnn-explorable."
        )
    return description


def _arguments(description: dict[str, Any]) -> dict[str, Any]:
    framing = description["framing"]
    return {
        "layers": [LAYER_TYPES[layer.pop("type")](**layer) for layer in description["layers"]],
        "classes": description["classes"],
        "framing": (PictureFraming if "kind" in framing else Framing)(**framing),
        "training": [dict(run) for run in description["training"]],
        "weights": {},
    }
