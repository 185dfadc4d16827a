"""Finds the configuration and the weights in Keras's and TensorFlow.js's files."""

import io
import json
import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from cnn_explorable.data.reading import Location, size_of
from cnn_explorable.errors import InputError
from cnn_explorable.networks.importing.description import Description
from cnn_explorable.networks.importing.from_keras import Config, Place, describe_keras
from cnn_explorable.networks.importing.hdf5 import CONFIG, COUNT, read_hdf5
from cnn_explorable.networks.stages import MAX_WEIGHTS
from cnn_explorable.networks.storage import check_file_size, file_beside

_MAX_JSON_BYTES = 10_000_000


def read_h5(path: Location) -> Description:
    """A whole model, or its weights alone, with its JSON beside them."""
    arrays = _arrays(path)
    if config := arrays[CONFIG].item():
        return _described(json.loads(config), arrays)
    beside = [each for each in _beside(path, ".json") if _is_model(_json(each))]
    if len(beside) != 1:
        raise InputError(
            f"{path.name} holds weights without their layers. Put the JSON that model.to_json() "
            "gives beside it under the same name, or save the whole model with model.save()."
        )
    return _described(_json(beside[0]), arrays)


def read_json(path: Location) -> Description:
    """A TensorFlow.js model, or a Keras model's configuration with a .h5 beside it."""
    config = _json(path)
    if "weightsManifest" in config:
        return _tensorflow_js(config, path)
    if not _is_model(config):
        raise InputError(f"{path.name} is JSON, but not a Keras or TensorFlow.js model.")
    if len(beside := _beside(path, ".h5", ".hdf5")) != 1:
        raise InputError(f"{path.name} holds layers without weights. Put their .h5 file beside it.")
    return _described(config, _arrays(beside[0]))


def _is_model(config: Any) -> bool:
    return isinstance(config, dict) and {"class_name", "config"} <= config.keys()


def _beside(path: Any, *suffixes: str) -> list[Any]:
    """The one with the same name, or else all."""
    found = [each for each in path.parent.iterdir() if each.name.lower().endswith(suffixes)]
    stem = path.name.split(".")[0]
    return [each for each in found if each.name.split(".")[0] == stem] or found


def _json(path: Location) -> Any:
    """Empty for one that is too long to be a model."""
    return json.loads(path.read_bytes()) if size_of(path) <= _MAX_JSON_BYTES else {}


def _arrays(path: Location) -> dict[str, np.ndarray]:
    check_file_size(path.name, size_of(path))
    arrays = read_hdf5(path.read_bytes(), MAX_WEIGHTS)
    _check_count(arrays[COUNT].item())
    return {name.replace("\\", "/").removeprefix("model_weights/"): a for name, a in arrays.items()}


def _described(config: Config, arrays: dict[str, np.ndarray]) -> Description:
    numbered = any("/vars/" in path for path in arrays)
    return describe_keras(config, partial(_by_number if numbered else _by_name, arrays))


def _check_count(count: int) -> None:
    if count > MAX_WEIGHTS:
        raise InputError(f"The model has {count:,} parameters; the limit is {MAX_WEIGHTS:,}.")


def _by_number(arrays: Mapping[str, Any], places: list[Place], names: list[str]) -> list[Any]:
    """As in Keras 3: layers/conv2d_1/vars/0."""
    folder = "".join(f"[a-z_]+/{re.escape(place.key)}/" for place in places)
    return [_only(arrays, f"{folder}vars/{number}") for number in range(len(names))]


def _by_name(arrays: Mapping[str, Any], places: list[Place], names: list[str]) -> list[Any]:
    """As in Keras 2: conv2d_1/conv2d_1/kernel:0. Any folder may lie within a layer's."""
    own = re.escape(places[-1].name)
    folder = f"{own}/(.*/)?" if len(places) == 1 else f"(.*/)?{own}/"
    return [_only(arrays, rf"{folder}{name}(_\d+)?(:0)?") for name in names]


def _only(arrays: Mapping[str, Any], pattern: str) -> np.ndarray:
    found = [array for path, array in arrays.items() if re.fullmatch(pattern, path)]
    if len(found) != 1:
        raise InputError("its weights are not in the file, which may be another model's")
    return np.asarray(found[0], np.float32)


def _tensorflow_js(model: Config, path: Location) -> Description:
    topology = model["modelTopology"]
    if "node" in topology:
        raise InputError(
            f"{path.name} is a TensorFlow.js graph model, which has no layers. Give the Keras "
            "model that it was converted from, or convert that to a tfjs_layers_model."
        )
    groups, arrays = model["weightsManifest"], dict[str, np.ndarray]()
    _check_count(sum(math.prod(each["shape"]) for group in groups for each in group["weights"]))
    for group in groups:
        shards = [file_beside(path, name) for name in group["paths"]]
        check_file_size(path.name, sum(map(size_of, shards)))
        content = io.BytesIO(b"".join(shard.read_bytes() for shard in shards))
        arrays |= {each["name"]: _next_array(content.read, each) for each in group["weights"]}
    return describe_keras(topology.get("model_config", topology), partial(_by_name, arrays))


def _next_array(read: Callable[[int], bytes], entry: Config) -> np.ndarray:
    packing = entry.get("quantization", entry)
    kind = np.dtype(packing["dtype"])
    stored = np.frombuffer(read(math.prod(entry["shape"]) * kind.itemsize), kind)
    return stored.reshape(entry["shape"]) * float(packing.get("scale", 1)) + packing.get("min", 0)
