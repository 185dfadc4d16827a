"""Every reader, given damaged input, gives a sound result or an InputError, and never warns."""

import functools
import gzip
import io
import json
import shutil
from contextlib import suppress

import jax
import keras
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import safetensors.numpy
from samples import SEVEN, TINY, UNUSUAL, any_network, scrambled
from sets import everything, fill_folder, idx_bytes, written

import cnn_explorable as cx
from cnn_explorable.ink.framing import DIGIT_FRAMING
from cnn_explorable.ink.image import to_image
from cnn_explorable.networks.importing import hdf5, keras_files
from cnn_explorable.training.checkpoints import Checkpoint
from cnn_explorable.training.run import Run

ROUNDS = 100
DIGITS = cx.load_dataset("digits-starter").test[:10]
SMALL = DIGITS.images[:4, 10:15, 10:15]
ODD = [None, True, -1, 0, 0.5, 10**30, 1e308, -1e308, float("nan"), "", "x", [], [[]], {}, {"a": 1}]
PIECES = [
    b"",
    b"\0",
    b"\xff\xfe",
    b'"',
    b"\n",
    b"\r",
    b",",
    b";",
    b"-",
    b".",
    b"9" * 30,
    b"e",
    b"[",
]


def damaged(content, rounds=ROUNDS, within=None):
    """Copies with a few bytes changed, inserted or dropped among the first `within`, or cut."""
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        copy = bytearray(content)
        for place in rng.integers(within or len(content), size=rng.integers(1, 4)):
            piece = rng.bytes(1) if rng.random() < 0.4 else PIECES[rng.integers(len(PIECES))]
            copy[place : place + rng.choice([len(piece), len(piece), 0, 9])] = piece
        yield bytes(copy[: rng.integers(len(copy))] if rng.random() < 0.1 else copy)


def mutated(value, rng):
    """A copy of nested lists and dicts with one part replaced by something odd."""
    if not isinstance(value, list | dict) or not value or rng.random() < 0.1:
        return ODD[rng.integers(len(ODD))]
    copy = value.copy()
    key = list(copy if isinstance(copy, dict) else range(len(copy)))[rng.integers(len(copy))]
    copy[key] = mutated(copy[key], rng)
    return copy


def outcomes(read, inputs):
    """The results of those inputs that are not refused. Some must be, or nothing was tested."""
    results, inputs = [], list(inputs)
    for each in inputs:
        with suppress(cx.InputError):
            results.append(read(each))
    assert len(results) < len(inputs)
    return results


def through(path, read):
    def write_and_read(content):
        path.write_bytes(content)
        return read(path)

    return write_and_read


@pytest.mark.parametrize("name", ["a-images", "a-labels"])
@pytest.mark.parametrize("pack", [bytes, lambda plain: gzip.compress(plain, mtime=0)])
def test_idx(name, pack, tmp_path):
    files = {"a-images": idx_bytes(SMALL), "a-labels": idx_bytes(np.arange(4))}
    for each, content in files.items():
        (tmp_path / each).write_bytes(content)
    content = pack(files[name])
    inputs = damaged(content, within=min(len(content), 24))
    for data in outcomes(through(tmp_path / name, cx.load_dataset), inputs):
        assert len(everything(data)) == 4


@pytest.mark.parametrize("header", [[], [["label", *(f"p{n}" for n in range(25))]]])
@pytest.mark.parametrize("separator", ",;")
def test_csv(header, separator, tmp_path):
    rows = header + np.column_stack([range(4), SMALL.reshape(4, 25)]).astype(str).tolist()
    content = "\n".join(map(separator.join, rows)).encode()
    read = through(tmp_path / "a.csv", lambda path: cx.load_dataset(path, framing="scenes"))
    for data in outcomes(read, damaged(content)):
        assert 2 <= len(everything(data)) <= 4


def test_folder(tmp_path):
    victim = fill_folder(tmp_path, {"a": "L", "b": "T"}, count=2, side=20) / "a" / "0.png"
    read = through(victim, lambda _: cx.load_dataset(tmp_path))
    for data in outcomes(read, damaged(victim.read_bytes(), 40)):
        assert len(everything(data)) == 4


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"])
def test_images(format):
    written("L", 28).save(file := io.BytesIO(), format)
    inputs = damaged(file.getvalue(), 40, within=150)
    for image in outcomes(lambda each: to_image(each, DIGIT_FRAMING, frame=False), inputs):
        assert 0 <= image.min() <= image.max() <= 1


def test_drawings():
    rng, strokes = np.random.default_rng(0), [[list(point) for point in SEVEN[0]]] * 2
    inputs = [mutated(mutated(strokes, rng), rng) for _ in range(5 * ROUNDS)]
    images = outcomes(lambda each: to_image(cx.Drawing(each), DIGIT_FRAMING), inputs)
    assert images
    assert all(0 <= image.min() < image.max() <= 1 for image in images)


