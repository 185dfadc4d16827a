"""One line's characters as the network saw them, each with its label and confidence."""

from cnn_explorable.ink.lines.writing import Character, TextLine
from cnn_explorable.pictures.colours import GREEN, INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
    percent,
)
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading

_TILES = 16
_TILE, _PITCH = 50, WIDTH / _TILES


def place_at(x: float, chosen: int) -> int:
    """The character at `x`. A long line is shown in parts, and `chosen` says which."""
    return chosen // _TILES * _TILES + int(min(max(x // _PITCH, 0), _TILES - 1))


def line_picture(line: TextLine | None, chosen: tuple[int, int]) -> Picture:
    """Each character's image, over its label and confidence."""
    whole, (number, place) = Rect(0, 0, WIDTH, HEADING + _TILE + 44), chosen
    if line is None:
        return Picture.of(WIDTH, whole.height, heading(whole, "What it sees", "nothing yet"))
    first, character = place_at(0, place), line.characters[place]
    verdict = character.doubt or "is read with confidence"
    if character.image is None and not character.doubt:
        verdict = "is known by its size and place, without the network"
    where = f"line {number + 1}, character {place + 1} of {len(line.characters)}"
    note = f"{where}: “{character.label}” {verdict}"
    title = Panel(Rect(0, 0, WIDTH, HEADING - 3), heading(whole, "What it sees", note))
    tiles = [Rect(3 + n * _PITCH, HEADING + 1, _TILE, _TILE) for n in range(_TILES)]
    marks = [m for c, r in zip(line.characters[first:], tiles, strict=False) for m in _tile(c, r)]
    below = Panel(Rect(0, HEADING - 3, WIDTH, whole.height - HEADING + 3), marks)
    return Picture(WIDTH, whole.height, [title, below], [Outline(tiles[place - first], GREEN, 3)])


def _tile(character: Character, tile: Rect) -> list[Mark]:
    middle, colour = tile.x + tile.width / 2, ORANGE if character.doubt else INK
    label = Text(middle, tile.bottom + 20, character.label, 15, colour, "center", True).within(40)
    share = "sign" if character.confidence is None else percent(character.confidence)
    marks: list[Mark] = [
        label._replace(text=f"{label.text}?") if character.doubtful else label,
        Text(middle, tile.bottom + 36, share, 11.5, MUTED, "center"),
        *([Outline(tile, ORANGE, 2.5)] if character.doubtful else []),
    ]
    if character.image is None:
        sign = Text(middle, tile.bottom - 12, character.label, 40, INK, "center")
        return [*marks, Box(tile, PANEL), sign]
    return [*marks, image_cells(tile, character.image)]
