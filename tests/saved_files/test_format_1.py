"""Files that the first release saved, with what it made of them. Never rewrite either."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import DIGITS, UNUSUAL

import cnn_explorable as cx

DATA = cx.load_dataset("digits-starter")
LAYERS = [
    *(cx.Conv(3, 4, stride=2, padding=2), cx.BatchNorm(), cx.Tanh(), cx.AvgPool(3)),
    *(cx.Flatten(), cx.Dense(10)),
]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy")


def test_weights(folder):
    network = cx.load_network(folder / "weights.safetensors")
    assert network.layers == tuple(UNUSUAL["every kind"])
    assert network.classes == tuple(DIGITS)
    assert network.framing == cx.Framing(20, "mass", 2.5)
    assert network.training[0]["recipe"]["batch_size"] == 32
    assert network.evaluate(DATA.test).accuracy > 0.5
    first = network.predict(DATA.test.images[:1])[0]
    np.testing.assert_allclose(first[[0, 5, 6]], [0.88205, 0.00654, 0.1005], atol=2e-5)
    assert cx.Mistakes(network).confusions.examples is DATA.validation


def test_weights_in_16_bits(folder):
    first = cx.load_network(folder / "weights-half.safetensors").predict(DATA.test.images[:1])[0]
    np.testing.assert_allclose(first[[0, 4, 8]], [0.08093, 0.11378, 0.11993], atol=2e-5)


@pytest.mark.parametrize(
    ("optimizer", "last_losses"),
    [("adam", [2.17407, 2.21314, 2.10051]), ("momentum", [2.27852, 2.40642, 2.37115])],
)
def test_a_checkpoint_goes_on_as_its_run_did(optimizer, last_losses, folder):
    path = folder / f"checkpoint-{optimizer}.safetensors"
    assert cx.load_network(path).training[-1]["steps"] == 5
    recipe = cx.Recipe(optimizer=optimizer, learning_rate=0.01, epochs=2, weight_decay=0.1)
    # Without it now, the first epoch's validation can come only from the file.
    result = cx.train(cx.Network(LAYERS, DIGITS), DATA.train[:100], recipe, checkpoint=path)
    np.testing.assert_allclose(result.history.loss[5:], last_losses, atol=2e-4)
    assert list(result.history.validation_epoch) == [1]
    assert list(result.history.batch_size) == [32, 32, 32, 4] * 2


def test_drawings_and_what_was_removed(folder):
    collector = cx.Collector(folder / "collector.json")
    collector.put_back()
    strokes = {
        name: [[stroke.tolist() for stroke in drawing.strokes] for drawing in own]
        for name, own in collector.drawings.items()
    }
    assert strokes == {
        "七": [[[[177, 150], [823, 150], [392, 850]]]],
        "A": [
            [[[200, 850], [500, 150], [800, 850]], [[300, 600], [700, 600]]],
            [[[150, 150], [850, 850]]],
        ],
        "empty": [],
    }