def test_weights(tmp_path):
    path, rng = tmp_path / "a.safetensors", np.random.default_rng(0)
    scrambled(UNUSUAL["every kind"]).save(path)
    content = path.read_bytes()
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["cnn_explorable"])
    tensors = safetensors.numpy.load(content)
    headers = [json.dumps(mutated(header, rng)) for _ in range(3 * ROUNDS)] + ["[" * 100_000]
    inputs = [safetensors.numpy.save(tensors, {"cnn_explorable": text}) for text in headers]
    for value in (np.complex64(1j), 1e300, True):
        odd = {name: np.full(array.shape, value) for name, array in tensors.items()}
        inputs.append(safetensors.numpy.save(odd, {"cnn_explorable": json.dumps(header)}))
    inputs += damaged(content, within=int.from_bytes(content[:8], "little"))
    networks = outcomes(through(path, cx.load_network), inputs)
    for network in networks:
        assert all(np.isfinite(array).all() for array in jax.tree.leaves(network.weights))
        assert to_image(cx.Drawing(SEVEN), network.framing).shape == (28, 28)
        assert len(network.classes) == 10


def test_checkpoints(tmp_path):
    path, network = tmp_path / "run.safetensors", scrambled(TINY)

    def resumed(path):
        run = Run(network, DIGITS, cx.Recipe())
        Checkpoint(path, run)
        arrays = jax.tree.leaves((run.snapshot.network.weights, run.optimizer_state))
        return [np.asarray(array).tobytes() for array in arrays], run.step

    expected, content = resumed(path), path.read_bytes()
    inputs = [*damaged(content, 150, int.from_bytes(content[:8], "little")), *damaged(content, 30)]
    assert all(result == expected for result in outcomes(through(path, resumed), inputs))


def open_model(path):
    return cx.load_network(path, scaling="0..1")


def assert_sound(networks):
    for network in networks:
        assert all(np.isfinite(array).all() for array in jax.tree.leaves(network.weights))
        assert network.image_of(cx.Drawing(SEVEN)).shape[0] == network.input_shape[0]


def test_onnx(tmp_path):
    any_network("colour").save(path := tmp_path / "a.onnx")
    content = path.read_bytes()
    assert_sound(outcomes(through(path, cx.load_network), damaged(content, 3 * ROUNDS)))


@pytest.mark.filterwarnings("ignore:::keras")
@pytest.mark.parametrize("name", ["a.h5", "a.keras", "a.json"])
def test_keras(name, tmp_path, monkeypatch):
    monkeypatch.setattr(hdf5, "SECONDS", 3)  # the library never ends on some
    k, rng = keras.layers, np.random.default_rng(0)
    layers = [k.ZeroPadding2D(), k.Conv2D(2, 3, activation="relu"), k.BatchNormalization()]
    layers += [k.MaxPooling2D(), k.Rescaling(2), k.Flatten(), k.Dropout(0.1), k.Dense(2, "softmax")]
    model = keras.Sequential([keras.Input((6, 6, 1)), *layers])
    if name == "a.json":
        model.save_weights(tmp_path / "a.weights.h5")
        monkeypatch.setattr(keras_files, "read_hdf5", functools.cache(hdf5.read_hdf5))
        config = json.loads(model.to_json())
        inputs = [json.dumps(mutated(config, rng)).encode() for _ in range(3 * ROUNDS)]
    else:
        model.save(tmp_path / name)
        inputs = damaged((tmp_path / name).read_bytes(), 40)
    assert_sound(outcomes(through(tmp_path / name, open_model), inputs))


@pytest.mark.parametrize("name", ["a.npz", "a.parquet", "a.zip", "pair/x.npy", "named/a.csv"])
def test_other_data_files(name, tmp_path):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    np.savez(tmp_path / "a.npz", x=SMALL, y=np.arange(4))
    pq.write_table(pa.table({"image": SMALL.tolist(), "label": range(4)}), tmp_path / "a.parquet")
    fill_folder(tmp_path / "named" / "all", {"a": "L", "b": "T"}, count=2, side=8)
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "named" / "all")
    (tmp_path / "named" / "a.csv").write_text("file,label\na/0.png,x\nb/0.png,y\nb/1.png,x\n")
    if name == "pair/x.npy":
        np.save(path, SMALL)
        np.save(path.with_stem("y"), np.arange(4))
    source = path.parent if name == "pair/x.npy" else path
    read = through(path, lambda _: cx.load_dataset(source, framing="scenes"))
    for data in outcomes(read, damaged(path.read_bytes())):
        assert 2 <= len(everything(data)) <= 4
