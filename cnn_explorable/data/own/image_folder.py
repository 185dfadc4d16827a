"""Image files, whose classes are in their folders' names, in a table, or in their own names."""

from collections.abc import Sequence

import numpy as np

from cnn_explorable.data.own.folder_classes import Placed, classes_from_folders
from cnn_explorable.data.own.image_names import classes_from_names, classes_from_table
from cnn_explorable.data.own.listing import Files, Parts, passed_over, with_suffix
from cnn_explorable.data.own.raw import Raw
from cnn_explorable.errors import InputError

_READABLE = ".png .jpg .jpeg .jpe .jfif .webp .bmp .gif .tif .tiff .heic .heif"
_UNREADABLE = ".avif .jxl .jp2 .pbm .pgm .ppm .svg .psd .tga .ico .dng"  # named, not passed over


def image_files(files: Files) -> Files:
    return with_suffix(files, *f"{_READABLE} {_UNREADABLE}".split())


def read_image_folder(title: str, files: Files, classes: Sequence[str] | None) -> Raw | None:
    """None if nothing gives its images a class."""
    if not (images := image_files(files)):
        return None
    placed = classes_from_folders(title, images, classes)
    tables = with_suffix(files, ".csv", ".tsv")
    from_tables, used = _from_tables(tables, images, placed)
    placed = from_tables or placed or classes_from_names(images)
    if not placed:
        return None
    return labelled(title, images, placed, passed_over(files, {*placed, *used}))


def labelled(title: str, images: Files, placed: Placed, notes: tuple[str, ...] = ()) -> Raw:
    labels, splits = zip(*placed.values(), strict=True)
    spelling = _spellings(set(placed.values()))
    return Raw(
        title,
        [images[parts] for parts in placed],
        [spelling[label] for label in labels],
        np.array(splits),
        notes=notes,
    )


def _from_tables(tables: Files, images: Files, by_folder: Placed) -> tuple[Placed, list[Parts]]:
    """Folders of classes give way only to a column of labels that tells their images apart."""
    placed: Placed = {}
    used = []
    for parts, table in tables.items():
        if "submission" in table.name.lower():  # Kaggle's sample, whose labels are made up
            continue
        try:
            own, is_called_label = classes_from_table(table, images)
        except InputError:
            if by_folder:
                continue
            raise
        pairs = {
            (by_folder[each][0], label) for each, (label, _) in own.items() if each in by_folder
        }
        if own and (not by_folder or (is_called_label and len(pairs) > len(dict(pairs)))):
            placed |= own
            used.append(parts)
    return placed, used


def _spellings(pairs: set[tuple[str, int]]) -> dict[str, str]:
    """train/cat and test/Cat are one class; but a and A, side by side, are two."""
    matters = len({(name.casefold(), split) for name, split in pairs}) < len(pairs)
    first = {name.casefold(): name for name, _ in sorted(pairs, key=lambda pair: -pair[1])}
    return {name: name if matters else first[name.casefold()] for name, _ in pairs}
