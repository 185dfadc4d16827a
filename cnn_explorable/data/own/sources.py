"""From whatever the user names to the reader for it."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from cnn_explorable.data.own.columns import NoLabels
from cnn_explorable.data.own.idx_files import is_idx, read_idx_folder, read_idx_pair
from cnn_explorable.data.own.image_folder import image_files, labelled, read_image_folder
from cnn_explorable.data.own.image_names import classes_from_table
from cnn_explorable.data.own.listing import (
    Files,
    files_in_folder,
    files_in_zip,
    passed_over,
    with_suffix,
)
from cnn_explorable.data.own.numpy_files import read_array, read_arrays
from cnn_explorable.data.own.raw import TEST, Raw, combined, split_named
from cnn_explorable.data.own.table import NotATable, read_table
from cnn_explorable.data.reading import Location, head_of
from cnn_explorable.errors import InputError, listed
from cnn_explorable.file_kinds import refuse_if_known

_WANTED = "Give a folder or a zip of images, or a CSV, Parquet, NumPy or IDX file."
_TABLES = (".csv", ".csv.gz", ".tsv", ".parquet", ".npz")


def read_source(
    source: Any, labels: Any, classes: Sequence[str] | None, archives: ExitStack
) -> Raw:
    """`archives` keeps any zip open, until its images have been read."""
    if not isinstance(source, str | os.PathLike):
        if labels is None:
            raise InputError(
                'Give a name such as "digits" or "letters-starter", a folder or a file; or images '
                "with their labels: cx.load_dataset(images, labels)."
            )
        return Raw("Your data", source, labels)
    path = Path(os.path.abspath(os.path.expanduser(source)))  # noqa: PTH100, PTH111 (never raise)
    if isinstance(labels, str | os.PathLike):
        pair = path, Path(labels).expanduser()
        if path.suffix == ".npy":
            return Raw(path.stem, read_array(pair[0]), read_array(pair[1]))
        return read_idx_pair(*pair)
    if labels is not None and path.suffix == ".npy":
        return Raw(path.stem, read_array(path), labels)
    if labels is not None:
        raise InputError(f"{path.name} has its own labels. To name them, give classes=[...].")
    if not source or not os.path.exists(path):  # noqa: PTH110
        from cnn_explorable.data.own.tfds_sets import read_tfds

        return read_tfds(source)
    if path.is_dir():
        return _read_folder(path.name, files_in_folder(path), classes, archives)
    try:
        return _read_file(path, classes, archives)
    except NotATable:  # it may name images that lie beside it
        images = image_files(files_in_folder(path.parent)) if path.suffix.lower() == ".csv" else {}
        if images and (placed := classes_from_table(path, images)[0]):
            return labelled(path.stem, images, placed)
        raise


def _read_file(file: Location, classes: Sequence[str] | None, archives: ExitStack) -> Raw:
    head, title = head_of(file), file.name.rsplit(".", 1)[0]
    if head.startswith(b"PAR1"):
        from cnn_explorable.data.own.parquet import read_parquet  # slow to import

        return read_parquet(file)
    if head.startswith(b"\x93NUMPY"):
        return read_arrays(file.name, {(file.name,): file})
    if head.startswith(b"PK") and not re.search(rb"Content_Types|_rels/|opendocument", head):
        if not isinstance(file, Path):
            raise InputError(f"{file.name} is an archive within an archive. Unzip the outer one.")
        return _read_folder(title, files_in_zip(file, archives), classes, archives)
    refuse_if_known(file.name, head, f"{_WANTED} Save a workbook as CSV.")
    if is_idx(file):
        return read_idx_pair(file)
    if re.search(rb"[\x00-\x08]", head) and not json.detect_encoding(head).startswith(
        ("utf-16", "utf-32")
    ):
        raise InputError(f"{file.name} is damaged, or is of no kind that can be read. {_WANTED}")
    return read_table(file)


def _read_folder(
    title: str, files: Files, classes: Sequence[str] | None, archives: ExitStack
) -> Raw:
    if raw := read_image_folder(title, files, classes) or read_idx_folder(title, files):
        return raw
    if arrays := with_suffix(files, ".npy"):
        raw = read_arrays(title, arrays)
        return replace(raw, notes=raw.notes + passed_over(files, arrays))
    tables = with_suffix(files, *_TABLES)
    by_split = {parts: split_named(parts[-1]) or split_named(" ".join(parts)) for parts in tables}
    chosen = [parts for parts, split in by_split.items() if split is not None] or list(tables)
    stems = {_without_split(parts[-1]) for parts in chosen}
    if len(stems) > 1:
        names = listed([parts[-1] for parts in chosen])
        raise InputError(f"{title} holds more than one data set. Give one file: {names}.")
    read = {}
    for parts in chosen:
        try:
            read[parts] = _read_file(files[parts], classes, archives)
        except (NoLabels, NotATable):  # as Kaggle's test.csv
            if by_split[parts] != TEST or len(chosen) == 1:
                raise
    if read:
        raw = combined(title, list(read.values()), [by_split[parts] for parts in read])
        return replace(raw, notes=passed_over(files, read))
    for parts, file in list(files.items())[:20] if not image_files(files) else ():
        if not re.search(r"readme|licen[cs]e|\.(md|txt|pdf|py|ipynb)$", parts[-1].lower()):
            refuse_if_known("/".join([title, *parts]), head_of(file), _WANTED)
    raise InputError(
        f"{title} has no sub-folder of images for each class, and no other data that can be read. "
        "Put each class's images in a sub-folder with the class's name, begin their names with "
        "it, or add a CSV file of names and labels."
    )


def _without_split(name: str) -> tuple[str, ...]:
    """What the files of one set have in common. Parquet's are numbered, and have a hash."""
    words = re.findall(r"[^\W_]+", re.sub(r"-\d+-of-\d+\w*(-\w+)?", "", name).lower())
    return tuple(word for word in words if split_named(word) is None and word != "gz")
