"""Rebuild the starter sets that ship in the package.

python scripts/build_starters.py digits    # needs MNIST, and downloads it if it is not on disk
python scripts/build_starters.py letters
"""

import argparse
import io

import numpy as np

from cnn_explorable.data.catalogue import load_dataset
from cnn_explorable.data.examples import Examples
from cnn_explorable.data.official import LETTERS
from cnn_explorable.data.starters import SPLITS, STARTERS
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.glyphs import generate

DIGITS_PER_CLASS = {"train": 400, "validation": 100, "test": 100}
LETTERS_PER_CLASS = {"train": 200, "validation": 40, "test": 40}
LETTER_SEEDS = {"train": 1, "validation": 2, "test": 3}
GREY_STEP = 17  # 16 greys compress far better than 256


def balanced_sample(examples: Examples, per_class: int) -> Examples:
    """Evenly spaced examples of each class. Classes take turns, so any first part is balanced."""
    picks = []
    for label in range(len(examples.classes)):
        rows = np.flatnonzero(examples.labels == label)
        picks.append(rows[np.arange(per_class) * len(rows) // per_class])
    return examples[np.stack(picks, axis=1).ravel()]


def digit_split(split: str) -> Examples:
    return balanced_sample(getattr(load_dataset("digits"), split), DIGITS_PER_CLASS[split])


def letter_split(split: str) -> Examples:
    per_class = LETTERS_PER_CLASS[split]
    images, labels = generate(LETTERS.classes, per_class, LETTERS.framing, LETTER_SEEDS[split])
    coarse = np.rint(images / GREY_STEP).astype(np.uint8) * GREY_STEP
    return balanced_sample(Examples(coarse, labels, LETTERS.classes), per_class)


def packed(splits: dict[str, Examples]) -> bytes:
    arrays = {
        f"{split}_{part}": getattr(examples, part)
        for split, examples in splits.items()
        for part in ("images", "labels")
    }
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def main() -> None:
    builders = {"digits": digit_split, "letters": letter_split}
    parser = argparse.ArgumentParser(description="Rebuild a starter set.")
    parser.add_argument("name", choices=builders)
    name = parser.parse_args().name
    path = STARTERS[f"{name}-starter"].path
    write_atomically(path, packed({split: builders[name](split) for split in SPLITS}))
    print(f"Wrote {path} ({path.stat().st_size:,} bytes)")


if __name__ == "__main__":
    main()
