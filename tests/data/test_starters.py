import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from cnn_explorable.data.catalogue import load_dataset
from cnn_explorable.data.examples import Examples
from cnn_explorable.data.starters import STARTERS

SCRIPT = Path(__file__).parents[2] / "scripts" / "build_starters.py"


@pytest.mark.parametrize(
    ("name", "classes", "per_class"),
    [
        ("digits-starter", "0123456789", [400, 100, 100]),
        ("letters-starter", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", [200, 40, 40]),
    ],
)
def test_a_starter_is_small_balanced_and_never_repeats_an_image(name, classes, per_class):
    data = load_dataset(name)
    splits = [data.train, data.validation, data.test]
    for split, count in zip(splits, per_class, strict=True):
        assert split.classes == tuple(classes)
        assert split.labels.tolist() == list(range(len(classes))) * count
    images = [image.tobytes() for split in splits for image in split.images]
    assert len(set(images)) == len(images)
    assert STARTERS[name].path.stat().st_size < 1_100_000


@pytest.mark.parametrize("name", STARTERS)
def test_labels_belong_to_their_images(name):
    data = load_dataset(name)
    train, test = (  # blurred, so that thin strokes a pixel apart are still alike
        gaussian_filter(split.images.astype(np.float32), 1, axes=(1, 2)).reshape(-1, 784)
        for split in (data.train, data.test)
    )
    nearest = ((train**2).sum(axis=1) - 2 * test @ train.T).argmin(axis=1)
    assert (data.train.labels[nearest] == data.test.labels).mean() > 0.8


@pytest.mark.parametrize(("name", "label"), [("digits-starter", 7), ("letters-starter", 19)])
def test_seven_and_t_have_their_bar_on_top(name, label):
    train = load_dataset(name).train
    mean = train.images[train.labels == label].mean(axis=0)
    assert mean.sum(axis=1).argmax() < 12


def test_a_starter_says_where_it_comes_from():
    assert "LeCun" in repr(load_dataset("digits-starter"))
    assert "4,000 training, 1,000 validation and 1,000 test" in repr(load_dataset("digits-starter"))
    assert "synthetic" in repr(load_dataset("letters-starter"))
    assert load_dataset("letters-starter").title == "Synthetic letters"


def test_the_sample_spreads_over_each_class():
    rows = np.arange(100, 108, dtype=np.uint8)
    examples = Examples(np.tile(rows[:, None, None], (28, 28)), [1, 1, 0, 1, 1, 1, 0, 1], "ab")
    sample = runpy.run_path(str(SCRIPT))["balanced_sample"](examples, per_class=2)
    assert sample.images[:, 0, 0].tolist() == [102, 100, 106, 104]


def test_the_letters_are_what_the_script_draws():
    rebuilt = runpy.run_path(str(SCRIPT))["letter_split"]("test").images
    shipped = load_dataset("letters-starter").test.images
    # Another processor may round the odd pixel to the next grey.
    assert (rebuilt != shipped).mean() < 1e-4, "Run: python scripts/build_starters.py letters"
