"""Opens a model's file by what it holds, whatever its name. Nothing is run or unpickled."""

import re
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

from cnn_explorable.data.reading import Location, size_of
from cnn_explorable.errors import InputError
from cnn_explorable.file_kinds import HEAD, refuse_if_known
from cnn_explorable.networks.importing import keras_files
from cnn_explorable.networks.importing.converter import convert
from cnn_explorable.networks.importing.finding import Known, imported
from cnn_explorable.networks.storage import check_file_size, framing_from, read_network

_WANTED = "Give a .safetensors, .onnx, .keras or .h5 file, or TensorFlow.js's model.json."
_MOST_MEMBERS = 1000
_PYTORCH = """{name} is from PyTorch. Such a file can run code, and seldom holds the layers. With \
the model's class at hand, bring it in so:
    model = YourModel()
    model.load_state_dict(torch.load({name!r}, map_location="cpu", weights_only=True))
    network = cx.Network(model, classes)
    network.save("network.safetensors")"""


def open_model(path: str | PathLike[str], known: Known) -> dict[str, Any]:
    """The arguments of its Network."""
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"Give the path of a file, not a {type(path).__name__}. "
            "cx.Network(model, classes) takes a model that is in memory."
        )
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    try:
        return _in_folder(path, path.name, known) if path.is_dir() else _in_file(path, known)
    except InputError:
        raise
    except OSError as error:
        if error.filename:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
        raise _damaged(path) from error
    except ImportError:
        raise
    except Exception as error:  # each library has errors of its own for what does not add up
        raise _damaged(path) from error


def _damaged(path: Path) -> InputError:
    return InputError(f"{path.name} is cut short or damaged. Copy or save it again.")


def _in_file(path: Location, known: Known) -> dict[str, Any]:
    check_file_size(path.name, size_of(path))
    with path.open("rb") as file:
        head = file.read(HEAD)
    if head.startswith(b"\x89HDF") or re.match(rb"(\xef\xbb\xbf)?\s*\{\s*\"(?!cells)", head):
        read = keras_files.read_h5 if head.startswith(b"\x89HDF") else keras_files.read_json
        return imported(read(path), known, path.name)._asdict()
    if head.startswith(b"\x80\x02\x8a\nl\xfc\x9cF") or re.match(rb"(?s)PK.*?data\.pkl", head):
        raise InputError(_PYTORCH.format(name=path.name))
    if isinstance(path, Path) and head[8:9] == b"{":
        return _our_own(path, known)
    if isinstance(path, Path) and head.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            if len(members := archive.infolist()) > _MOST_MEMBERS:
                raise InputError(f"{path.name} holds over {_MOST_MEMBERS:,} files. {_WANTED}")
            check_file_size(f"{path.name}, unpacked,", sum(each.file_size for each in members))
            return _in_folder(zipfile.Path(archive), path.name, known, head)
    if isinstance(path, Path) and re.match(rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]", head):
        if path.suffix == ".pb":
            raise InputError(f"{path.name} is a TensorFlow graph. Save the model as .keras.")
        return _onnx(path, known)
    refuse_if_known(path.name, head, _WANTED)
    raise InputError(
        f"{path.name} is damaged, or is no kind of model that can be opened. {_WANTED}"
    )


def _in_folder(folder: Any, name: str, known: Known, head: bytes = b"") -> dict[str, Any]:
    """A .keras file is a zipped folder, and a TensorFlow.js model is a folder or a zip of one."""
    inside = {each.name: each for each in folder.iterdir() if not each.name.startswith((".", "__"))}
    if len(inside) == 1 and (only := next(iter(inside.values()))).is_dir():
        return _in_folder(only, name, known, head)
    if "saved_model.pb" in inside:
        raise InputError(f"{name} is a TensorFlow SavedModel. Save the model as .keras or .h5.")
    models = [each for each in inside if each.endswith((".json", ".h5", ".hdf5"))]
    usual = [each for each in ("model.json", "config.json") if each in inside]
    if not usual and len({each.split(".")[0] for each in models}) != 1:
        if head and not re.search(rb"\.(json|bin|h5)", head):
            refuse_if_known(name, head, f"It holds no Keras or TensorFlow.js model. {_WANTED}")
        raise InputError(f"{name} does not hold one Keras or TensorFlow.js model. {_WANTED}")
    chosen = inside[(usual or models)[0]]
    read = keras_files.read_json if chosen.name.endswith(".json") else keras_files.read_h5
    return imported(read(chosen), known, name)._asdict()


def _our_own(path: Path, known: Known) -> dict[str, Any]:
    arguments, _ = read_network(path)
    if known.scaling is not None or known.transpose is not None:
        raise InputError(f"{path.name} has its scaling in it. Leave out scaling and transpose.")
    return arguments if known.classes is None else arguments | {"classes": known.classes}


def _onnx(path: Path, known: Known) -> dict[str, Any]:
    from cnn_explorable.networks.importing.from_onnx import read_onnx  # onnx is slow to import

    model, noted = read_onnx(path.read_bytes(), path)
    if not noted or known.scaling is not None or known.transpose is not None:
        return imported(model, known, path.name)._asdict()
    own = convert(model)
    return {
        **{"layers": own.layers, "weights": own.weights, "input_shape": own.input_shape},
        "classes": noted["classes"] if known.classes is None else known.classes,
        "framing": framing_from(noted["framing"]),
        "training": [dict(run) for run in noted["training"]],
        "finding": str(noted["finding"]),
    }
