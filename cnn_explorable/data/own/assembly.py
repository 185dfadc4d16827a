"""From what any reader gives to a Dataset."""

import warnings
from collections.abc import Iterable

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.official import OFFICIAL_SETS, official_name
from cnn_explorable.data.own import emnist
from cnn_explorable.data.own.arrays import checked_pictures
from cnn_explorable.data.own.labels import checked_labels, numbered
from cnn_explorable.data.own.raw import Raw
from cnn_explorable.data.own.squares import to_squares
from cnn_explorable.data.splits import HELD_OUT, split
from cnn_explorable.errors import InputError, listed
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import SIDE, InputShape


def assemble(
    raw: Raw,
    classes: Iterable[str] | None,
    framing: Framing | str | None,
    shape: InputShape | None,
    transpose: bool | None,
    skip_unreadable: bool,
    seed: int,
) -> Dataset:
    pictures = checked_pictures(raw.pictures)
    labels, classes = (
        checked_labels(raw.labels, len(pictures)),
        raw.names if classes is None else classes,
    )
    if getattr(pictures, "shape", ())[1:] == (SIDE, SIDE) and labels.dtype != object:
        transposed, named = emnist.recognise(raw.title, np.asarray(pictures), labels)
        transpose = transposed if transpose is None else transpose
        # Classes that were given name the numbers, unless they are the characters themselves.
        classes = None if classes is None else tuple(classes)
        labels = named if classes is None or set(named) <= set(classes) else labels
    labels, classes = numbered(labels, classes)

    usual = OFFICIAL_SETS[official_name(classes) or "digits"].framing
    images, framing, problems, lost_colour = to_squares(pictures, labels, framing, usual, shape)
    examples = Examples(images.swapaxes(1, 2) if transpose else images, labels, classes, framing)
    splits = np.zeros(len(examples), int) if raw.splits is None else raw.splits
    if problems:
        _name_the_unreadable(problems, len(examples), skip_unreadable)
        kept = np.delete(np.arange(len(examples)), list(problems))
        examples, splits = examples[kept], splits[kept]
    side, size = images.shape[1], " × ".join(map(str, images.shape[1:]))
    notes = [f"{size}, framed as {getattr(framing, 'kind', 'writing')}."]
    if lost_colour and shape is None:
        notes.append(f"Turned grey; shape=({side}, {side}, 3) keeps the colours.")
    if transpose:
        notes.append("Transposed to stand upright.")
    name = f"./{raw.title}" if raw.title.startswith(tuple(OFFICIAL_SETS)) else raw.title
    return Dataset(name, raw.title, " ".join([*notes, *raw.notes]), *_dealt(examples, splits, seed))


def _name_the_unreadable(problems: dict[int, str], total: int, skip: bool) -> None:
    words = f"{len(problems):,} of {total:,} images cannot be used"
    if not skip or len(problems) == total:
        names = listed(list(problems.values()), 20, "\n")
        raise InputError(f"{words}. Remove them, or give skip_unreadable=True.\n{names}")
    warnings.warn("\n".join([f"{words}, and are left out.", *problems.values()]), stacklevel=4)


def _dealt(examples: Examples, splits: np.ndarray, seed: int) -> list[Examples]:
    """The source's own validation and test images stay so; any that it lacks are dealt."""
    own = [splits == place for place in (1, 2)] if (splits == 0).any() else [splits < 0] * 2
    validation, test = (0 if rows.any() else HELD_OUT for rows in own)
    rest = examples if validation and test else examples[splits == 0]
    data = split(rest, validation=validation, test=test, seed=seed)
    return [
        data.train,
        data.validation if validation else examples[own[0]],
        data.test if test else examples[own[1]],
    ]
