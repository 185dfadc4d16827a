import loops
import numpy as np
import pytest
from samples import EVERY_NETWORK, SEVEN, any_network, noise_for

import cnn_explorable as cx
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.cells import Region
from cnn_explorable.networks.layers.activations import Activation


def rebuilt(layer, terms, channel):
    """The value, from nothing but the terms that the learner is shown."""
    match layer:
        case cx.Conv() | cx.Dense():
            np.testing.assert_allclose(terms["products"], terms["inputs"] * terms["weights"])
            assert terms["sum"] == pytest.approx(terms["products"].sum())
            return terms["sum"] + (terms["bias"] if layer.bias else 0)
        case cx.MaxPool():
            return terms["inputs"][tuple(terms["winner"])]
        case cx.AvgPool():
            return terms["inputs"].mean()
        case cx.BatchNorm():
            return (terms["input"] - terms["mean"]) / terms["spread"] * terms["scale"] + terms[
                "bias"
            ]
        case cx.Flatten():
            return terms["input"]
        case cx.Rescale():
            return loops.apply(layer, np.full(3, terms["input"]), {})[channel]
        case Activation() | cx.Dropout():
            return loops.apply(layer, terms["input"], {})
    return np.exp(terms["input"] - terms["top"]) / terms["total"]


@pytest.mark.parametrize("name", EVERY_NETWORK)
def test_the_terms_of_any_cell_give_its_value(name):
    network, rng = any_network(name), np.random.default_rng(0)
    reading = network.read(noise_for(network), frame=False)
    for stage in network.stages:
        corners = [np.zeros(len(stage.shape), int), np.subtract(stage.shape, 1)]
        for index in (*corners, *rng.integers(stage.shape, size=(10, len(stage.shape)))):
            cell = cx.Cell(stage.name, tuple(index.tolist()))
            arithmetic = explain(network, reading, cell)
            assert arithmetic.value == reading.layers[stage.name][cell.index]
            assert rebuilt(stage.layer, arithmetic.terms, index[-1]) == pytest.approx(
                arithmetic.value, 1e-4, 1e-4
            )


@pytest.mark.parametrize(
    ("cell", "region"),
    [
        (cx.Cell("conv1", (2, 3, 9)), ((2, 3, 0), (6, 7, 0))),
        (cx.Cell("pool1", (2, 3, 9)), ((4, 6, 0), (9, 11, 0))),
        (cx.Cell("conv2", (2, 3, 9)), ((4, 6, 0), (17, 19, 0))),
        (cx.Cell("pool2", (3, 0, 9)), ((12, 0, 0), (27, 15, 0))),
    ],
)
def test_the_input_behind_a_cell_worked_out_on_paper(cell, region):
    network = cx.pretrained("digits")
    sources = explain(network, network.read(cx.Drawing(SEVEN)), cell).sources
    assert [found for found in sources if found.layer == "input"] == [Region("input", *region)]
