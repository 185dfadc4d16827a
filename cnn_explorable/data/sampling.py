"""Choosing some of a set's images, without leaving a class out."""

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples


def sample_rows(labels: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` rows, in order: one of each class, and then the classes in proportion.

    Within a class they are random, and the same on every call. Evenly spaced rows would not do:
    where the classes take turns, they can all be of one class.
    """
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    _, starts, sizes = np.unique(labels[by_class], return_index=True, return_counts=True)
    way_through = (np.arange(len(labels)) - starts.repeat(sizes)) / sizes.repeat(sizes)
    return np.sort(by_class[np.argsort(way_through, kind="stable")[:count]])


def sample(examples: Examples, count: int) -> Examples:
    return examples if len(examples) <= count else examples[sample_rows(examples.labels, count)]


def validation_images(data: Dataset | Examples, most: int | None = None) -> tuple[Examples, str]:
    """The images to measure a network on, and their name: "MNIST, validation images"."""
    examples, title = (
        (data.validation, f"{data.title}, validation images")
        if isinstance(data, Dataset)
        else (data, "Your images")
    )
    if most is None or len(examples) <= most:
        return examples, title
    return sample(examples, most), f"{title} ({most:,} of {len(examples):,})"
