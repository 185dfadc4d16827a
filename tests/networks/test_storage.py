import json
import os
import pickle

import numpy as np
import pytest
import safetensors.numpy
from samples import SEVEN, TINY, UNUSUAL, same_weights, scrambled

import cnn_explorable as cx


@pytest.fixture
def path(tmp_path):
    scrambled(TINY).save(tmp_path / "mine.safetensors")
    return tmp_path / "mine.safetensors"


def rewrite(path, change):
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["cnn_explorable"])
    tensors = safetensors.numpy.load(path.read_bytes())
    change(header, tensors)
    path.write_bytes(safetensors.numpy.save(tensors, {"cnn_explorable": json.dumps(header)}))


@pytest.mark.parametrize("name", UNUSUAL)
def test_a_network_comes_back_whole(name, path):
    network = scrambled(UNUSUAL[name], ["<b>", "ж", "七", *"abcdefg"])
    network.framing = cx.Framing(18, "box", 2)
    network = network.after_training(network.weights, steps=np.int64(3))
    network.save(path)
    loaded = cx.load_network(str(path))
    assert same_weights(loaded, network)
    for part in ("layers", "classes", "framing", "training"):
        assert getattr(loaded, part) == getattr(network, part)


@pytest.mark.parametrize("size", [1e6, 1e-9])
def test_a_kernel_that_16_bits_cannot_hold_is_kept_in_32(size, path):
    network = scrambled(TINY)
    network.weights["conv1"]["kernel"] *= size
    network.save(path, half=True)
    kept = cx.load_network(path).weights["conv1"]["kernel"]
    np.testing.assert_array_equal(kept, network.weights["conv1"]["kernel"])


def test_weights_that_could_not_be_opened_again_replace_no_file(path):
    (network := scrambled(TINY)).save(path)
    network.weights["conv1"]["bias"] *= np.nan
    with pytest.raises(cx.InputError, match=r"conv1\.bias holds NaN"):
        network.save(path)
    assert same_weights(cx.load_network(path), scrambled(TINY))


def test_half_precision_changes_little(path):
    scrambled(TINY).save(path, half=True)
    full, half = (n.read(cx.Drawing(SEVEN)) for n in (scrambled(TINY), cx.load_network(path)))
    np.testing.assert_allclose(half.probabilities, full.probabilities, atol=1e-3)


@pytest.mark.parametrize("name", ["digits", "letters", "letters-deep"])
def test_shipped_networks_say_how_they_were_trained(name):
    (run,) = cx.pretrained(name).training
    assert cx.Recipe(**run["recipe"]) == cx.recipe(name, "best")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(cx.InputError, match="No space left"):
        cx.digit_network().save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda good: good[:-9], "cut short"),
        (lambda good: b"", "is empty"),
        (lambda good: pickle.dumps({"conv1": 1}), "Python pickle"),
        (lambda good: safetensors.numpy.save({"w": np.ones(2)}), "another program"),
    ],
)
def test_a_broken_or_foreign_file_is_named(path, content, message):
    path.write_bytes(content(path.read_bytes()))
    with pytest.raises(cx.InputError, match=f"mine.safetensors .*{message}"):
        cx.load_network(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(format_version=3), "Upgrade"),
        (lambda header, _: header["layers"][0].update(type="eval"), "damaged"),
        (lambda _, tensors: tensors.pop("conv1.bias"), r"conv1.bias should be \(4,\)"),
        (lambda _, tensors: tensors.update({"conv1.bias": np.full(4, np.nan)}), "NaN"),
    ],
)
def test_wrong_contents_are_named(path, change, message):
    rewrite(path, change)
    with pytest.raises(cx.InputError, match=message):
        cx.load_network(path)


def test_a_damaged_header_never_raises_anything_else(path):
    good, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(300):
        damaged = bytearray(good)
        damaged[rng.integers(int.from_bytes(good[:8], "little"))] = rng.choice(list(b'09-.,"[{x'))
        path.write_bytes(damaged)
        try:
            cx.load_network(path)
        except cx.InputError:
            refused += 1
    assert refused > 200
