"""The text and the total of some writing, in words and as the LineReader's still shows them."""

from PIL import Image

from cnn_explorable.ink.lines.amounts import written
from cnn_explorable.ink.lines.writing import TextLine, Writing
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, RULE
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Outline,
    Picture,
    Rect,
    Text,
    counted,
)
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading

SPACING_HINT = "Keep characters apart: joined-up words are out of its reach."
_ROW = 46


def amount_words(line: TextLine) -> str:
    amount = line.amount
    return "?" if line.problem else "" if amount is None else written(amount, line.decimal_mark)


def total_words(writing: Writing | None) -> tuple[str, str]:
    """The total, and what to know about it. Both are empty where there are no figures."""
    if writing is None:
        return "", ""
    if unclear := [number for number, line in enumerate(writing.lines, 1) if line.problem]:
        return "?", f"No total until line {unclear[0]} is clear."
    if writing.total is None:
        return "", ""
    count = sum(map(bool, writing.checks))
    note = f"Check {counted(count, 'line')} before you trust it." if count else ""
    return written(writing.total, writing.decimal_mark), note


def line_reader_image(
    writing: Writing | None, page: Picture, tiles: Picture, note: str, scale: float
) -> Image.Image:
    """The whole widget as one image, without its pad."""
    top, text = HEADING + 6, _text_picture(writing, WIDTH - page.width - 28)
    title = Picture.of(
        WIDTH, top, heading(Rect(0, 0, WIDTH, top), "A line of writing", SPACING_HINT)
    )
    rows = [title, text._replace(height=max(text.height, page.height) + 8), tiles]
    return stacked(rows, note, scale, inset=(page, top))


def _text_picture(writing: Writing | None, width: float) -> Picture:
    marks: list[Mark] = heading(Rect(0, 0, width, HEADING), "The text", "type to correct it")
    lines = list(zip(writing.lines, writing.checks, strict=True)) if writing else []
    for number, (line, check) in enumerate(lines):
        y = HEADING + number * _ROW
        marks += [
            Text(0, y + 19, str(number + 1), 12.5, MUTED),
            Outline(Rect(22, y + 1, width - 132, 26), RULE, 1),
            Text(30, y + 19, line.text, 14).within(width - 148),
            Text(width, y + 19, amount_words(line), 14, INK, "right").within(100),
            Text(22, y + 41, check, 11.5, ORANGE).within(width - 22),
        ]
    y, (total, note) = HEADING + len(lines) * _ROW, total_words(writing)
    if total:
        marks += [
            Box(Rect(0, y, width, 1), INK),
            Text(0, y + 22, "Total", 14, bold=True),
            Text(48, y + 22, note, 11.5, ORANGE),
            Text(width, y + 23, total, 18, INK, "right", True).within(140),
        ]
    return Picture.of(width, y + 30, marks)
