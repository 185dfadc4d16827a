"""What `read_line` gives back: lines of characters, their text, their total and their CSV."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.lines.amounts import amount_of, checked_mark, exact_sum, written

MAX_TEXT = 5_000
_WHOLE = r"(?<!\S)-?\d{3,}(?!\S)"


class NoWritingError(InputError):
    def __init__(self) -> None:
        super().__init__("No writing was found. Write larger or darker, or come closer.")


class BoundingBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class Character:
    """`doubt` says why it should be checked, or is "". `image` is the square that was read.

    A point, a comma or a minus is known by its size and place, and has no confidence and no image.
    """

    label: str
    box: BoundingBox
    confidence: float | None
    doubt: str = ""
    image: np.ndarray | None = field(default=None, repr=False)

    @property
    def doubtful(self) -> bool:
        return bool(self.doubt)


@dataclass(frozen=True, eq=False, repr=False)
class TextLine:
    """`read` is the text as it was read, and `typed` a correction of it, if there is one.

    The characters `written_later` than the correction have not been checked by it.
    """

    characters: tuple[Character, ...]
    read: str
    typed: str | None = None
    decimal_mark: str | None = None
    written_later: tuple[Character, ...] = ()

    @property
    def text(self) -> str:
        return self.read if self.typed is None else self.typed

    @property
    def amount(self) -> Decimal | None:
        """The sum of its numbers. None if it has none, or has a `problem`."""
        return None if self.problem else amount_of(self.text, self.decimal_mark)

    @property
    def problem(self) -> str:
        """Why its figures cannot be added up, or ""."""
        try:
            amount_of(self.text, self.decimal_mark)
        except InputError as error:
            return str(error)
        return ""

    def __repr__(self) -> str:
        return f"<Line: {self.text!r}>"


@dataclass(frozen=True, eq=False, repr=False)
class Writing:
    """Lines from the top down. Boxes are in the units of `page`: the Drawing, or the picture."""

    lines: tuple[TextLine, ...]
    page: Drawing | Image.Image

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def characters(self) -> tuple[Character, ...]:
        return tuple(character for line in self.lines for character in line.characters)

    @property
    def total(self) -> Decimal | None:
        """The exact sum. None if there are no figures, or while any line has a `problem`."""
        amounts = [amount for line in self.lines if (amount := line.amount) is not None]
        unclear = any(line.problem for line in self.lines)
        return None if unclear or not amounts else exact_sum(amounts)

    @property
    def checks(self) -> tuple[str, ...]:
        """For each line, what a person should look at, or ""."""
        prices = len(re.findall(r"[.,]\d\d(?!\d)", self.text))
        among_prices = prices >= len(re.findall(_WHOLE, self.text))
        return tuple(_check(line, among_prices) for line in self.lines)

    @property
    def decimal_mark(self) -> str | None:
        return self.lines[0].decimal_mark if self.lines else None

    def corrected(self, texts: Mapping[int, str]) -> "Writing":
        """A copy with other text for some lines, by their numbers from 0."""
        lines = list(self.lines)
        for number, text in texts.items():
            if number not in range(len(lines)):
                raise InputError(f"There is no line {number!r}: there are {len(lines)}, from 0.")
            if not isinstance(text, str) or len(text) > MAX_TEXT:
                raise InputError(f"A line's text is a string of at most {MAX_TEXT:,} characters.")
            lines[number] = replace(lines[number], typed=text, written_later=())
        return replace(self, lines=tuple(lines))

    def with_decimal_mark(self, mark: str | None) -> "Writing":
        """A copy in which "." or "," marks decimals, and the other thousands. None takes either."""
        mark = checked_mark(mark)
        return replace(self, lines=tuple(replace(line, decimal_mark=mark) for line in self.lines))

    def to_csv(self) -> str:
        """A row a line, then the total. Where decimals take a comma, columns take a semicolon."""
        mark, file = self.decimal_mark or ".", io.StringIO()
        table = csv.writer(file, delimiter=";" if mark == "," else ",")
        table.writerow(["line", "text", "amount", "check"])
        for number, (line, check) in enumerate(zip(self.lines, self.checks, strict=True), 1):
            amount = "" if line.amount is None else written(line.amount, mark)
            table.writerow([number, _as_text(line.text, mark), amount, _as_text(check, mark)])
        if self.total is not None:
            table.writerow(["total", "", written(self.total, mark), ""])
        return file.getvalue()

    def csv_bytes(self) -> bytes:
        return self.to_csv().encode("utf-8-sig", "replace")  # Excel needs the mark to see UTF-8

    def save_csv(self, path: str | PathLike[str]) -> None:
        write_atomically(Path(path).expanduser(), self.csv_bytes())

    def __repr__(self) -> str:
        return f"<Writing: {self.text!r}>"


def _check(line: TextLine, among_prices: bool) -> str:
    unchecked = line.characters if line.typed is None else line.written_later
    if line.problem or (line.typed is not None and not unchecked):
        return line.problem
    doubts = [f"The {_name(c.label)} {c.doubt}." for c in unchecked if c.doubt]
    if among_prices and (whole := re.search(_WHOLE, line.text)):  # its point may touch a digit
        doubts.insert(0, f"{whole[0]} has no point, unlike the others.")
    return " ".join(dict.fromkeys(doubts))


def _name(label: str) -> str:
    return {".": "point", ",": "comma", "-": "minus"}.get(label, label)


def _as_text(text: str, mark: str) -> str:
    """An apostrophe goes before what a spreadsheet would run, or turn into a date or 7 for 007."""
    if len(text) <= 15 and re.fullmatch(rf"-?(0|[1-9]\d*)(\{mark}\d+)?", text):
        return text
    at_risk = re.match(r"\s*[-=+@]|[\t\r\n]|\s*[\d.,/:eE-]*\d\s*$", text)
    return f"'{text}" if at_risk else text
