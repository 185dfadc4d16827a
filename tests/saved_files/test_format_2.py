"""Files of format 2, with what the release that saved them made of them. Never rewrite either."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import DIGITS, SHAPED, UNUSUAL

import cnn_explorable as cx

FOLDER = Path(__file__).with_name("format_2")
DATA = cx.load_dataset("digits-starter", shape=(18, 18, 3))


@pytest.mark.parametrize("name", ["colour.safetensors", "colour.onnx"])
def test_a_network_in_colour(name):
    network = cx.load_network(FOLDER / name)
    assert network.stages == cx.Network(SHAPED["colour"][1], DIGITS, input_shape=(18, 18, 3)).stages
    assert network.reads_photographs
    np.testing.assert_allclose(
        network.predict(DATA.test.images[:1])[0, :3], [0.31794, 0.01268, 0.03105], atol=2e-5
    )


def test_the_other_kinds_of_layer_and_a_finding():
    network = cx.load_network(FOLDER / "imported.safetensors")
    assert network.layers == tuple(UNUSUAL["imported kinds"])
    assert network.finding == "From mine.h5. Pixels: -1..1, as stated."


def test_a_checkpoint_goes_on_as_its_run_did(tmp_path):
    path = shutil.copy(FOLDER / "checkpoint.safetensors", tmp_path)
    assert cx.load_network(path).training[-1]["steps"] == 2
    network = cx.Network(SHAPED["colour"][1], DIGITS, input_shape=(18, 18, 3))
    images = np.arange(100 * 18 * 18 * 3).reshape(100, 18, 18, 3) % 251
    examples = cx.Examples(images, np.arange(100) % 10, DIGITS)
    result = cx.train(network, examples, cx.Recipe(epochs=1), checkpoint=path, progress=False)
    np.testing.assert_allclose(result.history.loss[2:], [2.41115, 2.21592], atol=2e-4)
