"""What every reader gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.arrays import checked_pictures
from cnn_explorable.data.own.labels import checked_labels

TRAIN, VALIDATION, TEST = range(3)
_SPLIT_WORDS = {
    TEST: "test(s|ing)?|t10k|holdout",
    VALIDATION: "val(id|idate|idation)?|dev|eval|evaluation",
    TRAIN: "train(ing)?",
}


@dataclass(frozen=True)
class Raw:
    """`pictures`: one array, or a list of anything that `Network.read` takes.

    `splits` has each picture's TRAIN, VALIDATION or TEST, if the source came split. `names` are
    those of labels that are numbers, if the source has them. `notes` tell the user what was done.
    """

    title: str
    pictures: np.ndarray | Sequence[Any]
    labels: Any
    splits: np.ndarray | None = None
    names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


def split_named(name: str) -> int | None:
    """The split that a name such as seg_train, TestSet or x_val speaks of, if just one."""
    words = re.findall(r"t10k|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    found = [
        split
        for split, pattern in _SPLIT_WORDS.items()
        if any(re.fullmatch(f"({pattern})(set|data|ims|images|imgs)?", w.lower()) for w in words)
    ]
    return found[0] if len(found) == 1 else None


def combined(title: str, parts: Sequence[Raw], splits: Sequence[int | None]) -> Raw:
    """Several files as one set. A file that has no splits of its own gets one of `splits`."""
    pictures = [checked_pictures(part.pictures) for part in parts]
    check_size(title, sum(map(len, pictures)), sum(getattr(each, "size", 0) for each in pictures))
    labels = [checked_labels(p.labels, len(own)) for p, own in zip(parts, pictures, strict=True)]
    if len({each.dtype for each in labels}) > 1:
        labels = [each.astype(str).astype(object) for each in labels]
    own_splits = [
        np.full(len(own), split or TRAIN) if part.splits is None else part.splits
        for part, own, split in zip(parts, labels, splits, strict=True)
    ]
    alike = all(
        isinstance(each, np.ndarray) and each.shape[1:] == np.shape(pictures[0][0])
        for each in pictures
    )
    return Raw(
        title,
        np.concatenate(pictures) if alike else [each for own in pictures for each in own],
        np.concatenate(labels),
        np.concatenate(own_splits),
        next((part.names for part in parts if part.names), None),
    )
