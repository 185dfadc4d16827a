"""Which folders are the classes, and which are the splits that hold them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from cnn_explorable.data.own.listing import Files, Parts
from cnn_explorable.data.own.raw import TEST, TRAIN, VALIDATION, split_named
from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.errors import InputError, listed
from cnn_explorable.ink.shrinking import flattened
from cnn_explorable.ink.sources import to_picture

Placed = dict[Parts, tuple[str, int]]  # each image's class and split
Grid = dict[Parts, tuple[str, str]]  # each image's outer and inner folder

_UNLABELLED = re.compile(r"(\b|_)(pred(ict(ion)?s?)?|unlabell?ed|extra)(\b|_)", re.IGNORECASE)
_SAMPLE, _THUMBNAIL = 300, (8, 8)
_CLEARLY = 2  # times the spread within groups, for that between them
_UNEVEN = 1.5  # splits differ so much in size, and classes seldom do


def classes_from_folders(title: str, images: Files, classes: Sequence[str] | None) -> Placed:
    """It is empty where the folders say nothing of classes."""
    outer = _first_fork(list(images), 0)
    tops = {parts: parts[outer] for parts in images if len(parts) > outer + 1}
    grid: Grid = {}
    by_top = defaultdict(list)
    for parts, top in tops.items():
        by_top[top].append(parts)
    for top, own in by_top.items():
        inner = _first_fork(own, outer + 1)
        grid |= {parts: (top, parts[inner]) for parts in own if len(parts) > inner + 1}
    # An unzipped cat/cat is no class within a class.
    grid = {parts: pair for parts in images if (pair := grid.get(parts)) and pair[0] != pair[1]}
    flat = set(by_top) - {top for top, _ in grid.values()}
    named = all(map(_is_no_class, by_top))
    if named or (all(map(_is_no_class, flat)) and _inner_are_classes(title, images, grid, classes)):
        splits = _splits(Counter(top for top, _ in grid.values()))
        return {parts: (name, splits[top]) for parts, (top, name) in grid.items()}
    if len(by_top) < 2:
        return {}
    # The splits may lie within the classes.
    within = bool(grid) and all(split_named(name) is not None for _, name in grid.values())
    splits_within = {parts: split_named(name) for parts, (_, name) in grid.items() if within}
    return {parts: (top, splits_within.get(parts) or TRAIN) for parts, top in tops.items()}


def _first_fork(images: list[Parts], depth: int) -> int:
    """Unzipping often puts all in a folder within a folder, and those are passed through."""
    while True:
        deep = [parts for parts in images if len(parts) > depth + 1]
        if len({parts[depth] for parts in deep}) != 1 or all(len(p) == depth + 2 for p in deep):
            return depth
        depth += 1


def _is_no_class(name: str) -> bool:
    return split_named(name) is not None or bool(_UNLABELLED.search(name))


def _inner_are_classes(
    title: str, images: Files, grid: Grid, classes: Sequence[str] | None
) -> bool:
    """Where the outer folders have the same folders in them, either level could be the classes."""
    pairs = {(top, name.casefold()) for top, name in grid.values()}
    tops, names = Counter(top for top, _ in grid.values()), Counter(name for _, name in pairs)
    if len(names) < 2 or 2 * sum(count > 1 for count in names.values()) <= len(names):
        return False
    given = {name.casefold() for name in classes or ()}
    if given >= set(names) or given >= {top.casefold() for top in tops}:
        return given >= set(names)
    if all(map(_is_no_class, names)):
        return False
    if 2 * sum(split_named(top) is not None for top in tops) > len(tops):
        return True
    by_outer, by_inner = _contrasts(images, grid)
    if max(by_outer, by_inner) > _CLEARLY * max(min(by_outer, by_inner), 1):
        return by_inner > by_outer
    if _are_numbered(tops) != _are_numbered(names):  # batch1, batch2; or writer_1, writer_2
        return _are_numbered(tops)
    if len(tops) > 3 >= len(names) or len(tops) <= 3 < len(names):
        return len(tops) <= 3
    if len(tops) <= 3 and (sizes := sorted(tops.values()))[-1] >= _UNEVEN * sizes[-2]:
        return True
    raise InputError(
        f"Which folders of {title} are the classes: {listed(sorted(tops))}, or the "
        f"{listed(sorted(names))} within them? Name them as classes=[...]."
    )


def _are_numbered(names: Collection[str]) -> bool:
    stems = {re.sub(r"\d+", "", name) for name in names}
    return len(stems) == 1 and stems != {""}


def _contrasts(images: Files, grid: Grid) -> list[float]:
    """How much the images differ by outer folder, and by inner: about 1 where they do not."""
    found, thumbnails = [], []
    everything = list(grid)
    _, cells = np.unique([" / ".join(grid[parts]) for parts in everything], return_inverse=True)
    for row in sample_rows(cells, _SAMPLE):
        with suppress(InputError):  # it is named later
            picture = flattened(to_picture(images[everything[row]])).convert("RGB")
            thumbnails.append(np.asarray(picture.resize(_THUMBNAIL), float).ravel())
            found.append([name.casefold() for name in grid[everything[row]]])
    pixels = np.array(thumbnails)
    return [_variance_ratio(pixels, groups) for groups in np.transpose(found)] or [0, 0]


def _variance_ratio(pixels: np.ndarray, groups: np.ndarray) -> float:
    """The F of an analysis of variance."""
    names = np.unique(groups)
    if not 1 < len(names) < len(pixels):
        return 0
    within = sum(
        pixels[groups == name].var(axis=0).sum() * (groups == name).sum() for name in names
    )
    between = pixels.var(axis=0).sum() * len(pixels) - within
    return float(between / (len(names) - 1) / (within / (len(pixels) - len(names)) + 1e-9))


def _splits(sizes: Counter[str]) -> dict[str, int]:
    """By name or, for two or three that differ in size, by that. Any others are pooled."""
    named = {top: split_named(top) for top in sizes}
    ranked = [top for top, _ in sizes.most_common()]
    uneven = 1 < len(ranked) <= 3 and sizes[ranked[0]] >= _UNEVEN * sizes[ranked[1]]
    if uneven and named[ranked[0]] in (None, TRAIN) and not _are_numbered(sizes):
        named[ranked[0]] = TRAIN
        free = [split for split in (VALIDATION, TEST) if split not in named.values()]
        for top in ranked[:0:-1]:
            named[top] = free.pop() if named[top] is None and free else named[top]
    return {top: split or TRAIN for top, split in named.items()}
