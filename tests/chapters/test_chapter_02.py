import numpy as np
import pytest
from book import run_chapter
from scipy.signal import correlate2d

import cnn_explorable as cx


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("02")


def test_convolve_gives_scipys_numbers_and_the_networks(chapter):
    weights = np.random.default_rng(0).normal(size=(5, 5))
    expected = correlate2d(chapter.image, weights, "valid") + 2
    assert np.allclose(chapter.convolve(chapter.image, weights, 2), expected)
    assert np.allclose(chapter.ours, chapter.theirs, atol=1e-5)


def test_the_patch_lies_on_a_top_edge(chapter):
    assert chapter.digits.read(chapter.image, frame=False).label == "5"
    assert chapter.products.sum() > 1.5


def test_the_top_filter_finds_three_bars_each_over_a_blue_line(chapter):
    down_the_middle = chapter.edge_maps[0][:, 13]
    signs = np.sign(down_the_middle[abs(down_the_middle) > 0.5])
    assert signs[np.diff(signs, prepend=0) != 0].tolist() == [1, -1] * 3


@pytest.mark.parametrize(
    ("name", "row", "column"), [("top", 5, 9), ("left", 9, 5), ("bottom", 14, 9), ("right", 9, 14)]
)
def test_each_filter_finds_its_own_side_of_a_square_alone(chapter, name, row, column):
    square = np.pad(np.ones((10, 10)), 5)
    maps = {key: chapter.convolve(square, weights) for key, weights in chapter.edges.items()}
    found = {key: each[row - 1, column - 1] for key, each in maps.items()}
    assert found == dict.fromkeys(maps, 0) | {name: 3}


def test_the_bias_leaves_only_the_rising_stroke(chapter):
    def furthest_from_it(found):
        return abs(np.argwhere(found > 0).sum(axis=1) - 12).max()

    assert chapter.mine.sum() == 0
    assert furthest_from_it(chapter.biased) == 0 < furthest_from_it(chapter.plain)


def test_sizes_and_sharing(chapter):
    assert chapter.before.size == 26 * 26 == 676
    assert chapter.shared == chapter.letters.stages[0].parameters
    assert np.allclose(chapter.after[:, 4:], chapter.before[:, :-4])
    layers = [*chapter.letters.layers, *chapter.digits.layers]
    assert {(each.stride, each.padding) for each in layers if isinstance(each, cx.Conv)} == {(1, 0)}


def test_the_answers(chapter):
    for bias in (0, 2):
        assert (chapter.convolve(np.ones((28, 28)), chapter.top, bias) == bias).all()

    first = chapter.digits.stages[0]
    assert (first.shape, first.parameters) == ((24, 24, 20), 520)

    copy = np.pad([[1]], 1)
    same, moved = (chapter.convolve(chapter.image, w) for w in (copy, np.roll(copy, -1, axis=1)))
    assert np.array_equal(same, chapter.image[1:-1, 1:-1])
    assert np.array_equal(moved[:, 1:], same[:, :-1])
