import string

import numpy as np
import pytest
from PIL import Image
from samples import SEVEN, TINY
from sets import by_label, everything, shape, written

import cnn_explorable as cx
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING
from cnn_explorable.ink.glyphs import generate

DIGITS = cx.load_dataset("digits-starter").test[:100]
LETTERS = cx.load_dataset("letters-starter").test[:104]
X, Y = DIGITS.images, DIGITS.labels

FORMS = {
    "plain": (X, Y),
    "flat": (X.reshape(-1, 784), Y[:, None]),
    "floats": (X / 255, Y.astype(float)),
    "lists": (X.tolist(), Y.tolist()),
    "one channel, one-hot": (X[..., None], np.eye(10)[Y]),
    "channels first": (np.stack([X] * 3, axis=1), Y.astype(str)),
    "dark on light": (255 - X, [str(label).encode() for label in Y]),
    "16 bits": (X.astype(np.uint16) * 257, Y),
    "PIL": ([Image.fromarray(255 - image).convert("RGB") for image in X], list(Y)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_images_gives_the_same_set(form):
    data = cx.load_dataset(*FORMS[form])
    assert by_label(everything(data)) == by_label(DIGITS)
    assert data.train.framing == DIGIT_FRAMING
    assert (len(data.train), len(data.validation), len(data.test)) == (60, 20, 20)


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        (["b10", "b2", " b2 "], None, ["b10", "b2", "b2"]),
        (["e\u0301", "é", "七"], None, ["é", "é", "七"]),
        ([10, 2, -1], None, ["10", "2", "-1"]),
        ([2, 0, 0], ["cat", "dog", "eel"], ["eel", "cat", "cat"]),
        ([3, 1, 1], "123", ["3", "1", "1"]),
        (["dog", "cat", "cat"], ["eel", "dog", "cat"], ["dog", "cat", "cat"]),
    ],
)
def test_labels_become_classes(labels, classes, expected):
    found = everything(cx.load_dataset(X[:3], labels, classes=classes))
    names = {i.tobytes(): found.classes[n] for i, n in zip(found.images, found.labels, strict=True)}
    assert [names[image.tobytes()] for image in X[:3]] == expected
    assert classes is None or found.classes == tuple(classes)


def test_classes_are_in_counting_order():
    assert cx.load_dataset(X[:3], ["a10", "a9", "a1"]).train.classes == ("a1", "a9", "a10")


def test_the_framing_of_ready_images_is_measured():
    framing = cx.Framing(14, "box", 1.5)
    images, labels = generate("ABC", 20, framing, seed=0)
    measured = cx.load_dataset(images, labels).train.framing
    assert measured.centre == "box"
    assert (measured.size, measured.pen) == (pytest.approx(14, abs=1), pytest.approx(1.5, abs=0.4))


@pytest.mark.parametrize(
    ("stored", "labels", "upright"),
    [
        (LETTERS.images.swapaxes(1, 2), LETTERS.labels + 1, LETTERS),
        (X.swapaxes(1, 2), Y, DIGITS),
    ],
)
def test_emnists_way_of_storing_is_recognised_without_its_name(stored, labels, upright):
    data = cx.load_dataset(stored, labels)
    assert by_label(everything(data)) == by_label(upright)
    assert "Transposed" in repr(data)
    as_stored = everything(cx.load_dataset(stored, labels, transpose=False))
    assert {image.tobytes() for image in as_stored.images} == {i.tobytes() for i in stored}


def test_drawings_and_pictures_of_any_size_can_be_mixed():
    sources = [cx.Drawing(SEVEN), written("L", 40), np.asarray(written("T", 300, "white", "black"))]
    data = cx.load_dataset(sources, ["A", "B", "C"], classes=string.ascii_uppercase)
    assert data.train.framing == LETTER_FRAMING
    for image in data.train.images:
        assert max(np.ptp(np.argwhere(image > 127), axis=0)) + 1 in (21, 22, 23)


def scene(rng, across):
    """Noisy stripes that fill the picture."""
    stripes = 127 + 80 * np.sin(np.arange(48) / 2 + rng.uniform(0, 6)) + rng.normal(0, 9, (48, 48))
    return np.stack([stripes if across else stripes.T] * 3, axis=2).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("kind", "make"), [("scenes", scene), ("shapes", shape)])
def test_a_saved_network_frames_pictures_as_its_set_was(kind, make, tmp_path):
    rng = np.random.default_rng(0)
    pictures = [make(rng, number % 2) for number in range(40)]
    data = cx.load_dataset(pictures, np.arange(40) % 2, classes="0123456789")
    assert f"framed as {kind}" in repr(data)
    recipe = cx.Recipe(epochs=30, learning_rate=0.01, batch_size=28)
    network = cx.Network(TINY, data.classes, input_shape=data.input_shape)
    result = cx.train(network, data.train, recipe, progress=False)
    result.network.save(tmp_path / "mine.safetensors")
    network = cx.load_network(tmp_path / "mine.safetensors")
    seen = np.rint(255 * network.read(pictures[0]).image)
    assert (everything(data).images == seen).all(axis=(1, 2)).any()
    assert [network.read(make(rng, n % 2)).label for n in range(6)] == list("010101")
    assert network.read(cx.Drawing(SEVEN)).image.max() == 1


@pytest.mark.parametrize(
    ("images", "labels", "options", "message"),
    [
        (X, None, {}, "with their labels"),
        (X, Y[:9], {}, "100 images, but labels"),
        (np.where(np.arange(100)[:, None, None] == 7, np.nan, X), Y, {}, "Image 7 holds NaN"),
        (X / 64 - 1, Y, {}, "Scale them"),
        (np.zeros((2, 3072)), [0, 1], {}, "Reshape"),
        ([], [], {}, "one image in each row"),
        (X[:2], ["cat", np.nan], {}, "Image 1 has the label nan"),
        (X[:2], [0, None], {}, "Image 1 has the label None"),
        (X[:2], [0, 0.5], {}, "Image 1 has the label 0.5"),
        (X[:2], [0, 2], {"classes": ["a", "b"]}, "labels 2 are not among"),
        (X[:2], [4, 4], {}, "two classes"),
        (X, Y, {"framing": "photo"}, "framing must be"),
        ([written("L", 40), np.zeros((9, 9))], [0, 1], {}, "Image 1: .*blank"),
        (np.broadcast_to(0.0, (10**7, 28, 28)), Y, {}, "limit of 1,000,000 images"),
        (np.zeros((10_001, 1, 1)), np.arange(10_001), {}, "limit is 10,000"),
        ("digits-starter", None, {"seed": 1}, "takes no option but shape"),
    ],
)
def test_bad_input_names_its_cause(images, labels, options, message):
    with pytest.raises(cx.InputError, match=message):
        cx.load_dataset(images, labels, **options)
