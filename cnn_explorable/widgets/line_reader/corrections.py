"""What a person has typed over lines, kept while the writing is read again and again.

An edit is tied to the ink of the characters that it changes. So it never stands for other ink.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.lines.writing import Character, TextLine, Writing

Ink = Hashable  # stands for one character, for as long as its ink stays the same


class _Spelling(NamedTuple):
    """A character's text, and what lies between it and the character `before`."""

    before: Ink | None
    gap: str
    text: str


class _Correction(NamedTuple):
    """`edits` has one for each word that was changed, which holds wholly or not at all."""

    typed: str
    seen: frozenset[Ink]
    edits: list[dict[Ink, _Spelling]]


class Corrections:
    """`sheet` says which photo the writing is, or that it is the pad's."""

    def __init__(self) -> None:
        self._kept: list[_Correction] = []

    def note(self, sheet: Hashable, writing: Writing, number: int) -> None:
        """Keep what is typed over that line of `writing`."""
        line = writing.lines[number]
        read = _as_read(sheet, writing, line)
        self._kept = [kept for kept in self._kept if not kept.seen & read.keys()]
        if line.text != line.read:
            edits = list(_edits(read, _as_typed(read, line.text)))
            self._kept.append(_Correction(line.text, frozenset(read), edits))

    def applied(self, sheet: Hashable, writing: Writing) -> Writing:
        lines = (self._corrected(line, _as_read(sheet, writing, line)) for line in writing.lines)
        return replace(writing, lines=tuple(lines))

    def set_aside(self, sheet: Hashable, writing: Writing | None) -> list[str]:
        """What was typed over ink that is no longer there."""
        lines = [_as_read(sheet, writing, line) for line in writing.lines] if writing else []
        return [
            kept.typed
            for kept in self._kept
            if not all(any(edit.keys() <= line.keys() for line in lines) for edit in kept.edits)
        ]

    def _corrected(self, line: TextLine, read: dict[Ink, _Spelling]) -> TextLine:
        spelled, seen = dict(read), set[Ink]()
        for kept in self._kept:
            for edit in (edit for edit in kept.edits if edit.keys() <= read.keys()):
                seen |= kept.seen
                for ink, new in edit.items():  # a gap holds only between the same two characters
                    gap = new.gap if new.before == read[ink].before else read[ink].gap
                    spelled[ink] = new._replace(gap=gap)
        if not seen:
            return line
        later = (each for ink, each in zip(read, line.characters, strict=True) if ink not in seen)
        text = "".join(each.gap + each.text for each in spelled.values())
        return replace(line, typed=text, written_later=tuple(later))


def _ink(sheet: Hashable, writing: Writing, character: Character) -> Ink:
    """Its place and, in a drawing, how many points lie there: a stroke may be added within it."""
    box, inside = character.box, 0
    if isinstance(writing.page, Drawing):
        points = np.concatenate(writing.page.strokes)
        inside = int(((points >= box[:2]) & (points <= box[2:])).all(axis=1).sum())
    return sheet, box, inside


def _as_read(sheet: Hashable, writing: Writing, line: TextLine) -> dict[Ink, _Spelling]:
    spelled, before, rest = dict[Ink, _Spelling](), None, line.read
    for character in line.characters:
        gap, label, rest = rest.partition(character.label)
        ink = _ink(sheet, writing, character)
        spelled[ink], before = _Spelling(before, gap, label), ink
    return spelled


def _as_typed(read: dict[Ink, _Spelling], typed: str) -> dict[Ink, _Spelling]:
    """`typed`, shared out among the gaps and characters that it stands for."""
    parts = [part for each in read.values() for part in (each.gap, each.text)]
    owners = [place for place, part in enumerate(parts) for _ in part]
    shares = [""] * len(parts)
    for _, first, last, start, end in SequenceMatcher(
        None, "".join(parts), typed, autojunk=False
    ).get_opcodes():
        if first == last:  # an insertion, which joins the character that it touches
            touches_next = not first or (first < len(owners) and owners[first - 1] % 2 == 0)
            shares[owners[first if touches_next else first - 1]] += typed[start:end]
            continue
        for offset, letter in enumerate(typed[start:end]):
            shares[owners[min(first + offset, last - 1)]] += letter
    return {
        ink: each._replace(gap=gap, text=text)
        for (ink, each), gap, text in zip(read.items(), shares[::2], shares[1::2], strict=True)
    }


def _edits(
    read: dict[Ink, _Spelling], typed: dict[Ink, _Spelling]
) -> Iterator[dict[Ink, _Spelling]]:
    edit: dict[Ink, _Spelling] = {}
    for ink, each in read.items():
        if each.gap and edit:
            yield edit
            edit = {}
        if typed[ink] != each:
            edit[ink] = typed[ink]
    if edit:
        yield edit
