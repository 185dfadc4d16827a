import loops
import numpy as np
import pytest
from samples import DIGITS, SEVEN, TINY, any_network, same_weights, scrambled

import cnn_explorable as cx
from cnn_explorable.explain import filters
from cnn_explorable.explain.map_choice import activated, crossing_pair, distinct_maps, probe_network
from cnn_explorable.explain.pooling import (
    Disturbance,
    change,
    disturbed,
    input_behind,
    versions,
    winners,
)

DATA = cx.load_dataset("digits-starter")


@pytest.mark.parametrize("size", [2, 3, 5])
def test_pooling_agrees_with_loops_and_drops_what_is_left_over(size):
    maps = np.random.default_rng(0).standard_normal((11, 11, 3))
    _, largest, average = versions(maps, size)
    np.testing.assert_allclose(largest, loops.pool(maps, size, np.max))
    np.testing.assert_allclose(average, loops.pool(maps, size, np.mean))
    np.testing.assert_array_equal(maps[(*winners(maps[..., 1], size).T, 1)], largest[..., 1].flat)


def test_a_block_of_equal_cells_has_no_winner():
    one_map = np.zeros((4, 4))
    one_map[3, 0] = 1
    assert winners(one_map, 2).tolist() == [[3, 0]]


def test_a_shift_within_a_block_changes_only_the_unpooled_map():
    image = np.zeros((4, 4))
    image[1, 0] = 1
    moved = disturbed(image, Disturbance(1, -1, 0))
    assert np.argwhere(moved).tolist() == [[0, 1]]
    before, after = (versions(each[..., None], 2) for each in (image, moved))
    assert list(map(change, before, after)) == [2, 0, 0]
    assert not disturbed(image, Disturbance(-1, 0, 0)).any()  # nothing wraps around
    assert change(0 * image, image) is None


def test_noise_has_the_spread_asked_for_and_stays_in_range():
    grey = np.full((28, 28), 0.5)
    assert disturbed(grey, Disturbance(0, 0, 0.1)).std() == pytest.approx(0.1, rel=0.1)
    loud = disturbed(grey, Disturbance(0, 0, 0.5))
    assert (loud.min(), loud.max()) == (0, 1)


def test_the_input_behind_a_block_of_the_second_layer():
    region = input_behind(cx.pretrained("digits"), cx.Cell("relu2", (3, 4, 0)), 2)
    assert (region.first[:2], region.last[:2]) == ((4, 8), (19, 23))


def test_the_chosen_maps_are_neither_dead_nor_copies_nor_negatives():
    vertical = np.array([[-1, 2, -1]] * 3, float)
    kernels = [0 * vertical, vertical.T, -0.9 * vertical, vertical, 0.9 * vertical, np.eye(3)]
    layers = [cx.Conv(6, 3), cx.ReLU(), cx.Flatten(), cx.Dense(10)]
    weights = cx.Network(layers, DIGITS).weights
    weights["conv1"] = {"kernel": np.stack(kernels, -1)[:, :, None], "bias": np.zeros(6)}
    network = cx.Network(layers, DIGITS, weights=weights)
    first, *others = distinct_maps(network, probes := probe_network(network), "conv1", 3)
    assert first in (2, 3)
    assert others == [1, 5]
    assert crossing_pair(network, probes, "relu1") == (first, 1)


@pytest.mark.parametrize("name", ["digits", "letters", "letters-deep"])
def test_the_pair_of_a_shipped_network_tells_vertical_strokes_from_horizontal(name):
    network = cx.pretrained(name)
    pair = list(crossing_pair(network, probe_network(network), "relu1"))
    vertical, horizontal = (
        network.read(cx.Drawing([stroke])).layers["relu1"].sum(axis=(0, 1))[pair]
        for stroke in ([(0, 0), (0, 1)], [(0, 0), (1, 0)])
    )
    assert vertical[0] > 1.5 * horizontal[0]
    assert horizontal[1] > 1.5 * vertical[1]


def test_an_activation_is_found_past_batch_norm_but_not_past_pooling():
    network = any_network("every kind")
    assert [activated(network, name) for name in ("conv1", "conv2")] == ["tanh1", "conv2"]


@pytest.mark.parametrize("layer", ["conv1", "conv2"])
def test_patches_are_the_strongest_and_give_their_value_alone(layer):
    network, examples = any_network("every kind"), DATA.validation[::19]
    place = [stage.name for stage in network.stages].index(layer)

    def peak(image):
        return loops.forward(network, image)[place][..., 2].max()

    patches = filters.measure_filters(network, examples).patches(layer, 2, 4)
    strongest = sorted(map(peak, examples.images / 255), reverse=True)[:4]
    np.testing.assert_allclose([patch.value for patch in patches], strongest, atol=1e-4)
    for image, (_, first, last), value, _ in patches:
        alone, inside = np.zeros_like(image), np.s_[first[0] : last[0] + 1, first[1] : last[1] + 1]
        alone[inside] = image[inside]
        assert np.isclose(loops.forward(network, alone)[place][..., 2], value, atol=1e-4).any()


def test_a_filter_that_is_off_gives_a_map_of_zeros_in_a_copy():
    network = scrambled(TINY)
    changed = filters.switched_off(network, {"conv1": [1, 3]})
    before, after = (each.read(cx.Drawing(SEVEN)).layers["conv1"] for each in (network, changed))
    np.testing.assert_array_equal(after, before * [1, 0, 1, 0])
    assert same_weights(network, scrambled(TINY))


def test_a_survey_samples_the_validation_images_and_says_so(monkeypatch):
    monkeypatch.setattr(filters, "MOST_IMAGES", 60)
    found = filters.measure_filters(scrambled(TINY), DATA)
    assert found.title == f"{DATA.title}, validation images (60 of {len(DATA.validation):,})"
    validation = {image.tobytes() for image in DATA.validation.images}
    assert len({image.tobytes() for image in found.examples.images} & validation) == 60
