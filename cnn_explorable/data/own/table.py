"""A CSV file with one image in each row, as Kaggle gives it or as a spreadsheet saves it."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.columns import (
    as_number,
    find_columns,
    is_header,
    label_is_last,
    labels_in,
)
from cnn_explorable.data.own.raw import Raw
from cnn_explorable.data.reading import Location, opened_as_text, size_of
from cnn_explorable.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_LINE = 1_000_000
_FEWEST_CELLS = 16  # of a 4×4 image; a line above the table that has fewer is a title
_TITLE_LINES = 100
_AT_ONCE = 512
_MISSING = ("na", "n/a", "#n/a", "nan", "null", "none")
_TOTALS = ("total", "totals", "sum", "mean", "average")

Record = tuple[int, str]  # its number, and its text


def read_table(path: Location) -> Raw:
    if size_of(path) > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES // 10**9} GB. Give a part of it.")
    with opened_as_text(path) as text:
        return _Table(path.name, text).read()


class NotATable(InputError):
    """It has no rows of many numbers."""


class _Table:
    def __init__(self, name: str, text: io.TextIOWrapper) -> None:
        self.name = name
        lines = self._lines(text)
        top = list(islice(lines, _TITLE_LINES))
        below_title = chain(top[self._find_start(top) :], lines)
        table = ((number, line.rstrip(f"{self.separator} ")) for number, line in below_title)
        start = next(table)
        header = self._cells(start) if is_header(self._cells(start)) else None
        rows = (
            line
            for line in chain([start], table)
            if not (header and line[1] == start[1]) and not self._is_note(line)
        )
        first = list(islice(rows, _AT_ONCE))
        if not first:
            raise InputError(f"{name} has a header and no images. Give a file with rows.")
        self.rows = chain(first, rows)
        self.header = header
        self.pixels, self.labels, self.either_end = find_columns(
            name, header, [*map(self._cells, first)]
        )
        self.width = max(len(header or ()), *(place + 1 for place in self.labels + self.pixels))

    def _find_start(self, top: list[Record]) -> int:
        """Sets the separator. Commas come late: a file with semicolons may have decimal commas."""
        for separator in ";\t|, ":
            self.separator = separator
            for place, line in enumerate(top):
                if self._is_row(line):
                    return place
        raise NotATable(
            f"{self.name} is not a table of images. Give a CSV file with a label and the pixels in "
            "each row. Save a workbook as CSV."
        )

    def read(self) -> Raw:
        blocks, cells, numbers = [], [], []
        while lines := list(islice(self.rows, _AT_ONCE)):
            numbers += [number for number, _ in lines]
            check_size(self.name, len(numbers), len(numbers) * len(self.pixels))
            pixels, names = self._parsed(lines)
            whole = pixels.clip(0).astype(np.uint8)
            blocks.append(whole if (whole == pixels).all() else pixels)
            cells += [[name.strip() for name in own] for own in names]
        pixels, places = np.concatenate(blocks), list(range(len(self.labels)))
        if self.either_end:
            pixels, places = self._with_corner(pixels, cells, numbers)
        if pixels.min() < 0 and pixels.max() > 1:
            line = numbers[pixels.min(axis=1).argmin()]
            raise self._fault(line, f"has {pixels.min():g}, which is no pixel from 0 to 255")
        titles = self.header and [self.header[place] for place in self.labels]
        labels = self._understood(labels_in(self.name, titles, cells, places), numbers)
        return Raw(self.name.removesuffix(".gz").rsplit(".", 1)[0], pixels, labels)

    def _with_corner(
        self, between: np.ndarray, ends: list[list[str]], numbers: list[int]
    ) -> tuple[np.ndarray, list[int]]:
        """All the pixels, and which of the two `ends` is the label."""
        first, last = ([row[end] for row in ends] for end in (0, 1))
        is_last = label_is_last(self.name, first, last, between)
        cells, place = (first, self.labels[0]) if is_last else (last, self.labels[1])
        values = {
            cell: self._pixel(cell, line, place)
            for cell, line in dict(zip(cells[::-1], numbers[::-1], strict=True)).items()
        }
        corner = np.array([[values[cell]] for cell in cells], np.float32)
        corner = (
            corner.astype(between.dtype) if (corner == corner.clip(0).round()).all() else corner
        )
        return np.hstack([corner, between] if is_last else [between, corner]), [int(is_last)]

    def _pixel(self, cell: str, line: int, place: int) -> float:
        if (value := as_number(cell)) is None or not -1 <= value <= 255:
            found = f"{cell[:20]!r} in column {place + 1}"
            raise self._fault(line, f"has {found}, which is no pixel from 0 to 255")
        return value

    def _parsed(self, lines: list[Record]) -> tuple[np.ndarray, list[list[str]]]:
        texts = [text for _, text in lines]
        pointed = texts if self.separator == "," else [text.replace(",", ".") for text in texts]
        kind = (
            np.float32 if any("." in text or "-" in text for text in pointed) else np.uint8
        )  # far quicker
        how: Any = {"delimiter": self.separator, "quotechar": '"', "comments": None}
        try:
            # Before version 2.3, NumPy only warns of a cell that no byte can hold, and reads on.
            with warnings.catch_warnings(action="error", category=DeprecationWarning):
                pixels = np.loadtxt(pointed, kind, usecols=self.pixels, ndmin=2, **how)
            names = np.loadtxt(texts, object, usecols=self.labels, ndmin=2, **how)
            sound = len(pixels) == len(lines) and pixels.min() >= -1 and pixels.max() <= 255
        except ValueError:
            sound = False
        regular = all(t.count(self.separator) < self.width and t.count('"') % 2 == 0 for t in texts)
        if sound and regular:
            return pixels, names.tolist()
        values, labels = zip(*map(self._parsed_slowly, lines), strict=True)
        return np.array(values, np.float32), list(labels)

    def _parsed_slowly(self, line: Record) -> tuple[list[float], list[str]]:
        """Only this way can say where a fault is."""
        cells = self._cells(line)
        if line[1].count('"') % 2:
            raise self._fault(line[0], "has a line break inside a cell, or a stray quotation mark")
        if len(cells) <= max(self.pixels) + self.either_end or any(cells[self.width :]):
            raise self._fault(line[0], f"has {len(cells):,} columns in place of {self.width:,}")
        values = [self._pixel(cells[place], line[0], place) for place in self.pixels]
        return values, ["".join(cells[place : place + 1]) for place in self.labels]

    def _understood(self, labels: list[str], lines: list[int]) -> list[Any]:
        """Whole numbers, if all of them are: 7, 7.0 and 7,00 are one class."""
        counts = Counter(labels)
        values = {label: as_number(label) for label in counts}
        whole = {k: int(v) for k, v in values.items() if v is not None and v.is_integer()}
        if counts[labels[-1]] == 1 and labels[-1].lower() in _TOTALS:
            raise self._fault(lines[-1], f"is a {labels[-1]!r}, and not an image")
        for label in [label for label in counts if label not in whole]:
            among_numbers = len(whole) == len(counts) - 1 > 2
            if not label or (among_numbers and (counts[label] == 1 or label.lower() in _MISSING)):
                found = f"has the label {label!r} among numbers" if label else "has no label"
                raise self._fault(lines[labels.index(label)], found)
            if "\N{REPLACEMENT CHARACTER}" in label:
                raise InputError(f'The labels in {self.name} are not UTF-8. Save as "CSV UTF-8".')
        return [whole[label] for label in labels] if len(whole) == len(values) else labels

    def _lines(self, text: io.TextIOWrapper) -> Iterator[Record]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise self._fault(number, f"is over {MAX_LINE:,} characters long")
            if line.strip(',;|"\x1a \t\n'):
                yield number, line.rstrip("\x1a\n")

    def _cells(self, line: Record) -> list[str]:
        try:
            cells = next(csv.reader([line[1]], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise self._fault(line[0], f"is not CSV ({error})") from error
        return [cell.strip() for cell in cells]

    def _is_row(self, line: Record) -> bool:
        if line[1].count(self.separator) < _FEWEST_CELLS - 1:
            return False
        numbered = sum(any(map(str.isdigit, cell)) for cell in self._cells(line))
        return numbered >= _FEWEST_CELLS

    def _is_note(self, line: Record) -> bool:
        """Words alone, as in a footer. A row that was cut short is no note."""
        if len(line[1]) > 200:
            return False
        return all(as_number(cell) is None for cell in self._cells(line))

    def _fault(self, number: int, words: str) -> InputError:
        return InputError(f"Line {number:,} of {self.name} {words}. Mend that line or delete it.")
