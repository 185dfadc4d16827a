"""What every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), 0),
    **dict.fromkeys(("validation", "valid", "val"), 1),
    **dict.fromkeys(("test", "testing", "t10k"), 2),
}


@dataclass(frozen=True)
class Raw:
    """`pictures`: one array, or a list of anything that `Network.read` takes.

    `splits` has each picture's value of SPLIT_NAMES, if the source came split. `names` are those
    of labels that are numbers, if the source has them. `notes` tell the user what was done.
    """

    title: str
    pictures: np.ndarray | Sequence[Any]
    labels: Any
    splits: np.ndarray | None = None
    names: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


def listed(items: Sequence[object], most: int = 10, between: str = ", ") -> str:
    more = f"{between}and {len(items) - most:,} more" if len(items) > most else ""
    return between.join(map(str, items[:most])) + more
