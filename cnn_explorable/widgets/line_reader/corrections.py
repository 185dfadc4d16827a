"""What a person has typed over lines, kept while the writing is read again and again."""

from collections.abc import Hashable
from typing import NamedTuple

from cnn_explorable.ink.lines.writing import BoundingBox, TextLine, Writing


class Correction(NamedTuple):
    sheet: Hashable  # which photo, or the pad
    boxes: frozenset[BoundingBox]
    read: str
    typed: str

    def fits(self, sheet: Hashable, line: TextLine) -> bool:
        """A line is known by where its characters lie, since its number and its text can change."""
        still_there = self.boxes & {character.box for character in line.characters}
        return sheet == self.sheet and (2 * len(still_there) > len(self.boxes))

    def text_for(self, line: TextLine) -> str:
        """What has been written since, at either end of the line, is added to it."""
        before, found, after = line.read.partition(self.read)
        return before + self.typed + after if found else self.typed


class Corrections:
    def __init__(self) -> None:
        self._kept: list[Correction] = []

    def note(self, sheet: Hashable, line: TextLine, typed: str) -> None:
        self._kept = [kept for kept in self._kept if not kept.fits(sheet, line)]
        if typed != line.read:
            boxes = frozenset(character.box for character in line.characters)
            self._kept.append(Correction(sheet, boxes, line.read, typed))

    def applied(self, sheet: Hashable, writing: Writing) -> Writing:
        texts = {
            number: kept.text_for(line)
            for kept in self._kept
            for number, line in enumerate(writing.lines)
            if kept.fits(sheet, line)
        }
        return writing.corrected(texts)

    def set_aside(self, sheet: Hashable, writing: Writing | None) -> list[str]:
        """What was typed over lines that are no longer shown."""
        lines = writing.lines if writing else ()
        return [k.typed for k in self._kept if not any(k.fits(sheet, line) for line in lines)]
