import numpy as np
import pytest

import cnn_explorable as cx


def numbered(sizes):
    """Classes of these sizes, in which each image holds its own row number."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    images = np.zeros((len(labels), 28, 28), np.uint8)
    images[:, 0, 0] = np.arange(len(labels))
    return cx.Examples(images, labels, "abcdef"[: len(sizes)], cx.Framing(20, "box", 2))


def rows(data):
    return [list(part.images[:, 0, 0]) for part in (data.train, data.validation, data.test)]


def test_each_class_is_dealt_in_proportion_and_a_tiny_one_trains_first():
    examples = numbered([100, 20, 3, 2, 1, 0])
    data = cx.split(examples)
    parts = (data.train, data.validation, data.test)
    assert [list(np.bincount(part.labels, minlength=6)) for part in parts] == [
        [70, 14, 1, 1, 1, 0],
        [15, 3, 1, 1, 0, 0],
        [15, 3, 1, 0, 0, 0],
    ]
    assert sorted(np.concatenate(rows(data))) == list(range(126))
    for part in parts:
        assert (part.labels == examples.labels[part.images[:, 0, 0]]).all()
        assert (part.classes, part.framing) == (examples.classes, examples.framing)


def test_the_seed_alone_decides_and_any_first_part_is_balanced():
    examples = numbered([40, 40])
    assert rows(cx.split(examples)) == rows(cx.split(examples)) != rows(cx.split(examples, seed=1))
    assert list(cx.split(examples).train.labels[:6]) == [0, 1] * 3
    assert [len(part) for part in rows(cx.split(examples, validation=0.25, test=0))] == [60, 20, 0]


@pytest.mark.parametrize(
    "options", [{"test": 15}, {"test": -0.1}, {"test": float("nan")}, {"test": "0"}, {"seed": -1}]
)
def test_a_wrong_share_or_seed_is_named(options):
    with pytest.raises(cx.InputError, match=next(iter(options))):
        cx.split(numbered([5]), **options)
