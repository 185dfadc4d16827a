import numpy as np
import pytest
from book import run_chapter

from cnn_explorable.explain.filters import switched_off


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("03")


def test_the_keenest_filters_want_ink_on_one_side_and_paper_on_the_other(chapter):
    assert len(set(chapter.keenest.values())) == 4
    for side, edge in chapter.edges.items():
        kernel = chapter.kernels[:, :, chapter.keenest[side]]
        assert kernel[edge == 0].sum() < 0 < kernel[edge == 1].sum()


def test_training_had_the_penalty_that_the_chapter_owns_up_to(chapter):
    assert chapter.letters.training[-1]["recipe"]["filter_penalty"] > 0


def test_the_maps_are_the_networks(chapter):
    assert chapter.maps.size == 21_632
    assert np.allclose(chapter.maps, chapter.reading.layers["conv1"], atol=1e-5)
    assert np.allclose(chapter.relu(chapter.maps), chapter.reading.layers["relu1"], atol=1e-5)


def test_orange_and_blue_are_the_two_sides_of_a_stroke(chapter):
    assert chapter.one_map.min() < 0 < chapter.one_map.max()
    assert chapter.orange[:, 2].sum() > chapter.orange[:, 0].sum() + 1
    assert chapter.blue[:, 0].sum() > chapter.blue[:, 2].sum() + 1
    scales = abs(chapter.maps).max(axis=(0, 1))
    assert scales.max() > 3 * scales.min()


def test_edges_cancel_without_relu(chapter):
    for name, length in [("upright", 20), ("level", 3)]:
        patches = np.lib.stride_tricks.sliding_window_view(chapter.strokes[name], (3, 3))
        edge_map = (patches * chapter.left).sum(axis=(2, 3))
        assert (edge_map.sum(), chapter.relu(edge_map).sum()) == (0, 3 * length)


def test_the_answers(chapter):
    assert np.allclose(chapter.feature_maps(np.zeros((28, 28))), chapter.biases)

    def accuracy(off):
        network = switched_off(chapter.letters, {"conv1": off})
        return network.evaluate(chapter.data.validation[:128]).accuracy

    some = range(0, 32, 4)
    assert np.median([accuracy([n]) for n in some]) > accuracy([]) - 0.04
    assert max(accuracy(np.delete(range(32), n)) for n in some) < 0.5

    one_map, relu = chapter.one_map, chapter.relu
    assert np.array_equal(relu(one_map) - relu(-one_map), one_map)
