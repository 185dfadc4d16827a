import numpy as np
import pytest

from cnn_explorable.data.examples import Examples
from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING


def filled(*values, dtype=None):
    return np.array([np.full((28, 28), value) for value in values], dtype)


@pytest.mark.parametrize(
    ("index", "greys", "labels"),
    [
        (slice(1, None), [20, 30], [0, 1]),
        ([2, 0], [30, 10], [1, 1]),
        (np.array([True, False, True]), [10, 30], [1, 1]),
        (-2, [20], [0]),
        (0, [10], [1]),  # a faint image alone is not taken for one of few greys
        ([], [], []),
    ],
)
def test_indexing_gives_examples(index, greys, labels):
    part = Examples(filled(10, 20, 30), [1, 0, 1], ["cat", "dog"], DIGIT_FRAMING)[index]
    assert len(part) == len(greys)
    assert part.images[:, 0, 0].tolist() == greys
    assert part.labels.tolist() == labels
    assert (part.classes, part.framing) == (("cat", "dog"), DIGIT_FRAMING)


@pytest.mark.parametrize(
    ("images", "greys"),
    [
        (filled(0.0, 0.2, 0.999), [0, 51, 255]),
        (filled(0.0, 1.0, 200.0), [0, 1, 200]),
        (filled(0, 1, 1), [0, 255, 255]),
        (filled(0, 127.4, 255), [0, 127, 255]),
        (filled(False, True, True), [0, 255, 255]),
    ],
)
def test_images_become_uint8(images, greys):
    examples = Examples(images, [0.0, 0.0, 0.0], ["a"])
    assert examples.images.dtype == np.uint8
    assert examples.images[:, 0, 0].tolist() == greys


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"images": filled(0, np.nan)}, "NaN"),
        ({"images": filled(0, 256)}, "0 to 256"),
        ({"images": filled(-1.0, 1.0)}, "-1 to 1"),
        ({"images": np.zeros((2, 784))}, r"\(2, 784\)"),
        ({"images": np.zeros((28, 28))}, r"\(N, 28, 28\)"),
        ({"images": [np.zeros((28, 28)), np.zeros((9, 9))]}, "different shapes"),
        ({"images": None}, "numbers"),
        ({"labels": [0]}, "each of the 2 images"),
        ({"labels": [0, 2]}, "0 to 1, but one is 2"),
        ({"labels": [0, -1]}, "one is -1"),
        ({"labels": [0, 0.5]}, "one is 0.5"),
        ({"labels": ["a", "b"]}, "numbers"),
        ({"classes": ["a", "a"]}, "repeats"),
        ({"classes": 2}, "list of names"),
        ({"classes": [0, 1]}, "list of names"),
        ({"classes": {"a", "b"}}, "list of names"),
        ({"framing": "digits"}, "Framing"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(InputError, match=message):
        Examples(**{"images": filled(0, 9), "labels": [0, 1], "classes": ["a", "b"]} | change)


def test_repr_is_short():
    assert repr(Examples(filled(0, 9), [0, 1], "abc")) == "<Examples: 2 images, 3 classes>"
