"""Classes for images that lie together: from a table of their names, or from the names alone."""

import csv
import itertools
import re
from collections import Counter
from statistics import mode

from cnn_explorable.data.examples import MAX_IMAGES
from cnn_explorable.data.own.columns import is_label_title, is_row_number, labels_in
from cnn_explorable.data.own.folder_classes import Placed
from cnn_explorable.data.own.listing import Files, Parts
from cnn_explorable.data.own.raw import TRAIN, split_named
from cnn_explorable.data.reading import Location, opened_as_text, size_of
from cnn_explorable.errors import InputError, listed

_MAX_TABLE_BYTES = 200_000_000
_FROM_A_CAMERA = re.compile(
    "img|image|dsc[a-z]?|pxl|photo|pic|scan|screen ?shot|frame", re.IGNORECASE
)
# 7_marker; red_panda_01 or cat.12; cat_a1f3
_STARTS = (r"\d+(?=[\W_]|[a-z])", r".*?[^\d\W_](?=[\W_]*\d+[\W\d_]*$)", r"[^\W_]+")


def classes_from_table(table: Location, images: Files) -> tuple[Placed, bool]:
    """Of the images that it names; and whether it has a column that is called the label."""
    rows = _rows(table)
    by_ending = _by_ending(images)
    named = [
        [by_ending.get(cell.replace("\\", "/").removeprefix("./").casefold()) for cell in column]
        for column in zip(*rows, strict=False)
    ]
    counts = [len(set(filter(None, column))) for column in named]
    if 2 * max(counts, default=0) < len(rows) or len(named) < 2:
        return {}, False
    place = counts.index(max(counts))
    header = rows[0] if named[place][0] is None else None
    body, found = (rows[1:], named[place][1:]) if header else (rows, named[place])
    others = [p for p in range(len(named)) if p != place and any(row[p] for row in body)]
    dealing = [p for p in others if all(split_named(row[p]) is not None for row in body[:500])]
    others = [p for p in others if p not in dealing and not (header and is_row_number(header[p]))]
    called = [p for p in others if header and is_label_title(header[p])]
    labels = labels_in(table.name, header, body, called or others)
    if missing := [row[place] for row, parts in zip(body, found, strict=True) if parts is None]:
        raise InputError(f"{table.name} names {listed(missing, 3)}, and there is no such image.")
    own = split_named(table.name)
    splits = [split_named(row[dealing[0]]) if dealing else own for row in body]
    placed = zip(found, labels, splits, strict=True)
    return {parts: (label, split or TRAIN) for parts, label, split in placed if parts}, bool(called)


def _rows(table: Location) -> list[list[str]]:
    if size_of(table) > _MAX_TABLE_BYTES:
        return []
    with opened_as_text(table) as text:
        separator = max(",;\t|", key=text.readline(10_000).count)
    with opened_as_text(table) as text:
        try:
            rows = ([cell.strip() for cell in row] for row in csv.reader(text, delimiter=separator))
            filled = [
                row for row in itertools.islice(rows, MAX_IMAGES + 2) if sum(map(bool, row)) > 1
            ]
        except csv.Error:
            return []
    width = mode(map(len, filled)) if filled else 0
    return [row + [""] * (width - len(row)) for row in filled]


def _by_ending(images: Files) -> dict[str, Parts | None]:
    """Each way to name an image: with or without its folders and its suffix. None if unclear."""
    endings: dict[str, Parts | None] = {}
    for parts in images:
        for start in range(len(parts)):
            path = "/".join(parts[start:]).casefold()
            for ending in (path, path.rpartition(".")[0]):
                endings[ending] = None if ending in endings else parts
    return endings


def classes_from_names(images: Files) -> Placed:
    """Empty unless the names begin in several ways, which most of them share with another."""
    splits = {parts: split_named(" ".join(parts[:-1])) for parts in images}
    placed: Placed = {}
    for split in sorted(
        set(splits.values()), key=lambda split: split or TRAIN
    ):  # test images are often only numbered
        own = [parts for parts in images if splits[parts] == split]
        for start in _STARTS:
            labels = [re.match(start, parts[-1].rpartition(".")[0]) for parts in own]
            counts = Counter(label[0] if label else "" for label in labels)
            shared = sum(count for count in counts.values() if count > 1)
            known = {name for name, _ in placed.values()}
            is_sound = "" not in counts and not all(map(_FROM_A_CAMERA.fullmatch, counts))
            if is_sound and ((len(counts) > 1 and 2 * shared > len(own)) or known >= set(counts)):
                placed |= {p: (m[0], split or TRAIN) for p, m in zip(own, labels, strict=True) if m}
                break
    return {parts: placed[parts] for parts in images if parts in placed}
