"""A folder with one sub-folder of images for each class."""

import os
from pathlib import Path

import numpy as np

from cnn_explorable.data.own.raw import SPLIT_NAMES, Raw, listed
from cnn_explorable.data.reading import check_size
from cnn_explorable.errors import InputError

_READABLE = ".png .jpg .jpeg .jpe .jfif .webp .bmp .gif .tif .tiff .heic .heif"
_UNREADABLE = ".avif .jxl .jp2 .pbm .pgm .ppm .svg .psd .tga .ico .dng"  # named, not passed over
_SUFFIXES = frozenset(f"{_READABLE} {_UNREADABLE}".split())


def read_image_folder(root: Path) -> Raw | None:
    """None if no sub-folder holds an image. The classes may lie in train/, val/ and test/."""
    files = _files(root)
    images = [parts for parts in files if _is_image(parts[-1]) and len(parts) > 1]
    if not images:
        return None
    depth = 0
    while len({p[depth] for p in images}) == 1 and all(len(p) > depth + 2 for p in images):
        depth += 1  # unzipping often puts a folder inside another of the same name
    splits = None
    if all(parts[depth].lower() in SPLIT_NAMES for parts in images):
        images = [parts for parts in images if len(parts) > depth + 2] or images
        if len(images[0]) > depth + 2:
            splits = np.array([SPLIT_NAMES[parts[depth].lower()] for parts in images])
            depth += 1
    strays = ["/".join(parts) for parts in sorted(set(files) - set(images))]
    return Raw(
        root.name,
        [root.joinpath(*parts) for parts in images],
        [parts[depth] for parts in images],
        splits,
        notes=(f"Passed over {listed(strays, 3)}.",) if strays else (),
    )


def _files(root: Path) -> list[tuple[str, ...]]:
    """The path from `root` to each file, in an order that is the same on every system."""
    files: list[tuple[str, ...]] = []
    for folder, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in here.parents if parent.is_relative_to(root)}
        looped = here.resolve() in above
        folders[:] = [] if looped else [name for name in folders if not _is_hidden(name)]
        start = here.relative_to(root).parts
        files += [(*start, name) for name in names if not looped and not _is_hidden(name)]
        check_size(root.name, len(files))
    return sorted(files)


def _is_image(name: str) -> bool:
    return Path(name).suffix.lower() in _SUFFIXES


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini")


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check its permissions.")
