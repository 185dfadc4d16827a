"""Each model here is a shipped one, changed so that it takes its pixels in another way."""

import asyncio

import numpy as np
import onnx
import pytest
from flax import nnx
from samples import SEVEN, TINY, scrambled

import cnn_explorable as cx
from cnn_explorable import cli

DATA = cx.load_dataset("digits-starter")
DIGITS = cx.pretrained("digits")


def saved_bare(network, path):
    """Without what we note in a file of our own."""
    network.save(path)
    model = onnx.load(path)
    del model.metadata_props[:]
    onnx.save(model, path)
    return path


def taking(scale, offset=0, transposed=False, margin=0):
    """The digit network, for pixels × scale + offset."""
    weights = {
        layer: {k: np.array(a) for k, a in own.items()} for layer, own in DIGITS.weights.items()
    }
    first = weights["conv1"]
    first["kernel"] /= scale
    first["bias"] -= offset * first["kernel"].sum(axis=(0, 1, 2))
    if transposed:
        for own in (first, weights["conv2"]):
            own["kernel"] = own["kernel"].swapaxes(0, 1)
        dense = weights["dense1"]
        dense["kernel"] = dense["kernel"].reshape(4, 4, -1).swapaxes(0, 1).reshape(640, 100)
    first["kernel"] = np.pad(first["kernel"], [(margin, margin)] * 2 + [(0, 0)] * 2)
    layers, side = [cx.Conv(20, 5 + 2 * margin), *DIGITS.layers[1:]], 28 + 2 * margin
    return cx.Network(layers, DIGITS.classes, input_shape=(side, side), weights=weights)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ((1,), "0..1, as found"),
        ((255, 0, True), "0..255, as found. It learned transposed"),
        ((2, -1), "-1..1, as found"),
        ((-255, 255), "255..0"),
    ],
)
def test_scaling_and_transposition_are_found_shown_and_saved(model, words, tmp_path):
    network = cx.load_network(saved_bare(taking(*model), tmp_path / "a.onnx"))
    assert network.classes == DIGITS.classes
    images = DATA.test.images[:100]
    np.testing.assert_allclose(network.predict(images), DIGITS.predict(images), atol=1e-4)
    network.save(tmp_path / "b.safetensors")
    assert words in repr(cx.load_network(tmp_path / "b.safetensors"))


def test_standardised_pixels_are_found():
    layers = [cx.Conv(8, 5), cx.BatchNorm(), *TINY[1:]]
    scaling = cx.Rescale(1 / 0.3081, -0.1307 / 0.3081)
    recipe = cx.Recipe(learning_rate=0.01, epochs=2)
    start = cx.Network([scaling, *layers], DIGITS.classes)
    weights = cx.train(start, DATA.train, recipe, progress=False).network.weights
    bare = cx.Network(layers, DIGITS.classes, weights=weights)
    assert cx.Network(nnx.Sequential(*bare.model.layers)).layers[0] == scaling


def test_a_model_for_32_by_32_gets_the_built_in_images_in_its_size(tmp_path):
    network = cx.load_network(saved_bare(taking(1, margin=2), tmp_path / "a.onnx"))
    assert network.read(cx.Drawing(SEVEN)).label == "7"
    assert cx.Mistakes(network).confusions.accuracy > 0.98


def test_it_asks_where_nothing_tells(tmp_path):
    path = saved_bare(scrambled(TINY), tmp_path / "a.onnx")
    for options in ({}, {"data": DATA}):
        with pytest.raises(cx.InputError, match=r"At best it reads .* Give scaling="):
            cx.load_network(path, **options)
    assert cx.load_network(path, scaling="0..255").classes[:2] == ("class 0", "class 1")
    for scaling in ("bytes", "1..1", (0, 0), (1, 2, 3), ((0, 0, 1), 1), 255):
        with pytest.raises(cx.InputError, match="scaling cannot be"):
            cx.load_network(path, scaling=scaling)
    with pytest.raises(cx.InputError, match="10 scores, but classes has 2"):
        cx.load_network(path, "ab", scaling="0..1")


def test_own_data_names_the_classes(tmp_path):
    names = [f"sign {letter}" for letter in "abcdefghij"]
    own = cx.Examples(DATA.test.images, DATA.test.labels, names)
    network = cx.load_network(saved_bare(taking(255), tmp_path / "a.onnx"), data=own)
    assert network.classes == tuple(names)
    assert network.evaluate(own).accuracy > 0.98


def test_the_commands_and_the_trainer_take_such_a_file(tmp_path, capsys):
    path = str(saved_bare(taking(255, margin=2), tmp_path / "a.onnx"))
    assert cli.main(["evaluate", path, "--data", "digits-starter"]) == 0
    said = capsys.readouterr()
    assert "0..255, as found" in said.err
    assert float(said.out.split("%")[0].split()[-1]) > 98
    trainer = cx.Trainer(scrambled(TINY), DATA, cx.Recipe(steps=1))
    trainer._files._open("a.onnx", (tmp_path / "a.onnx").read_bytes())
    assert "0..255, as found" in trainer._words.value
    asyncio.run(trainer.run())
    assert trainer.network.input_shape == (32, 32, 1)
    assert len(trainer.history.loss) == 1
    other = str(saved_bare(scrambled(TINY), tmp_path / "b.onnx"))
    assert cli.main(["read", "seven.png", "--network", other]) == 1
    assert "Give --scaling as" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"\x1c\0\0\0TFL3", "TensorFlow Lite"),
        (b'{"a": 1}', "not a Keras or TensorFlow.js model"),
        (b"\x89HDF\r\n\x1a\n", "cut short or damaged"),
    ],
)
def test_any_other_file_is_named_for_what_it_is(content, words, tmp_path):
    (tmp_path / "mine.h5").write_bytes(content)
    with pytest.raises(cx.InputError, match=words):
        cx.load_network(tmp_path / "mine.h5")
