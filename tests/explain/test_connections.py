from functools import partial

import loops
import numpy as np
import pytest
from samples import UNUSUAL, any_network, noise_for

import cnn_explorable as cx
from cnn_explorable.explain.backward import gradient_of, gradients_of_readers, inputs_of_weight
from cnn_explorable.explain.cells import regions_ahead, stage_after, stage_and_source, values_of
from cnn_explorable.explain.connections import derivatives_ahead, parts_behind, trace

IMAGE = np.random.default_rng(0).random((28, 28), np.float32)
each_network = pytest.mark.parametrize("name", ["digits", *UNUSUAL, "colour"])


def some_cells(layer, shape, count=12):
    corners = [(0,) * len(shape), tuple(side - 1 for side in shape)]
    others = np.random.default_rng(0).integers(shape, size=(count, len(shape))).tolist()
    return [cx.Cell(layer, tuple(index)) for index in (*corners, *others)]


@each_network
def test_the_chain_rule_gives_every_gradient_from_those_ahead_of_it(name):
    network = any_network(name)
    image = noise_for(network)
    reading, found = network.read(image, frame=False), network.gradients(image, "1", frame=False)
    for layer in ("input", *list(found.layers)[:-2]):
        own, stage = gradient_of(found, layer), stage_after(network, layer)
        near, ahead = (
            partial(pytest.approx, abs=1e-4 * float(abs(own).max())),
            found.layers[stage.name],
        )
        for cell in some_cells(layer, own.shape):
            assert (derivatives_ahead(network, reading, cell) * ahead).sum() == near(
                own[cell.index]
            )
            if isinstance(stage.layer, cx.Conv):
                flipped = network.weights[stage.name]["kernel"][::-1, ::-1, cell.index[2]]
                patches = gradients_of_readers(stage.layer, ahead, cell)
                assert (patches * np.asarray(flipped)).sum() == near(own[cell.index])


@each_network
def test_a_weights_gradient_is_its_inputs_times_its_maps_gradient(name):
    network = any_network(name)
    image = noise_for(network)
    reading, found = network.read(image, frame=False), network.gradients(image, "1", frame=False)
    for stage in (each for each in network.stages if isinstance(each.layer, cx.Conv)):
        own = found.weights[stage.name]["kernel"]
        values = values_of(network, reading, stage_and_source(network, stage.name)[1])
        for cell in some_cells(f"{stage.name}.kernel", own.shape):
            products = (
                inputs_of_weight(stage.layer, values, cell)
                * found.layers[stage.name][..., cell.index[3]]
            )
            assert products.sum() == pytest.approx(
                own[cell.index], abs=1e-4 * float(abs(own).max())
            )


def test_lines_lead_to_the_largest_contributions_with_their_signs_and_back_to_the_input():
    network = cx.pretrained("digits")
    reading, cell = network.read(IMAGE, frame=False), cx.Cell("conv2", (3, 4, 5))
    kernel = np.asarray(network.weights["conv2"]["kernel"])[..., 5]
    by_map = (reading.layers["pool1"][3:8, 4:9] * kernel).sum(axis=(0, 1))
    largest = np.argsort(-np.abs(by_map))[:5]
    links = trace(cell, ["pool1", "conv1", "input"], partial(parts_behind, network, reading))
    shares = {link.part.index[2]: link.share for link in links if link.whole == cell}
    expected = by_map[largest] / np.abs(by_map).max()
    assert shares == pytest.approx(dict(zip(largest.tolist(), expected, strict=True)), abs=1e-5)
    *_, to_pool, to_conv, to_input = links
    assert (
        reading.layers["conv1"][to_conv.part.index] == reading.layers["pool1"][to_pool.part.index]
    )
    assert to_input.part.layer == "input"
    assert set(np.subtract(to_input.part.index, to_conv.part.index)[:2]) <= set(range(5))


@pytest.mark.parametrize("pixel", [(0, 0), (13, 6), (27, 27)])
def test_a_pixel_feeds_just_the_cells_that_change_with_it(pixel):
    layers = [cx.Conv(2, 4, stride=2, padding=1), cx.AvgPool(3), cx.Conv(2, 2), cx.Flatten()]
    network, changed = cx.Network([*layers, cx.Dense(2)], "ab"), IMAGE.copy()
    changed[pixel] += 1
    fed = {layer: ends for layer, *ends in regions_ahead(network, cx.Cell("input", (*pixel, 0)))}
    pairs = zip(loops.forward(network, IMAGE), loops.forward(network, changed), strict=True)
    for stage, (before, after) in zip(network.stages[:3], pairs, strict=False):
        places = np.argwhere(before[..., 0] != after[..., 0])
        ends = [(*places.min(axis=0), 0), (*places.max(axis=0), 0)] if len(places) else None
        assert fed.get(stage.name) == ends
